#include <doctest/doctest.h>

#include "dse/study/boards.hpp"
#include "models/dataflow/estimate.hpp"
#include "models/dataflow/folding.hpp"
#include "models/dataflow/tally.hpp"
#include "models/device/primitives.hpp"
#include "models/support/error.hpp"
#include "tests/support/designs.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;
using doctest::Contains;

Design one_convolution(Shape input, int filters, Window window, const LayerHardware& choice = {}) {
  NetworkBuilder builder(input);
  builder.conv(filters, window);
  Design design = plain_design(builder.build());
  design.layers[1] = choice;
  return design;
}

/// 8x8x4 to 8x8x6: 36 inputs by 6 outputs at 64 pixels, or 4 by 6 at 16 Winograd tiles.
Design folded(const LayerHardware& choice) {
  return one_convolution({8, 8, 4}, 6, square(3, 1, 1), choice);
}

Design dense_64(const LayerHardware& choice) {
  return one_convolution({1, 1, 64}, 64, square(1), choice);
}

Design passing(Shape tensor, int bits) {
  NetworkBuilder builder(tensor);
  builder.pixelwise(op::Activation{}, Activation::Relu);
  Design design = plain_design(builder.build());
  design.arithmetic = quantised(design.arithmetic->network, bits);
  return design;
}

Cycles interval(const Design& design) { return estimate(design).timing.interval; }
Resources layer_cost(const Design& design) { return estimate(design).nodes[1].resources; }
LineBuffer first_buffer(const Design& design) {
  return build_pipeline(design).nodes[1].inputs.front().buffer;
}

TEST_CASE("the interval is the groups times the reuse factor") {
  CHECK(interval(folded({})) == 64 * 36 * 6);
  CHECK(interval(folded({.pe = 2, .simd = 9})) == 64 * 4 * 3);
  CHECK(interval(folded({.parallel = 2, .pe = 2, .simd = 9})) == 32 * 4 * 3);
  CHECK(interval(folded({.datapath = Datapath::Winograd, .simd = 2})) == 16 * 2 * 6);
  CHECK(interval(one_convolution({8, 8, 4}, 6, square(3, 2, 1))) == 16 * 36 * 6);
}

TEST_CASE("a partial Winograd tile takes the cycles of a whole one") {
  const LayerHardware winograd{.datapath = Datapath::Winograd};
  CHECK(interval(one_convolution({7, 7, 4}, 6, square(3), winograd)) == 3 * 3 * 4 * 6);
  CHECK(interval(one_convolution({8, 8, 4}, 6, square(3), winograd)) == 3 * 3 * 4 * 6);
}

TEST_CASE("no layer outruns the bus") {
  Design design = one_convolution({8, 8, 16}, 1, square(1), {.parallel = 4, .simd = 16});
  CHECK(interval(design) == 8 * 8 * 16 / 8);
  design.dma.bus_bits = 32;
  CHECK(interval(design) == 8 * 8 * 16 / 4);
}

TEST_CASE("legal factors divide the layer") {
  const Design design = one_convolution({4, 6, 1}, 4, square(3, 1, 1));
  const Workload work = workload(design.network(), 1, Datapath::Im2col);
  CHECK(legal_reuse(work) == std::vector<std::int64_t>{1, 2, 3, 4, 6, 9, 12, 18, 36});
  CHECK(legal_parallel(work, Io::Stream) == std::vector{1, 2, 3, 6});
  CHECK(legal_parallel(work, Io::Parallel) == std::vector{1, 2, 3, 4, 6, 8, 12, 24});
}

TEST_CASE("a last fold may be partial, if no fewer lanes have as few folds") {
  const Workload prime{.inputs = 9 * 97, .outputs = 10, .taps = 9};
  CHECK(legal_pe(prime) == std::vector{1, 2, 3, 4, 5, 10});
  CHECK(prime.reuse(3, 49) == 4 * 9 * 2);
  CHECK_FALSE(prime.allows(6, 49));
  CHECK_FALSE(prime.allows(3, 50));
  // Three taps of 11 channels take 27 steps, as one tap of 33 does, which needs fewer banks.
  CHECK(prime.channel_lanes(33) == 33);
  CHECK(prime.channel_lanes(3 * 49) == 49);
  CHECK(partial_splits(prime).size() > legal_reuse(prime).size());
  CHECK(partial_splits({.inputs = 2, .outputs = 2}).empty());
}

