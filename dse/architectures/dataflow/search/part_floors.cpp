#include "dse/architectures/dataflow/search/part_floors.hpp"

#include <algorithm>
#include <ranges>

#include "dse/architectures/dataflow/search/ram_choice.hpp"
#include "models/dataflow/carried_skip.hpp"
#include "models/dataflow/cost.hpp"
#include "models/dataflow/link_pipeline.hpp"

namespace dse::dataflow {
namespace {

LinkFloor link_floor(const LayerMoves& moves, const Stream& shape, const Scan& scan) {
  Link link{.stream = shape, .buffer = make_line_buffer(shape, scan)};
  if (link.buffer.wired) return {link.loading_cycles()};
  const auto build = [&](MemoryKind kind) {
    link.buffer.scan.memory = kind;
    link.buffer.cuts = 0;
    cut_line_buffer(moves.design(), link.buffer);
    return InRam<int>{{windows_cost(*moves.design().board, link), link.buffer.slowest},
                      1 + link.window_cycles()};
  };
  const std::vector<InRam<int>> trials = in_each_ram(moves.space(), scan.memory, build);
  return {link.loading_cycles(),
          std::min(trials.front().built, trials.back().built),
          {trials.front().cost, trials.back().cost}};
}

void add_link(Floors& floors, const LinkFloor& link, Cycles sender_interval) {
  for (const Resources& cost : link.costs)
    add_floor(floors, {std::max(link.loading_cycles, sender_interval), cost});
}

void add_passage(Passages& passages, int from, const Stream& output, const Floors& floors) {
  Offers& offers = passages.offers;
  auto offer = std::ranges::find(offers, shape_of(output), &Offered::shape);
  if (offer == offers.end()) offer = offers.insert(offer, {shape_of(output), any_interval});
  offer->interval =
      std::min(offer->interval, std::ranges::min(floors, {}, &Floor::interval).interval);
  passages.all.push_back({from, static_cast<int>(offer - offers.begin()), floors});
}

/// A join follows its slowest input, so all but `port` are given whole frames in a beat.
void add_passages(const LayerMoves& moves, int layer, const std::vector<const Offers*>& offers,
                  int port, Passages& passages) {
  std::vector<Stream> inputs;
  for (const Offers* each : offers) {
    Stream& fastest = inputs.emplace_back(each->front().shape);
    fastest.beat = fastest.tensor;
  }
  const bool is_direct = moves.plans()[layer][port].coupling == Coupling::Direct;
  for (int from = 0; Offered offer : *offers[port]) {
    if (const auto own = moves.from_own_port(layer, offer.shape)) offer = {shape_of(*own)};
    inputs[port] = offer.shape;
    for (int option = 0; option < std::ssize(moves.space().options[layer]); ++option) {
      for (const Way& way : moves.ways(layer, option, inputs)) {
        const Stage& stage = way.stage;
        const LinkFloor link = is_direct || inputs.size() > 1
                                   ? LinkFloor{}
                                   : link_floor(moves, offer.shape, stage.scan);
        Floors links;
        add_link(links, link, offer.interval);
        add_passage(passages, from, stage.output,
                    sums_of(links, {{stage.frame_cycles(), stage_cost(moves.design(), stage)}}));
        passages.least_cycles =
            std::min(passages.least_cycles, stage.output.pipeline_cycles + link.passing_cycles +
                                                (is_direct ? 0 : stage.group_cycles()));
      }
    }
    ++from;
  }
}

}  // namespace

void add_floor(Floors& floors, const Floor& floor) {
  const auto is_no_worse = [](const Floor& one, const Floor& other) {
    return one.interval <= other.interval && is_within(one.cost, other.cost);
  };
  if (std::ranges::any_of(floors, [&](const Floor& known) { return is_no_worse(known, floor); }))
    return;
  std::erase_if(floors, [&](const Floor& known) { return is_no_worse(floor, known); });
  floors.push_back(floor);
}

Floors sums_of(const Floors& first, const Floors& second) {
  Floors sums;
  for (const Floor& one : first) {
    for (const Floor& other : second)
      add_floor(sums, {std::max(one.interval, other.interval), one.cost + other.cost});
  }
  return sums;
}

Offers offers_of(const StageTable& table) {
  Offers offers;
  for (const Stream& shape : table.shapes) offers.push_back({shape, any_interval});
  for (const StageFigures& stage : table.stages | std::views::join)
    offers[stage.shape].interval = std::min(offers[stage.shape].interval, stage.frame_cycles);
  return offers;
}

std::optional<int> followed_port(const LayerMoves& moves, int layer) {
  const std::vector<LinkPlan>& plans = moves.plans()[layer];
  const Layer& own = moves.design().network().layers[layer];
  if (own.multiplies() || plans.empty() || reads_own_port(moves.design(), own)) return std::nullopt;
  if (plans.size() == 1) return 0;
  const auto direct = std::ranges::find(plans, Coupling::Direct, &LinkPlan::coupling);
  return direct != plans.end() ? std::optional<int>(direct - plans.begin()) : std::nullopt;
}

Passages passages_of(const LayerMoves& moves, int layer, const std::vector<const Offers*>& inputs) {
  Passages passages;
  if (layer == 0) {
    const Stage stage = make_unpack_stage(moves.design(), {}, 0);
    add_passage(passages, 0, stage.output,
                {{stage.frame_cycles(), stage_cost(moves.design(), stage)}});
    passages.least_cycles = 0;
  }
  for (int port = 0; port < std::ssize(inputs); ++port) {
    if (followed_port(moves, layer).value_or(port) == port)
      add_passages(moves, layer, inputs, port, passages);
  }
  return passages;
}

Entrance entrance_of(const LayerMoves& moves, const StageTable& table, const Offers& input) {
  Entrance entrance;
  for (const Stage& reader : table.readers) {
    std::vector<LinkFloor>& links = entrance.links.emplace_back();
    Floors& best = entrance.best_links.emplace_back();
    links.reserve(input.size());
    for (const auto& [shape, interval] : input)
      add_link(best, links.emplace_back(link_floor(moves, shape, reader.scan)), interval);
    entrance.skips.push_back(moves.plans()[reader.layer].front().feeds_skip
                                 ? fifo_floors(moves, reader.layer,
                                               shape_of(carried_skip(moves.design(), reader, 0)),
                                               true)
                                 : Floors(1));
  }
  return entrance;
}

/// It leaves out a FIFO that is pinned, or that the reader may do without.
Floors fifo_floors(const LayerMoves& moves, int layer, const Stream& shape, bool is_carried) {
  const Design& design = moves.design();
  Floors floors(1);
  for (const Reader& reader : moves.readers_of(layer)) {
    const LinkPlan& plan = moves.plan_of(reader);
    const bool may_be_direct =
        plan.coupling == Coupling::Direct ||
        (plan.coupling == Coupling::DirectIfUnrolled && shape.beats_per_token() == 1);
    if (plan.is_carried != is_carried || may_be_direct || reader.most_pixels > 0 ||
        reads_own_port(design, design.network().layers[reader.layer]))
      continue;
    const auto [in_luts, in_blocks] =
        least_fifo_costs(*design.board, shape, sufficient_fifo_tokens(shape, {plan.lag.frames}));
    floors = sums_of(floors, {{.cost = in_luts}, {.cost = in_blocks}});
  }
  return floors;
}

}  // namespace dse::dataflow
