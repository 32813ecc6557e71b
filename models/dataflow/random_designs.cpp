#include "models/dataflow/random_designs.hpp"

#include <algorithm>
#include <array>

#include "models/dataflow/cores/core.hpp"
#include "models/dataflow/folding.hpp"
#include "models/layers/inference.hpp"
#include "models/support/integers.hpp"

namespace dse::dataflow {
namespace {

LayerHardware random_folding(const Design& design, int layer, Random& random,
                             std::int64_t max_multipliers) {
  LayerHardware choice;
  if (design.arithmetic->layers[layer].winograd_weights && random.one_in(2))
    choice.datapath = Datapath::Winograd;
  const Workload work = workload(design.network(), layer, choice.datapath);
  do {
    choice.parallel = random.one_in(2) ? 1 : random.pick(legal_parallel(work, design.io));
    const bool divides = random.one_in(2);
    choice.pe = random.pick(divides ? divisors(work.outputs) : legal_pe(work));
    choice.simd = random.pick(divides ? divisors(work.inputs) : legal_simd(work));
  } while (!work.allows(choice.pe, choice.simd) ||
           std::int64_t{choice.parallel} * choice.pe * choice.simd >
               std::max<std::int64_t>(max_multipliers / work.positions, 1));
  choice.multiplier = random.one_in(2) ? MultiplierKind::Dsp : MultiplierKind::Lut;
  choice.memory = random.pick(std::array{MemoryKind::Auto, MemoryKind::Bram, MemoryKind::Lutram});
  if (random.one_in(4)) {
    choice.partition =
        random.pick(std::array{Partition::Cyclic, Partition::Block, Partition::Complete});
    choice.banks = random.below(6);
    choice.ports = 1 + random.below(2);
  }
  if (fold_matrix(design, layer, choice).weights.value().is_constant()) {
    if (choice.datapath == Datapath::Im2col)
      choice.planes = random.pick(legal_planes(design, layer));
  } else if (design.network().layers[layer].groups == 1 && random.one_in(4)) {
    choice.lut_filters = random.below(choice.pe);
  }
  choice.core = random.pick(core_kinds);
  if (!core_of(choice.core).obstacle(block_of(design, fold_matrix(design, layer, choice))).empty())
    choice.core = CoreKind::Plain;
  if (!block_of(design, fold_matrix(design, layer, choice)).widths.uses_dsp) choice.lut_filters = 0;
  return choice;
}

}  // namespace

Design with_random_hardware(Design design, Random& random, std::int64_t max_multipliers) {
  const Network& network = design.network();
  const bool is_small = network.layers.front().shape.size() <= 256;
  design.io = is_small && random.one_in(3) ? Io::Parallel : Io::Stream;
  design.dma = {.bus_bits = random.pick(std::array{32, 64, 128}),
                .frames_per_transfer = random.pick(std::array{1, 1, 3})};
  design.layers.assign(network.size(), {});
  for (int layer = 1; layer < network.size(); ++layer) {
    if (network.layers[layer].multiplies())
      design.layers[layer] = random_folding(design, layer, random, max_multipliers);
    else if (has_multipliers(*design.arithmetic, layer) && random.one_in(2))
      design.layers[layer].multiplier = MultiplierKind::Lut;
    if (random.one_in(4)) {
      const MemoryKind kind = random.one_in(2) ? MemoryKind::Bram : MemoryKind::Lutram;
      design.layers[layer].rams = {kind, kind, kind};
      if (kind == MemoryKind::Bram) design.layers[layer].whole_input = WholeInput::Frames;
    }
    if (network.layers[layer].inputs.size() == 1 && random.one_in(12))
      design.layers[layer].fifo_depths = {1 + random.below(4)};
  }
  return design;
}

}  // namespace dse::dataflow
