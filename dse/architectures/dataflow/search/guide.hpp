#pragma once

#include <optional>
#include <vector>

#include "dse/architectures/dataflow/search/cheapest_path.hpp"
#include "dse/architectures/dataflow/search/findings.hpp"
#include "dse/architectures/dataflow/search/relaxation.hpp"

namespace dse::dataflow {

/// Searches the relaxation of a space, and turns what it finds into real designs. It is for one
/// thread, and is quickest if each quest is like the one before.
class Guide {
 public:
  /// The shapes and kinds that each layer gets to choose from. A wide search is for where the usual
  /// one falls short.
  static constexpr std::size_t usual_breadth = 2;
  static constexpr std::size_t wide_breadth = 4;

  Guide(const LayerMoves& moves, const SpaceFloors& floors) : floors_(floors), book_(moves) {}

  Paces paces_at(Cycles interval) const { return Paces(floors_.passing_cycles.size(), interval); }

  /// Takes up a quest, and finds the prices that give it the highest bound. Returns that bound,
  /// which is infinite if it proves that no design fits and beats the quest.
  double price(const Quest& quest, const Paces& paces);
  /// The bound that those prices give at other paces.
  double least_at(const Paces& paces) const;
  /// Takes up a quest, and searches all real designs that its prices leave a chance to beat it. If
  /// they are too many, it searches only the most promising, and its bound falls short.
  struct Tightened {
    double least = 0;
    std::optional<Find> find;
  };
  Tightened tighten(Quest quest, const Paces& paces, Effort& effort);

  /// The real designs near the relaxation's best. A space with many branches side by side may get
  /// less than `breadth`. Throws InputError if even one option for each layer is too many.
  Trellis trellis_near_best(std::size_t breadth);
  /// The best of those designs, if any is below `to_beat`.
  std::optional<Find> follow(double to_beat, std::size_t breadth);
  /// About the best real design with these options, at any pace.
  std::optional<Find> best_of(const Shortlist& options, const Quest& quest);

 private:
  Relaxation relax(const ResourceWeights& prices, const Paces& paces) const;
  void add_option(Shortlist& shortlist, int layer, int option) const;
  Shortlist shortlist(std::size_t breadth) const;
  std::optional<Trellis> real_trellis(double slack, Effort& effort);

  const SpaceFloors& floors_;
  MoveBook book_;
  Quest quest_;
  Paces paces_;
  std::optional<Relaxation> priced_;
  std::vector<Find> relaxed_;  ///< the latest best designs of the relaxation, at any prices
};

}  // namespace dse::dataflow
