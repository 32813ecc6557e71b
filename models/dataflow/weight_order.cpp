#include "models/dataflow/weight_order.hpp"

#include <algorithm>
#include <bit>

#include "models/dataflow/widths.hpp"

namespace dse::dataflow {
namespace {

std::int64_t count_constant_bits(const Design& design, const Stage& stage) {
  const WeightTable& table = weight_table(design, stage);
  const WeightBanks& banks = stage.weights.value();
  std::vector<std::uint64_t> stored(banks.weights);
  for (std::size_t weight = 0; const std::int64_t address : weight_addresses(design, stage))
    stored[address] = table.values[weight++];
  std::int64_t count = 0;
  for (int lane = 0; lane < banks.weights_per_step; ++lane) {
    std::uint64_t varying = 0;
    for (std::int64_t address = lane; address < banks.weights; address += banks.weights_per_step)
      varying |= stored[address] ^ stored[lane];
    count += table.bits - std::popcount(varying << (64 - table.bits));
  }
  return count;
}

}  // namespace

std::vector<std::int64_t> weight_addresses(const Design& design, const Stage& stage) {
  const AxisScan& rows = stage.scan.rows;
  const AxisScan& columns = stage.scan.columns;
  const WeightBanks& banks = stage.weights.value();
  const int channels = design.network().input_shape(stage.layer).channels /
                       design.network().layers[stage.layer].groups;
  const int lanes = stage.scan.channels / stage.groups;
  // In pieces, the scan's window is one piece, and its groups are the folds of the real one.
  const bool has_pieces = stage.pieces > 1;
  const int row_folds = has_pieces ? rows.groups : rows.folds();
  const int column_folds = has_pieces ? columns.groups : columns.folds();
  const std::int64_t tap_fold_steps = has_pieces ? banks.steps() / stage.pieces : 1;
  const std::int64_t channel_fold_weights =
      std::int64_t{rows.folds()} * columns.folds() * banks.weights_per_step;

  std::vector<std::int64_t> addresses;
  addresses.reserve(weight_table(design, stage).count);
  const int filters = design.network().layers[stage.layer].shape.channels;
  for (int filter = 0; filter < filters; ++filter) {
    for (int row = 0; row < row_folds * rows.taps; ++row) {
      for (int column = 0; column < column_folds * columns.taps; ++column) {
        const std::int64_t tap_fold =
            std::int64_t{row / rows.taps} * column_folds + column / columns.taps;
        const std::int64_t first_step =
            filter / stage.choice.pe * stage.input_folds + tap_fold * tap_fold_steps;
        const int first_lane =
            ((filter % stage.choice.pe * rows.taps + row % rows.taps) * columns.taps +
             column % columns.taps) *
            lanes;
        for (int channel = 0; channel < channels; ++channel) {
          addresses.push_back(first_step * banks.weights_per_step + first_lane +
                              channel / lanes * channel_fold_weights + channel % lanes);
        }
      }
    }
  }
  return addresses;
}

std::int64_t constant_bits_per_step(const Design& design, const Stage& stage) {
  const WeightTable& table = weight_table(design, stage);
  const WeightBanks& banks = stage.weights.value();
  if (banks.coding != Coding::Plain) return 0;
  // In a few steps, many bits stay the same by chance. Large layers have too many to count quickly.
  constexpr std::int64_t few_steps = 8;
  constexpr std::int64_t most_counted = 4096;
  if (!banks.is_constant() && banks.memory != MemoryKind::Lutram && banks.steps() <= few_steps &&
      !table.values.empty() && table.count <= most_counted)
    return count_constant_bits(design, stage);

  // Along each axis, half of Winograd's weights are a weight doubled, so their low bit is zero. The
  // zeros of a partial fold do not share the bits that all weights have in common.
  const int common_bits = table.count == banks.weights ? table.constant_bits : 0;
  return std::int64_t{banks.weights_per_step} *
         std::max(ceil_log2(stage.positions()), 4 * common_bits) / 4;
}

}  // namespace dse::dataflow
