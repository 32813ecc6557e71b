// Each core alone in Icarus, against plain dot products.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "dse/architectures/dataflow/emit/core_modules.hpp"
#include "dse/architectures/dataflow/files.hpp"
#include "dse/emit/bits.hpp"
#include "dse/emit/rtl_project.hpp"
#include "dse/study/boards.hpp"
#include "models/dataflow/cores/packed.hpp"
#include "models/support/process.hpp"
#include "models/support/random.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;

constexpr auto core_bench = R"(module dse_top;
  reg clk = 0;
  reg [{values}-1:0] all_values[0:{steps}-1], values;
  reg [{weights}-1:0] all_weights[0:{steps}-1], weights;
  reg [{dots}-1:0] expected[0:{steps}-1];
  wire [{dots}-1:0] dots;
{core}
  integer step;
  initial begin
    $readmemh("values.hex", all_values);
    $readmemh("weights.hex", all_weights);
    $readmemh("dots.hex", expected);
    for (step = 0; step < {steps} + {cycles}; step = step + 1) begin
      {{values, weights}} = {{all_values[step % {steps}], all_weights[step % {steps}]}};
      #1 if (step >= {cycles} && dots !== expected[step-{cycles}]) $fatal(1, "FAIL in step %0d", step - {cycles});
      clk = 1;
      #1 clk = 0;
    end
    $display("PASS");
  end
endmodule
)";

constexpr RawRange bipolar{-1, 1};

struct Shapes {
  int units = 1;
  int filters = 1;
  int terms = 1;
  int groups = 1;
  int cells = 1;
};

/// A block of operands in given ranges, in which {-1, 1} stands for bipolar ones.
struct CoreTrial {
  CoreTrial(const char* board, double clock_mhz, const Shapes& shapes, const RawRange& values,
            const RawRange& weights)
      : platform{.board = std::make_shared<Board>(find_board(board)), .clock_mhz = clock_mhz},
        table{.bits = weights.signed_bits(), .range = weights},
        block{.platform = platform,
              .units = shapes.units,
              .cells = shapes.cells,
              .filters = shapes.filters,
              .groups = shapes.groups,
              .terms = shapes.terms,
              .widths = {.value_bits = values.signed_bits(),
                         .weight_bits = table.bits,
                         .dot_bits = values.signed_bits() + table.bits + ceil_log2(shapes.terms)},
              .values = values,
              .weights = table,
              .has_bipolar_values = values.low == -1 && values.high == 1,
              .has_bipolar_weights = weights.low == -1 && weights.high == 1} {}

  void make_constant() {
    block.is_constant = true;
    block.has_bipolar_weights = false;
    for (std::int64_t weight = 0; weight < block.products() / block.units; ++weight)
      table.values.push_back(random.pick(levels(table.range, false, true)));
  }

  static std::vector<Raw> levels(const RawRange& range, bool is_bipolar, bool takes_all) {
    const auto low = static_cast<Raw>(range.low);
    const auto high = static_cast<Raw>(range.high);
    if (is_bipolar) return {-1, 1};
    if (!takes_all) return {low, low < 0 ? -1 : 1, 0, high};
    std::vector<Raw> all(high - low + 1);
    std::iota(all.begin(), all.end(), low);
    return all;
  }

  /// Each vector of values or of weights is one level throughout, which gives the extremes of the
  /// longest sums. The steps go through all combinations of all levels if those are few, or else of
  /// the extremes. Further steps have random operands.
  void add_steps() {
    constexpr std::int64_t most_combinations = 4096;
    const auto value_vectors = static_cast<int>(block.units * block.unit_values() / block.terms);
    const int weight_vectors = block.is_constant ? 0 : block.filters * block.cells;
    const auto choices = [&](bool takes_all) {
      std::vector<std::vector<Raw>> found(
          value_vectors, levels(block.values, block.has_bipolar_values, takes_all));
      found.insert(found.end(), weight_vectors,
                   levels(table.range, block.has_bipolar_weights, takes_all));
      return found;
    };
    const auto combinations = [&](const auto& found) {
      std::int64_t count = 1;
      for (const auto& each : found)
        count = std::min(count * std::ssize(each), most_combinations + 1);
      return count;
    };
    const auto all = choices(true);
    const auto tried = combinations(all) <= most_combinations ? all : choices(false);
    const bool is_exhaustive = combinations(tried) <= most_combinations;
    for (std::int64_t step = 0; step < (is_exhaustive ? combinations(tried) : 200); ++step) {
      std::vector<Raw> operands;
      for (std::int64_t rest = step; const auto& each : tried) {
        operands.insert(operands.end(), block.terms,
                        is_exhaustive ? each[rest % std::ssize(each)] : random.pick(each));
        rest /= std::ssize(each);
      }
      add_step(operands);
    }
    for (int step = 0; step < 50; ++step) {
      std::vector<Raw> operands;
      for (const auto& each : all) {
        for (int term = 0; term < block.terms; ++term) operands.push_back(random.pick(each));
      }
      add_step(operands);
    }
  }

