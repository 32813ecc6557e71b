#include "dse/architectures/dataflow/search/trellis_builder.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "dse/architectures/dataflow/search/numbering.hpp"

namespace dse::dataflow {
namespace {

// A state holds a number for each slot: a stream that is still to be read, or how the layer at hand
// reads.
constexpr int reading_slot = -1;

constexpr int slot_of(int layer, Route route) {
  return static_cast<int>(all_routes.size()) * layer + static_cast<int>(route);
}

using Outcomes = std::vector<const Outcome*>;

/// Adds an outcome, unless one with the same values makes it needless. Of equals, the first stays.
void add_undominated(Outcomes& rivals, const Outcome& outcome) {
  const auto is_no_worse = [](const Outcome& one, const Outcome& other) {
    return one.move.interval <= other.move.interval &&
           one.move.fill_cycles <= other.move.fill_cycles &&
           is_within(one.move.cost, other.move.cost) && one.values == other.values;
  };
  if (std::ranges::any_of(rivals,
                          [&](const Outcome* rival) { return is_no_worse(*rival, outcome); }))
    return;
  std::erase_if(rivals, [&](const Outcome* rival) { return is_no_worse(outcome, *rival); });
  rivals.push_back(&outcome);
}

class Builder {
 public:
  Builder(MoveBook& book, const Paces& paces, std::int64_t most_arcs)
      : book_(book),
        plans_(book.moves().plans()),
        paces_(paces),
        most_arcs_(most_arcs),
        last_readers_(slot_of(static_cast<int>(plans_.size()), Route::Queued)),
        trellis_{.layers = static_cast<int>(plans_.size())} {
    for (int layer = 0; layer < trellis_.layers; ++layer) {
      for (const int slot : slots_read(layer)) last_readers_[slot] = layer;
    }
  }

  std::optional<Trellis> build(const Shortlist& shortlist) && {
    for (int layer = 0; layer < trellis_.layers; ++layer) {
      shortlist[layer].empty() ? add_plain_layer(layer) : add_matrix_layer(layer, shortlist[layer]);
      if (is_too_large()) return std::nullopt;
    }
    // Where no design is fast enough, nothing leads to the last state.
    if (states_.empty()) ++trellis_.states;
    return std::move(trellis_);
  }

 private:
  bool is_too_large() const { return std::ssize(trellis_.arcs) > most_arcs_; }

  std::vector<int> slots_read(int layer) const {
    std::vector<int> slots;
    for (const LinkPlan& plan : plans_[layer])
      slots.push_back(slot_of(plan.source, route_of(plan)));
    return slots;
  }

  std::vector<int> slots_filled(int layer) const {
    std::vector<int> slots;
    for (const Route route : book_.moves().routes_from(layer))
      slots.push_back(slot_of(layer, route));
    return slots;
  }

  void offer(int layer, std::span<const Outcome> offered, Outcomes& outcomes) const {
    for (const Outcome& outcome : offered) {
      if (outcome.move.interval <= paces_[layer]) add_undominated(outcomes, outcome);
    }
  }

  void add_matrix_layer(int layer, const std::vector<int>& options) {
    std::map<int, std::vector<int>> ways_by_kind;
    for (const int option : options) {
      for (const auto& [way, kind] : book_.ways(layer, option)) ways_by_kind[kind].push_back(way);
    }
    const Cycles link_pace = std::max(paces_[layer], paces_[plans_[layer].front().source]);
    advance(layer, slots_read(layer), {reading_slot}, [&](const Numbers& read) {
      Outcomes outcomes;
      for (const auto& [kind, ways] : ways_by_kind) {
        for (const Outcome& reading : book_.readings(layer, kind, number_at(read, 0))) {
          if (reading.move.interval <= link_pace) outcomes.push_back(&reading);
        }
      }
      return outcomes;
    });
    advance(layer, {reading_slot}, slots_filled(layer), [&](const Numbers& read) {
      const int reading = number_at(read, 0);
      Outcomes outcomes;
      for (const int way : ways_by_kind[book_.kind_of(layer, reading)])
        offer(layer, book_.after_reading(layer, way, reading), outcomes);
      return outcomes;
    });
  }

  void add_plain_layer(int layer) {
    advance(layer, slots_read(layer), slots_filled(layer), [&](const Numbers& read) {
      Outcomes outcomes;
      offer(layer, book_.of_plain_layer(layer, read), outcomes);
      return outcomes;
    });
  }

  /// Returns a function that picks the values of some slots from a state before this step.
  auto picker(const std::vector<int>& slots) const {
    std::vector<std::size_t> places;
    places.reserve(slots.size());
    for (const int slot : slots) places.push_back(std::ranges::find(slots_, slot) - slots_.begin());
    return [places](const Numbers& state) {
      Numbers values;
      for (const std::size_t place : places) values.push_back(state[place]);
      return values;
    };
  }

  /// Appends a step that reads the slots `reads` and fills the slots `fills`. `expand` takes the
  /// values that are read, and returns their Outcomes.
  void advance(int layer, const std::vector<int>& reads, const std::vector<int>& fills,
               const auto& expand) {
    std::vector<int> kept;
    std::ranges::copy_if(slots_, std::back_inserter(kept), [&](int slot) {
      return slot != reading_slot && last_readers_[slot] > layer;
    });
    const auto pick_read = picker(reads);
    const auto pick_kept = picker(kept);

    HashNumbering<Numbers> fillings;
    std::unordered_map<Numbers, std::vector<std::pair<int, int>>> expanded;  // to (filling, move)
    std::unordered_map<Numbers, std::vector<int>> successors;  // from the kept slots and a filling
    std::vector<Numbers> next_states;
    const int first_from = trellis_.states - static_cast<int>(states_.size());
    for (int from = 0; from < std::ssize(states_) && !is_too_large(); ++from) {
      const auto [entry, is_new] = expanded.try_emplace(pick_read(states_[from]));
      for (const Outcome* outcome : is_new ? expand(entry->first) : Outcomes{}) {
        entry->second.emplace_back(fillings.number(outcome->values), trellis_.moves.size());
        trellis_.moves.emplace_back(outcome->move).layer = layer;
      }
      const Numbers unchanged = pick_kept(states_[from]);
      std::vector<int>& numbers = successors[unchanged];
      numbers.resize(fillings.size(), -1);
      for (const auto& [filling, move] : entry->second) {
        if (numbers[filling] < 0) {
          numbers[filling] = trellis_.states++;
          next_states.push_back(unchanged + fillings[filling]);
        }
        trellis_.arcs.push_back({first_from + from, numbers[filling], move});
      }
    }
    trellis_.step_ends.push_back(static_cast<int>(trellis_.arcs.size()));
    std::ranges::copy(fills, std::back_inserter(kept));
    slots_ = std::move(kept);
    states_ = std::move(next_states);
  }

  MoveBook& book_;
  const LinkPlans& plans_;
  const Paces& paces_;
  std::int64_t most_arcs_;
  std::vector<int> last_readers_;  ///< by slot
  std::vector<int> slots_;
  std::vector<Numbers> states_ = {{}};  ///< after the last step
  Trellis trellis_;
};

}  // namespace

std::optional<Trellis> build_trellis(MoveBook& book, const Shortlist& shortlist, const Paces& paces,
                                     std::int64_t most_arcs) {
  return Builder(book, paces, most_arcs).build(shortlist);
}

}  // namespace dse::dataflow
