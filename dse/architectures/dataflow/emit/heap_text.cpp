#include "dse/architectures/dataflow/emit/heap_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dse/emit/bits.hpp"
#include "models/support/error.hpp"
#include "models/support/integers.hpp"

namespace dse::dataflow {

void HeapWriter::add_counter(Heap& heap, int column, int gates, std::string_view parameters,
                             const Lines& inputs) {
  const std::string name = fmt::format("count{}", counters_++);
  const int bits = ceil_log2(gates + 1);
  lines_.push_back(fmt::format("wire [{}:0] {};", bits - 1, name));
  lines_.push_back(
      fmt::format("dse_ones_counter #(.GATES({0}){1}) i_{2} (.bits_i({3}), .count_o({2}));", gates,
                  parameters, name, concatenation(inputs)));
  heap.resize(std::max<std::size_t>(heap.size(), column + bits));
  for (int bit = 0; bit < bits; ++bit)
    heap[column + bit].push_back(fmt::format("{}[{}]", name, bit));
}

void HeapWriter::add_sum(Heap heap) {
  const BitHeap& sum = heaps_.sums[sums_];
  for (int level = 0; level < std::ssize(sum.levels); ++level) {
    if (level > 0) heap = counted(heap);
    ensure(std::ranges::equal(heap, sum.levels[level], {}, std::ranges::ssize),
           "a compressor tree differs from the one that was costed");
    if (is_cut(cuts_.multiply, level)) cut(heap, level);
  }
  add_rows(heap, sum.offset);
  ++sums_;
}

AdderText HeapWriter::finish(int output_bits) && {
  AdderText text = adder_text(heaps_.adders, rows_, cuts_.tree, output_bits);
  text.lines.insert(text.lines.begin(), lines_.begin(), lines_.end());
  return text;
}

HeapWriter::Heap HeapWriter::counted(const Heap& heap) {
  Heap next(heap.size());
  for (int column = 0; column < std::ssize(heap); ++column) {
    auto bit = heap[column].begin();
    for (; heap[column].end() - bit >= counter_inputs; bit += counter_inputs)
      add_counter(next, column, counter_inputs, "", {bit, bit + counter_inputs});
    next[column].insert(next[column].end(), bit, heap[column].end());
  }
  return next;
}

void HeapWriter::cut(Heap& heap, int level) {
  for (int column = 0; column < std::ssize(heap); ++column) {
    if (heap[column].empty()) continue;
    const std::string name = fmt::format("sum{}_column{}_{}", sums_, column, level);
    lines_.push_back(fmt::format("reg [{}:0] {};", heap[column].size() - 1, name));
    for (int row = 0; std::string & bit : heap[column]) {
      const std::string held = fmt::format("{}[{}]", name, row++);
      lines_.push_back(
          fmt::format("always @(posedge clk_i) {} <= {};", held, std::exchange(bit, held)));
    }
  }
}

void HeapWriter::add_rows(const Heap& heap, Wide offset) {
  const auto next_bits = [&] { return heaps_.adders.nodes()[rows_.size()].bits(); };
  for (std::size_t row = 0;; ++row) {
    const auto has_row = [&](const Lines& column) { return column.size() > row; };
    const auto lowest = std::ranges::find_if(heap, has_row);
    if (lowest == heap.end()) break;
    Lines parts;
    for (const Lines& column : std::span(lowest, next_bits()))
      parts.push_back(has_row(column) ? column[row] : "1'b0");
    rows_.push_back(concatenation(parts));
  }
  if (offset == 0) return;
  Bits constant;
  constant.append(offset >> trailing_zeros(offset), next_bits());
  rows_.push_back(constant.literal());
}

}  // namespace dse::dataflow