  static Bits joined(std::span<const Raw> values, int bits) {
    Bits word;
    for (const Raw value : values) word.append(value, bits);
    return word;
  }

  void add_step(std::span<const Raw> operands) {
    const auto values = operands.first(block.units * block.unit_values());
    const auto weights =
        block.is_constant ? std::span<const Raw>(table.values) : operands.subspan(values.size());
    std::vector<Raw> dots;
    for (int unit = 0; unit < block.units; ++unit) {
      for (int part = 0; part < block.filters * block.cells; ++part) {
        const int group = part / block.cells / (block.filters / block.groups);
        const std::int64_t vector =
            (unit * block.cells + part % block.cells) * block.groups + group;
        const auto own = weights.subspan(std::int64_t{part} * block.terms, block.terms);
        dots.push_back(std::inner_product(own.begin(), own.end(),
                                          values.begin() + vector * block.terms, Raw{0}));
      }
    }
    vectors["rtl/values.hex"] += joined(values, block.widths.value_bits).hex() + '\n';
    vectors["rtl/weights.hex"] += joined(weights, table.bits).hex() + '\n';
    vectors["rtl/dots.hex"] += joined(dots, block.widths.dot_bits).hex() + '\n';
    ++steps;
  }

  Files project(CoreKind kind) {
    REQUIRE(core_of(kind).obstacle(block) == "");
    CoreCuts cuts;
    Pipeliner pipeline(platform);
    core_of(kind).cut(block, pipeline, cuts);
    pipeline.end();
    if (steps == 0) add_steps();
    CoreModule core = core_module(kind, block, cuts, "i_core");
    core.instance.port("clk_i", "clk")
        .port("values_i", "values")
        .port("weights_i", "weights")
        .port("dots_o", "dots");
    const Top top{
        .verilog = fmt::format(
            core_bench, fmt::arg("core", core.instance.text()), fmt::arg("steps", steps),
            fmt::arg("cycles", cuts.cycles()),
            fmt::arg("values", block.units * block.unit_values() * block.widths.value_bits),
            fmt::arg("weights", block.products() / block.units * table.bits),
            fmt::arg("dots", block.dots() * block.widths.dot_bits)),
        .written_modules = core.files};
    Files files = rtl_with_modules(*platform.board->family, top, dataflow_rtl_files()).files;
    files.insert(vectors.begin(), vectors.end());
    return files;
  }

  Platform platform;
  WeightTable table;
  Block block;
  Random random{1};
  Files vectors;
  int steps = 0;
};

std::string icarus_verdict(const Files& files, const std::string& flags = "") {
  const TemporaryFolder folder;
  write_files(files, folder.path());
  return run_program({"sh", "-c", "iverilog -g2012 -s dse_top -o run " + flags + " *.v && vvp run"},
                     folder.path() / "rtl")
      .output;
}

std::pair<int, int> lanes_and_chain(const CoreTrial& trial) {
  const DspPacking packing = packing_of(trial.block).value();
  return {packing.lanes(), packing.chain_terms};
}

TEST_CASE("a packing follows from the operands' ranges and the ports") {
  // With a weight of -128, the upper weight can lie 18 bits up in 27, and 2^17 / (255 x 128) is 4.
  CHECK(lanes_and_chain({"kv260", 100, {1, 2, 8}, {0, 255}, {-128, 127}}) == std::pair{2, 4});
  CHECK(lanes_and_chain({"kv260", 100, {1, 2, 8}, {0, 255}, {-127, 127}}) == std::pair{2, 8});
  CHECK(lanes_and_chain({"pynq-z1", 100, {1, 2, 8}, {0, 255}, {-127, 127}}) == std::pair{2, 2});
  CHECK(lanes_and_chain({"kv260", 100, {2, 2, 8}, {0, 15}, {-8, 7}}) == std::pair{4, 8});
  CHECK(lanes_and_chain({"kv260", 100, {1, 2, 8}, {0, 65535}, {-128, 127}}) == std::pair{1, 8});
  CHECK(lanes_and_chain({"kv260", 300, {1, 2, 8}, {0, 255}, {-127, 127}}) == std::pair{2, 2});
  CHECK(lanes_and_chain({"ulx3s-85f", 100, {1, 2, 8}, {0, 15}, {-8, 7}}) == std::pair{2, 1});
  CHECK_FALSE(packing_of(CoreTrial("kv260", 100, {}, {0, 1 << 20}, {-1 << 20, 0}).block));
}

