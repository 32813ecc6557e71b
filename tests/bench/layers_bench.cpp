// Items are images. The kernels are prepared beforehand, as the peers' sessions are.

#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include "models/layers/inference.hpp"
#include "models/support/integers.hpp"
#include "tests/bench/workload.hpp"

namespace dse::bench {
namespace {

/// One format for every value, and for the accumulators if they are not to be exact.
std::shared_ptr<const Arithmetic> uniform_arithmetic(const char* text, bool exact_sums) {
  const Format format = parse_format(text);
  LayerFormats formats{format, format, format};
  if (!exact_sums) formats.accumulator = std::get<FixedFormat>(format);
  return settle_arithmetic(workload().network, std::vector(workload().network->size(), formats));
}

std::vector<Datapath> winograd_where_possible(const Arithmetic& arithmetic) {
  std::vector<Datapath> datapaths;
  for (const LayerArithmetic& layer : arithmetic.layers) {
    datapaths.push_back(layer.winograd_weights ? Datapath::Winograd : Datapath::Im2col);
  }
  return datapaths;
}

void time_inference(benchmark::State& state, const Arithmetic& arithmetic, int threads = 1,
                    const std::vector<Datapath>& datapaths = {},
                    std::int64_t batch = workload().images.count) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const PreparedInference prepared(arithmetic, datapaths);
  const Images images = run_of_images(view_of(workload().images), 0, batch);
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(prepared.infer(images));
  state.SetItemsProcessed(state.iterations() * batch);
  state.counters["macs"] = static_cast<double>(arithmetic.network->total_macs());
}

void infer_8_bits_alone(benchmark::State& state) {
  time_inference(state, *eight_bit_arithmetic(), 1, {}, 1);
}

void infer_8_bits(benchmark::State& state, int threads) {
  time_inference(state, *eight_bit_arithmetic(), threads);
}

void infer_8_bits_winograd(benchmark::State& state) {
  const auto arithmetic = eight_bit_arithmetic();
  time_inference(state, *arithmetic, 1, winograd_where_possible(*arithmetic));
}

void infer_uniform(benchmark::State& state, const char* format, bool exact_sums) {
  time_inference(state, *uniform_arithmetic(format, exact_sums));
}

/// One image's calls, a unit at a time, with the code made afresh as a simulation makes it.
void window_code(benchmark::State& state, bool winograd) {
  const auto arithmetic = eight_bit_arithmetic();
  const Network& network = *arithmetic->network;
  for ([[maybe_unused]] const auto iteration : state) {
    for (int index = 1; index < network.size(); ++index) {
      const Layer& layer = network.layers[index];
      if (is<op::Rearrange>(layer)) continue;
      const bool tiled = winograd && arithmetic->layers[index].winograd_weights;
      const auto& [rows, columns] = layer.window;
      const int taps = tiled ? tile_inputs(rows) * tile_inputs(columns) : layer.window.taps();
      const int pixels = tiled ? tile_outputs(rows) * tile_outputs(columns) : 1;
      const std::vector<Raw> window(layer.inputs.size() * taps *
                                    network.input_shape(index).channels);
      std::vector<Raw> outputs(pixels * layer.shape.channels);
      const auto code =
          make_window_code(*arithmetic, index, tiled ? Datapath::Winograd : Datapath::Im2col);
      for (auto unit = ceil_div(layer.shape.pixels(), pixels); unit > 0; --unit) {
        code->compute(window, {&taps, 1}, outputs);
      }
    }
  }
  state.SetItemsProcessed(state.iterations());
}

void in_milliseconds(benchmark::internal::Benchmark* timed) {
  timed->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(infer_8_bits, one_thread, 1)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_8_bits, two_threads, 2)->Apply(in_milliseconds);
BENCHMARK(infer_8_bits_alone)->Apply(in_milliseconds);
BENCHMARK(infer_8_bits_winograd)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, hls4ml_default, "fixed<16,6>", false)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, rounded_products, "fixed<18,8,RND>", false)
    ->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, exact_10_bits, "fixed<10,4,RND,SAT>", true)
    ->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, exact_24_bits, "fixed<24,8>", true)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, exact_32_bits, "fixed<32,12>", true)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(infer_uniform, float32, "float32", true)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(window_code, im2col, false)->Apply(in_milliseconds);
BENCHMARK_CAPTURE(window_code, winograd, true)->Apply(in_milliseconds);

}  // namespace
}  // namespace dse::bench
