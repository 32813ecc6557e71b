#pragma once

#include <cstdint>

#include "models/layers/arithmetic.hpp"

namespace dse {

/// The values that a fixed-point layer can give, with zero. The model's own quantiser may use only
/// a part of its format.
RawRange output_range(const Arithmetic& arithmetic, int index);

/// Whether a layer gives only -1 and 1.
bool gives_bipolar(const Arithmetic& arithmetic, int index);

/// How hardware stores values whose format has a bit to spare. Of a bipolar value it keeps the
/// Signs. Values with a zero point are Wrapped: they lose their top bit, which the rest implies.
enum class Coding : std::uint8_t { Plain, Signs, Wrapped };

/// Whether values in `range` need `bits` only because the range lies off centre.
constexpr bool can_wrap(const RawRange& range, int bits) {
  return bits > 2 && range.low < 0 && range.signed_bits() == bits &&
         range.high - range.low < Wide{1} << (bits - 1);
}

Coding tightest_coding(const Arithmetic& arithmetic, int layer);

constexpr int stored_bits(int format_bits, Coding coding) {
  return coding == Coding::Plain ? format_bits : format_bits - 1;
}

/// The code is the result's low bits.
constexpr Raw encoded(Raw value, Coding coding) {
  return coding == Coding::Signs ? value >> 1 : value;
}

}  // namespace dse
