#include "dse/architectures/dataflow/emit/core_modules.hpp"

#include "dse/architectures/dataflow/emit/written_cores.hpp"
#include "dse/emit/bits.hpp"
#include "models/dataflow/cores/packed.hpp"
#include "models/support/error.hpp"

namespace dse::dataflow {
namespace {

/// The Verilog of a constant block's weights; empty for any other block.
std::string constants_of(const Block& block) {
  if (!block.is_constant) return "";
  Bits word;
  for (const Raw weight : block.weights.values) word.append(weight, block.widths.weight_bits);
  return word.literal();
}

Instance library_core(std::string module, const std::string& name, const Block& block) {
  return Instance(std::move(module), name)
      .number_unless(1, "UNITS", block.units)
      .number_unless(1, "CELLS", block.cells)
      .number("PE", block.filters)
      .number_unless(1, "GROUPS", block.groups)
      .number("SIMD", block.terms)
      .number("VALUE_BITS", block.widths.value_bits)
      .number("WEIGHT_BITS", block.widths.weight_bits)
      .number("DOT_BITS", block.widths.dot_bits);
}

Instance cut_core(std::string module, const std::string& name, const Block& block,
                  const CoreCuts& cuts) {
  return library_core(std::move(module), name, block)
      .cuts("MULTIPLY_CUTS", cuts.multiply)
      .cuts("ROUND_CUTS", cuts.round)
      .cuts("TREE_CUTS", cuts.tree);
}

Instance plain_module(const std::string& name, const Block& block, const CoreCuts& cuts) {
  const MatrixWidths& widths = block.widths;
  Instance core = cut_core("dse_plain_core", name, block, cuts);
  core.flag("USES_DSP", widths.uses_dsp)
      .number("PRODUCT_DROP_BITS", widths.product_drop_bits)
      .word("PRODUCT_ROUNDING", to_string(widths.product_rounding))
      .number("TERM_BITS", widths.term_bits);
  if (block.is_constant) core.flag("IS_CONSTANT", true).expression("WEIGHTS", constants_of(block));
  return core;
}

Instance packed_module(const std::string& name, const Block& block, const CoreCuts& cuts) {
  const DspPacking packing = packing_of(block).value();
  return cut_core("dse_packed_core", name, block, cuts)
      .flag("VALUE_SIGNED", block.values.low < 0)
      .flag("WEIGHTS_ARE_WIDE", packing.weights_are_wide)
      .flag("IS_CASCADED", has_cascade(block.board()))
      .number("VALUE_LANES", packing.values.lanes)
      .number("VALUE_STRIDE", packing.values.stride)
      .number("WEIGHT_LANES", packing.weights.lanes)
      .number("WEIGHT_STRIDE", packing.weights.stride)
      .number("LANE_BITS", packing.lane_bits)
      .number("WIDE_BITS", packing.wide().bits)
      .number("NARROW_BITS", packing.narrow().bits)
      .number("CHAIN_TERMS", packing.chain_terms);
}

}  // namespace

CoreModule core_module(CoreKind kind, const Block& block, const CoreCuts& cuts,
                       const std::string& name) {
  const std::string module = "dse_" + name;
  const auto written = [&](const std::string& text) {
    return CoreModule{Instance(module, name), {{"rtl/" + module + ".v", verilog_file(text)}}};
  };
  switch (kind) {
    case CoreKind::Plain: return {plain_module(name, block, cuts)};
    case CoreKind::Packed: return {packed_module(name, block, cuts), {}, constants_of(block)};
    case CoreKind::Compressor: return written(compressor_text(module, block, cuts));
    case CoreKind::Graph: return written(graph_text(module, block, cuts));
    case CoreKind::Digits: return written(digits_text(module, block, cuts));
    case CoreKind::Accumulating:
      return {library_core("dse_accumulating_core", name, block)
                  .flag("ACCUMULATES", block.steps_in_a_row > 1),
              {},
              constants_of(block)};
  }
  broken_invariant("a core has no Verilog");
}

}  // namespace dse::dataflow