TEST_CASE("packed DSPs are exact, on all small operands and at the extremes of the longest sums") {
  struct Case {
    const char* board;
    Shapes shapes;
    RawRange values;
    RawRange weights;
  };
  for (int index = 0; const auto& [board, shapes, values, weights] : std::to_array<Case>({
                          {"kv260", {1, 2, 8}, {0, 255}, {-128, 127}},
                          {"kv260", {1, 2, 8}, {0, 255}, {-127, 127}},
                          {"kv260", {1, 3, 9}, {-128, 127}, {-128, 127}},
                          {"kv260", {2, 2, 7, 2}, {0, 255}, {-100, 127}},
                          {"kv260", {2, 1, 7}, {-128, 127}, {-128, 127}},
                          {"kv260", {2, 2, 8}, {0, 15}, {-8, 7}},
                          {"kv260", {2, 2, 9}, {-8, 7}, {-8, 7}},
                          {"kv260", {2, 2, 3}, {-4, 3}, {-4, 3}},
                          {"kv260", {3, 3, 4}, {0, 3}, {-2, 1}},
                          {"kv260", {1, 2, 3, 1, 4}, {-30, 60}, {-72, 63}},
                          {"kv260", {1, 1, 9}, {0, 65535}, {-32768, 32767}},
                          {"pynq-z1", {1, 2, 5}, {0, 255}, {-128, 127}},
                          {"pynq-z1", {1, 2, 5}, {0, 255}, {-32, 31}},
                          {"pynq-z1", {1, 2, 4}, {0, 15}, {-8, 7}},
                          {"pynq-z1", {2, 2, 5}, {-8, 7}, {-8, 7}},
                          {"pynq-z1", {1, 1, 5}, {-128, 127}, {-128, 127}},
                          {"ulx3s-85f", {1, 2, 3}, {0, 15}, {-8, 7}},
                          {"de10-nano", {2, 3, 2}, {-8, 7}, {-8, 7}},
                      })) {
    CAPTURE(index++);
    CoreTrial trial(board, 100, shapes, values, weights);
    const Files files = trial.project(CoreKind::Packed);
    CHECK(icarus_verdict(files) == "PASS\n");
    if (std::string_view(board) == "pynq-z1")
      CHECK(icarus_verdict(files, "-DSYNTHESIS /usr/share/yosys/xilinx/cells_sim.v")
                .ends_with("PASS\n"));
  }
}

TEST_CASE("a lane that is one bit too narrow is found out") {
  CoreTrial trial("kv260", 100, {1, 2, 8}, {0, 255}, {-127, 127});
  Files files = trial.project(CoreKind::Packed);
  std::string& top = files.at("rtl/dse_top.v");
  top.replace(top.find("LANE_BITS(19)"), 13, "LANE_BITS(18)");
  CHECK(icarus_verdict(files).find("FAIL") != std::string::npos);
}

TEST_CASE("compressor trees are exact, with and without registers") {
  constexpr std::array ranges{bipolar, RawRange{-2, 1}, RawRange{0, 1}, RawRange{0, 7}};
  for (int index = 0; const RawRange& values : ranges) {
    for (const RawRange& weights : {bipolar, RawRange{-2, 1}, RawRange{-4, 3}}) {
      CAPTURE(index);
      const Shapes shapes = std::array<Shapes, 5>{
          {{1, 1, 64}, {2, 2, 5, 2}, {1, 2, 1}, {1, 1, 19}, {1, 2, 3, 1, 4}}}[index % 5];
      CoreTrial trial(index % 4 == 3 ? "icebreaker" : "pynq-z1", index % 2 == 0 ? 300 : 30, shapes,
                      values, weights);
      CHECK(icarus_verdict(trial.project(CoreKind::Compressor)) == "PASS\n");
      ++index;
    }
  }
}

TEST_CASE("a binary product takes under one and a half LUTs") {
  const CoreTrial trial("pynq-z1", 100, {1, 1, 576}, bipolar, bipolar);
  const Terms terms = core_of(CoreKind::Compressor).tally(trial.block, {}).terms;
  CHECK(std::reduce(terms.begin(), terms.begin() + first_ff_term) < 1.5 * 576);
}

TEST_CASE("graphs of adders and heaps of digits are exact, with and without registers") {
  for (int index = 0;
       const Shapes& shapes : {Shapes{1, 1, 1}, {2, 6, 9}, {1, 4, 5, 2}, {1, 3, 4, 1, 4}}) {
    for (const RawRange& values : {RawRange{0, 63}, RawRange{-128, 127}}) {
      CAPTURE(index);
      CoreTrial trial("pynq-z1", index++ % 3 == 0 ? 30 : 200, shapes, values, {-32, 31});
      trial.make_constant();
      CHECK(icarus_verdict(trial.project(CoreKind::Graph)) == "PASS\n");
      CHECK(icarus_verdict(trial.project(CoreKind::Digits)) == "PASS\n");
    }
  }
}

}  // namespace
}  // namespace dse::testing
