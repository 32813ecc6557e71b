#pragma once

#include <memory>
#include <vector>

#include "models/layers/window_code.hpp"
#include "sim/dataflow/stage_module.hpp"
#include "sim/dataflow/window_generator.hpp"

namespace dse::dataflow {

/// A folded PE x SIMD array, or a pooling or adding unit, after its window generators. It runs the
/// layer code on the windows that the generators cut from the data that has really arrived.
class ComputeStage : public StageModule {
 public:
  /// `code` is called only in a run with values, and is null for a stage that only reorders.
  /// `step_cycles` is the time that one step's operands take to arrive.
  ComputeStage(const sc_core::sc_module_name& name, StageSetup setup,
               std::vector<WindowGenerator*> inputs, std::unique_ptr<WindowCode> code, Raw padding,
               Cycles step_cycles, std::optional<Stream> skip);

 private:
  void run_token(std::int64_t token) override;
  void run_group(std::int64_t piece);
  void read_windows();
  void keep_piece(std::int64_t piece);
  void send_skip(const Stream& skip) const;
  std::vector<Raw> compute();
  std::vector<Raw> tiles_to_rows() const;

  std::vector<WindowGenerator*> inputs_;
  std::unique_ptr<WindowCode> code_;
  Raw padding_;
  Cycles beat_cycles_;
  std::optional<Stream> skip_;
  std::vector<Raw> windows_;
  std::vector<Raw> pieced_window_;
  std::vector<int> cells_;
  std::vector<Raw> results_;
};

}  // namespace dse::dataflow
