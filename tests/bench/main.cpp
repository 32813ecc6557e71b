// Usage: bench [Google Benchmark's flags] [MODEL]

#include <benchmark/benchmark.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "models/data/data_set.hpp"
#include "models/import/model_file.hpp"
#include "models/layers/inference.hpp"
#include "models/network/passes.hpp"
#include "models/samples/network_builder.hpp"
#include "models/support/error.hpp"
#include "tests/bench/workload.hpp"

namespace dse::bench {
namespace {

Workload loaded;

Workload load_example() {
  const std::filesystem::path configs = DSE_CONFIGS_DIR;
  auto network = std::make_shared<const Network>(load_network(configs / "networks/cifar10.onnx"));
  const DataSource sample{.images = configs / "data/cifar10-sample.bin", .scale = 1.0 / 255};
  return {network, load_data(sample, *network).images};
}

Workload load_with_random_images(const std::filesystem::path& model) {
  constexpr std::int64_t kMacs = 1'500'000'000;
  auto network =
      std::make_shared<const Network>(with_softmax_mode(load_network(model), SoftmaxMode::None));
  return {network, random_images(*network, static_cast<int>(std::clamp<std::int64_t>(
                                               kMacs / network->total_macs(), 2, 500)))};
}

}  // namespace

const Workload& workload() { return loaded; }

std::shared_ptr<const Arithmetic> eight_bit_arithmetic() {
  const auto& [network, images] = workload();
  std::vector<LayerPrecision> precisions(network->size(), {.weights = BitCount{8}});
  for (int layer = 0; layer < network->size(); ++layer) {
    if (!keeps_format(*network, layer)) precisions[layer].activations = BitCount{8};
  }
  static const auto settled = settle_arithmetic(
      network, choose_formats(*network, precisions, measure_ranges(network, view_of(images))));
  return settled;
}

}  // namespace dse::bench

int main(int argc, char** argv) {
  using namespace dse::bench;
  benchmark::Initialize(&argc, argv);
  try {
    loaded = argc > 1 ? load_with_random_images(argv[1]) : load_example();
    benchmark::RunSpecifiedBenchmarks();
  } catch (const dse::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
