#pragma once

#include <memory>
#include <vector>

#include "dse/architectures/dataflow/search/layer_moves.hpp"
#include "dse/architectures/dataflow/search/trellis_builder.hpp"

namespace dse::dataflow {

/// The figures of a Way, without its links.
struct StageFigures {
  int option = 0;
  int shape = 0;  ///< in StageTable::shapes
  int pipeline_cycles = 0;
  float fmax_mhz = 0;
  Cycles frame_cycles = 0;
  Cycles fill_cycles = 0;
  Resources cost;
};

/// All stages of a layer with weights.
struct StageTable {
  std::vector<Stage> readers;  ///< one of each kind; stages of one kind read their input alike
  std::vector<std::vector<StageFigures>> stages;  ///< by kind, the fastest first
  std::vector<Stream> shapes;                     ///< of the output
};

/// By layer. Twins share theirs, and a layer without weights has none.
using StageTables = std::vector<std::shared_ptr<const StageTable>>;

StageTables tabulate_stages(const LayerMoves& moves);

/// Drops the options that are slower than `least_mhz`, and then those that alone overrun `budget`,
/// unless a layer has no other.
StageTables within_reach(StageTables tables, double least_mhz, const Resources& budget);

Shortlist all_options(const StageTables& tables);

}  // namespace dse::dataflow
