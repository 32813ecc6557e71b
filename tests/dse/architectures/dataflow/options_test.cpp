#include <doctest/doctest.h>

#include <set>

#include "dse/architectures/dataflow/space.hpp"
#include "models/dataflow/pipeline.hpp"
#include "tests/support/study_folder.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;
using doctest::Contains;
using Options = std::vector<LayerHardware>;
using Splits = std::set<std::pair<int, int>>;

const std::string all_but_reuse =
    "dataflow:\n  parallel: 1\n  convolution: im2col\n  multiplier: dsp\n  memory: auto\n";

const Options& options(const Plan& plan, int layer) {
  return unwrapped_space<DesignSpace>(plan.variants.at(0)).options.at(layer);
}

template <typename Value>
std::set<Value> values(const Options& found, Value LayerHardware::* field) {
  std::set<Value> distinct;
  for (const LayerHardware& option : found) distinct.insert(option.*field);
  return distinct;
}

Splits pe_and_simd(const Options& found) {
  Splits distinct;
  for (const LayerHardware& option : found) distinct.emplace(option.pe, option.simd);
  return distinct;
}

TEST_CASE("a design that leaves keys out gets the smallest hardware") {
  const Design design = StudyFolder().design("");
  CHECK(design.layers[Image] == LayerHardware{});
  CHECK(design.layers[First] == LayerHardware{.fifo_depths = {0}});
  CHECK(design.layers[Join] == LayerHardware{.fifo_depths = {0, 0}});
  CHECK(design.layers[Head] == LayerHardware{.fifo_depths = {0}});
}

TEST_CASE("a sweep that leaves keys out ranges over them") {
  const StudyFolder folder;
  const Plan plan = folder.plan("");
  // Splits: 6 simd x 3 pe, and 2 x 3 with Winograd. Then 3 parallel, 2 multipliers, 2 memories.
  const Plan dividing =
      folder.plan("dataflow: {core: plain, reuse: [1, 2, 3, 4, 6, 8, 9, 12, 18, 24, 36, 72]}");
  CHECK(options(dividing, First).size() == (18 + 6) * 3 * 2 * 2);
  const auto cores = [&](const std::string& keys) {
    return values(options(folder.plan("data: {images: images.npy}\n" + keys), First),
                  &LayerHardware::core);
  };
  using enum CoreKind;
  CHECK(cores("precision: {weights: 8, activations: 8}") ==
        std::set{Plain, Packed, Graph, Digits, Accumulating});
  CHECK(cores("precision: {weights: 2, activations: 2, input: 2}\ndataflow: {multiplier: lut}") ==
        std::set{Plain, Compressor, Graph, Digits});
  CHECK(options(plan, Pool).size() == 1);
  CHECK(std::ranges::is_sorted(options(plan, First)));
  CHECK(values(options(plan, Strided), &LayerHardware::parallel) == std::set{1, 2});
  CHECK(values(options(plan, First), &LayerHardware::memory) ==
        std::set{MemoryKind::Bram, MemoryKind::Lutram});
  CHECK(values(options(folder.plan("board: kv260"), First), &LayerHardware::memory)
            .contains(MemoryKind::Uram));
  CHECK(values(options(folder.plan("dataflow: {io: parallel}"), Point), &LayerHardware::parallel) ==
        std::set{1, 2, 4, 8, 16});
}

TEST_CASE("a model-wide factor moves to the nearest legal one, the lower on a tie") {
  const LoadedDesign loaded =
      load_design(StudyFolder().study("dataflow: {reuse: 5, parallel: 3, banks: 50}"), {});
  const auto design = unwrapped<Design>(loaded.design);
  const LayerHardware& first = design.layers[First];
  CHECK((18 / first.simd) * (4 / first.pe) == 4);
  CHECK(first.simd == 18);
  CHECK(first.parallel == 2);
  CHECK(first.banks == 50);
  CHECK(design.layers[Point].banks == 24);
  CHECK(design.layers[Head].pe == 1);
  CHECK(design.layers[Head].simd == 16);
  CHECK(design.layers[Head].parallel == 1);
  CHECK(has_note(loaded.notes,
                 "dataflow.reuse 5 became the nearest legal value: 4 for first, 4 for second"));
  CHECK_FALSE(has_note(loaded.notes, "head"));
}

