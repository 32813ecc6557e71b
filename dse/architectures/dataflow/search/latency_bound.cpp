#include "dse/architectures/dataflow/search/latency_bound.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "dse/architectures/dataflow/search/numbering.hpp"
#include "dse/architectures/dataflow/search/shortest_chains.hpp"
#include "models/device/pipeliner.hpp"

namespace dse::dataflow {
namespace {

/// A branch is given up once it cannot be faster than the best design by this factor.
constexpr double worthwhile_gain = 1.02;
/// The whole space is improved by so many rounds at a time, up to the most.
constexpr int rounds_at_a_time = 32;
constexpr int most_first_rounds = 160;
/// A branch takes this many rounds, and goes on as if its blend had been made in as many.
constexpr int rounds_for_a_branch = 16;
/// In stages and pixels that are visited; at most about half a second.
constexpr std::int64_t work_for_a_layer = 400'000;
constexpr std::int64_t most_work = 15'000'000;

using Relaxed = std::vector<ShortestChains::Taken>;

struct Branch {
  double bound = 0;
  Picks picks;
  PathBlend blend;
  ResourceWeights prices{};
  std::vector<PixelPaths::Pace> paces;  ///< by layer: the mean of the designs so far
};

std::vector<SegmentBlocks> blocks_of(const Design& design, const SpaceFloors& floors,
                                     const PixelPaths& paths) {
  std::vector<SegmentBlocks> all;
  for (const Segment& segment : floors.segments) {
    Numbering<Shape> blocks;
    std::vector<int> of_kinds;
    for (const Stage& reader : segment.table->readers)
      of_kinds.push_back(blocks.number(paths.block_of(reader)));
    if (segment.layer == 0) blocks.number(paths.block_of(make_unpack_stage(design, {}, 0)));
    of_kinds.resize(segment.table->stages.size());
    all.push_back({blocks.values(), of_kinds});
  }
  return all;
}

/// For each layer, the last pixel that the output waits for.
std::vector<int> last_needed_pixels(const Design& design, const PixelPaths& paths) {
  const Network& network = design.network();
  std::vector<int> pixels(network.size());
  pixels.back() = paths.last_pixel(network.size() - 1);
  for (int layer = network.size(); layer-- > 0;) {
    if (reads_own_port(design, network.layers[layer])) continue;
    for (const int source : network.layers[layer].inputs)
      pixels[source] = std::max(pixels[source], paths.needed(layer, pixels[layer], source));
  }
  return pixels;
}

class LatencyBound {
 public:
  LatencyBound(const Design& design, const SpaceFloors& floors, Cycles known,
               const TrySketch& try_sketch)
      : design_(design),
        floors_(floors),
        budget_(budget(design)),
        try_sketch_(try_sketch),
        // The last word has to be loaded, and then leaves its register.
        port_cycles_(has_port_slices(design) ? 4 : 2),
        known_(static_cast<double>(known)),
        paths_(design),
        blocks_(blocks_of(design, floors, paths_)),
        work_left_(std::min(work_for_a_layer * design.network().size(), most_work)) {}

  Cycles find() && {
    Branch whole = whole_space();
    for (int round = 0; round < most_first_rounds && work_left_ > 0 && is_promising(whole);
         round += rounds_at_a_time)
      improve(whole, round, rounds_at_a_time);
    std::vector<double> means;
    for (const Segment& segment : floors_.segments)
      means.push_back(whole.paces[segment.layer].frame_cycles);
    if (is_promising(whole)) known_ = static_cast<double>(try_sketch_({means}));
    split(std::move(whole));
    while (!open_.empty() && work_left_ > 0 && is_promising(open_.begin()->second)) {
      Branch branch = std::move(open_.extract(open_.begin()).mapped());
      improve(branch, rounds_for_a_branch, rounds_for_a_branch);
      split(std::move(branch));
    }
    double least = std::min(known_ / worthwhile_gain, least_of_settled_);
    if (!open_.empty()) least = std::min(least, open_.begin()->first);
    return static_cast<Cycles>(least);
  }

 private:
  /// It starts with prices that make each resource worth a part of the latency, and without the
  /// stages that alone take longer than the best design.
  Branch whole_space() const {
    Branch branch{0, {}, PathBlend(floors_, paths_, blocks_)};
    for (const Resource resource : all_resources)
      branch.prices[index_of(resource)] =
          0.3 * known_ / static_cast<double>(std::max<std::int64_t>(budget_[resource], 1));
    for (const Cycles cycles : floors_.passing_cycles)
      branch.paces.push_back({0, static_cast<double>(cycles)});

    const std::vector<int> last_needed = last_needed_pixels(design_, paths_);
    for (auto own = blocks_.begin(); const Segment& segment : floors_.segments) {
      const auto& [blocks, of_kinds] = *own++;
      if (!blocks.empty()) branch.paces[segment.layer].frame_cycles = known_ / 4;
      std::vector<Pick>& picks = branch.picks.emplace_back();
      for (int kind = 0; kind < std::ssize(of_kinds); ++kind) {
        const double share = blocks.empty()
                                 ? 0
                                 : paths_.share_of_frame(segment.layer, blocks[of_kinds[kind]], 0,
                                                         last_needed[segment.layer]);
        for (const StageFigures& stage : segment.table->stages[kind]) {
          if (share * static_cast<double>(stage.frame_cycles) <= known_)
            picks.push_back({&stage, kind, of_kinds[kind]});
        }
      }
    }
    return branch;
  }

