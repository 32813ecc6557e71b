#include "models/dataflow/cores/digits.hpp"

#include "models/dataflow/cores/compressor.hpp"

namespace dse::dataflow {
namespace {

int bits_of_a_value(const Block& block) { return GraphNode{.range = block.values}.bits(); }

BitHeaps make_heaps(const Block& block) {
  std::vector<BitHeap> sums;
  for (int dot = 0; dot < block.filters * block.cells; ++dot) {
    BitHeap& sum = sums.emplace_back(BitHeap{.levels = {{}}});
    for (const HeapBit& bit : heap_bits(block, dot)) {
      raise(sum.levels.front(), bit.column, 1, 1);
      if (bit.is_inverted) sum.offset -= Wide{1} << bit.column;
    }
  }
  return compressed(std::move(sums), has_counters(block.board()));
}

/// With wider values, sharing sums in a graph saves more. Each bit of the heaps takes about a LUT.
bool are_digits_promising(const Block& block) {
  constexpr int widest_value_bits = 4;
  const int bits = bits_of_a_value(block);
  return has_counters(block.board()) && bits <= widest_value_bits &&
         block.terms >= counter_inputs &&
         block.units * block.weights.nonzero * bits < block.board().capacity.lut;
}

void cut_digits(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  cut_heaps(digit_heaps(block), pipeline, cuts);
}

Tally digits_tally(const Block& block, const CoreCuts& cuts) {
  Tally tally{.part = Part::DigitsCore};
  // All filters share the inverse of each bit.
  tally.add(Term::MaskLuts, block.units * block.unit_values() * bits_of_a_value(block));
  add_heaps(tally, block.units, digit_heaps(block), cuts);
  return tally;
}

}  // namespace

std::vector<HeapBit> heap_bits(const Block& block, int dot) {
  const int group = dot / block.cells / (block.filters / block.groups);
  const std::int64_t first_value =
      std::int64_t{dot % block.cells * block.groups + group} * block.terms;
  const int value_bits = bits_of_a_value(block);
  std::vector<HeapBit> bits;
  for (int term = 0; term < block.terms; ++term) {
    Wide rest = block.weights.values[std::int64_t{dot} * block.terms + term];
    for (int place = 0; rest != 0; ++place, rest >>= 1) {
      if (rest % 2 == 0) continue;
      // A canonical signed digit leaves a multiple of four.
      const bool is_negative = (rest & 2) != 0;
      rest += is_negative ? 1 : -1;
      for (int bit = 0; bit < value_bits; ++bit) {
        const bool is_sign = block.values.low < 0 && bit + 1 == value_bits;
        bits.push_back({first_value + term, bit, place + bit, is_negative != is_sign});
      }
    }
  }
  return bits;
}

const BitHeaps& digit_heaps(const Block& block) {
  return block.weights.heaps.get({block.values, has_counters(block.board())},
                                 [&] { return make_heaps(block); });
}

extern constexpr Core digits_core{MultiplierKind::Lut, constants_obstacle, are_digits_promising,
                                  cut_digits, digits_tally};

}  // namespace dse::dataflow