TEST_CASE("Winograd falls back to im2col, and says why") {
  const LoadedDesign loaded = load_design(StudyFolder().study(R"(dataflow: {convolution: winograd}
layers: {second: {accumulator: "fixed<24,8>"}})"),
                                          {});
  const auto design = unwrapped<Design>(loaded.design);
  CHECK(design.layers[First].datapath == Datapath::Winograd);
  for (const int layer : {Second, Point, Strided, Head}) {
    CHECK(design.layers[layer].datapath == Datapath::Im2col);
  }
  CHECK(has_note(loaded.notes, "accumulator is not exact): second"));
  CHECK(has_note(loaded.notes, "kernel is 1x1"));
  CHECK(has_note(loaded.notes, "stride is 2x2"));
}

TEST_CASE("a reuse factor has all its splits, unless the study is a design") {
  const StudyFolder folder;
  CHECK(pe_and_simd(options(folder.plan(all_but_reuse + "  reuse: 2"), First)) == Splits{{2, 18}});
  for (const char* open : {"clock_mhz=[100,200]", "layers.head.ports=[1,2]"}) {
    CHECK(pe_and_simd(options(folder.plan(all_but_reuse + "  reuse: 2", {open}), First)) ==
          Splits{{2, 18}, {4, 9}});
  }
}

TEST_CASE("pe and simd narrow a layer's splits") {
  const StudyFolder folder;
  const auto splits = [&](const std::string& keys) {
    return pe_and_simd(
        options(folder.plan(all_but_reuse + "  reuse: 2\nlayers: {first: " + keys + "}"), First));
  };
  CHECK(splits("{pe: 4}") == Splits{{4, 9}});
  CHECK(splits("{pe: 1}") == Splits{{1, 18}});
  CHECK(splits("{pe: [1, 2], simd: 3}") == Splits{{1, 3}, {2, 3}});
  CHECK(splits("{reuse: 12, pe: 2, simd: 3}") == Splits{{2, 3}});
  CHECK(splits("{reuse: all, simd: 6}") == Splits{{1, 6}, {2, 6}, {4, 6}});
}

TEST_CASE("a layer's pe and simd may leave a partial fold") {
  const Design design = StudyFolder().design("layers: {head: {pe: 3, simd: 4}}");
  CHECK(build_pipeline(design).nodes[Head].stage.reuse() == 2 * 4);  // of 5 filters and 16 inputs
}

TEST_CASE(
    "a core that cannot build a layer gives way to the plain one, unless the layer names it") {
  const StudyFolder folder;
  const LoadedDesign loaded = load_design(
      folder.study(
          "data: {images: images.npy}\ndataflow: {core: graph}\nlayers: {head: {reuse: 1}}"),
      {});
  const auto design = unwrapped<Design>(loaded.design);
  CHECK(design.layers[Head].core == CoreKind::Graph);
  CHECK(design.layers[First].core == CoreKind::Plain);
  CHECK(has_note(loaded.notes,
                 "the plain core takes the place of graph (its weights are not constants"));
  CHECK(doctest::String(folder.refusal("layers: {first: {core: graph}}").c_str()) ==
        Contains("layers.first.core: graph cannot build first"));
}

