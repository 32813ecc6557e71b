#include "tests/support/designs.hpp"

#include "models/layers/inference.hpp"

namespace dse::testing {

Board small_board() {
  return {
      .name = "small",
      .part = "xc7z020",
      .capacity = {53'200, 106'400, 220, 280, 0},
      .ram_block = "BRAM18",
      .ram_aspects = {{16384, 1}, {8192, 2}, {4096, 4}, {2048, 9}, {1024, 18}, {512, 36, false}},
      .dsp_modes = {{25, 18}},
      .max_burst_beats = 16};
}

Design plain_design(const std::shared_ptr<const Network>& network) {
  return {.arithmetic = quantised(network),
          .board = std::make_shared<Board>(small_board()),
          .layers = std::vector<LayerHardware>(network->size())};
}

Vectors reference_vectors(const Design& design, std::int64_t frames) {
  const Arithmetic& arithmetic = *design.arithmetic;
  const Batch images = random_images(design.network(), frames, 7);
  return {to_raw(images.values, arithmetic.output_format(0)),
          to_raw(infer(arithmetic, images).outputs.values,
                 arithmetic.output_format(design.network().size() - 1))};
}

}  // namespace dse::testing
