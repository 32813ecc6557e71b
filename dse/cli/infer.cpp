#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/saved_values.hpp"
#include "dse/precision/evaluation.hpp"
#include "dse/report/descriptions.hpp"
#include "dse/report/design_report.hpp"
#include "dse/report/printing.hpp"
#include "dse/report/table.hpp"
#include "dse/study/outputs.hpp"
#include "dse/verify/serial_board.hpp"
#include "models/layers/layer_errors.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

struct Outcome {
  std::int64_t images = 0;
  std::vector<Overflows> overflows;
  double seconds = 0;
  std::optional<double> top1;
  std::optional<double> logits_top1;
  std::vector<LayerError> errors;  ///< in fixed point only
  std::int64_t error_images = 0;
};

/// Counts the images that one layer's values classify correctly.
class RightClasses {
 public:
  /// It counts nothing for a `layer` of -1.
  RightClasses(const Network& network, int layer, const std::vector<int>& labels)
      : network_(network), layer_(labels.empty() ? -1 : layer), labels_(labels) {}

  void receive(const LayerPiece& values) {
    if (values.layer != layer_) return;
    for (auto label = labels_.begin() + values.first_image;
         const int found : classes_in(network_, values))
      right_ += found == *label++ ? 1 : 0;
  }

  std::optional<double> share() const {
    if (layer_ < 0) return std::nullopt;
    return static_cast<double>(right_) / static_cast<double>(labels_.size());
  }

 private:
  const Network& network_;
  int layer_;
  const std::vector<int>& labels_;
  std::atomic<std::int64_t> right_ = 0;
};

Outcome run(const AnyDesign& design, const DataStream& data, SavedValues& saved) {
  const Arithmetic& arithmetic = *design.arithmetic;
  const Network& network = design.network();
  const bool has_own_logits = arithmetic.is_fixed() && ends_in_softmax(network);
  RightClasses at_end(network, classes_layer(network), data.labels);
  RightClasses at_logits(network, has_own_logits ? logits_layer(network) : -1, data.labels);
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome{.images = data.images.count};
  outcome.overflows = stream_inference(arithmetic, data.images, {}, [&](const LayerPiece& values) {
    at_end.receive(values);
    at_logits.receive(values);
    saved.receive(values);
  });
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  outcome.top1 = at_end.share();
  outcome.logits_top1 = at_logits.share();
  if (arithmetic.is_fixed()) {
    // An image takes several runs here, so large networks get fewer.
    constexpr std::int64_t most_images = 200;
    constexpr double most_macs = 1e10;
    const Images sample = affordable_images(network, data.images, most_macs, most_images);
    outcome.errors = layer_errors(arithmetic, sample);
    outcome.error_images = sample.count;
  }
  return outcome;
}

Json errors_json(const Arithmetic& arithmetic, const Outcome& outcome) {
  Json layers = Json::array();
  for (int layer = 0; layer < std::ssize(outcome.errors); ++layer) {
    const LayerError& error = outcome.errors[layer];
    const Overflows& overflows = outcome.overflows[layer];
    layers.push_back({{"name", arithmetic.network->layers[layer].name},
                      {"format", to_string(arithmetic.layers[layer].formats.output)},
                      {"scale", arithmetic.layers[layer].formats.scale},
                      {"rms_error", error.rms},
                      {"max_error", error.max},
                      {"float_rms", error.float_rms},
                      {"own_error", error.own_share()},
                      {"saturations", overflows.output},
                      {"accumulator_overflows", overflows.accumulator}});
  }
  return {{"error_images", outcome.error_images},
          {"worst_layer", arithmetic.network->layers[lossiest_layer(outcome.errors)].name},
          {"layers", layers}};
}

Json to_json(const Arithmetic& arithmetic, const Outcome& outcome) {
  Json object{{"images", outcome.images},
              {"seconds", outcome.seconds},
              {"top1", outcome.top1 ? Json(*outcome.top1) : Json()}};
  if (outcome.logits_top1) object["logits_top1"] = *outcome.logits_top1;
  for (int layer = 0; layer < arithmetic.network->size(); ++layer) {
    const Overflows& counts = outcome.overflows[layer];
    object["overflows"][arithmetic.network->layers[layer].name] = {
        {"accumulator", counts.accumulator}, {"output", counts.output}};
  }
  if (arithmetic.is_fixed()) object.update(errors_json(arithmetic, outcome));
  return object;
}

std::string images_text(std::int64_t count) {
  return with_commas(count) + (count == 1 ? " image" : " images");
}

