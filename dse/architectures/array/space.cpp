#include "dse/architectures/array/space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <utility>
#include "models/array/array_cost.hpp"
#include "models/array/schedule.hpp"
#include "models/network/names.hpp"
#include "models/support/integers.hpp"

namespace dse::array {

namespace {

/// A general engine holds the weights of one channel of an 11 x 11 window.
constexpr int least_general_weight_rows = 128;

Datapath datapath_of(Convolution convolution) {
  return convolution == Convolution::Winograd ? Datapath::Winograd : Datapath::Im2col;
}

std::vector<LayerMapping> mappings_of(const ArrayKeys& keys, const Arithmetic& arithmetic) {
  const bool lacks_winograd = keys.purpose.scope == Scope::Built &&
                              keys.convolution.values != std::vector{Convolution::Winograd};
  std::vector<LayerMapping> mappings;
  for (int layer = 0; const Layer& named : arithmetic.network->layers) {
    const auto [path, tiling] = keys_of(keys.layers, named);
    LayerMapping& mapping = mappings.emplace_back(LayerMapping{.tiling = tiling});
    if (path.values.size() == 1) mapping.datapath = datapath_of(path.values.front());
    if (mapping.datapath == Datapath::Winograd && lacks_winograd)
      path.origin.refuse("the engine is built without Winograd");
    if (mapping.datapath == Datapath::Winograd && !suits_winograd(arithmetic, layer))
      path.origin.refuse(
          "Winograd does not apply: " +
          winograd_refusal(arithmetic, layer).value_or("its weights would be too wide"));
    ++layer;
  }
  return mappings;
}

std::vector<Datapath> datapaths_of(const ArrayKeys& keys, const Design& design, bool sweep) {
  if (std::ranges::count(design.layers, Datapath::Winograd, &LayerMapping::datapath) > 0)
    return {Datapath::Winograd};
  bool applies = design.purpose.scope == Scope::Built || !design.purpose.companions.empty();
  for (int layer = 1; layer < design.network().size(); ++layer)
    applies |= suits_winograd(*design.arithmetic, layer) && !design.layers[layer].datapath;
  std::set<Datapath> paths;
  for (const Convolution path : keys.convolution.candidates(sweep))
    paths.insert(applies ? datapath_of(path) : Datapath::Im2col);
  return {paths.begin(), paths.end()};
}

template <typename Value>
Knob knob_of(Value ArrayHardware::* field, const std::vector<Value>& values,
             const std::function<int(const Design&)>& suits = {}) {
  std::set<int> sorted;
  for (const Value value : values) sorted.insert(static_cast<int>(value));
  // A count of 0 is `auto`.
  const auto set = [field, suits](Design& design, int value) {
    design.hardware.*field = static_cast<Value>(
        value == 0 && suits && std::is_same_v<Value, int> ? suits(design) : value);
  };
  return {{sorted.begin(), sorted.end()}, set, suits};
}

int power_of_two_from(std::int64_t least) {
  return 1 << ceil_log2(std::max<std::int64_t>(least, 1));
}

bool any_table(const Lowerings& lowerings) {
  return std::ranges::any_of(lowerings.networks, [](const Lowering& network) {
    return std::ranges::any_of(network.layers,
                               [](const LayerPasses& layer) { return layer.needs.has_table(); });
  });
}

/// From none to `most_kb`, in steps of about a half. Large sizes are whole rows of URAM.
std::vector<int> map_sizes(std::int64_t most_kb) {
  constexpr std::int64_t largest_kb = 1 << 16;
  std::vector<int> sizes{0};
  for (const int sixteenths : {1, 2, 3, 4, 6, 8, 12, 16}) {
    const std::int64_t kb = std::min(ceil_div(most_kb * sixteenths, 16), largest_kb);
    sizes.push_back(static_cast<int>(round_up(kb, kb > 256 ? 128 : kb > 16 ? 8 : 2)));
  }
  return sizes;
}

}  // namespace

ArraySpace::ArraySpace(const ArrayKeys& keys, const DesignBase& base, bool sweep)
    : base_{base, {}, mappings_of(keys, *base.arithmetic), keys.purpose, keys.may_retile} {
  if (base.board->max_burst_beats < most_burst_beats) {
    throw InputError(
        fmt::format("the array needs bursts of {} beats, and the `max_burst_beats` of {} is {}",
                    most_burst_beats, base.board->name, base.board->max_burst_beats));
  }
  const std::vector<Datapath> datapaths = datapaths_of(keys, base_, sweep);
  for (const Datapath datapath : datapaths) {
    base_.hardware.datapath = datapath;
    lowerings_.at(static_cast<std::size_t>(datapath)) = lower(base_);
  }
  knobs_.push_back(knob_of(&ArrayHardware::datapath, datapaths));
  add_grid_knobs(keys, sweep);
  for (Knob& knob : knobs_) knob.shapes_grid = true;
  add_flow_knobs(keys, sweep);
  add_memory_knobs(keys);
}

void ArraySpace::add_grid_knobs(const ArrayKeys& keys, bool sweep) {
  knobs_.insert(knobs_.end(),
                {knob_of(&ArrayHardware::rows, keys.rows.candidates(sweep)),
                 knob_of(&ArrayHardware::columns, keys.columns.candidates(sweep)),
                 knob_of(&ArrayHardware::stationary, keys.stationary.candidates(sweep)),
                 knob_of(&ArrayHardware::multiplier, keys.multiplier.candidates(sweep)),
                 knob_of(&ArrayHardware::packs, keys.packs.candidates(sweep),
                         [](const Design&) { return 1; }),
                 knob_of(&ArrayHardware::is_double, keys.is_double.candidates(sweep),
                         [](const Design&) { return 1; })});
}

/// The knobs that decide how fast values reach the grid and leave it.
void ArraySpace::add_flow_knobs(const ArrayKeys& keys, bool sweep) {
  constexpr int pes_for_a_lane = 32;
  constexpr int lanes_for_a_table = 4;
  const Board& board = *base_.board;
  const std::span<const int> buses = board.family->swept_bus_bits;
  knobs_.push_back({sweep && !keys.gives_bus_bits ? std::vector<int>(buses.begin(), buses.end())
                                                  : std::vector{base_.dma.bus_bits},
                    [](Design& design, int bits) { design.dma.bus_bits = bits; },
                    [](const Design& design) { return 8 * design.hardware.columns; }});

  std::vector<int> ports = keys.ports.candidates(sweep);
  std::erase_if(ports, [&](int count) { return count > board.ports; });
  const bool has_tables = any_table(*lowerings(base_));
  knobs_.insert(knobs_.end(),
                {knob_of(&ArrayHardware::lanes, keys.lanes.candidates(sweep),
                         [](const Design& design) {
                           return std::min<int>(std::bit_floor(static_cast<unsigned>(ceil_div(
                                                    design.hardware.pes(), pes_for_a_lane))),
                                                power_of_two_from(design.hardware.columns));
                         }),
                 knob_of(&ArrayHardware::banks, keys.banks.candidates(sweep),
                         [](const Design& design) {
                           return power_of_two_from(
                               std::max(design.hardware.rows,
                                        std::gcd(design.hardware.lanes, design.hardware.columns)));
                         }),
                 knob_of(&ArrayHardware::tables, keys.tables.candidates(sweep),
                         [=](const Design& design) {
                           return has_tables ? ceil_div(design.hardware.lanes, lanes_for_a_table)
                                             : 1;
                         }),
                 knob_of(&ArrayHardware::ports, ports, [](const Design& design) {
                   const int beats = ceil_div(8 * design.hardware.columns, design.dma.bus_bits);
                   return std::min(beats > 1 ? 1 + beats : 1, design.board->ports);
                 })});
}

void ArraySpace::add_memory_knobs(const ArrayKeys& keys) {
  const auto add = [&](int ArrayHardware::* field, const Choice<int>& sizes, int pes_for_a_kb) {
    const bool is_open = sizes.values.empty() || std::ranges::count(sizes.values, 0) > 0;
    knobs_.push_back(
        knob_of(field, is_open ? sizes.swept : sizes.values,
                [=](const Design& design) { return design.hardware.pes() / pes_for_a_kb; }));
    knobs_.back().is_memory = true;
    return is_open;
  };
  add(&ArrayHardware::input_kb, keys.input_kb, 16);
  if (add(&ArrayHardware::weight_kb, keys.weight_kb, 8) && base_.purpose.scope == Scope::General) {
    knobs_.back().set = [all = lowerings_](Design& design, int kb) {
      const Engine engine(design, design.hardware,
                          all.at(static_cast<std::size_t>(design.hardware.datapath))->widths);
      const std::int64_t least_bytes =
          std::int64_t{least_general_weight_rows} * engine.row_weights * engine.weight_bytes;
      design.hardware.weight_kb = std::max(kb, power_of_two_from(ceil_div(least_bytes, 1024)));
    };
  }
  add(&ArrayHardware::accumulator_kb, keys.accumulator_kb, 16);

  std::vector<int> maps = keys.map_kb.values;
  if (maps.empty() || maps.front() == auto_map_kb) {
    // The widest words round the maps up the most.
    const Engine engine(base_, {.columns = 64, .banks = 64, .lanes = 64}, lowerings(base_)->widths);
    std::int64_t most_bytes = 0;
    for (const Lowering& network : lowerings(base_)->networks)
      most_bytes = std::max(most_bytes, map_bytes_for(engine, network));
    maps = map_sizes(ceil_div(most_bytes, 1024));
  }
  knobs_.push_back(knob_of(&ArrayHardware::map_kb, maps));
  knobs_.back().suits = [](const Design&) { return 0; };
  knobs_.back().is_memory = true;
}

double ArraySpace::size() const {
  double arrays = 1;
  for (const Knob& knob : knobs_) arrays *= static_cast<double>(knob.values.size());
  return arrays;
}

Design ArraySpace::design_at(const Picks& picks) const {
  Design design = base_;
  for (std::size_t knob = 0; knob < knobs_.size(); ++knob)
    knobs_[knob].set(design, knobs_[knob].values[picks[knob]]);
  design.hardware = engine_of(design).hardware;
  return design;
}

Resources ArraySpace::resources_of(const Design& design) const {
  const std::vector<Resources> sections = section_costs(*design.board, engine_of(design));
  return std::reduce(sections.begin(), sections.end());
}

Cycles ArraySpace::rough_cycles(const Design& design) const {
  const Engine engine = engine_of(design);
  std::span<const LayerMapping> mappings = design.layers;
  double cycles = 0;
  try {
    for (const Lowering& network : lowerings(design)->networks)
      cycles += schedule_network(engine, network, std::exchange(mappings, {}), design.may_retile)
                    .rough_cycles();
  } catch (const InputError&) {
    return 0;
  }
  return std::llround(cycles);
}

Design ArraySpace::only_design() const {
  constexpr double tolerance = 1.01;
  Picks picks;
  for (const Knob& knob : knobs_)
    picks.push_back(knob.is_memory ? static_cast<int>(knob.values.size()) - 1 : 0);
  Design design = design_at(picks);
  if (std::ranges::max(picks) == 0) return design;
  Cycles most_cycles = std::llround(tolerance * static_cast<double>(rough_cycles(design)));
  // Each round shrinks the memory whose next size costs the fewest cycles.
  while (most_cycles > 0) {
    const auto excess = worst_excess(resources_of(design), budget(design));
    const bool lacks_ram = excess == Resource::Bram || excess == Resource::Uram;
    std::optional<std::pair<Cycles, std::size_t>> best;
    for (std::size_t knob = 0; knob < picks.size(); ++knob) {
      if (picks[knob] == 0) continue;
      --picks[knob];
      const std::pair found(rough_cycles(design_at(picks)), knob);
      if (found.first > 0 && (!best || found < *best)) best = found;
      ++picks[knob];
    }
    if (!best || (!lacks_ram && best->first > most_cycles)) break;
    --picks[best->second];
    design = design_at(picks);
    if (lacks_ram) most_cycles = std::llround(tolerance * static_cast<double>(best->first));
  }
  return design;
}

}  // namespace dse::array
