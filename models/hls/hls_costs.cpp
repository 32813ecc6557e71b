#include "models/hls/hls_costs.hpp"

#include <fmt/format.h>
#include <libfccp/csv.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/hls/hls_tally.hpp"
#include "models/support/embedded.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

HlsTerms read_shipped_coefficients() {
  const EmbeddedFile& file = hls_calibration_files().front();
  io::CSVReader<2, io::trim_chars<' '>, io::no_quote_escape<','>, io::throw_on_overflow,
                io::single_line_comment<'#'>>
      table(std::string(file.name), file.text.data(), file.text.data() + file.text.size());
  table.read_header(io::ignore_no_column, "term", "coefficient");
  HlsTerms coefficients;
  std::string term;
  for (double value = 0; table.read_row(term, value);) {
    const auto* const known = std::ranges::find(hls_term_names, term);
    ensure(known != hls_term_names.end(), "hls4ml.csv has an unknown term");
    coefficients.values[known - hls_term_names.begin()] = value;
  }
  return coefficients;
}

double weighed(const HlsTally& tally, const HlsTerms& coefficients, HlsTermGroup group) {
  const std::span<const double> counts = tally.terms.of(group);
  return std::inner_product(counts.begin(), counts.end(), coefficients.of(group).begin(), 0.0);
}

struct Schedule {
  double latency = 0;
  double interval = 0;
};

/// For one pixel. A pipeline that is asked for a longer interval than it needs takes the shorter.
Schedule pixel_schedule(const HlsLayer& layer, double stages, std::int64_t turns) {
  const double latency = stages + static_cast<double>(turns - 1);
  const double reuse = layer.multiplies() ? static_cast<double>(layer.reuse) : 1;
  return {latency, layer.stores_weights() ? reuse : std::min(reuse, std::round(latency) + 1)};
}

Schedule parallel_schedule(const HlsLayer& layer, double stages, std::int64_t turns) {
  const Schedule pixel = pixel_schedule(layer, stages, turns);
  if (layer.pixel_groups == 1) return pixel;
  const double interval = static_cast<double>(layer.pixel_groups) *
                          (layer.stores_weights() ? pixel.latency + 1 : pixel.interval);
  return {interval + stages, interval};
}

double cycles_per_streamed_pixel(const HlsDesign& design, const HlsLayer& layer,
                                 const Schedule& pixel, std::int64_t turns) {
  const double latency = std::round(pixel.latency);
  switch (layer.operation) {
    case HlsOperation::Convolution:
      // Neither the Resource strategy nor Vitis's 1-D loop overlaps one pixel with the next.
      if (layer.has_resource_strategy) return latency + 4;
      if (design.is_vitis && layer.is_1d) return latency + 2;
      return std::min(static_cast<double>(layer.reuse), latency + 3);
    case HlsOperation::Scaling: return pixel.interval;
    case HlsOperation::Softmax: return pixel.latency + static_cast<double>(turns + 1);
    case HlsOperation::Pool: return design.pace() >= 1 ? 2 : 1;
    default: return 1;
  }
}

/// A streamed layer finishes one image before it starts the next.
Schedule streamed_schedule(const HlsDesign& design, const HlsLayer& layer, double stages,
                           std::int64_t turns) {
  const Schedule pixel = pixel_schedule(layer, stages, turns);
  const auto pixels = static_cast<double>(std::max(layer.input_pixels, layer.output_pixels));
  const double interval =
      layer.operation == HlsOperation::Dense
          ? pixels + pixel.latency + 1
          : pixels * cycles_per_streamed_pixel(design, layer, pixel, turns) + stages + 2;
  // The layers overlap, so each adds only its own depth to the slowest one's interval.
  return {stages + 1, interval};
}

}  // namespace

const HlsTerms& shipped_hls_coefficients() {
  static const HlsTerms coefficients = read_shipped_coefficients();
  return coefficients;
}

std::string hls_coefficients_csv(const HlsTerms& coefficients) {
  std::string text =
      "# Version 1. Fitted to HLS reports by `dse calibrate --fit`.\nterm,coefficient\n";
  for (std::size_t term = 0; term < hls_term_names.size(); ++term) {
    text += fmt::format("{},{:.3f}\n", hls_term_names[term], coefficients.values[term]);
  }
  return text;
}

HlsReport predict_hls_report(const HlsDesign& design, const HlsTerms& coefficients) {
  HlsReport report;
  const auto add_resources = [&](const HlsTally& tally) {
    report.lut += std::llround(weighed(tally, coefficients, hls_luts));
    report.ff += std::llround(weighed(tally, coefficients, hls_ffs));
    report.dsp += tally.dsp;
    report.bram18 += tally.bram18;
  };
  Schedule whole;
  for (const HlsLayer& layer : design.layers) {
    const HlsTally tally = tally_hls_layer(design, layer);
    add_resources(tally);
    const double stages = weighed(tally, coefficients, hls_stages);
    const Schedule own = design.streams ? streamed_schedule(design, layer, stages, tally.turns)
                                        : parallel_schedule(layer, stages, tally.turns);
    whole = {whole.latency + own.latency, std::max(whole.interval, own.interval)};
  }
  const HlsTally links = tally_hls_links(design);
  add_resources(links);
  whole.latency += design.streams ? whole.interval : weighed(links, coefficients, hls_hand_overs);
  report.latency_cycles = std::llround(whole.latency);
  report.interval_cycles = std::llround(whole.interval);
  return report;
}

}  // namespace dse
