#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/path.hpp"
#include "dse/architectures/dataflow/search/path_blend.hpp"

namespace dse::dataflow {

/// A stage that a segment may take.
struct Pick {
  const StageFigures* stage = nullptr;
  int kind = 0;
  int block = 0;
};
using Picks = std::vector<std::vector<Pick>>;  ///< by segment

/// Finds the relaxed design with the least length under a blend of paths, plus the price of its
/// resources.
class ShortestChains {
 public:
  /// What the best design has in one segment.
  struct Taken {
    Pick pick;
    Cycles frame_cycles = 0;  ///< of its stage, or of the link to its heir if that is slower
    double share = 0;         ///< of those cycles, in the length
    int passing_cycles = 0;
    Resources cost;
  };

  ShortestChains(const SpaceFloors& floors, const PathBlend& blend, const ResourceWeights& prices,
                 const Picks& picks);

  /// Infinite if the picks do not make a design.
  double value() const { return value_; }
  std::vector<Taken> design() const;
  /// The picks that some design with a value below `limit` may have.
  Picks picks_below(double limit) const;

 private:
  /// A way on from a shape of stream: a link, and the best of the heir's stages behind it.
  struct Onward {
    double value = 0;
    Cycles loading_cycles = 0;
    int block = 0;
    int kind = 0;
    const Exit* exit = nullptr;
  };
  struct Best {
    double value = no_value;
    const Pick* pick = nullptr;
    const Onward* onward = nullptr;
  };
  static constexpr double no_value = std::numeric_limits<double>::infinity();

  double price(const Resources& cost) const { return weighted_sum(prices_, cost); }
  const Resources& cheapest(const Floors& floors) const;
  double link_value(std::size_t heir, int kind, int shape) const;
  std::vector<std::vector<Onward>> onward_from_inputs(std::size_t heir) const;
  void list_onward(std::size_t segment);
  double own_value(std::size_t segment, const Pick& pick) const;
  Best best_for(std::size_t segment, const Pick& pick) const;
  double head_value(std::size_t segment, int kind) const;
  int best_first_kind(std::size_t segment) const;
  std::vector<double> values_up_to_heir(std::size_t segment, const std::vector<Pick>& picks,
                                        const std::vector<double>& before) const;

  const std::vector<Segment>& segments_;
  const PathBlend& blend_;
  ResourceWeights prices_;
  const Picks& picks_;
  std::vector<std::vector<std::vector<Onward>>> onward_;  ///< by segment and its own shape
  std::vector<std::vector<Best>> best_;                   ///< by segment and kind
  double value_;
};

}  // namespace dse::dataflow
