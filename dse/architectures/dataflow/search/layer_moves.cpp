#include "dse/architectures/dataflow/search/layer_moves.hpp"

#include <algorithm>

#include "dse/architectures/dataflow/search/ram_choice.hpp"
#include "dse/architectures/dataflow/search/twins.hpp"
#include "models/dataflow/carried_skip.hpp"
#include "models/dataflow/cost.hpp"
#include "models/dataflow/link_pipeline.hpp"
#include "models/dataflow/memories.hpp"

namespace dse::dataflow {

Cycles fill_cycles(const Design& design, const Stage& stage, bool is_direct) {
  if (is_direct) return stage.own_pipeline_cycles();
  if (stage.pieces > 1) return stage.group_cycles() + stage.own_pipeline_cycles();
  const Layer& layer = design.network().layers[stage.layer];
  const int height =
      (reads_own_port(design, layer) ? layer.shape : design.network().input_shape(stage.layer))
          .height;
  const AxisScan& rows = stage.scan.rows;
  const int waited =
      stage.scan.whole_frames ? height : std::min(rows.origin(0) + rows.group_span(), height);
  return stage.frame_cycles() * std::max(waited, 1) / height + stage.own_pipeline_cycles();
}

LayerMoves::LayerMoves(const DesignSpace& space)
    : space_(space),
      design_(space.design_of(std::vector<int>(space.options.size()))),
      transfers_(plan_transfers(design_, design_.io)),
      ports_(input_ports(design_)),
      plans_(plan_links(design_)),
      inputs_(plans_.size()),
      readers_(plans_.size()),
      routes_(plans_.size()) {
  for (int layer = 0; layer < std::ssize(plans_); ++layer) {
    for (int port = 0; const LinkPlan& plan : plans_[layer]) {
      const auto pixels = [&](const LayerHardware& option) { return pinned_pixels(option, port); };
      const auto [least, most] = std::ranges::minmax_element(space.options[layer], {}, pixels);
      inputs_[layer].push_back(
          {layer, port, pixels(*least), pixels(*most),
           std::ranges::max(space.options[layer], {}, &LayerHardware::planes).planes > 1});
      readers_[plan.source].push_back(inputs_[layer][port++]);
      std::vector<Route>& routes = routes_[plan.source];
      if (std::ranges::count(routes, route_of(plan)) == 0) routes.push_back(route_of(plan));
    }
  }
  twins_ = find_twins(*this);
}

/// All ports' FIFOs share the first one's kind of RAM.
std::optional<Stream> LayerMoves::from_own_port(int layer, const Stream& first) const {
  const auto port = std::ranges::find(ports_, layer, &InputPort::layer);
  if (port == ports_.end()) return std::nullopt;
  return make_unpack_stage(design_, {.rams = {.fifos = first.memory}},
                           static_cast<int>(port - ports_.begin()))
      .output;
}

bool LayerMoves::pays_for_fifo(const Reader& reader, const Stream& stream) const {
  const Coupling coupling = plan_of(reader).coupling;
  return reader.most_pixels > 0 || coupling == Coupling::Direct ||
         (coupling == Coupling::DirectIfUnrolled && stream.is_unrolled);
}

Resources LayerMoves::link_cost(const Link& link, int layer, int port) const {
  const Board& board = *design_.board;
  Resources cost = windows_cost(board, link);
  const bool pays = pays_for_fifo(inputs_[layer][port], link.stream);
  if (link.is_direct || (!pays && link.buffer.scan.planes == 1)) return cost;
  cost += fifo_cost(board, link.stream, link.fifo_tokens);
  return pays ? cost
              : cost + -1 * fifo_cost(board, link.stream, sufficient_fifo_tokens(link.stream));
}

std::vector<Way> LayerMoves::ways(int layer, int option, std::span<const Stream> inputs) const {
  const auto make = [&](const LayerHardware& choice) {
    return design_.network().layers[layer].multiplies()
               ? make_matrix_stage(design_, layer, choice)
               : make_reduce_stage(design_, layer, choice, inputs, plans_[layer]);
  };
  LayerHardware choice = space_.options[layer][option];
  const bool is_open = space_.chooses_rams && choice.rams.tables == MemoryKind::Auto;
  if (is_open) choice.rams.tables = MemoryKind::Lutram;
  const Stage first = make(choice);
  if (!is_open || !has_tables(design_, first)) return {{first, option}};

  const auto build = [&](MemoryKind kind) {
    choice.rams.tables = kind;
    const Stage stage = kind == MemoryKind::Lutram ? first : make(choice);
    return InRam<Stage>{{stage_cost(design_, stage), stage.cuts.slowest}, stage};
  };
  std::vector<Way> found;
  for (const auto& each : in_each_ram(space_, MemoryKind::Auto, build))
    found.push_back({each.built, option, each.is_in_blocks ? BlockTables : 0});
  return found;
}

Stream LayerMoves::as_read(const Sending& sending, int layer, Route route) const {
  Stream stream = route == Route::Carried ? sending.skip.value() : sending.output;
  bool memory_matters = false;
  bool depth_matters = false;
  bool timing_matters = false;
  for (const Reader& reader : readers_[layer]) {
    if (route_of(plan_of(reader)) != route) continue;
    depth_matters |= reader.may_take_planes && stream.beats_per_token() > 1;
    if (!pays_for_fifo(reader, stream)) continue;
    memory_matters |= plan_of(reader).coupling != Coupling::Direct;
    // A pinned FIFO's reader is slowed only if the FIFO is too shallow for the sender's pipeline,
    // or for its own planes.
    timing_matters |= ceil_div(reader.least_pixels, stream.beat.pixels()) <
                      sufficient_fifo_tokens(stream) + (reader.may_take_planes ? 1 : 0);
  }
  if (!memory_matters && !depth_matters) stream.memory = MemoryKind::Auto;
  if (timing_matters) return stream;

  Stream timeless = shape_of(stream);
  timeless.memory = stream.memory;
  // One pipeline stands for all that need a FIFO of the same depth.
  if (depth_matters)
    timeless.pipeline_cycles =
        static_cast<int>(sufficient_fifo_tokens(stream) - 2) * stream.beats_per_token();
  return timeless;
}

/// Adds to `move` the FIFOs and ports after a stage, in each kind of RAM.
void LayerMoves::send(const Stage& stage, const std::optional<Stream>& skip, const Move& move,
                      std::vector<Sending>& sendings) const {
  const Board& board = *design_.board;
  const auto build = [&](MemoryKind kind) {
    InRam<Sending> trial{.built = {move, stage.output, skip}};
    auto& [own, output, carried] = trial.built;
    output.memory = kind;
    if (carried) carried->memory = kind;
    if (stage.layer + 1 == design_.network().size()) {
      for (const Node& node : output_nodes(design_, output, transfers_.output)) {
        own.interval = std::max(own.interval, node.frame_cycles());
        trial.cost += node_cost(design_, node);
      }
      own.cost += trial.cost;
    }
    for (const Reader& reader : readers_[stage.layer]) {
      const LinkPlan& plan = plan_of(reader);
      if (plan.coupling == Coupling::Direct) continue;
      const Stream stream =
          plan.is_carried ? carried.value() : from_own_port(reader.layer, output).value_or(output);
      const std::int64_t tokens = reader.most_pixels > 0
                                      ? ceil_div(reader.most_pixels, stream.beat.pixels())
                                      : sufficient_fifo_tokens(stream, plan.lag);
      const Resources cost = fifo_cost(board, stream, tokens);
      trial.cost += cost;
      trial.slowest = slower(trial.slowest, fifo_path(board, stream, tokens));
      if (!pays_for_fifo(reader, stream)) own.cost += cost;
    }
    return trial;
  };
  for (auto& each :
       in_each_ram(space_, space_.options[stage.layer][move.option].rams.fifos, build)) {
    Sending& sending = sendings.emplace_back(each.built);
    if (each.is_in_blocks) sending.move.ram_code += BlockFifos;
  }
}

std::vector<Sending> LayerMoves::of_plain_layer(int layer, std::span<const Stream> inputs) const {
  const std::optional<Stream> own = layer > 0 ? from_own_port(layer, inputs.front()) : std::nullopt;
  if (own) inputs = {&*own, 1};
  std::vector<Sending> sendings;
  for (int option = 0; option < std::ssize(space_.options[layer]); ++option) {
    const LayerHardware& given = space_.options[layer][option];
    if (layer == 0) {
      Move move{.option = option};
      for (int port = 0; port < std::ssize(ports_); ++port) {
        const Stage stage = make_unpack_stage(design_, given, port);
        move.interval = std::max(move.interval, stage.frame_cycles());
        move.cost += stage_cost(design_, stage);
      }
      send(make_unpack_stage(design_, given, 0), std::nullopt, move, sendings);
      continue;
    }
    for (const Way& way : ways(layer, option, inputs)) {
      const auto build = [&](MemoryKind buffers) {
        Stage stage = way.stage;
        stage.scan.memory = buffers;
        InRam<Node> trial{.built =
                              connect(design_, std::move(stage), given, inputs, plans_[layer])};
        trial.cost = stage_cost(design_, trial.built.stage);
        for (int port = 0; const Link& link : trial.built.inputs) {
          trial.cost += link_cost(link, layer, port++);
          trial.slowest = slower(trial.slowest, link.buffer.slowest);
        }
        return trial;
      };
      for (const auto& each : in_each_ram(space_, given.rams.buffers, build)) {
        const Node& node = each.built;
        const Move move{
            .interval = node.frame_cycles(),
            .cost = each.cost,
            .fill_cycles = fill_cycles(design_, node.stage, node.direct_input() != nullptr),
            .option = option,
            .ram_code = way.ram_code + (each.is_in_blocks ? BlockBuffers : 0)};
        send(node.stage, std::nullopt, move, sendings);
      }
    }
  }
  return sendings;
}

std::vector<Reading> LayerMoves::readings(const Stage& reader, const Stream& input) const {
  Stage trial = reader;
  const auto build = [&](MemoryKind buffers) {
    trial.scan.memory = buffers;
    const Link link = make_link(design_, input, trial, pinned_pixels(reader.choice, 0),
                                plans_[reader.layer].front());
    return InRam<Link>{{link_cost(link, reader.layer, 0), link.buffer.slowest}, link};
  };
  std::vector<Reading> found;
  for (const auto& each : in_each_ram(space_, reader.choice.rams.buffers, build)) {
    const Link& link = each.built;
    found.push_back({{.interval = link.frame_cycles(),
                      .cost = each.cost,
                      .ram_code = each.is_in_blocks ? BlockBuffers : 0},
                     {link.window_cycles(), link.is_direct ? input.pipeline_cycles : 0}});
  }
  return found;
}

std::vector<Sending> LayerMoves::after_reading(Way way, const WindowTiming& windows) const {
  Stage& stage = way.stage;
  stage.output.pipeline_cycles += windows.cycles;
  stage.lead_cycles = windows.lead_cycles;
  Move move{.interval = stage.frame_cycles(),
            .cost = stage_cost(design_, stage),
            .fill_cycles = fill_cycles(design_, stage, windows.lead_cycles > 0),
            .option = way.option,
            .ram_code = way.ram_code};
  std::optional<Stream> skip;
  if (plans_[stage.layer].front().feeds_skip) {
    skip = carried_skip(design_, stage, windows.cycles);
    move.cost += skip_cost(*design_.board, stage, *skip);
  }
  std::vector<Sending> sendings;
  send(stage, skip, move, sendings);
  return sendings;
}

}  // namespace dse::dataflow
