#pragma once

#include <cstdint>
#include <vector>

#include "models/dataflow/cores/core.hpp"
#include "models/number/bit_heaps.hpp"

namespace dse::dataflow {

// A compressor tree for narrow operands. Each product is a few gates, such as one XNOR for two
// bipolar operands. The gates' results are a heap of bits, in columns by their weight. Counters
// lower the heap, and adders sum the few rows that are left.

/// A bit of each product, as a function of a bit of the value and a bit of the weight.
struct Gate {
  int value_bit = 0;
  int weight_bit = 0;
  std::uint8_t truth = 0;  ///< indexed by twice the weight's bit plus the value's
  int column = 0;
};

/// The circuit of one dot product.
struct CompressorTree {
  std::vector<Gate> gates;
  int gates_in_a_lut = 1;  ///< the first counters take this many terms' gates of one kind
  BitHeaps heaps;          ///< of one sum, from those first counters on
};

CompressorTree compressor_tree(const Block& block);

/// In smaller LUTs a counter removes fewer bits than an adder of its size does.
inline bool has_counters(const Board& board) {
  return board.family->delays.lut_inputs >= counter_inputs;
}

// Each level of heaps follows a level of LUTs, and has a bit of CoreCuts::multiply.
void cut_heaps(const BitHeaps& heaps, Pipeliner& pipeline, CoreCuts& cuts);
void add_heaps(Tally& tally, std::int64_t copies, const BitHeaps& heaps, const CoreCuts& cuts);

}  // namespace dse::dataflow
