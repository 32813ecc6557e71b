#include "dse/architectures/dataflow/emit/top_text.hpp"

#include <fmt/format.h>

#include "dse/architectures/dataflow/emit/modules.hpp"
#include "models/dataflow/tally.hpp"

namespace dse::dataflow {

std::string TopText::prefix(int node) const { return node_prefix(design, pipeline, node); }

void TopText::wires(std::initializer_list<std::string> names) {
  add(fmt::format("  wire {};\n", fmt::join(names, ", ")));
}

void TopText::bus(std::int64_t bits, const std::string& name) {
  add(fmt::format("  wire [{}:0] {};\n", bits - 1, name));
}

void TopText::place(const Instance& instance, int node, const Tally& tally) {
  add(instance.text());
  top.instances.push_back({instance.name(), node, tally});
}

std::string TopText::encoded(const Values& values, const std::string& name) {
  if (values.coding == Coding::Plain) return values.bus;
  std::string codes = name + "_codes";
  bus(values.count * values.code_bits, codes);
  add(Instance("dse_encoder", name + "_encoder")
          .number("COUNT", values.count)
          .number("BITS", values.code_bits)
          .flag("IS_BIPOLAR", values.coding == Coding::Signs)
          .port("values_i", values.bus)
          .port("codes_o", codes)
          .text());
  return codes;
}

std::string TopText::decoded(const Values& values, const RawRange& range, int node) {
  if (values.coding == Coding::Plain) return values.bus;
  std::string result = values.bus + "_values";
  bus(values.count * (values.code_bits + 1), result);
  Instance decoder("dse_decoder", values.bus + "_decoder");
  decoder.number("COUNT", values.count)
      .number("BITS", values.code_bits)
      .flag("IS_BIPOLAR", values.coding == Coding::Signs);
  if (values.coding == Coding::Wrapped) decoder.constant("HIGHEST", range.high, values.code_bits);
  place(decoder.port("codes_i", values.bus).port("values_o", result), node,
        decoder_tally(board(), values.count, values.code_bits, values.coding));
  return result;
}

std::string TopText::delayed(const std::string& signal, std::int64_t bits, int cycles, int node) {
  if (cycles == 0) return signal;
  std::string late = signal + "_late";
  bus(bits, late);
  place(Instance("dse_hold", signal + "_delay")
            .number("WIDTH", bits)
            .number("CYCLES", cycles)
            .port("clk_i", "aclk")
            .port("data_i", signal)
            .port("data_o", late),
        node, delay_tally(board(), bits, cycles));
  return late;
}

}  // namespace dse::dataflow