TEST_CASE("planes need constant weights, and filters in LUTs need others in DSPs") {
  const StudyFolder folder;
  const std::string precision =
      "data: {images: images.npy}\nprecision: {weights: 8, activations: 8}\n";
  const auto refusal = [&](const std::string& keys) {
    return doctest::String(folder.refusal(precision + "layers: {second: {" + keys + "}}").c_str());
  };
  CHECK(refusal("planes: 5") == Contains("the legal values are 1, 2, 3, 4, 8"));
  CHECK(refusal("planes: 4, reuse: 2") ==
        Contains("second has no constant weights; give it `reuse: 1`"));
  CHECK(refusal("pe: 2, lut_filters: 2") == Contains("they must be fewer than its `pe`"));
  CHECK(values(options(folder.plan(precision), Second), &LayerHardware::planes) ==
        std::set{1, 2, 3, 4, 8});
  CHECK(values(options(folder.plan(precision + "dataflow: {reuse: [1, 2]}"), Second),
               &LayerHardware::planes) == std::set{1});
}

TEST_CASE("a dense layer takes its input in pieces or in frames, and a sweep tries both") {
  const StudyFolder folder;
  const auto pieces = [&](const std::string& keys) {
    return build_pipeline(folder.design(keys)).nodes[Head].stage.pieces;
  };
  CHECK(pieces("") == 2 * 2);
  CHECK(pieces("dataflow: {whole_input: frames}") == 1);
  const Plan plan = folder.plan("");
  CHECK(values(options(plan, Head), &LayerHardware::whole_input).size() == 2);
  CHECK(values(options(plan, Point), &LayerHardware::whole_input).size() == 1);
}

TEST_CASE("a design that a sweep wrote keeps its frames, and its core gives way to a change") {
  const StudyFolder folder;
  const std::string swept =
      "model_hash: " + load_design(folder.study(""), {}).provenance.model_hash + "\n" + with_data;
  CHECK(folder.design(swept).layers[Head].whole_input == WholeInput::Frames);

  const std::string graph = swept + "layers: {head: {core: graph, reuse: 1}}";
  CHECK(folder.design(graph).layers[Head].core == CoreKind::Graph);
  CHECK(folder.design(graph, {"layers.head.reuse=5"}).layers[Head].core == CoreKind::Plain);
}

TEST_CASE("outputs are put together first where the FIFOs of their join are pinned") {
  const StudyFolder folder;
  folder.write("net.yaml", R"(input: [4, 4, 2]
outputs: [map, score]
layers:
  - conv: {filters: 2, kernel: 1, name: map}
  - dense: {units: 3, name: score})");
  const auto streams = [&](const std::string& keys) {
    const auto study = folder.write("heads.yaml", "model: net.yaml\n" + keys);
    return unwrapped<Design>(load_design(study, {}).design).streams_outputs;
  };
  CHECK(streams(""));
  CHECK_FALSE(streams("layers: {outputs: {fifo_depth: 1}}"));
  CHECK(streams("layers: {outputs: {fifo_depth: 16}}\ndataflow: {outputs: streamed}"));
}

TEST_CASE("a layer's own factor picks the datapaths on which it is legal") {
  const Plan plan = StudyFolder().plan("layers: {first: {reuse: [3, 9]}}");
  CHECK(values(options(plan, First), &LayerHardware::datapath) == std::set{Datapath::Im2col});
}

TEST_CASE("an illegal value under a layer lists the legal ones") {
  const StudyFolder folder;
  const auto refusal = [&](const std::string& layers) {
    return doctest::String(folder.refusal("layers: {" + layers + "}").c_str());
  };
  CHECK(refusal("first: {reuse: 5}") ==
        Contains("study.yaml:2:25: error: layers.first.reuse: 5 is not legal for first; the legal "
                 "values are 1, 2, 3, 4, 6, 8, 9, 12, 18, 24, 36, 72; with winograd, 1, 2, 4, 8"));
  CHECK(refusal("first: {reuse: 9, pe: 2, simd: 3}") ==
        Contains("with its pe and simd; the legal values are 12"));
  CHECK(refusal("point: {pe: 4}") == Contains("the legal values are 1, 2, 3, 6"));
  CHECK(refusal("point: {banks: 25}") == Contains("the legal values are 1 to 24"));
  CHECK(refusal("head: {parallel: 2}") ==
        Contains("2 is not legal for head; the legal values are 1"));
  CHECK(refusal("strided: {convolution: winograd}") == Contains("its stride is 2x2"));
  CHECK(refusal("first: {convolution: pointwise}") == Contains("its kernel is not 1x1"));
  CHECK(refusal("first: {memory: uram}") == Contains("pynq-z1 has no URAM"));
  CHECK(refusal("pool: {reuse: 2}") == Contains("folding follows their input stream"));
  CHECK(refusal("image: {fifo_depth: 2}") == Contains("the input has no FIFO"));
  CHECK(refusal("join: {fifo_depth: {pool: 2}}") ==
        Contains("'pool' does not feed join; choose from second, first"));
}

