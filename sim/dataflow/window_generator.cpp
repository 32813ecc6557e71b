#include "sim/dataflow/window_generator.hpp"

#include <algorithm>
#include <utility>

namespace dse::dataflow {

WindowGenerator::WindowGenerator(const sc_core::sc_module_name& name, const Kernel& kernel,
                                 const Link& link, StreamFifo& fifo, std::int64_t frames,
                                 std::span<const int> order)
    : sc_module(name),
      kernel_(kernel),
      buffer_(link.buffer),
      is_direct_(link.is_direct),
      fifo_(fifo),
      order_(order),
      tokens_needed_(buffer_.tokens_needed(0)) {
  if (buffer_.wired) return;
  sc_core::sc_spawn([this, tokens = frames * link.stream.tokens()] { load(tokens); }, "load");
}

std::int64_t WindowGenerator::window_values() const {
  const Scan& scan = buffer_.scan;
  if (scan.shuffle) return scan.shuffle->outputs.channels;
  return std::int64_t{scan.rows.window.kernel} * scan.columns.window.kernel *
         buffer_.stream.tensor.channels;
}

bool WindowGenerator::is_ready() const {
  if (!buffer_.wired) return tokens_loaded_ >= tokens_needed_;
  return !fifo_.is_empty() && fifo_.front().first_beat <= kernel_.now();
}

void WindowGenerator::wait_until_ready() const {
  // The stage starts on a direct link's token in the cycle in which its sender does.
  if (is_direct_) {
    fifo_.invite();
    fifo_.wait_for_start();
    return;
  }
  if (buffer_.wired) kernel_.wait_until(fifo_.wait_for_completion().last_beat);
  while (!is_ready()) sc_core::wait(became_ready_);
}

int WindowGenerator::read_window(int unit, Raw padding, std::span<Raw> window) const {
  const AxisScan& rows = buffer_.scan.rows;
  const AxisScan& columns = buffer_.scan.columns;
  const Shape& tensor = buffer_.stream.tensor;
  const std::int64_t frame = group_ / buffer_.scan.groups();
  const auto group = static_cast<int>(group_ % buffer_.scan.groups());
  if (buffer_.scan.shuffle) {
    read_shuffled(frame, group, window.first(window_values()));
    return 1;
  }
  const int top = rows.origin(group / columns.groups) + unit / columns.units * rows.window.stride;
  const int left =
      columns.origin(group % columns.groups) + unit % columns.units * columns.window.stride;

  int cells = 0;
  auto next = window.begin();
  for (int row = top; row < top + rows.window.span(); row += rows.window.dilation) {
    for (int column = left; column < left + columns.window.span();
         column += columns.window.dilation) {
      const bool inside = row >= 0 && row < tensor.height && column >= 0 && column < tensor.width;
      next = inside ? std::copy_n(pixel(frame, row, column), tensor.channels, next)
                    : std::fill_n(next, tensor.channels, padding);
      cells += inside ? 1 : 0;
    }
  }
  return cells;
}

void WindowGenerator::read_shuffled(std::int64_t frame, int group, std::span<Raw> values) const {
  const auto& [height, width, channels] = buffer_.stream.tensor;
  for (std::size_t channel = 0; channel < values.size(); ++channel) {
    const int source = order_[group * values.size() + channel];
    const int place = source / channels;
    values[channel] =
        source < 0 ? 0 : pixel(frame, place / width, place % width)[source % channels];
  }
}

void WindowGenerator::release() {
  ++group_;
  if (buffer_.wired) {
    fifo_.pop();
    return;
  }
  tokens_needed_ = buffer_.tokens_needed(group_);
  const std::int64_t rows = buffer_.rows_released(group_);
  if (std::exchange(rows_released_, rows) != rows) released_.notify();
}

void WindowGenerator::load(std::int64_t tokens) {
  while (tokens_loaded_ < tokens) {
    while (buffer_.rows_through(tokens_loaded_) - rows_released_ > buffer_.ring_rows) {
      sc_core::wait(released_);
    }
    const Cycles first_beat = fifo_.wait_for_start().first_beat;
    const Cycles start = std::max(kernel_.now(), first_beat);
    const Token& token = fifo_.wait_for_completion();
    kernel_.wait_until(
        std::max(start + buffer_.load_cycles(), token.last_beat + buffer_.last_beat_slices()));
    if (!token.values.empty()) store(token);
    fifo_.pop();
    if (++tokens_loaded_ == tokens_needed_) became_ready_.notify();
  }
}

void WindowGenerator::store(const Token& token) {
  const Stream& stream = buffer_.stream;
  const std::int64_t top = buffer_.rows_through(tokens_loaded_) - stream.beat.height;
  const auto left = static_cast<int>(tokens_loaded_ % stream.token_columns()) * stream.beat.width;
  const std::int64_t row_values = std::int64_t{stream.beat.width} * stream.tensor.channels;
  ring_.resize(buffer_.ring_rows * row_values * stream.token_columns());
  for (int row = 0; row < stream.beat.height; ++row) {
    std::copy_n(&token.values[row * row_values], row_values, &ring_[ring_offset(top + row, left)]);
  }
}

const Raw* WindowGenerator::pixel(std::int64_t frame, int row, int column) const {
  const std::vector<Raw>& memory = buffer_.wired ? fifo_.front().values : ring_;
  return &memory[ring_offset(frame * buffer_.frame_rows() + row, column)];
}

std::int64_t WindowGenerator::ring_offset(std::int64_t row, int column) const {
  const Stream& stream = buffer_.stream;
  return (row % buffer_.ring_rows * stream.token_columns() * stream.beat.width + column) *
         stream.tensor.channels;
}

}  // namespace dse::dataflow
