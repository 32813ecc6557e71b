#include "models/hardware/weight_banks.hpp"

#include <algorithm>

#include "models/support/integers.hpp"

namespace dse {

std::int64_t WeightBanks::bank_depth() const { return ceil_div(weights, banks); }

std::int64_t WeightBanks::bank_of(std::int64_t weight) const {
  return partition == Partition::Block ? weight / bank_depth() : weight % banks;
}

WeightBanks make_weight_banks(const WeightTable& table, int weights_per_step,
                              const LayerHardware& choice) {
  WeightBanks layout{.weights = std::ssize(table.values),
                     .weight_bits = table.bits,
                     .weights_per_step = weights_per_step,
                     .partition = choice.partition,
                     .memory = choice.memory,
                     .ports = choice.ports};
  const int wanted = choice.banks > 0 ? choice.banks : ceil_div(weights_per_step, choice.ports);
  layout.banks = std::min<std::int64_t>(wanted, layout.weights);
  if (choice.partition == Partition::Complete) layout.banks = layout.weights;

  // A run of consecutive weights spreads over cyclic banks, but stays within one block.
  const bool stays_in_one_bank =
      choice.partition == Partition::Block && layout.bank_depth() > choice.ports;
  const std::int64_t reads = choice.ports * (stays_in_one_bank ? 1 : layout.banks);
  layout.weights_per_cycle = largest_divisor(
      weights_per_step, static_cast<int>(std::min<std::int64_t>(reads, weights_per_step)));
  // Cyclic banks beyond those that a cycle reads would only add a multiplexer.
  if (choice.partition == Partition::Cyclic) {
    if (layout.weights_per_cycle % layout.ports != 0 && layout.banks >= layout.weights_per_cycle) {
      layout.ports = 1;
    }
    layout.banks = ceil_div(layout.weights_per_cycle, layout.ports);
  }
  return layout;
}

}  // namespace dse
