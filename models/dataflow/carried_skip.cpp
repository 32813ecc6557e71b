#include "models/dataflow/carried_skip.hpp"

#include "models/dataflow/coding.hpp"

namespace dse::dataflow {

Stream carried_skip(const Design& design, const Stage& stage, int window_cycles) {
  const int input = design.network().layers[stage.layer].inputs.front();
  Stream skip{.tensor = design.network().layers[input].shape,
              .beat = {stage.output.beat.height, stage.output.beat.width, stage.scan.channels},
              .value_bits = stream_bits(design, input),
              .coding = stream_coding(design, input),
              .beat_cycles = steps_for_channels(stage.scan) * stage.step_cycles(),
              .pipeline_cycles = window_cycles + 1,
              .memory = stage.choice.rams.fifos};
  skip.idle_cycles = stage.group_cycles() - skip.token_cycles();
  return skip;
}

}  // namespace dse::dataflow
