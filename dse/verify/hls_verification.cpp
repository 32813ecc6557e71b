#include "dse/verify/hls_verification.hpp"

#include "sim/systems/hls_system.hpp"

namespace dse {
namespace {

void compare_layer(std::span<const Raw> found, std::span<const Raw> golden, const Shape& shape,
                   int width_bits, LayerCheck& check) {
  for (std::int64_t index = 0; index < std::ssize(golden); ++index) {
    const auto pixel = static_cast<int>(index % shape.size() / shape.channels);
    check.record({.frame = index / shape.size(),
                  .row = pixel / shape.width,
                  .column = pixel % shape.width,
                  .channel = static_cast<int>(index % shape.channels),
                  .expected = golden[index],
                  .found = found[index]},
                 width_bits);
  }
}

}  // namespace

Verification verify_hls(const Design& design, const Golden& golden) {
  const Network& network = design.network();
  HlsEstimate estimate = estimate_hls(design);
  simulate_hls(design, estimate);
  Verification result{.layers = std::vector<LayerCheck>(network.size()),
                      .frames = golden.frames,
                      .latency = estimate.figures.timing.latency,
                      .interval = estimate.figures.timing.interval};
  for (const std::optional<std::uint64_t> seed : {std::optional<std::uint64_t>(), {1}}) {
    const HlsRun run =
        run_hls(design, estimate,
                {.frames = golden.frames, .images = golden.layers.front(), .stall_seed = seed},
                /*keep_layers=*/true);
    for (int layer = 0; layer < network.size(); ++layer) {
      compare_layer(run.layers[layer], golden.layers[layer], network.layers[layer].shape,
                    design.arithmetic->output_format(layer).width, result.layers[layer]);
    }
  }
  return result;
}

}  // namespace dse
