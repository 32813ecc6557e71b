#include "dse/architectures/dataflow/search/floors.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <map>
#include <set>

#include "dse/architectures/dataflow/search/part_floors.hpp"

namespace dse::dataflow {
namespace {

constexpr int nobody = -1;

/// Adds the ways on from a passage's shape, after `before`.
void add_exits(std::vector<Exit>& exits, const Floors& before, const std::vector<Exit>& onward) {
  for (const auto& [shape, floor] : onward) {
    for (const Floor& sum : sums_of(before, {floor})) exits.push_back({shape, sum});
  }
}

void drop_needless(std::vector<Exit>& exits) {
  std::map<int, Floors> by_shape;
  for (const auto& [shape, floor] : exits) add_floor(by_shape[shape], floor);
  exits.clear();
  for (const auto& [shape, floors] : by_shape) {
    for (const Floor& floor : floors) exits.push_back({shape, floor});
  }
}

/// Equal tables are kept once, so that the layers of a repeated block can share their work.
struct Tables {
  std::set<Offers> offers;
  std::map<std::pair<int, std::vector<const Offers*>>, Passages> passages;  ///< by twin and inputs
  std::map<std::pair<int, const Offers*>, Entrance> entrances;
  std::set<Exits> exits;
  StageTable input_stage;
  StageTable no_stage{.stages = {std::vector<StageFigures>(1)}};
  Entrance no_entrance{.best_links = {Floors(1)}, .skips = {Floors(1)}};
};

class FloorFinder {
 public:
  FloorFinder(const LayerMoves& moves, const StageTables& stages)
      : moves_(moves),
        network_(moves.design().network()),
        stages_(stages),
        offers_(network_.size()),
        passages_(network_.size()),
        exits_(network_.size()),
        heirs_(network_.size(), nobody) {}

  SpaceFloors find() && {
    SpaceFloors found{.storage = tables_};
    for (int layer = 0; layer < network_.size(); ++layer) {
      list_offers(layer);
      found.passing_cycles.push_back(stages_[layer] ? 0 : passages_[layer]->least_cycles);
    }
    for (int layer = network_.size(); layer-- > 0;) list_exits(layer);

    std::vector<bool> is_chained(network_.size());
    for (int first = 0; first < network_.size(); ++first) {
      if (is_chained[first] || followed_port(moves_, first)) continue;
      for (int layer = first; layer != nobody; layer = heirs_[layer]) {
        is_chained[layer] = true;
        found.segments.push_back(segment_of(layer, layer != first));
      }
    }
    tbb::parallel_for_each(tables_->entrances, [&](auto& entry) {
      const auto& [twin, input] = entry.first;
      entry.second = entrance_of(moves_, *stages_[twin], *input);
    });
    return found;
  }

 private:
  void list_offers(int layer) {
    const int twin = moves_.twin_of(layer);
    if (stages_[layer]) {
      offers_[layer] = twin != layer ? offers_[twin]
                                     : &*tables_->offers.insert(offers_of(*stages_[layer])).first;
      return;
    }
    std::vector<const Offers*> inputs;
    for (const int input : network_.layers[layer].inputs) inputs.push_back(offers_[input]);
    const auto [entry, is_new] = tables_->passages.try_emplace({twin, inputs});
    if (is_new) entry->second = passages_of(moves_, layer, inputs);
    passages_[layer] = &entry->second;
    offers_[layer] = &*tables_->offers.insert(entry->second.offers).first;
  }

  /// The layer with weights that a reader is or leads to; nobody if there is none.
  int heir_through(const Reader& reader) const {
    if (moves_.plan_of(reader).is_carried) return nobody;
    if (stages_[reader.layer]) return reader.layer;
    return followed_port(moves_, reader.layer) == reader.port ? heirs_[reader.layer] : nobody;
  }

  /// The ways through a follower, from each shape of its input.
  Exits exits_through(int follower, std::size_t shapes) const {
    Exits exits(shapes);
    for (const auto& [from, to, floors] : passages_[follower]->all)
      add_exits(exits[from], floors, (*exits_[follower])[to]);
    return exits;
  }

  /// The reader with the most work to do becomes the heir.
  void list_exits(int layer) {
    const Offers& offers = *offers_[layer];
    const Reader* onward = nullptr;
    for (const Reader& reader : moves_.readers_of(layer)) {
      const int heir = heir_through(reader);
      if (heir == nobody ||
          (onward != nullptr && network_.macs(heir) <= network_.macs(heirs_[layer])))
        continue;
      onward = &reader;
      heirs_[layer] = heir;
    }

    std::vector<Floors> beside;
    for (const Offered& offer : offers)
      beside.push_back(fifo_floors(moves_, layer, offer.shape, false));
    Exits ahead;
    for (int shape = 0; shape < std::ssize(offers); ++shape)
      ahead.push_back({{onward != nullptr ? shape : 0}});
    for (const Reader& reader : moves_.readers_of(layer)) {
      if (followed_port(moves_, reader.layer) != reader.port) continue;
      const Exits through = exits_through(reader.layer, offers.size());
      if (&reader == onward) ahead = through;
      for (std::size_t shape = 0; &reader != onward && shape < offers.size(); ++shape) {
        Floors any;
        for (const Exit& exit : through[shape]) add_floor(any, exit.floor);
        beside[shape] = sums_of(beside[shape], any);
      }
    }

    Exits exits(offers.size());
    for (std::size_t shape = 0; shape < offers.size(); ++shape) {
      add_exits(exits[shape], beside[shape], ahead[shape]);
      drop_needless(exits[shape]);
    }
    exits_[layer] = &*tables_->exits.insert(std::move(exits)).first;
  }

  bool feeds_directly(int layer, int heir) const {
    for (int source = network_.layers[heir].inputs.front(); source != layer;) {
      const LinkPlan& plan = moves_.plans()[source][followed_port(moves_, source).value()];
      if (plan.coupling != Coupling::Direct) return false;
      source = plan.source;
    }
    return !may_take_pieces(moves_.design(), layer);
  }

  Segment segment_of(int layer, bool has_feeder) {
    const bool has_heir = heirs_[layer] != nobody;
    if (stages_[layer]) {
      const Offers* input = offers_[network_.layers[layer].inputs.front()];
      return {layer,
              stages_[layer].get(),
              &tables_->entrances[{moves_.twin_of(layer), input}],
              exits_[layer],
              has_feeder,
              has_heir,
              has_heir && feeds_directly(layer, heirs_[layer])};
    }
    Exits exits(1);
    for (const auto& [from, to, floors] : passages_[layer]->all)
      add_exits(exits.front(), floors, (*exits_[layer])[to]);
    drop_needless(exits.front());
    if (layer == 0)
      tables_->input_stage.stages = {{{.frame_cycles = offers_[0]->front().interval}}};
    return {layer,
            layer == 0 ? &tables_->input_stage : &tables_->no_stage,
            &tables_->no_entrance,
            &*tables_->exits.insert(std::move(exits)).first,
            false,
            has_heir,
            has_heir && feeds_directly(layer, heirs_[layer])};
  }

  const LayerMoves& moves_;
  const Network& network_;
  const StageTables& stages_;
  std::shared_ptr<Tables> tables_ = std::make_shared<Tables>();
  // By layer
  std::vector<const Offers*> offers_;
  std::vector<const Passages*> passages_;
  std::vector<const Exits*> exits_;
  std::vector<int> heirs_;
};

}  // namespace

SpaceFloors find_floors(const LayerMoves& moves, const StageTables& tables) {
  return FloorFinder(moves, tables).find();
}

}  // namespace dse::dataflow
