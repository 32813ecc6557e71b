#pragma once

#include <cstdint>
#include <vector>

#include "models/dataflow/design.hpp"
#include "models/support/integers.hpp"

namespace dse::dataflow {

/// The weight matrix that a layer folds onto its multipliers, and the grid of output pixels or
/// Winograd tiles to which the matrix is applied.
struct Workload {
  int inputs = 1;     ///< the window's size, or the channels for Winograd
  int outputs = 1;    ///< the filters
  int positions = 1;  ///< multipliers for each input and output: 16 or 4 for Winograd
  int unit_rows = 1;  ///< a unit is an output pixel, or a Winograd tile
  int unit_columns = 1;
  int taps = 1;            ///< the cells of the window, over which the inputs are spread
  int group_channels = 0;  ///< the channels and the filters in one group of a grouped convolution
  int group_filters = 0;

  /// A step reads the same channels from a divisor of the taps. This returns the number of channels
  /// that gives the fewest steps, or 0 if there is none. Of equals it takes the most channels: they
  /// share a buffer word, while each further tap needs banks.
  int channel_lanes(int simd) const;
  std::int64_t input_folds(int simd) const;
  std::int64_t reuse(int pe, int simd) const { return input_folds(simd) * ceil_div(outputs, pe); }

  /// The last fold of filters or of channels may be partial, but no fewer of them may have
  /// as few folds. The `pe` filters must lie within one convolution group, or be whole groups,
  /// which must read all their channels in each step.
  bool allows(int pe, int simd) const;
  bool divides(int pe, int simd) const { return outputs % pe == 0 && inputs % simd == 0; }
};

Workload workload(const Network& network, int layer, Datapath datapath);

/// Whether a layer's activation has multipliers that are wide enough for DSPs.
bool scales_in_dsps(const Arithmetic& arithmetic, int layer);

/// Whether a layer's hardware has multipliers, which may be built from DSPs or from LUTs.
bool has_multipliers(const Arithmetic& arithmetic, int layer);

/// Lists the legal values of `parallel`, ascending. With stream I/O they divide a row of units, and
/// with parallel I/O the whole grid.
std::vector<int> legal_parallel(const Workload& work, Io io);

/// Lists the values of `reuse` that have no partial fold, ascending.
std::vector<std::int64_t> legal_reuse(const Workload& work);

struct Split {
  int pe = 1;
  int simd = 1;
};

/// Lists the values of `planes` that a layer with constant weights can have, ascending.
std::vector<int> legal_planes(const Design& design, int layer);

/// These list the values of `pe` and of `simd` that Workload::allows with some value of the other,
/// ascending.
std::vector<int> legal_pe(const Workload& work);
std::vector<int> legal_simd(const Workload& work);

/// Lists the splits with a partial fold that are worth a search. They fill the gaps between those
/// that divide the layer.
std::vector<Split> partial_splits(const Workload& work);

}  // namespace dse::dataflow
