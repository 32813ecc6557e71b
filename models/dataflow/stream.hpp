#pragma once

#include <cstdint>

#include "models/device/platform.hpp"
#include "models/layers/value_range.hpp"
#include "models/network/network.hpp"
#include "models/support/integers.hpp"

namespace dse::dataflow {

/// A tensor on its way from one stage to the next.
///
/// It travels as tokens in raster order. A token is a block of pixels with all their channels, and
/// takes one beat for each `beat.channels` of them. Blocks at the edge may overhang the tensor,
/// and a token's last beat its channels.
struct Stream {
  Shape tensor;
  Shape beat;
  int value_bits = 0;
  Coding coding = Coding::Plain;
  Cycles beat_cycles = 1;    ///< the cycles from one beat of a token to the next
  int pipeline_cycles = 0;   ///< from the sender's last step for a beat until it enters the FIFO
  Cycles idle_cycles = 0;    ///< the least pause between two tokens
  bool is_unrolled = false;  ///< its sender computes a token in one step
  MemoryKind memory = MemoryKind::Auto;  ///< of its FIFOs

  int token_rows() const { return ceil_div(tensor.height, beat.height); }
  int token_columns() const { return ceil_div(tensor.width, beat.width); }
  std::int64_t tokens() const { return std::int64_t{token_rows()} * token_columns(); }
  int beats_per_token() const { return ceil_div(tensor.channels, beat.channels); }
  /// The bits of a value in its format, as the stages at either end have it.
  int format_bits() const { return value_bits + (coding == Coding::Plain ? 0 : 1); }
  Stream without_coding() const {
    Stream plain = *this;
    plain.value_bits = format_bits();
    plain.coding = Coding::Plain;
    return plain;
  }
  std::int64_t beat_bits() const { return beat.size() * value_bits; }
  std::int64_t token_values() const { return beat.pixels() * tensor.channels; }
  Cycles token_cycles() const { return beat_cycles * beats_per_token(); }
  Cycles period_cycles() const { return token_cycles() + idle_cycles; }

  /// Whether the beats, laid end to end, are exactly the tensor in memory order.
  bool is_in_memory_order() const {
    const bool whole_pixels = beat.channels == tensor.channels;
    const bool whole_rows = whole_pixels && beat.width == tensor.width;
    return tensor.height % beat.height == 0 && tensor.width % beat.width == 0 &&
           tensor.channels % beat.channels == 0 && (beat.height == 1 || whole_rows) &&
           (beat.width == 1 || whole_pixels);
  }

  auto operator<=>(const Stream&) const = default;
};

}  // namespace dse::dataflow
