#include <algorithm>
#include <cmath>

#include "models/formats/data_file.hpp"
#include "models/formats/data_set.hpp"
#include "models/formats/model_file.hpp"
#include "models/layers/accuracy.hpp"
#include "models/layers/inference.hpp"
#include "tests/models/formats/onnx_graph.hpp"

namespace dse::testing {
namespace {
namespace fs = std::filesystem;

Values read_values(const fs::path& path) {
  const StoredArray array = read_data_file(path).array;
  Values values;
  for (int index = 0; index < element_count(array.dimensions); ++index) {
    values.push_back(array.at(index));
  }
  return values;
}

void check_classifier(const std::string& model, const DataSource& source, double listed_top1) {
  CAPTURE(model);
  const fs::path path = reference_dir() / "models" / model;
  const auto network = std::make_shared<const Network>(load_network(path));
  const DataSet data = load_data(source, *network);
  const std::vector<int> predicted =
      predictions(infer(*settle_arithmetic(network, float_formats(*network)), data.images).outputs);
  const Values listed = read_values(path.parent_path() / "test_predictions.npy");
  CHECK(predicted == std::vector<int>(listed.begin(), listed.end()));
  CHECK(std::abs(top1(predicted, data.labels) - listed_top1) < 0.00005);
}

TEST_CASE("public models give their expected outputs" * needs_reference()) {
  for (const std::string model :
       {"mnist8_cntk/model.onnx", "lenet_pytorch_op11/lenet.onnx",
        "cifar10_vgglike_pytorch/ImageClassifier.onnx", "cifar10_resnet8_mlperf_tf2onnx/ic.onnx",
        "hls4ml_jet_3layer_keras/three_layer_keras.onnx",
        "hls4ml_jet_3layer_bn_pytorch_op6/three_layer_bn_pytorch.onnx",
        "hls4ml_conv1d_small/conv1d_small_keras.onnx"}) {
    CAPTURE(model);
    const fs::path path = reference_dir() / "models" / model;
    const Network network = load_network(path);
    CHECK(std::ranges::count(network.layers, LayerKind::Rearrange, &Layer::kind) == 0);
    const Values found = run_in_file_order(network, read_values(path.parent_path() / "input.npy"));
    const Values expected = read_values(path.parent_path() / "expected.npy");
    REQUIRE(found.size() == expected.size());
    double scale = 0;
    for (const double value : expected) scale = std::max(scale, std::abs(value));
    for (std::size_t index = 0; index < found.size(); ++index) {
      CHECK(std::abs(found[index] - expected[index]) <= 1e-5 * scale);
    }
  }
}

TEST_CASE("public classifiers give their listed predictions" * needs_reference()) {
  const fs::path mnist = reference_dir() / "data" / "mnist";
  const fs::path cifar = reference_dir() / "data" / "cifar-10";
  constexpr double to_unit = 1.0 / 255;
  check_classifier("mnist8_cntk/model.onnx", {.folder = mnist, .scale = to_unit}, 0.9890);
  check_classifier("lenet_pytorch_op11/lenet.onnx",
                   {.folder = mnist, .scale = to_unit, .mean = {0.1307}, .deviation = {0.3081}},
                   0.9813);
  check_classifier("cifar10_vgglike_pytorch/ImageClassifier.onnx",
                   {.folder = cifar, .scale = to_unit, .mean = {0.5}, .deviation = {0.5}}, 0.6577);
  check_classifier("cifar10_resnet8_mlperf_tf2onnx/ic.onnx", {.folder = cifar}, 0.8719);
}

}  // namespace
}  // namespace dse::testing