TEST_CASE("a line buffer holds its window's rows and those that arrive meanwhile") {
  // While rows 0 to 2 are read, the next window's first pixels already arrive in row 3.
  const LineBuffer by_taps = first_buffer(one_convolution({8, 8, 8}, 2, square(3, 1, 1)));
  CHECK(by_taps.tokens_needed(0) == 8 + 2);
  CHECK(by_taps.ring_rows == 4);
  CHECK(by_taps.row_banks * by_taps.column_banks == 1);

  // A whole window in one cycle takes a bank for each tap, and so rows in threes.
  const LineBuffer at_once =
      first_buffer(one_convolution({8, 8, 8}, 2, square(3, 1, 1), {.simd = 72}));
  CHECK(at_once.ring_rows == 6);
  CHECK(at_once.row_banks * at_once.column_banks == 9);

  CHECK(first_buffer(one_convolution({16, 16, 8}, 2, square(7, 1, 3))).ring_rows == 8);
}

TEST_CASE("a pointwise layer buffers two pixels, and none when it is unrolled") {
  const LineBuffer buffer = first_buffer(one_convolution({8, 8, 8}, 2, square(1)));
  CHECK(buffer.bank_depth() == 2 * 8);
  CHECK(first_buffer(one_convolution({8, 8, 8}, 2, square(1), {.pe = 2, .simd = 8})).wired);
}

std::int64_t ram_blocks(const Board& board, const MemoryShape& shape) {
  return memory_cost(board, shape, MemoryKind::Bram).bram;
}

TEST_CASE("block RAMs come in their real aspect ratios") {
  const Board board = small_board();
  CHECK(ram_blocks(board, {16384, 1}) == 1);
  CHECK(ram_blocks(board, {18432, 1}) == 2);  // the parity bits need a width of 9
  CHECK(ram_blocks(board, {2048, 9}) == 1);
  CHECK(ram_blocks(board, {1024, 18}) == 1);
  CHECK(ram_blocks(board, {1025, 18}) == 2);
  CHECK(ram_blocks(board, {512, 36}) == 1);
  CHECK(ram_blocks(board, {2, 37}) == 2);
  CHECK(ram_blocks(board, {.depth = 512, .width_bits = 36, .read_ports = 2}) == 2);
  CHECK(ram_blocks(board, {.depth = 1024, .width_bits = 18, .read_ports = 2}) == 1);
  CHECK(ram_blocks(board, {5120, 8}) == 3);
  CHECK(memory_cost(board, {4096, 72}, MemoryKind::Uram).uram == 1);
  CHECK(memory_cost(board, {4097, 73}, MemoryKind::Uram).uram == 4);
}

TEST_CASE("a deep memory is built from pieces that Vivado does not round up") {
  const Board board = small_board();
  // The first layer of a 784-690-10 MLP: 67,620 words of 64 bits, which would round up to 131,072.
  const MemoryShape weights{.depth = 784 * 690 / 8, .width_bits = 64, .is_read_only = true};
  const MemoryUse use = memory_use(board, weights, MemoryKind::Bram);
  CHECK(use.piece_depth == 2048);
  CHECK(use.pieces == 34);
  CHECK(use.blocks.bram == 34 * 8);
  CHECK(ram_blocks(board, {.depth = 5120, .width_bits = 8, .may_split = false}) == 4);
}

TEST_CASE("operands swap ports or spread over DSP blocks, and are never cut") {
  Board board = small_board();
  CHECK(dsp_blocks(board, 5, 8, 8) == 5);
  CHECK(dsp_blocks(board, 1, 20, 8) == 1);
  CHECK(dsp_blocks(board, 1, 8, 20) == 1);
  CHECK(dsp_blocks(board, 1, 25, 18) == 1);
  CHECK(dsp_blocks(board, 1, 27, 18) == 2);
  CHECK(dsp_blocks(board, 1, 20, 20) == 2);
  CHECK(dsp_blocks(board, 1, 32, 32) == 4);

  board = find_board("de10-nano");
  CHECK(dsp_blocks(board, 7, 8, 8) == 3);
  CHECK(dsp_blocks(board, 7, 16, 16) == 4);
  CHECK(dsp_blocks(board, 7, 20, 20) == 7);
}

TEST_CASE("a layer has parallel x products / reuse multipliers") {
  CHECK(layer_cost(folded({.parallel = 2, .pe = 2, .simd = 9})).dsp == 2 * 216 / 12);
  CHECK(layer_cost(folded({.datapath = Datapath::Winograd, .pe = 2, .simd = 2})).dsp ==
        16 * 4 * 6 / 6);
}

TEST_CASE("cost moves between resources and never vanishes") {
  const Resources hard = layer_cost(dense_64({.pe = 2, .simd = 4, .memory = MemoryKind::Bram}));
  CHECK(hard.dsp == 8);
  CHECK(hard.bram == 2);  // 512 words of 64 bits

  const Resources soft_memory =
      layer_cost(dense_64({.pe = 2, .simd = 4, .memory = MemoryKind::Lutram}));
  CHECK(soft_memory.bram == 0);
  CHECK(soft_memory.lut > hard.lut);

  const Resources soft_multipliers = layer_cost(dense_64(
      {.pe = 2, .simd = 4, .multiplier = MultiplierKind::Lut, .memory = MemoryKind::Bram}));
  CHECK(soft_multipliers.dsp == 0);
  CHECK(soft_multipliers.lut > hard.lut);
}

