#include "dse/architectures/dataflow/search/trellis.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "dse/architectures/dataflow/search/layer_moves.hpp"

namespace dse::dataflow {
namespace {

/// A state holds a number for each slot: a stream that is still to be read, or how the layer at
/// hand reads.
using State = std::vector<int>;
constexpr int reading_slot = -1;

constexpr int slot_of(int layer, Route route) {
  return static_cast<int>(all_routes.size()) * layer + static_cast<int>(route);
}

struct Outcome {
  State values;  ///< for the slots that the step fills
  Move move;
};

using Expand = std::function<std::vector<Outcome>(const State& values_read)>;

bool is_no_worse(const Move& move, const Move& other) {
  return move.interval <= other.interval && move.fill_cycles <= other.fill_cycles &&
         std::ranges::all_of(all_resources,
                             [&](Resource each) { return move.cost[each] <= other.cost[each]; });
}

/// Drops each outcome that another one with the same values makes needless. Of equals, the first
/// stays.
std::vector<Outcome> undominated(std::vector<Outcome> outcomes) {
  std::map<State, std::vector<std::size_t>> best;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const Move& move = outcomes[index].move;
    std::vector<std::size_t>& rivals = best[outcomes[index].values];
    if (std::ranges::any_of(
            rivals, [&](std::size_t rival) { return is_no_worse(outcomes[rival].move, move); }))
      continue;
    std::erase_if(rivals,
                  [&](std::size_t rival) { return is_no_worse(move, outcomes[rival].move); });
    rivals.push_back(index);
  }
  std::vector<Outcome> kept;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    if (std::ranges::count(best[outcomes[index].values], index) > 0)
      kept.push_back(std::move(outcomes[index]));
  }
  return kept;
}

class Builder {
 public:
  Builder(const DesignSpace& space, std::int64_t max_arcs)
      : network_(space.base.network()),
        moves_(space),
        streams_(slot_of(network_.size(), Route::Queued)),
        last_readers_(streams_.size()),
        arcs_left_(max_arcs) {
    states_.number({});
    for (int layer = 0; layer < network_.size(); ++layer) {
      for (const int slot : slots_read(layer)) last_readers_[slot] = layer;
    }
  }

  std::optional<Trellis> build() {
    for (int layer = 0; layer < network_.size() && arcs_left_ >= 0; ++layer)
      network_.layers[layer].multiplies() ? add_matrix_layer(layer) : add_plain_layer(layer);
    if (arcs_left_ < 0) return std::nullopt;
    return std::move(trellis_);
  }

 private:
  std::vector<int> slots_read(int layer) const {
    std::vector<int> slots;
    for (const LinkPlan& plan : moves_.plans()[layer])
      slots.push_back(slot_of(plan.source, route_of(plan)));
    return slots;
  }

  std::vector<Route> routes_from(int layer) const {
    std::vector<Route> routes;
    std::ranges::copy_if(all_routes, std::back_inserter(routes),
                         [&](Route route) { return last_readers_[slot_of(layer, route)] > 0; });
    return routes;
  }

  std::vector<int> slots_filled(int layer) const {
    std::vector<int> slots;
    for (const Route route : routes_from(layer)) slots.push_back(slot_of(layer, route));
    return slots;
  }

  std::vector<Outcome> outcomes_of(int layer, const std::vector<Sending>& sendings) {
    std::vector<Outcome> outcomes;
    const std::vector<Route> routes = routes_from(layer);
    for (const Sending& sending : sendings) {
      Outcome& outcome = outcomes.emplace_back(Outcome{.move = sending.move});
      for (const Route route : routes)
        outcome.values.push_back(
            streams_[slot_of(layer, route)].number(moves_.as_read(sending, layer, route)));
    }
    return undominated(std::move(outcomes));
  }

  void add_matrix_layer(int layer) {
    const std::vector<int> reads = slots_read(layer);
    moves_.prepare(layer);
    advance(layer, reads, {reading_slot}, [&](const State& read) {
      std::vector<Outcome> outcomes;
      for (const auto& [move, number] : moves_.readings(streams_[reads[0]][read[0]]))
        outcomes.push_back({{number}, move});
      return outcomes;
    });

    advance(layer, {reading_slot}, slots_filled(layer),
            [&](const State& read) { return outcomes_of(layer, moves_.after_reading(read[0])); });
  }

  void add_plain_layer(int layer) {
    const std::vector<int> reads = slots_read(layer);
    advance(layer, reads, slots_filled(layer), [&](const State& read) {
      std::vector<Stream> inputs;
      for (std::size_t port = 0; port < reads.size(); ++port)
        inputs.push_back(streams_[reads[port]][read[port]]);
      return outcomes_of(layer, moves_.of_plain_layer(layer, inputs));
    });
  }

  /// Appends a step that reads the slots `reads` and fills the slots `fills`.
  void advance(int layer, const std::vector<int>& reads, const std::vector<int>& fills,
               const Expand& expand) {
    std::vector<int> kept;
    std::ranges::copy_if(slots_, std::back_inserter(kept), [&](int slot) {
      return slot != reading_slot && last_readers_[slot] > layer;
    });
    const auto pick = [&](const State& state, const std::vector<int>& slots) {
      State values;
      values.reserve(slots.size());
      for (const int slot : slots)
        values.push_back(state[std::ranges::find(slots_, slot) - slots_.begin()]);
      return values;
    };

    Step step{.layer = layer};
    Numbering<State> fillings;
    std::map<State, std::vector<std::pair<int, int>>> expanded;  // to (filling, move)
    std::map<State, std::vector<int>> successors;  // from the kept slots and the filling
    Numbering<State> next_states;
    for (int from = 0; from < states_.size() && arcs_left_ >= 0; ++from) {
      const auto [entry, is_new] = expanded.try_emplace(pick(states_[from], reads));
      for (const Outcome& outcome : is_new ? expand(entry->first) : std::vector<Outcome>{}) {
        entry->second.emplace_back(fillings.number(outcome.values), step.moves.size());
        step.moves.push_back(outcome.move);
      }
      const State unchanged = pick(states_[from], kept);
      std::vector<int>& numbers = successors[unchanged];
      numbers.resize(fillings.size(), -1);
      for (const auto& [filling, move] : entry->second) {
        if (numbers[filling] < 0) {
          State state = unchanged;
          std::ranges::copy(fillings[filling], std::back_inserter(state));
          numbers[filling] = next_states.number(state);
        }
        step.arcs.push_back({from, numbers[filling], move});
      }
      arcs_left_ -= std::ssize(entry->second);
    }

    std::ranges::stable_sort(step.arcs, {},
                             [&](const Arc& arc) { return step.moves[arc.move].interval; });
    step.states = next_states.size();
    trellis_.steps.push_back(std::move(step));
    std::ranges::copy(fills, std::back_inserter(kept));
    slots_ = std::move(kept);
    states_ = std::move(next_states);
  }

  const Network& network_;
  LayerMoves moves_;
  std::vector<Numbering<Stream>> streams_;  ///< by slot
  std::vector<int> last_readers_;           ///< by slot
  std::vector<int> slots_;
  Numbering<State> states_;
  std::int64_t arcs_left_;
  Trellis trellis_;
};

}  // namespace

std::optional<Trellis> build_trellis(const DesignSpace& space, std::int64_t max_arcs) {
  require_hardware(space.base);
  return Builder(space, max_arcs).build();
}

}  // namespace dse::dataflow
