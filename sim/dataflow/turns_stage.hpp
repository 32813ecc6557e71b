#pragma once

#include <memory>
#include <vector>

#include "models/layers/window_code.hpp"
#include "sim/dataflow/stage_module.hpp"

namespace dse::dataflow {

/// The join of a model's outputs that takes them in turn, and sends each beat as it has it.
class TurnsStage : public StageModule {
 public:
  TurnsStage(const sc_core::sc_module_name& name, StageSetup setup, const Design& design,
             std::vector<WindowGenerator*> inputs);

 private:
  void run_token(std::int64_t token) override;
  void compute_pixel();

  std::vector<WindowGenerator*> inputs_;
  std::vector<Shape> shapes_;
  /// The same join on one pixel of each input, since the layer code takes all of its inputs at
  /// once.
  Arithmetic pixel_join_;
  std::unique_ptr<WindowCode> code_;
  std::vector<Raw> pixels_;
  std::vector<Raw> results_;
  std::size_t port_ = 0;
  std::int64_t first_channel_ = 0;  ///< of the port, in `pixels_` and `results_`
  std::int64_t values_sent_ = 0;    ///< of the port, in this frame
};

}  // namespace dse::dataflow
