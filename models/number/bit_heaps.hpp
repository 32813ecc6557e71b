#pragma once

#include <cstdint>
#include <vector>

#include "models/number/adder_graph.hpp"

namespace dse {

using Heights = std::vector<int>;  ///< the bits in each column of a heap, from the lowest

inline constexpr int counter_inputs = 6;
inline constexpr int count_bits = 3;

/// Adds `bits` to each of `columns` columns.
void raise(Heights& heap, int first_column, int columns, int bits);

/// A sum of bits, each with the weight of its column, and of a constant.
struct BitHeap {
  /// The heap as it is given, and after each level of counters. A level counts each full set of
  /// `counter_inputs` bits of a column, and passes the other bits on.
  std::vector<Heights> levels;
  Wide offset = 0;
};

/// The compressor trees of several sums, all equally deep. Counters lower each heap, and adders sum
/// the few rows that are left.
struct BitHeaps {
  std::vector<BitHeap> sums;
  /// For each sum in turn, its inputs are the last level's rows, each from its lowest column, and
  /// then the offset without its trailing zeros, unless that is zero.
  AdderGraph adders;
  std::vector<GraphLevel> adder_levels;
  std::vector<std::int64_t> level_bits;  ///< over all sums
  std::int64_t counters = 0;
};

/// Each of `sums` has its first level only.
BitHeaps compressed(std::vector<BitHeap> sums, bool has_counters);

}  // namespace dse