  bool is_promising(const Branch& branch) const { return branch.bound * worthwhile_gain < known_; }

  void improve(Branch& branch, int first_round, int rounds) {
    constexpr int rounds_for_a_weeding = 16;
    constexpr std::size_t recent_rounds = 8;
    recent_.clear();
    for (int round = first_round; round < first_round + rounds; ++round) {
      const double weight = 2.0 / (round + 2);
      branch.blend.mix_in(paths_.longest(branch.paces), weight);
      const double refund = weighted_sum(branch.prices, budget_) - port_cycles_;
      const ShortestChains shortest(floors_, branch.blend, branch.prices, branch.picks);
      branch.bound = std::max(branch.bound, shortest.value() - refund);
      work_left_ -= paths_.pixel_count() / 2;
      for (const std::vector<Pick>& picks : branch.picks) work_left_ -= 100 + std::ssize(picks);
      if (!is_promising(branch)) return;

      if (recent_.size() == recent_rounds) recent_.pop_front();
      const Relaxed& design = recent_.emplace_back(shortest.design());
      if (round % rounds_for_a_weeding == rounds_for_a_weeding - 1)
        branch.picks = shortest.picks_below(known_ / worthwhile_gain + refund);
      follow(branch, design, weight, 3 / std::pow(round + 4, 0.7));
    }
  }

  /// Moves the mean paces towards a design's, and the prices by how far it is from the budget.
  void follow(Branch& branch, const Relaxed& design, double weight, double price_step) const {
    Resources cost;
    for (std::size_t segment = 0; segment < design.size(); ++segment) {
      cost += design[segment].cost;
      if (blocks_[segment].blocks.empty()) continue;
      auto& [frame_cycles, passing_cycles] = branch.paces[floors_.segments[segment].layer];
      frame_cycles =
          std::lerp(frame_cycles,
                    std::min(static_cast<double>(design[segment].frame_cycles), known_), weight);
      passing_cycles = design[segment].passing_cycles;
    }
    for (const Resource resource : all_resources)
      branch.prices[index_of(resource)] *=
          std::exp(price_step * std::min(load(cost, budget_, resource) - 1, 1.0));
  }

  /// Tries the best of the recent designs that may fit.
  void try_recent() {
    for (auto design = recent_.rbegin(); design != recent_.rend(); ++design) {
      Resources cost;
      double length = 0;
      Sketch sketch;
      for (const ShortestChains::Taken& taken : *design) {
        cost += taken.cost;
        sketch.frame_cycles.push_back(static_cast<double>(taken.frame_cycles));
        sketch.options.push_back(taken.pick.stage->option);
        length += taken.share * sketch.frame_cycles.back();
      }
      if (!is_within(cost, budget_) || length * worthwhile_gain > known_) continue;
      known_ = static_cast<double>(try_sketch_(sketch));
      return;
    }
  }

  /// Splits the picks of the segment whose recent ones differ most, in time or in a resource.
  void split(Branch branch) {
    if (is_promising(branch)) try_recent();
    if (!is_promising(branch)) return;
    std::size_t split_segment = 0;
    std::function<bool(const Pick&)> is_above;
    double widest = 0;
    const auto consider = [&](std::size_t segment, double worth, const auto& measure) {
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      for (const Relaxed& design : recent_) {
        low = std::min(low, static_cast<double>(measure(design[segment].pick)));
        high = std::max(high, static_cast<double>(measure(design[segment].pick)));
      }
      if (worth * (high - low) <= widest) return;
      widest = worth * (high - low);
      split_segment = segment;
      is_above = [=](const Pick& pick) {
        return static_cast<double>(measure(pick)) > (low + high) / 2;
      };
    };
    for (std::size_t segment = 0; segment < blocks_.size(); ++segment) {
      consider(segment, recent_.back()[segment].share + 1e-3,
               [](const Pick& pick) { return pick.stage->frame_cycles; });
      for (const Resource resource : all_resources)
        consider(segment, branch.prices[index_of(resource)] / 2,
                 [=](const Pick& pick) { return pick.stage->cost[resource]; });
    }
    if (!is_above) {
      least_of_settled_ = std::min(least_of_settled_, branch.bound);
      return;
    }
    Branch above = branch;
    std::erase_if(above.picks[split_segment], std::not_fn(is_above));
    std::erase_if(branch.picks[split_segment], is_above);
    for (Branch* half : {&branch, &above}) open_.emplace(half->bound, std::move(*half));
  }

  const Design& design_;
  const SpaceFloors& floors_;
  Resources budget_;
  const TrySketch& try_sketch_;
  double port_cycles_;
  double known_;
  PixelPaths paths_;
  std::vector<SegmentBlocks> blocks_;
  std::int64_t work_left_;
  std::multimap<double, Branch> open_;  ///< by their bounds
  std::deque<Relaxed> recent_;
  double least_of_settled_ = HUGE_VAL;  ///< the least bound of the branches that keep to one design
};

}  // namespace

Cycles bound_latency(const Design& design, const SpaceFloors& floors, Cycles known,
                     const TrySketch& try_sketch) {
  return LatencyBound(design, floors, known, try_sketch).find();
}

}  // namespace dse::dataflow
