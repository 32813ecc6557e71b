#pragma once

#include <cstdint>
#include <vector>

#include "models/dataflow/cores/core.hpp"
#include "models/number/bit_heaps.hpp"

namespace dse::dataflow {

// Constant weights in a compressor tree. Each signed digit of a weight puts its value's bits on the
// heap, so a product needs no gate at all. It suits values of a few bits, such as planes.

/// A bit of a unit's values, on the heap of one dot product.
struct HeapBit {
  std::int64_t value = 0;  ///< in the order of a core's port
  int bit = 0;
  int column = 0;
  bool is_inverted = false;  ///< it counts negatively, and the heap's offset makes up for that
};

/// `dot` numbers a unit's dot products, in the order of a core's port.
std::vector<HeapBit> heap_bits(const Block& block, int dot);

/// The trees of one unit.
const BitHeaps& digit_heaps(const Block& block);

}  // namespace dse::dataflow