TEST_CASE("a grouped convolution's illegal foldings list the legal ones") {
  const StudyFolder folder;
  // Two groups, each of 3 channels and 6 filters: pe stays within a group, or takes both.
  folder.write(
      "list.yaml",
      "input: [8, 8, 6]\nlayers: [conv: {filters: 12, kernel: 3, groups: 2, name: halves}]");
  const auto refusal = [&](const std::string& keys) {
    return doctest::String(folder
                               .refusal("layers: {halves: " + keys + "}",
                                        {"model=" + (folder.path() / "list.yaml").string()})
                               .c_str());
  };
  CHECK(refusal("{pe: 4}") == Contains("the legal values are 1, 2, 3, 6, 12"));
  CHECK(refusal("{pe: 12, simd: 1}") == Contains("with its pe; the legal values are 3, 9, 27"));
  CHECK(refusal("{convolution: winograd}") == Contains("it has 2 groups"));
  CHECK(refusal("{pe: 6, simd: 1}") == "(accepted)");
}

TEST_CASE("the multiplier key reaches every layer that has multipliers, and no other") {
  const StudyFolder folder;
  constexpr int softmax = Head + 1;
  const Plan plan = folder.plan("softmax: table");
  CHECK(values(options(plan, softmax), &LayerHardware::multiplier).size() == 2);
  CHECK(options(plan, Join).size() == 1);
  CHECK(folder.design("softmax: table\ndataflow: {multiplier: lut}").layers[softmax].multiplier ==
        MultiplierKind::Lut);
  CHECK(folder.refusal("layers: {pool: {multiplier: lut}}").c_str() ==
        Contains("pool has no multipliers"));
}

TEST_CASE("a complete partition has no memories to choose among") {
  const Plan plan = StudyFolder().plan(
      "dataflow: {multiplier: dsp, partition: [block, complete], ports: [1, 2]}\n"
      "layers: {head: {pe: 1, simd: 1, whole_input: pieces}}");
  CHECK(options(plan, Head).size() == 2 * 2 + 1);
}

TEST_CASE("FIFO depths go to each input") {
  const StudyFolder folder;
  const Design design = folder.design(R"(dataflow: {fifo_depth: 6}
layers:
  second: {fifo_depth: auto}
  join: {fifo_depth: {first: 40}}
  twice: {fifo_depth: 3}
)");
  CHECK(design.layers[First].fifo_depths == std::vector{6});
  CHECK(design.layers[Second].fifo_depths == std::vector{0});
  CHECK(design.layers[Join].fifo_depths == std::vector{6, 40});
  CHECK(design.layers[Twice].fifo_depths == std::vector{3, 3});
  CHECK(design.output_fifo_depth == 6);
  CHECK(folder.design("dataflow: {fifo_depth: 6, output_fifo_depth: auto}").output_fifo_depth == 0);
}

TEST_CASE("a design with open choices is refused, naming them") {
  const StudyFolder folder;
  CHECK(refusal_of([&] {
          folder.design(
              "precision: {weights: [6, 8]}\ndataflow: {reuse: all, parallel: [2, 2]}\n"
              "layers: {head: {ports: [1, 2]}}");
        }).c_str() ==
        Contains("still open: precision.weights, dataflow.reuse, layers.head.ports."));
}

}  // namespace
}  // namespace dse::testing
