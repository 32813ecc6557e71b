#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/output.hpp"
#include "dse/report/table.hpp"
#include "models/layers/inference.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t max_dumped_values = std::int64_t{1} << 29;

struct Outcome {
  Inference inference;
  double seconds = 0;
  std::optional<double> top1;
};

void check_dump_size(const Network& network, std::int64_t images) {
  std::int64_t values_per_image = 0;
  for (const Layer& layer : network.layers) values_per_image += layer.shape.size();
  if (images * values_per_image <= max_dumped_values) return;
  throw InputError(fmt::format("--dump holds at most {} values; add --set data.limit={}",
                               with_commas(max_dumped_values),
                               max_dumped_values / values_per_image));
}

Outcome run(const Design& design, const DataSet& data, bool keep_layers) {
  InferenceOptions options{.keep_layers = keep_layers};
  for (const LayerHardware& layer : design.layers) options.datapaths.push_back(layer.datapath);
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome{.inference = infer(*design.arithmetic, data.images, options)};
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (!data.labels.empty())
    outcome.top1 = top1(predictions(outcome.inference.outputs), data.labels);
  return outcome;
}

void save(const Arguments& arguments, const Network& network, const Inference& inference) {
  if (!arguments.output.empty()) {
    save_batch(arguments.output, inference.outputs, network.layers.back().layout);
  }
  for (std::size_t index = 0; index < inference.layers.size(); ++index) {
    const Layer& layer = network.layers[index];
    save_batch(arguments.dump / (layer.name + ".npy"), inference.layers[index], layer.layout);
  }
}

Json to_json(const Network& network, const Outcome& outcome) {
  Json overflows = Json::object();
  for (int layer = 0; layer < network.size(); ++layer) {
    const Overflows& counts = outcome.inference.overflows[layer];
    overflows[network.layers[layer].name] = {{"accumulator", counts.accumulator},
                                             {"output", counts.output}};
  }
  return {{"images", outcome.inference.outputs.count},
          {"seconds", outcome.seconds},
          {"top1", outcome.top1 ? Json(*outcome.top1) : Json()},
          {"overflows", overflows}};
}

std::string overflow_table(const Arithmetic& arithmetic, const Inference& inference) {
  Table table({{"layer", Align::Left},
               {"format", Align::Left},
               {"output overflows"},
               {"accumulator overflows"}});
  for (int layer = 0; layer < arithmetic.network->size(); ++layer) {
    table.add_row({arithmetic.network->layers[layer].name,
                   to_string(arithmetic.layers[layer].formats.output),
                   with_commas(inference.overflows[layer].output),
                   with_commas(inference.overflows[layer].accumulator)});
  }
  return table.text();
}

void print_text(const Arithmetic& arithmetic, const Outcome& outcome) {
  const bool is_fixed = arithmetic.is_fixed();
  if (is_fixed) print_output(fmt::format("{}\n", overflow_table(arithmetic, outcome.inference)));
  const std::int64_t images = outcome.inference.outputs.count;
  print_output(
      fmt::format("{} {} in {:.3f} s, in {}\n", with_commas(images),
                  images == 1 ? "image" : "images", outcome.seconds,
                  is_fixed ? "fixed point" : to_string(arithmetic.layers.back().formats.output)));
  print_output(fmt::format("top-1: {}\n", outcome.top1 ? fmt::format("{:.2f}%", 100 * *outcome.top1)
                                                       : "unknown without labels"));
}

}  // namespace

int run_infer(const Arguments& arguments) {
  const LoadedDesign loaded = load_model_or_design(arguments.file, arguments.overrides);
  print_notes(loaded.notes);
  const Network& network = loaded.design.network();
  const std::optional<DataSet> data = load_inputs(arguments, loaded);
  if (!data) {
    throw InputError({arguments.file},
                     "there are no images to run; add --input FILE or --set data.images=FILE");
  }
  const bool dumps = !arguments.dump.empty();
  if (dumps) check_dump_size(network, data->images.count);
  const Outcome outcome = run(loaded.design, *data, dumps);
  save(arguments, network, outcome.inference);
  if (arguments.json) {
    print_json(to_json(network, outcome));
  } else {
    print_text(*loaded.design.arithmetic, outcome);
  }
  return status_success;
}

}  // namespace dse
