#pragma once

#include <algorithm>
#include <map>

#include "dse/architectures/dataflow/any_design.hpp"
#include "dse/architectures/hls4ml/any_design.hpp"
#include "dse/search/candidate.hpp"
#include "models/samples/network_builder.hpp"
#include "tests/support/designs.hpp"

// Spaces that are small enough for brute force.

namespace dse::testing {

using Candidates = std::vector<Candidate>;
/// The intervals at which the least of a resource falls, and what it falls to.
using Front = std::map<Cycles, std::int64_t>;

inline std::shared_ptr<const Network> chain() {
  NetworkBuilder builder({8, 8, 2});
  builder.conv(4, square(3, 1, 1));
  builder.pool(op::MaxPool{}, square(2, 2));
  builder.conv(8, square(3, 1, 1));
  builder.conv(4, square(1));
  builder.dense(6);
  return builder.build();
}

inline std::shared_ptr<const Network> residual() {
  NetworkBuilder builder({8, 8, 2});
  const int fork = builder.conv(4, square(3, 1, 1));
  builder.conv(4, square(3, 1, 1));
  const int branch = builder.conv(4, square(3, 1, 1), Activation::None);
  builder.add(builder.conv(4, square(1), Activation::None, fork), branch);
  return builder.build();
}

/// Up to about `designs` designs, whose layers' options are drawn at random.
inline dataflow::DesignSpace random_space(const std::shared_ptr<const Network>& network,
                                          Random& random, std::size_t designs) {
  using namespace dataflow;
  const Design plain = plain_design(network);
  DesignSpace space{{with_random_hardware(plain, random)}};
  for (const LayerHardware& layer : space.base.layers) space.options.push_back({layer});
  const bool pins_fifos = random.below(3) == 0;
  for (std::size_t size = 1, draws = 0; draws < 400; ++draws) {
    const Design drawn = with_random_hardware(plain, random);
    const int layer = 1 + random.below(network->size() - 1);
    LayerHardware option = drawn.layers[layer];
    if (pins_fifos) {
      option.fifo_depths.resize(network->layers[layer].inputs.size());
      for (int& depth : option.fifo_depths) depth = random.pick(std::array{0, 1, 2, 5, 600});
    }
    std::vector<LayerHardware>& options = space.options[layer];
    const std::size_t grown = size / options.size() * (options.size() + 1);
    if (drawn.io != space.base.io || grown > designs || std::ranges::count(options, option) > 0)
      continue;
    options.push_back(option);
    size = grown;
  }
  for (std::vector<LayerHardware>& options : space.options) {
    const bool is_mixed = std::ranges::count(options, options.front().fifo_depths,
                                             &LayerHardware::fifo_depths) < std::ssize(options);
    for (LayerHardware& option : options) option.keeps_fifos = is_mixed;
  }
  return space;
}

template <typename Own>
Candidates every_design(const LayerSpace<Own>& space) {
  Candidates all;
  std::vector<int> options(space.options.size());
  for (std::size_t layer = 0; layer < options.size();) {
    const Figures figures = any_design(space.design_of(options))->estimate();
    all.push_back({options, figures.timing, figures.resources});
    for (layer = 0; layer < options.size() && ++options[layer] == std::ssize(space.options[layer]);)
      options[layer++] = 0;
  }
  return all;
}

inline void set_capacity(Platform& platform, const Resources& capacity) {
  Board board = *platform.board;
  board.capacity = capacity;
  platform.board = std::make_shared<Board>(board);
}

/// A board with a middling amount of each resource, so that any of them can bind.
template <typename Own>
void tighten(LayerSpace<Own>& space, Random& random) {
  Candidates all = every_design(space);
  Resources capacity;
  for (const Resource resource : all_resources) {
    std::ranges::sort(all, {}, [&](const Candidate& one) { return one.resources[resource]; });
    capacity[resource] = all[all.size() * (2 + random.below(6)) / 10].resources[resource];
  }
  set_capacity(space.base, capacity);
}

inline Front front_of(const Candidates& designs, Resource resource) {
  std::multimap<Cycles, std::int64_t> points;
  for (const Candidate& one : designs) points.emplace(one.timing.interval, one.resources[resource]);
  Front front;
  for (const auto& [interval, amount] : points) {
    if (front.empty() || amount < front.rbegin()->second) front[interval] = amount;
  }
  return front;
}

inline Candidates fitting(Candidates designs, const Resources& available) {
  std::erase_if(designs, [&](const Candidate& one) {
    return worst_excess(one.resources, available).has_value();
  });
  return designs;
}

}  // namespace dse::testing
