#include "dse/architectures/dataflow/emit/matrix_wiring.hpp"

#include <fmt/format.h>

#include "dse/architectures/dataflow/emit/core_modules.hpp"
#include "dse/architectures/dataflow/emit/images.hpp"
#include "dse/architectures/dataflow/emit/modules.hpp"
#include "dse/emit/adder_text.hpp"
#include "models/dataflow/tally.hpp"

namespace dse::dataflow {
namespace {

std::string slice(const std::string& bus, std::int64_t first_bit, std::int64_t bits) {
  return fmt::format("{}[{}+:{}]", bus, first_bit, bits);
}

std::int64_t weights_bits(const Block& block) {
  return block.products() / block.units * block.widths.weight_bits;
}

/// Returns the bus of the core's dot products. `weights` is its share of a step's.
std::string wire_core(TopText& text, int index, std::size_t number, const CorePart& part,
                      const std::string& weights) {
  const Stage& stage = text.pipeline.nodes[index].stage;
  const auto& [kind, block] = part;
  const CoreCuts& cuts = stage.cuts.cores.at(number);
  const std::string at = text.prefix(index);
  const std::string name = at + (number == 0 ? "_core" : "_lut_core");
  const std::int64_t dots_bits = block.dots() * block.widths.dot_bits;

  CoreModule core = core_module(kind, block, cuts, name);
  text.bus(dots_bits, name + "_dots");
  core.instance.port("clk_i", "aclk").port("values_i", at + "_values");
  if (!core.weights.empty())
    text.add(fmt::format("  wire {}_unused_weights = &{};\n", name, weights));
  core.instance.port("weights_i", core.weights.empty() ? weights : core.weights);
  if (core_of(kind).accumulates)
    core.instance.port("first_i", at + "_first").port("biases_i", at + "_biases");
  text.place(core.instance.port("dots_o", name + "_dots"), index, core_of(kind).tally(block, cuts));
  text.top.written_modules.merge(core.files);
  return text.delayed(name + "_dots", dots_bits, stage.cuts.core_cycles - cuts.cycles(), index);
}

}  // namespace

void wire_weights(TopText& text, int index, std::string& is_loaded, Instance& unit) {
  const Stage& stage = text.pipeline.nodes[index].stage;
  const WeightBanks& banks = stage.weights.value();
  const std::string name = text.prefix(index) + "_weights";
  const std::int64_t step_bits = std::int64_t{banks.weights_per_step} * banks.weight_bits;
  if (banks.is_constant()) {
    text.wires({name + "_unused_read"});
    text.add(fmt::format("  wire [{}:0] {}_none = 0;\n", step_bits - 1, name));
    unit.port("read_o", name + "_unused_read").port("weights_i", name + "_none");
    return;
  }

  const bool loads = is_loaded_at_run_time(text.design, stage);
  const std::string has_loaded = name + (loads ? "_loaded" : "_unused_loaded");
  text.wires({name + "_read", has_loaded});
  text.bus(step_bits, name + "_data");
  text.place(weights_module(text.board(), banks, stage.cuts.weights, text.prefix(index))
                 .clocked()
                 .port("read_i", name + "_read")
                 .port("weights_o", name + "_data")
                 .port("load_valid_i", loads ? "s_axis_weights_tvalid && " + is_loaded : "1'b0")
                 .port("load_data_i", loads ? "s_axis_weights_tdata" : "32'd0")
                 .port("is_loaded_o", has_loaded),
             index, weights_tally(text.board(), banks, stage.cuts.weights));
  const Values stored{name + "_data", banks.weights_per_step, banks.weight_bits, banks.coding};
  unit.port("read_o", name + "_read")
      .port("weights_i", text.decoded(stored, weight_table(text.design, stage).range, index));
  if (loads) is_loaded = has_loaded;
}

void wire_cores(TopText& text, int index, Instance& unit) {
  const Stage& stage = text.pipeline.nodes[index].stage;
  const std::vector<CorePart> parts = core_parts(text.design, stage);
  const Block& block = parts.front().block;
  const std::string at = text.prefix(index);
  const std::string sums = core_of(stage.choice.core).accumulates ? at : at + "_unused";
  text.bus(block.units * block.unit_values() * block.widths.value_bits, at + "_values");
  text.bus(weights_bits(block) / block.filters * stage.choice.pe, at + "_factors");
  text.wires({sums + "_first"});
  text.bus(std::int64_t{stage.choice.pe} * block.widths.sum.width, sums + "_biases");

  // Each unit's dot products come from one core after the other.
  std::vector<std::string> dots(block.units * parts.size());
  std::int64_t first_bit = 0;
  for (std::size_t number = 0; number < parts.size(); ++number) {
    const Block& own = parts[number].block;
    const std::string bus = wire_core(text, index, number, parts[number],
                                      slice(at + "_factors", first_bit, weights_bits(own)));
    first_bit += weights_bits(own);
    const std::int64_t unit_bits = own.dots() / own.units * own.widths.dot_bits;
    for (int each = 0; each < block.units; ++each)
      dots[each * parts.size() + number] = slice(bus, each * unit_bits, unit_bits);
    if (parts.size() == 1) dots = {bus};
  }
  unit.port("values_o", at + "_values")
      .port("weights_o", at + "_factors")
      .port("first_o", sums + "_first")
      .port("biases_o", sums + "_biases")
      .port("dots_i", concatenation(dots));
}

}  // namespace dse::dataflow
