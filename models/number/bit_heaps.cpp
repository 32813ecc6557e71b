#include "models/number/bit_heaps.hpp"

#include <algorithm>
#include <numeric>

namespace dse {
namespace {

int height_of(const Heights& heap) { return heap.empty() ? 0 : std::ranges::max(heap); }

Heights counted(const Heights& heap) {
  Heights next;
  for (int column = 0; column < std::ssize(heap); ++column) {
    raise(next, column, count_bits, heap[column] / counter_inputs);
    raise(next, column, 1, heap[column] % counter_inputs);
  }
  return next;
}

std::vector<Addend> add_rows(AdderGraph& adders, const BitHeap& sum) {
  const Heights& heap = sum.levels.back();
  std::vector<Addend> addends;
  for (int row = 0; row < height_of(heap); ++row) {
    Wide most = 0;
    for (int column = 0; column < std::ssize(heap); ++column)
      most |= Wide{heap[column] > row} << column;
    const int shift = trailing_zeros(most);
    addends.push_back({adders.add_input({0, most >> shift}).node, shift});
  }
  if (sum.offset != 0) {
    const int shift = trailing_zeros(sum.offset);
    addends.push_back({adders.add_input({sum.offset >> shift, sum.offset >> shift}).node, shift});
  }
  return addends;
}

}  // namespace

void raise(Heights& heap, int first_column, int columns, int bits) {
  if (bits == 0 || columns == 0) return;
  heap.resize(std::max<std::size_t>(heap.size(), first_column + columns));
  for (int column = first_column; column < first_column + columns; ++column) heap[column] += bits;
}

BitHeaps compressed(std::vector<BitHeap> sums, bool has_counters) {
  BitHeaps heaps{.sums = std::move(sums)};
  const auto is_high = [](const BitHeap& sum) {
    return height_of(sum.levels.back()) >= counter_inputs;
  };
  while (has_counters && std::ranges::any_of(heaps.sums, is_high)) {
    for (BitHeap& sum : heaps.sums) {
      for (const int height : sum.levels.back()) heaps.counters += height / counter_inputs;
      sum.levels.push_back(counted(sum.levels.back()));
    }
  }

  heaps.level_bits.resize(heaps.sums.front().levels.size());
  std::vector<std::vector<Addend>> rows;
  for (const BitHeap& sum : heaps.sums) {
    for (std::size_t level = 0; const Heights& heap : sum.levels)
      heaps.level_bits[level++] += std::reduce(heap.begin(), heap.end());
    rows.push_back(add_rows(heaps.adders, sum));
  }
  for (std::vector<Addend>& addends : rows) heaps.adders.add_output(std::move(addends));
  heaps.adder_levels = measure_levels(heaps.adders);
  return heaps;
}

}  // namespace dse
