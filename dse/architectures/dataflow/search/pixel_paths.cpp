#include "dse/architectures/dataflow/search/pixel_paths.hpp"

#include <algorithm>

namespace dse::dataflow {
namespace {

int last_under_window(const Axis& axis, int position, int size) {
  return std::clamp(position * axis.stride - axis.pad_before + axis.span(), 1, size) - 1;
}

/// The last input pixel that an output pixel is made from.
int last_source(const Design& design, int index, int pixel) {
  const Layer& layer = design.network().layers[index];
  const Shape& input = design.network().input_shape(index);
  const int row = pixel / layer.shape.width;
  const int column = pixel % layer.shape.width;
  if (is<op::Rearrange>(layer)) {
    const std::span sources = layer.sources().subspan(
        static_cast<std::size_t>(pixel) * layer.shape.channels, layer.shape.channels);
    return std::max(std::ranges::max(sources), 0) / input.channels;
  }
  if (is<op::Upsample>(layer))
    return row / (layer.shape.height / input.height) * input.width +
           column / (layer.shape.width / input.width);
  if (design.io == Io::Parallel && layer.multiplies()) return static_cast<int>(input.pixels()) - 1;
  return last_under_window(layer.window.rows, row, input.height) * input.width +
         last_under_window(layer.window.columns, column, input.width);
}

}  // namespace

PixelPaths::PixelPaths(const Design& design)
    : port_words_(plan_transfers(design, design.io).output.words()) {
  const Network& network = design.network();
  for (int index = 0; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    const bool takes_pieces = layer.multiplies() && may_take_pieces(design, index);
    takes_pieces_.push_back(takes_pieces);
    grids_.push_back(takes_pieces ? network.input_shape(index) : layer.shape);
    sources_.push_back(reads_own_port(design, layer) ? std::vector<int>() : layer.inputs);
    for (int pixel = 0; pixel <= last_pixel(index); ++pixel)
      needs_.push_back(takes_pieces || index == 0 ? pixel : last_source(design, index, pixel));
    first_pixels_.push_back(static_cast<int>(needs_.size()));
  }
  times_.resize(needs_.size());
  starts_.resize(needs_.size());
}

Shape PixelPaths::block_of(const Stage& stage) const {
  if (!takes_pieces_[stage.layer]) return {stage.output.beat.height, stage.output.beat.width};
  const Shape& grid = grids_[stage.layer];
  return stage.pieces > 1 ? Shape{stage.scan.rows.taps, stage.scan.columns.taps}
                          : Shape{grid.height, grid.width};
}

int PixelPaths::last_in_block(int layer, const Shape& block, int pixel) const {
  const Shape& grid = grids_[layer];
  const int rows = std::min(round_up(pixel / grid.width + 1, block.height), grid.height);
  const int columns = std::min(round_up(pixel % grid.width + 1, block.width), grid.width);
  return (rows - 1) * grid.width + columns - 1;
}

double PixelPaths::share_of_frame(int layer, const Shape& block, int start, int end) const {
  const Shape& grid = grids_[layer];
  const auto group_of = [&](int pixel) {
    return pixel / grid.width / block.height * ceil_div(grid.width, block.width) +
           pixel % grid.width / block.width;
  };
  return static_cast<double>(group_of(end) - group_of(start) + 1) /
         (group_of(last_pixel(layer)) + 1);
}

int PixelPaths::needed(int layer, int pixel, int source) const {
  return takes_pieces_[source] ? last_pixel(source) : needs_[first_pixels_[layer] + pixel];
}

void PixelPaths::time_layer(int layer, const Pace& pace) {
  const int width = grids_[layer].width;
  const int pixels = last_pixel(layer) + 1;
  float* const times = &times_[first_pixels_[layer]];
  int* const starts = &starts_[first_pixels_[layer]];
  std::fill_n(times, pixels, 0);
  for (const int source : sources_[layer]) {
    const float* const sent = &times_[first_pixels_[source]];
    for (int pixel = 0; pixel < pixels; ++pixel)
      times[pixel] = std::max(times[pixel], sent[needed(layer, pixel, source)]);
  }
  const auto step = static_cast<float>(pace.frame_cycles / pixels);
  const auto passing = static_cast<float>(pace.passing_cycles);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    times[pixel] += step + passing;
    starts[pixel] = pixel;
  }
  if (step == 0) return;
  const auto wait_for = [&](int earlier, int pixel) {
    const float time = times[earlier] + static_cast<float>(pixel - earlier) * step;
    starts[pixel] = time > times[pixel] ? starts[earlier] : starts[pixel];
    times[pixel] = std::max(times[pixel], time);
  };
  for (int first = 0; first < pixels; first += width) {
    for (int pixel = first; first > 0 && pixel < first + width; ++pixel)
      wait_for(pixel - width, pixel);
    for (int pixel = first + 1; pixel < first + width; ++pixel) wait_for(pixel - 1, pixel);
  }
}

/// The port sends at most a word in a cycle, and the pixels after `end` have theirs still to go.
double PixelPaths::port_cycles(int end) const {
  const std::int64_t pixels = grids_.back().pixels();
  return static_cast<double>(std::max<Cycles>(port_words_ * (pixels - 1 - end) / pixels - 1, 0));
}

PixelPaths::Route PixelPaths::longest(std::span<const Pace> paces) {
  const int last = static_cast<int>(grids_.size()) - 1;
  for (int layer = 0; layer <= last; ++layer) time_layer(layer, paces[layer]);

  const int first = first_pixels_[last];
  int end = last_pixel(last);
  for (int pixel = 0; pixel < last_pixel(last) && !takes_pieces_[last]; ++pixel) {
    if (times_[first + pixel] + port_cycles(pixel) > times_[first + end] + port_cycles(end))
      end = pixel;
  }
  std::vector<Leg> legs{{last, starts_[first + end]}};
  while (!sources_[legs.back().layer].empty()) {
    const Leg reader = legs.back();
    const auto place = [&](int source) {
      return first_pixels_[source] + needed(reader.layer, reader.start, source);
    };
    const int latest = std::ranges::max(sources_[reader.layer], {},
                                        [&](int source) { return times_[place(source)]; });
    legs.push_back({latest, starts_[place(latest)]});
  }
  return {legs, end, port_cycles(end)};
}

}  // namespace dse::dataflow