TEST_CASE("the low zeros of Winograd's doubled weights take no block RAM") {
  NetworkBuilder builder({8, 8, 8});
  builder.conv(8, square(3));
  Design design = plain_design(builder.build());
  design.layers[1] = {
      .datapath = Datapath::Winograd, .pe = 2, .simd = 4, .memory = MemoryKind::Bram};
  const WeightBanks banks = build_pipeline(design).nodes[1].stage.weights.value();
  // Eight tiles a step, each with two zeros in its 4 corners and one in its 8 edge cells.
  CHECK(weights_tally(*design.board, banks, 1).blocks.bram ==
        ceil_div(8 * (16 * banks.weight_bits - 16), 36));
}

TEST_CASE("bipolar weights take one bit of block RAM each") {
  NetworkBuilder builder({1, 1, 288});
  Layer& layer = builder.layer(builder.dense(64));
  for (double& weight : layer.weights) weight = weight < 0 ? -1 : 1;
  quantise_weights(layer, std::vector<double>(64, 1));
  Design design = plain_design(builder.build());
  design.layers[1] = {.pe = 4, .simd = 9, .memory = MemoryKind::Bram};
  const WeightBanks banks = build_pipeline(design).nodes[1].stage.weights.value();
  CHECK(banks.weight_bits == 1);
  CHECK(weights_tally(*design.board, banks, 1).blocks.bram == 1);  // 512 words of 36 bits
}

TEST_CASE("a deep FIFO is charged to its reader") {
  const Resources deep =
      layer_cost(one_convolution({3, 3, 1}, 1, square(1), {.fifo_depths = {5120}}));
  CHECK(deep.bram >= 3);  // 40,960 bits
}

TEST_CASE("too few banks or ports cost cycles") {
  constexpr Cycles steps = 64 * 64 / 8;
  CHECK(interval(dense_64({.simd = 8})) == steps);
  CHECK(interval(dense_64({.simd = 8, .banks = 4, .ports = 2})) == steps);
  CHECK(interval(dense_64({.simd = 8, .banks = 4})) == 2 * steps);
  CHECK(interval(dense_64({.simd = 8, .banks = 1})) == 8 * steps);
  CHECK(interval(dense_64({.simd = 8, .partition = Partition::Complete})) == steps);
  // A step's weights are neighbours, and so lie in one block.
  CHECK(interval(dense_64({.simd = 8, .partition = Partition::Block, .banks = 8})) == 8 * steps);
  CHECK(interval(dense_64({.simd = 8, .partition = Partition::Block, .banks = 8, .ports = 2})) ==
        4 * steps);
}

TEST_CASE("25 words of 32 bits take 13 beats of 64, and the next frame stays aligned") {
  const PortLayout port = plan_transfers(passing({1, 1, 25}, 32), Io::Stream).input;
  CHECK(port.words() == 13);
  std::vector<Raw> values(50, -1);
  values[25] = 0x0102;
  const Bytes bytes = pack_frames(port, values);
  REQUIRE(bytes.size() == 2 * 104);
  CHECK(Bytes(&bytes[99], &bytes[107]) == Bytes{0xff, 0, 0, 0, 0, 2, 1, 0});
  CHECK(unpack_frames(port, bytes) == values);
}

TEST_CASE("16,384 bytes need a 15-bit length register") {
  Design design = passing({32, 32, 16}, 8);
  CHECK(plan_transfers(design, design.io).length_bits == 15);
  design.dma.length_bits = 14;
  CHECK_THROWS_WITH_AS(plan_transfers(design, design.io),
                       Contains("stops at 16383; set dma.length_bits to 15"), InputError);

  Design narrowing = one_convolution({32, 32, 16}, 1, square(1));
  narrowing.dma.length_bits = 14;
  CHECK(plan_transfers(narrowing, narrowing.io).input_pieces(1) == 2);
}

TEST_CASE("a design fits up to the last block, and an excess is not clamped") {
  Design design = folded({});
  CHECK(budget(design).bram == 280 - 4);  // the DMA has two RAMB36
  design.dma.is_absent = true;
  CHECK_FALSE(worst_excess({.bram = 280}, budget(design)));
  CHECK(worst_excess({.bram = 282}, budget(design)) == Resource::Bram);
  CHECK(load({.bram = 282}, budget(design), Resource::Bram) == doctest::Approx(141.0 / 140));
  CHECK(worst_excess({.uram = 1}, budget(design)) == Resource::Uram);
  design.utilization = 0.35;
  CHECK(budget(design).bram == 98);
}

}  // namespace
}  // namespace dse::testing
