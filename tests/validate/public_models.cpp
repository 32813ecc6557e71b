#include "tests/validate/public_models.hpp"

#include <onnx/onnx_pb.h>

#include <cstdlib>

#include "models/support/error.hpp"
#include "models/support/files.hpp"
#include "models/support/process.hpp"

namespace dse::testing {
namespace {

PublicModel as_published(std::string name, const std::string& path,
                         const std::string& weights = "") {
  const std::filesystem::path file = absolute(reference_folder()) / "models" / path;
  return {std::move(name), file, weights.empty() ? "" : file.parent_path() / weights,
          file.parent_path() / "input.npy"};
}

/// A copy of a fully convolutional model, for images of 16 x 16.
PublicModel with_small_input(const PublicModel& published, int first_axis) {
  static const TemporaryFolder copies;
  onnx::ModelProto model;
  ensure(model.ParseFromString(read_file(published.file)), "a public model is not ONNX");
  onnx::GraphProto& graph = *model.mutable_graph();
  auto& shape = *graph.mutable_input(0)->mutable_type()->mutable_tensor_type()->mutable_shape();
  for (const int axis : {first_axis, first_axis + 1}) shape.mutable_dim(axis)->set_dim_value(16);
  graph.clear_value_info();
  graph.mutable_output(0)->clear_type();

  const std::filesystem::path file = copies.path() / (published.name + ".onnx");
  write_file(file, model.SerializeAsString());
  return {published.name, file};
}

std::vector<PublicModel> find_models() {
  if (reference_folder().empty()) return {};
  return {
      as_published("resnet8", "cifar10_resnet8_mlperf_tf2onnx/ic.onnx"),
      as_published("vgglike", "cifar10_vgglike_pytorch/ImageClassifier.onnx"),
      as_published("lenet", "lenet_pytorch_op11/lenet.onnx"),
      as_published("mnist8", "mnist8_cntk/model.onnx"),
      as_published("jet", "hls4ml_jet_3layer_keras/three_layer_keras.onnx"),
      as_published("conv1d", "hls4ml_conv1d_small/conv1d_small_keras.onnx"),
      as_published("resnet8_qdq", "derived_cifar10_resnet8_qdq_int8/model_qdq.onnx"),
      as_published("dscnn_qdq", "kws_dscnn_qdq_int8/kws_ref_model.onnx"),
      as_published("tfc_1w1a", "qonnx_tfc_1w1a/TFC_1W1A.onnx"),
      as_published("rnet", "caffe_mtcnn_rnet/det2.prototxt", "det2.caffemodel"),
      with_small_input(as_published("unet", "qonnx_tiny_unet_ch_last/tiny_unet_ch_last.onnx"), 1),
      with_small_input(as_published("espcn", "qonnx_espcn_subpixel/quant_model.onnx"), 2),
  };
}

}  // namespace

std::filesystem::path reference_folder() {
  const char* folder = std::getenv("DSE_REFERENCE_DIR");
  return folder != nullptr ? folder : "";
}

const std::vector<PublicModel>& public_models() {
  static const std::vector<PublicModel> models = find_models();
  return models;
}

}  // namespace dse::testing
