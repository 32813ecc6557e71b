#pragma once

#include <string>
#include <vector>

#include "dse/emit/adder_text.hpp"
#include "models/dataflow/stage_cuts.hpp"
#include "models/number/bit_heaps.hpp"

namespace dse::dataflow {

/// Writes the counters, the registers and the adders of compressor trees.
class HeapWriter {
 public:
  using Lines = std::vector<std::string>;
  using Heap = std::vector<Lines>;  ///< the expression of each bit, by columns

  HeapWriter(const BitHeaps& heaps, const CoreCuts& cuts) : heaps_(heaps), cuts_(cuts) {}

  /// Counts `gates` gates into a heap's `column`. `parameters` go on after GATES.
  void add_counter(Heap& heap, int column, int gates, std::string_view parameters,
                   const Lines& inputs);

  /// Takes the first level of the next sum.
  void add_sum(Heap heap);

  /// Returns all lines, and an expression of `output_bits` for each sum.
  AdderText finish(int output_bits) &&;

 private:
  Heap counted(const Heap& heap);
  void cut(Heap& heap, int level);
  void add_rows(const Heap& heap, Wide offset);

  const BitHeaps& heaps_;
  const CoreCuts& cuts_;
  Lines lines_;
  Lines rows_;  ///< the inputs of the adders
  int counters_ = 0;
  int sums_ = 0;
};

}  // namespace dse::dataflow
