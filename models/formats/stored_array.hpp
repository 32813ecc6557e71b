#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>

#include "models/formats/dimensions.hpp"

namespace dse {

enum class NumberKind : std::uint8_t { Unsigned, Signed, Float, BrainFloat };

struct ElementType {
  NumberKind kind = NumberKind::Unsigned;
  int size_bytes = 1;
  std::endian byte_order = std::endian::little;
};

/// The number whose encoding is the low bytes of `bits`.
double decode(std::uint64_t bits, const ElementType& type);

/// An array as a file holds it, in row-major order. Elements are decoded only when asked for.
struct StoredArray {
  Dimensions dimensions;
  ElementType type;
  std::string bytes;

  double at(std::int64_t index) const;
  /// Throws InputError unless there are exactly as many bytes as the dimensions need.
  void check_length() const;
};

StoredArray stored_doubles(Dimensions dimensions, std::span<const double> values);

}  // namespace dse
