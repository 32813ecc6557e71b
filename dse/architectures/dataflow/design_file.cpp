#include "dse/architectures/dataflow/design_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dse/architectures/dataflow/options.hpp"
#include "dse/study/design_yaml.hpp"
#include "models/dataflow/folding.hpp"
#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {
namespace {

std::string fifo_text(const Network& network, const Layer& layer, std::vector<int> depths) {
  depths.resize(layer.inputs.size());
  if (std::ranges::count(depths, depths.front()) == std::ssize(depths)) {
    return count_text(depths.front());
  }
  Pairs pairs;
  for (auto input = layer.inputs.begin(); input != layer.inputs.end(); ++input) {
    if (std::find(layer.inputs.begin(), input, *input) != input) continue;
    std::vector<std::string> fed;
    for (std::size_t port = 0; port < depths.size(); ++port) {
      if (layer.inputs[port] == *input) fed.push_back(count_text(depths[port]));
    }
    pairs.push_back(
        fmt::format("{}: {}", layer_name(network.layers[*input]),
                    fed.size() == 1 ? fed[0] : fmt::format("[{}]", fmt::join(fed, ", "))));
  }
  return fmt::format("{{{}}}", fmt::join(pairs, ", "));
}

std::string folding_text(const Network& network, int index, const LayerHardware& hardware) {
  const Layer& layer = network.layers[index];
  const Workload work = workload(network, index, hardware.datapath);
  std::string text =
      fmt::format("reuse: {}, pe: {}, simd: {}", work.reuse(hardware.pe, hardware.simd),
                  hardware.pe, hardware.simd);
  if (is<op::Dense>(layer)) return text;
  const Convolution direct =
      layer.window.taps() == 1 ? Convolution::Pointwise : Convolution::Im2col;
  const Convolution path = hardware.datapath == Datapath::Winograd ? Convolution::Winograd : direct;
  return fmt::format("convolution: {}, parallel: {}, {}", word_for(convolution_words, path),
                     hardware.parallel, text);
}

struct RamKey {
  std::string_view name;
  MemoryKind LayerRams::* kind;
};

constexpr std::array ram_keys{RamKey{"buffer_memory", &LayerRams::buffers},
                              RamKey{"table_memory", &LayerRams::tables},
                              RamKey{"fifo_memory", &LayerRams::fifos}};

/// Most memories are small, so `dataflow:` says LUT RAM, and only the other layers have the key.
MemoryKind common_kind(const Design& design, const RamKey& key) {
  const auto is_open = [&](const LayerHardware& layer) {
    return layer.rams.*key.kind == MemoryKind::Auto;
  };
  return std::ranges::any_of(design.layers, is_open) ? MemoryKind::Auto : MemoryKind::Lutram;
}

std::string layer_text(const Design& design, int index) {
  const Network& network = design.network();
  const Layer& layer = network.layers[index];
  const LayerHardware& hardware = design.layers[index];
  Pairs pairs = format_pairs(design.network(), index, design.arithmetic->layers[index].formats);
  if (layer.multiplies()) {
    pairs.back() += fmt::format(
        ",\n    {}, core: {}, multiplier: {}, memory: {}, partition: {}, banks: {}, ports: {}",
        folding_text(network, index, hardware), word_for(core_words, hardware.core),
        word_for(multiplier_words, hardware.multiplier), word_for(memory_words, hardware.memory),
        word_for(partition_words, hardware.partition), count_text(hardware.banks), hardware.ports);
    if (hardware.planes > 1) pairs.push_back(fmt::format("planes: {}", hardware.planes));
    if (hardware.lut_filters > 0)
      pairs.push_back(fmt::format("lut_filters: {}", hardware.lut_filters));
  } else if (takes_multiplier(*design.arithmetic, index)) {
    pairs.push_back(fmt::format("multiplier: {}", word_for(multiplier_words, hardware.multiplier)));
  }
  if (hardware.whole_input == WholeInput::Frames) pairs.emplace_back("whole_input: frames");
  for (const RamKey& key : ram_keys) {
    if (const MemoryKind kind = hardware.rams.*key.kind; kind != common_kind(design, key))
      pairs.push_back(fmt::format("{}: {}", key.name, word_for(memory_words, kind)));
  }
  if (!layer.inputs.empty()) {
    pairs.push_back("fifo_depth: " + fifo_text(network, layer, hardware.fifo_depths));
  }
  return layer_line(layer, pairs);
}

std::string port_lines(const Design& design) {
  const Dma& dma = design.dma;
  std::string pairs = fmt::format("io: {}, output_fifo_depth: {}", word_for(io_words, design.io),
                                  count_text(design.output_fifo_depth));
  if (design.arithmetic->is_fixed()) {
    pairs +=
        fmt::format(", fifo_pipeline_cycles: {}",
                    design.fifo_pipeline_cycles.value_or(build_pipeline(design).pipeline_cycles()));
  }
  if (dma.packs_values) pairs += ", port_values: packed";
  if (!design.network().outputs.empty())
    pairs += fmt::format(", outputs: {}", word_for(outputs_words, design.streams_outputs));
  pairs += ",\n  whole_input: pieces";
  for (const RamKey& key : ram_keys)
    pairs += fmt::format(", {}: {}", key.name, word_for(memory_words, common_kind(design, key)));
  if (dma.is_absent)
    return fmt::format("dataflow: {{{}, port_bits: {}}}\ndma: none\n", pairs, dma.bus_bits);
  return fmt::format(
      "dataflow: {{{}}}\ndma: {{bus_bits: {}, frames_per_transfer: {}, length_bits: {}, "
      "dram_latency_cycles: {}, host_call_us: {}}}\n",
      pairs, dma.bus_bits, dma.frames_per_transfer, count_text(dma.length_bits),
      dma.dram_latency_cycles, dma.host_call_us);
}

}  // namespace

std::string file_lines(const Design& design, const Limits& limits) {
  const Network& network = design.network();
  std::string text = port_lines(design);
  Pairs taps;
  for (const int layer : design.taps) taps.push_back(layer_name(network.layers[layer]));
  if (!taps.empty()) text += fmt::format("taps: [{}]\n", fmt::join(taps, ", "));
  text += limits_line(design, limits) + "layers:\n";
  for (int layer = 0; layer < network.size(); ++layer) text += layer_text(design, layer);
  return text;
}

}  // namespace dse::dataflow
