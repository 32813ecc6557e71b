#pragma once

#include <cstdint>
#include <vector>

#include "models/hardware/design.hpp"

namespace dse {

/// The matrix that a layer's multipliers fold, and the grid of pixels or tiles they move over.
struct Workload {
  int inputs = 1;     ///< `simd` divides it: the window's size, or the channels for Winograd
  int outputs = 1;    ///< `pe` divides it: the filters
  int positions = 1;  ///< multipliers for each input and output: 16 or 4 for Winograd
  int unit_rows = 1;  ///< output pixels, or Winograd tiles
  int unit_columns = 1;

  constexpr std::int64_t reuse(int pe, int simd) const {
    return std::int64_t{inputs / simd} * (outputs / pe);
  }
};

Workload workload(const Network& network, int layer, Datapath datapath);

/// Ascending. Streams take the divisors of a row of units, and parallel I/O those of the whole
/// grid.
std::vector<int> legal_parallel(const Workload& work, Io io);

/// Ascending.
std::vector<std::int64_t> legal_reuse(const Workload& work);

struct Split {
  int pe = 1;
  int simd = 1;
};

/// Every way to reach `reuse`, the widest `simd` first; none if it is not legal.
std::vector<Split> splits(const Workload& work, std::int64_t reuse);

}  // namespace dse
