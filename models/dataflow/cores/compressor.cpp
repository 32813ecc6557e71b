#include "models/dataflow/cores/compressor.hpp"

#include "models/device/operator_cuts.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {
namespace {

constexpr std::uint8_t and_truth = 0b1000;
constexpr std::uint8_t xor_truth = 0b0110;
constexpr std::uint8_t value_truth = 0b1010;
constexpr std::uint8_t weight_truth = 0b1100;

/// Rows of Booth's recoding are smaller from about here on.
constexpr std::size_t most_promising_gates = 16;
constexpr int most_gates = 64;

/// One product as gates, and the constant that completes them.
struct Product {
  std::vector<Gate> gates;
  Wide offset = 0;

  /// A bit of negative weight is inverted, which adds that weight.
  void add(Gate gate, bool is_negative) {
    if (is_negative) {
      gate.truth ^= 0b1111;
      offset -= Wide{1} << gate.column;
    }
    gates.push_back(gate);
  }
};

/// A bipolar operand's bit 1 is its sign. Negating the other operand inverts it and adds one.
Product product_of(const Block& block) {
  const int value_bits = block.widths.value_bits;
  const int weight_bits = block.widths.weight_bits;
  Product product;
  if (block.has_bipolar_values && block.has_bipolar_weights) {
    product.add({1, 1, xor_truth, 1}, true);
    ++product.offset;
  } else if (block.has_bipolar_weights) {
    for (int bit = 0; bit < value_bits; ++bit)
      product.add({bit, 1, xor_truth, bit}, bit + 1 == value_bits);
    product.add({0, 1, weight_truth, 0}, false);
  } else if (block.has_bipolar_values) {
    for (int bit = 0; bit < weight_bits; ++bit)
      product.add({1, bit, xor_truth, bit}, bit + 1 == weight_bits);
    product.add({1, 0, value_truth, 0}, false);
  } else {
    for (int value = 0; value < value_bits - (block.values.low < 0 ? 0 : 1); ++value) {
      for (int weight = 0; weight < weight_bits; ++weight)
        product.add({value, weight, and_truth, value + weight},
                    (value + 1 == value_bits) != (weight + 1 == weight_bits));
    }
  }
  return product;
}

std::string_view compressor_obstacle(const Block& block) {
  if (block.casts_products()) return casts_obstacle;
  if (block.is_constant)
    return "its weights are constants, which `graph` and `digits` build from less";
  if (block.widths.value_bits * block.widths.weight_bits > most_gates)
    return "its operands are too wide for a gate on each pair of bits";
  return "";
}

bool is_compressor_promising(const Block& block) {
  return product_of(block).gates.size() <= most_promising_gates && block.terms > 2;
}

void cut_compressor(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  cut_heaps(compressor_tree(block).heaps, pipeline, cuts);
}

Tally compressor_tally(const Block& block, const CoreCuts& cuts) {
  const BitHeaps heaps = compressor_tree(block).heaps;
  Tally tally{.part = Part::CompressorCore};
  tally.add(Term::MultiplierLuts, block.dots() * heaps.level_bits.front());
  add_heaps(tally, block.dots(), heaps, cuts);
  return tally;
}

}  // namespace

CompressorTree compressor_tree(const Block& block) {
  const int gates_in_a_lut = block.board().family->delays.lut_inputs / 2;
  Product product = product_of(block);
  Heights first;
  for (const Gate& gate : product.gates) {
    raise(first, gate.column, ceil_log2(gates_in_a_lut + 1), block.terms / gates_in_a_lut);
    raise(first, gate.column, ceil_log2(block.terms % gates_in_a_lut + 1), 1);
  }
  return {std::move(product.gates), gates_in_a_lut,
          compressed({{{first}, product.offset * block.terms}}, has_counters(block.board()))};
}

void cut_heaps(const BitHeaps& heaps, Pipeliner& pipeline, CoreCuts& cuts) {
  for (int level = 0; level < std::ssize(heaps.level_bits); ++level) {
    pipeline.add({"compressor tree", pipeline.delays().lut_ns});
    pipeline.allow_cut(cuts.multiply, level);
  }
  pipe_graph(pipeline, cuts.tree, heaps.adder_levels);
}

void add_heaps(Tally& tally, std::int64_t copies, const BitHeaps& heaps, const CoreCuts& cuts) {
  tally.add(Term::MultiplierLuts, copies * heaps.counters * count_bits);
  for (int level = 0; const std::int64_t bits : heaps.level_bits) {
    if (is_cut(cuts.multiply, level++)) tally.add(Term::ProductFfs, copies * bits);
  }
  add_graphs(tally, copies, heaps.adder_levels, cuts.tree);
}

extern constexpr Core compressor_core{MultiplierKind::Lut, compressor_obstacle,
                                      is_compressor_promising, cut_compressor, compressor_tally};

}  // namespace dse::dataflow
