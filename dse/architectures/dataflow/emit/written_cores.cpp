#include "dse/architectures/dataflow/emit/written_cores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "dse/architectures/dataflow/emit/heap_text.hpp"
#include "dse/emit/adder_text.hpp"
#include "models/dataflow/cores/compressor.hpp"
#include "models/dataflow/cores/digits.hpp"
#include "models/dataflow/cores/graph.hpp"

namespace dse::dataflow {
namespace {

using Lines = std::vector<std::string>;

constexpr auto module_text = R"(// The dot products of a dse_matrix_unit, {remark}. Written by dse.
module {module} (
    input  wire clk_i,
    input  wire [{values_top}:0] values_i,
    input  wire [{weights_top}:0] weights_i,
    output wire [{dots_top}:0] dots_o
);
  wire unused_inputs = &{{clk_i, values_i, weights_i}};

  genvar unit, part;
  generate
    for (unit = 0; unit < {units}; unit = unit + 1) begin : g_unit
      for (part = 0; part < {parts}; part = part + 1) begin : g_part
        {body}
      end
    end
  endgenerate
endmodule
)";

/// `body` is repeated for each `unit`, and each of its `parts`.
std::string core_text(std::string_view module, std::string_view remark, const Block& block,
                      int parts, const Lines& body) {
  const MatrixWidths& widths = block.widths;
  return fmt::format(
      module_text, fmt::arg("remark", remark), fmt::arg("module", module),
      fmt::arg("values_top", block.units * block.unit_values() * widths.value_bits - 1),
      fmt::arg("weights_top", block.products() / block.units * widths.weight_bits - 1),
      fmt::arg("dots_top", block.dots() * widths.dot_bits - 1), fmt::arg("units", block.units),
      fmt::arg("parts", parts), fmt::arg("body", fmt::join(body, "\n        ")));
}

/// The expression of some bits of one of a unit's values.
std::string value_bits(const Block& block, std::int64_t value, int first_bit, int bits) {
  return fmt::format("values_i[unit*{}+{}+:{}]", block.unit_values() * block.widths.value_bits,
                     value * block.widths.value_bits + first_bit, bits);
}

/// For a core whose one part gives all of a unit's dot products.
std::string unit_text(std::string_view module, std::string_view remark, const Block& block,
                      AdderText adders) {
  const int dot_bits = block.widths.dot_bits;
  for (std::int64_t dot = 0; const std::string& output : adders.outputs) {
    adders.lines.push_back(fmt::format("assign dots_o[unit*{}+{}+:{}] = {};",
                                       std::ssize(adders.outputs) * dot_bits, dot++ * dot_bits,
                                       dot_bits, output));
  }
  return core_text(module, remark, block, 1, adders.lines);
}

HeapWriter::Heap gates(const Block& block, const CompressorTree& tree, HeapWriter& writer) {
  HeapWriter::Heap heap;
  for (const Gate& gate : tree.gates) {
    for (int first = 0; first < block.terms; first += tree.gates_in_a_lut) {
      const int end = std::min(first + tree.gates_in_a_lut, block.terms);
      Lines inputs;
      for (int term = first; term < end; ++term) {
        inputs.push_back(
            fmt::format("values_i[VALUES+{}]", term * block.widths.value_bits + gate.value_bit));
        inputs.push_back(fmt::format("weights_i[WEIGHTS+{}]",
                                     term * block.widths.weight_bits + gate.weight_bit));
      }
      writer.add_counter(heap, gate.column, end - first,
                         fmt::format(", .GATE_INPUTS(2), .TRUTH(4'b{:04b})", gate.truth), inputs);
    }
  }
  return heap;
}

}  // namespace

std::string compressor_text(std::string_view module, const Block& block, const CoreCuts& cuts) {
  const MatrixWidths& widths = block.widths;
  const int parts = block.cells * block.filters;
  const CompressorTree tree = compressor_tree(block);
  HeapWriter writer(tree.heaps, cuts);
  writer.add_sum(gates(block, tree, writer));
  auto [lines, outputs] = std::move(writer).finish(widths.dot_bits);
  lines.insert(
      lines.begin(),
      {fmt::format(
           "localparam integer VALUES = ((unit * {0} + part % {0}) * {1} + part / {2}) * {3};",
           block.cells, block.groups, parts / block.groups, block.terms * widths.value_bits),
       fmt::format("localparam integer WEIGHTS = part * {};", block.terms * widths.weight_bits)});
  lines.push_back(fmt::format("assign dots_o[(unit*{0}+part)*{1}+:{1}] = {2};", parts,
                              widths.dot_bits, outputs.front()));
  return core_text(module, "each a compressor tree", block, parts, lines);
}

std::string digits_text(std::string_view module, const Block& block, const CoreCuts& cuts) {
  HeapWriter writer(digit_heaps(block), cuts);
  for (int dot = 0; dot < block.cells * block.filters; ++dot) {
    HeapWriter::Heap heap;
    for (const HeapBit& bit : heap_bits(block, dot)) {
      heap.resize(std::max<std::size_t>(heap.size(), bit.column + 1));
      heap[bit.column].push_back((bit.is_inverted ? "~" : "") +
                                 value_bits(block, bit.value, bit.bit, 1));
    }
    writer.add_sum(std::move(heap));
  }
  return unit_text(module, "with its weights as digits in compressor trees", block,
                   std::move(writer).finish(block.widths.dot_bits));
}

std::string graph_text(std::string_view module, const Block& block, const CoreCuts& cuts) {
  const AdderGraph& graph = adder_graph(block);
  Lines inputs;
  for (std::int64_t input = 0; input < block.unit_values(); ++input)
    inputs.push_back(value_bits(block, input, 0, graph.nodes()[input].bits()));
  return unit_text(module, "with its weights as a graph of adders", block,
                   adder_text(graph, inputs, cuts.tree, block.widths.dot_bits));
}

}  // namespace dse::dataflow
