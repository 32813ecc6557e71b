// The most multiply-accumulates that one core makes in a second: the widest instruction that it
// has, on registers alone. Items are multiply-accumulates.

#include <benchmark/benchmark.h>

#if defined(__x86_64__)

namespace dse::bench {
namespace {

constexpr int kRounds = 100'000;
constexpr int kSums = 12;

// Twelve sums hide the instruction's latency.
#define DSE_ON_ALL_SUMS(instruction)                                                         \
  asm volatile(".irp sum, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n" instruction "\n.endr" ::   \
                   : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                     "xmm9", "xmm10", "xmm11", "xmm12")

void measure(benchmark::State& state, int macs_of_an_instruction, const auto& run_round) {
  asm volatile("vzeroall" ::
                   : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                     "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
  for ([[maybe_unused]] const auto iteration : state) {
    for (int round = 0; round < kRounds; ++round) run_round();
  }
  state.SetItemsProcessed(state.iterations() * kRounds * kSums * macs_of_an_instruction);
}

void peak_8_bits(benchmark::State& state) {
  if (__builtin_cpu_supports("avx512vnni"))
    measure(state, 64, [] { DSE_ON_ALL_SUMS("vpdpbusd %%zmm14, %%zmm15, %%zmm\\sum"); });
  else if (__builtin_cpu_supports("avxvnni"))
    measure(state, 32, [] { DSE_ON_ALL_SUMS("%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\sum"); });
  else if (__builtin_cpu_supports("avx2"))
    measure(state, 16, [] {
      DSE_ON_ALL_SUMS("vpmaddwd %%ymm14, %%ymm15, %%ymm12\nvpaddd %%ymm12, %%ymm\\sum, %%ymm\\sum");
    });
  else
    state.SkipWithError("the processor has no AVX2");
}

void peak_float32(benchmark::State& state) {
  if (__builtin_cpu_supports("avx512f"))
    measure(state, 16, [] { DSE_ON_ALL_SUMS("vfmadd231ps %%zmm14, %%zmm15, %%zmm\\sum"); });
  else if (__builtin_cpu_supports("fma"))
    measure(state, 8, [] { DSE_ON_ALL_SUMS("vfmadd231ps %%ymm14, %%ymm15, %%ymm\\sum"); });
  else
    state.SkipWithError("the processor has no FMA");
}

BENCHMARK(peak_8_bits)->UseRealTime();
BENCHMARK(peak_float32)->UseRealTime();

}  // namespace
}  // namespace dse::bench

#endif