std::string errors_text(const Arithmetic& arithmetic, const Outcome& outcome) {
  Table table({{"layer", Align::Left},
               {"format", Align::Left},
               {"float RMS"},
               {"RMS error"},
               {"max error"},
               {"own error"},
               {"saturations"},
               {"accumulator overflows"}});
  const std::vector<Layer>& layers = arithmetic.network->layers;
  for (int layer = 0; layer < std::ssize(layers); ++layer) {
    const LayerError& error = outcome.errors[layer];
    table.add_row({layers[layer].name, describe_output_format(arithmetic, layer),
                   fmt::format("{:.3g}", error.float_rms), fmt::format("{:.3g}", error.rms),
                   fmt::format("{:.3g}", error.max),
                   fmt::format("{:.2f}%", 100 * error.own_share()),
                   with_commas(outcome.overflows[layer].output),
                   with_commas(outcome.overflows[layer].accumulator)});
  }
  constexpr double float_noise = 1e-6;
  const int worst = lossiest_layer(outcome.errors);
  const double share = outcome.errors[worst].own_share();
  return fmt::format(
      "{}\nErrors are against float32, on {}; a layer's own error is what it adds, as a share of "
      "its values.\nSaturations, or wraps, and overflows are counted on all images.\n{}\n\n",
      table.text(), images_text(outcome.error_images),
      share > float_noise
          ? fmt::format("{} loses the most: {:.3g}%.", layers[worst].name, 100 * share)
          : "No layer loses more than float32's own rounding.");
}

std::string top1_text(std::optional<double> share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "unknown without labels";
}

void print_text(const Arithmetic& arithmetic, const Outcome& outcome) {
  const bool is_fixed = arithmetic.is_fixed();
  if (is_fixed) print_output(errors_text(arithmetic, outcome));
  print_output(
      fmt::format("{} in {:.3f} s, in {}\n", images_text(outcome.images), outcome.seconds,
                  is_fixed ? "fixed point" : to_string(arithmetic.layers.back().formats.output)));
  std::string top1 = top1_text(outcome.top1);
  if (outcome.logits_top1) {
    top1 += fmt::format(" after the softmax, {:.2f}% on the logits", 100 * *outcome.logits_top1);
  }
  print_output(fmt::format("top-1: {}\n", top1));
}

/// The outputs are the board's. The reference runs too, and any difference fails the command.
Report infer_on_board(const AnyDesign& design, const std::filesystem::path& port,
                      const DataStream& data, SavedValues& saved) {
  const int last = design.network().size() - 1;
  SerialBoard board(design, port);
  RightClasses right(design.network(), last, data.labels);
  const auto take_outputs = [&](const LayerPiece& values) {
    right.receive(values);
    saved.receive(values);
  };
  const auto start = std::chrono::steady_clock::now();
  const ValueRun values =
      run_images({data.images, take_outputs}, design, [&](const RunOptions& options) {
        return std::pair(Cycles{0}, board.run(options.images).at(last));
      });
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  print_notes(board.notes());
  const std::optional<double> top1 = right.share();
  Report report{.json = {{"images", values.images},
                         {"seconds", seconds},
                         {"top1", top1 ? Json(*top1) : Json()},
                         {"mismatches", values.mismatches}},
                .text = fmt::format("{} in {:.3f} s, on the board\ntop-1: {}\n",
                                    images_text(values.images), seconds, top1_text(top1)),
                .has_passed = values.mismatches == 0};
  if (!report.has_passed) {
    report.failure =
        fmt::format("{} of the board's values differ from the reference; `dse verify` says more",
                    with_commas(values.mismatches));
  }
  return report;
}

}  // namespace

int run_infer(const Arguments& arguments) {
  const std::optional<std::filesystem::path> port = serial_port_of(arguments.hardware);
  if (!port && !arguments.hardware.empty())
    throw InputError("--hardware: write serial:PORT; `dse simulate` runs a design in SystemC");
  // On a board, a bare model has the formats that `build` gave it.
  const auto load = port ? load_design : load_model_or_design;
  const LoadedDesign loaded = load(arguments.file, arguments.overrides, input_source(arguments));
  require_weights(loaded, "infer");
  print_remarks(loaded);
  const std::optional<DataStream> data = open_inputs(arguments, loaded, LabelUse::Needed);
  if (!data) {
    throw InputError({arguments.file},
                     "there are no images to run; add --input FILE or --set data.images=FILE");
  }
  SavedValues saved(loaded.design->network(), data->images.count, arguments.output, arguments.dump);
  if (port) {
    const Report report = located(
        {arguments.file}, [&] { return infer_on_board(*loaded.design, *port, *data, saved); });
    saved.commit();
    return print_report(report, arguments.json) ? status_success : status_failed_check;
  }
  const Outcome outcome = run(*loaded.design, *data, saved);
  saved.commit();
  if (arguments.json) {
    print_json(to_json(*loaded.design->arithmetic, outcome));
  } else {
    print_text(*loaded.design->arithmetic, outcome);
  }
  return status_success;
}

}  // namespace dse
