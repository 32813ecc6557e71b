#include "dse/architectures/dataflow/search/thinning.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "models/dataflow/cost.hpp"
#include "models/support/error.hpp"

namespace dse::dataflow {
namespace {

/// Orders options by the width of the stream that they send.
auto stream_shape(const LayerHardware& option) {
  const int pixels = option.parallel * (option.datapath == Datapath::Winograd ? 4 : 1);
  return std::tuple(std::int64_t{pixels} * option.pe, pixels, option.datapath);
}

}  // namespace

ThinnedSpace::ThinnedSpace(const DesignSpace& whole)
    : whole_(whole), space_(whole), least_costs_(option_costs(whole)) {
  for (const std::vector<LayerHardware>& options : whole.options) {
    std::vector<int>& numbers = numbers_in_whole_.emplace_back(options.size());
    std::iota(numbers.begin(), numbers.end(), 0);
  }
}

void ThinnedSpace::halve() {
  const Network& network = whole_.base.network();
  bool has_shrunk = false;
  for (int layer = 0; layer < network.size(); ++layer) {
    std::vector<int>& numbers = numbers_in_whole_[layer];
    const std::vector<LayerHardware>& options = whole_.options[layer];
    std::map<decltype(stream_shape({})), bool> stays;
    for (const int number : numbers) stays[stream_shape(options[number])] = false;
    for (bool turn = true; auto& [shape, keep] : stays) keep = std::exchange(turn, !turn);
    has_shrunk |= std::erase_if(numbers, [&](int number) {
                    return !stays[stream_shape(options[number])];
                  }) > 0;
    space_.options[layer].clear();
    for (const int number : numbers) space_.options[layer].push_back(options[number]);
  }
  if (!has_shrunk) {
    throw InputError(
        "too many branches run side by side to search; set dataflow.fifo_depth to auto, or list "
        "fewer reuse factors");
  }
}

std::vector<int> ThinnedSpace::in_whole(std::vector<int> options) const {
  for (std::size_t layer = 0; layer < numbers_in_whole_.size(); ++layer)
    options[layer] = numbers_in_whole_[layer][options[layer]];
  return options;
}

double ThinnedSpace::least_possible(Resource resource, Cycles interval) const {
  double total = 0;
  for (const std::vector<OptionCost>& costs : least_costs_) {
    std::int64_t least = costs.empty() ? 0 : std::numeric_limits<std::int64_t>::max();
    for (const OptionCost& stage : costs) {
      if (stage.interval <= interval) least = std::min(least, stage.resources[resource]);
    }
    total += static_cast<double>(least);
  }
  return total;
}

}  // namespace dse::dataflow
