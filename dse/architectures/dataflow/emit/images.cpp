#include "dse/architectures/dataflow/emit/images.hpp"

#include <algorithm>
#include <numeric>

#include "dse/emit/bits.hpp"
#include "models/dataflow/memories.hpp"
#include "models/dataflow/weight_order.hpp"
#include "models/dataflow/widths.hpp"

namespace dse::dataflow {
namespace {

std::vector<Raw> in_order_of_use(const Design& design, const Stage& stage) {
  const std::vector<Raw>& table = weight_table(design, stage).values;
  std::vector<Raw> ordered(stage.weights.value().weights);
  for (auto weight = table.begin(); const std::int64_t address : weight_addresses(design, stage))
    ordered[address] = *weight++;
  return ordered;
}

/// Cuts the weights into words of `count`.
std::vector<Bits> weight_words(const Design& design, const Stage& stage, std::int64_t count) {
  const std::vector<Raw> weights = in_order_of_use(design, stage);
  std::vector<Bits> words(weights.size() / count);
  const WeightBanks& banks = stage.weights.value();
  for (std::size_t index = 0; index < weights.size(); ++index)
    words[index / count].append(encoded(weights[index], banks.coding), banks.weight_bits);
  return words;
}

/// What a filter's accumulator starts from: its bias, less what the values' offset will add.
Wide first_sum(const Design& design, const Stage& stage, std::size_t filter) {
  const LayerArithmetic& layer = design.arithmetic->layers[stage.layer];
  const int fraction_bits = std::get<FixedFormat>(layer.formats.bias).fraction_bits();
  const FixedFormat& format = layer.accumulator;
  Wide sum = layer.bias[filter];
  // An exact accumulator is never coarser than the bias, and may be wider than a cast allows.
  if (sum != 0)
    sum = layer.formats.accumulator ? cast(sum, fraction_bits, format).raw
                                    : sum << (format.fraction_bits() - fraction_bits);
  if (stage.scan.offset == 0) return sum;

  const std::size_t length = design.network().window_size(stage.layer);
  const auto weights = std::span(layer.weights.values).subspan(filter * length, length);
  const Wide added = stage.scan.offset * std::accumulate(weights.begin(), weights.end(), Wide{0});
  return added == 0 ? sum : sum - (added << matrix_widths(design, stage).dot_shift);
}

}  // namespace

std::vector<std::string> weight_images(const Design& design, const Stage& stage) {
  if (is_loaded_at_run_time(design, stage)) return {};
  const WeightBanks& banks = stage.weights.value();
  const Memories memories = weight_memories(*design.board, banks);
  const auto width = static_cast<int>(memories.shape.width_bits);
  const std::int64_t depth = weight_run_reads(*design.board, banks);
  const std::int64_t runs = ceil_div(banks.reads(), depth);
  std::vector<Bits> reads = weight_words(design, stage, banks.weights_per_cycle);
  reads.resize(depth * runs);

  std::vector<std::string> images(runs);
  for (std::int64_t read = 0; read < std::ssize(reads); ++read) {
    std::string& image = images[read / depth];
    for (int port = 0; port < memories.shape.read_ports; ++port)
      image += reads[read].hex(port * width, width) + '\n';
    if (depth == 1) image += image;  // a table has two addresses at least
  }
  return images;
}

std::string bias_image(const Design& design, const Stage& stage) {
  const LayerArithmetic& layer = design.arithmetic->layers[stage.layer];
  std::string image;
  for (std::size_t first = 0; first < layer.bias.size(); first += stage.choice.pe) {
    Bits word;
    for (std::size_t filter = first; filter < first + stage.choice.pe; ++filter)
      word.append(filter < layer.bias.size() ? first_sum(design, stage, filter) : 0,
                  layer.accumulator.width);
    image += word.hex() + '\n';
  }
  return stage.output.beats_per_token() == 1 ? image + image : image;
}

bool is_loaded_at_run_time(const Design& design, const Stage& stage) {
  return stage.weights && !stage.weights->is_constant() &&
         weight_memories(*design.board, *stage.weights).kind == MemoryKind::Uram;
}

bool has_weights_port(const Design& design, const Pipeline& pipeline) {
  return std::ranges::any_of(
      pipeline.nodes, [&](const Node& node) { return is_loaded_at_run_time(design, node.stage); });
}

std::vector<std::string> run_time_weights(const Design& design, const Pipeline& pipeline) {
  std::vector<std::string> words;
  for (const Node& node : pipeline.nodes) {
    if (!is_loaded_at_run_time(design, node.stage)) continue;
    for (const Bits& read :
         weight_words(design, node.stage, node.stage.weights.value().weights_per_cycle)) {
      for (int first = 0; first < read.size(); first += 32) words.push_back(read.hex(first, 32));
    }
  }
  return words;
}

}  // namespace dse::dataflow
