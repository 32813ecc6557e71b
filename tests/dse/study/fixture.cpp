#include "tests/dse/study/fixture.hpp"

#include <onnx/onnx_pb.h>

#include "models/samples/network_builder.hpp"

namespace dse::testing {
namespace {

using Sizes = std::vector<std::int64_t>;

void add_ints(onnx::NodeProto& node, const std::string& name, const Sizes& values) {
  onnx::AttributeProto& attribute = *node.add_attribute();
  attribute.set_name(name);
  attribute.set_type(onnx::AttributeProto::INTS);
  attribute.mutable_ints()->Add(values.begin(), values.end());
}

void describe(onnx::ValueInfoProto& value, const std::string& name, const Sizes& sizes) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx::TensorProto::FLOAT);
  for (const std::int64_t size : sizes) tensor.mutable_shape()->add_dim()->set_dim_value(size);
}

/// Each node's output has the node's name.
class Model {
 public:
  onnx::NodeProto& node(const std::string& operation, const std::string& name,
                        const std::vector<std::string>& inputs) {
    onnx::NodeProto& added = *proto_.mutable_graph()->add_node();
    added.set_op_type(operation);
    added.set_name(name);
    added.add_output(name);
    for (const std::string& input : inputs) added.add_input(input);
    return added;
  }

  std::string constants(const Sizes& sizes) {
    onnx::TensorProto& tensor = *proto_.mutable_graph()->add_initializer();
    tensor.set_name("constants" + std::to_string(proto_.graph().initializer_size()));
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    std::int64_t count = 1;
    for (const std::int64_t size : sizes) {
      tensor.add_dims(size);
      count *= size;
    }
    while (count-- > 0) tensor.add_float_data(static_cast<float>(random_.uniform(-0.4, 0.4)));
    return tensor.name();
  }

  void conv(const std::string& name, const std::string& input, const Sizes& weights, int stride) {
    onnx::NodeProto& added =
        node("Conv", name, {input, constants(weights), constants({weights.front()})});
    add_ints(added, "pads", Sizes(4, weights.back() / 2));
    add_ints(added, "strides", {stride, stride});
  }

  std::string bytes() {
    proto_.set_ir_version(7);
    proto_.add_opset_import()->set_version(13);
    describe(*proto_.mutable_graph()->add_input(), "image", {1, 2, 8, 8});
    describe(*proto_.mutable_graph()->add_output(), "scores", {1, 5});
    return proto_.SerializeAsString();
  }

 private:
  onnx::ModelProto proto_;
  Random random_{1};
};

std::string test_network(const std::string& first, const std::string& second,
                         const std::string& join) {
  Model model;
  model.conv(first, "image", {4, 2, 3, 3}, 1);
  model.node("Relu", "relu", {first});
  model.conv(second, "relu", {4, 4, 3, 3}, 1);
  model.node("Add", join, {second, "relu"});
  model.node("Add", "twice", {join, join});
  onnx::NodeProto& pool = model.node("MaxPool", "pool", {"twice"});
  add_ints(pool, "kernel_shape", {2, 2});
  add_ints(pool, "strides", {2, 2});
  model.conv("point", "pool", {6, 4, 1, 1}, 1);
  model.conv("strided", "point", {4, 6, 3, 3}, 2);
  model.node("Flatten", "flat", {"strided"});
  model.node("Gemm", "head", {"flat", model.constants({16, 5}), model.constants({5})});
  model.node("Softmax", "scores", {"head"});
  return model.bytes();
}

}  // namespace

StudyFolder::StudyFolder(const std::string& first, const std::string& second,
                         const std::string& join) {
  constexpr char count = 20;
  write("net.onnx", test_network(first, second, join));
  save_batch(path() / "images.npy", random_images(*NetworkBuilder({8, 8, 2}).build(), count),
             {.dimensions = {2, 8, 8}});
  std::string labels{0, 0, 8, 1, 0, 0, 0, count};
  for (char image = 0; image < count; ++image) labels += static_cast<char>(image % 5);
  write("labels.idx", labels);
}

std::string StudyFolder::refusal(const std::string& text, const Overrides& overrides) const {
  return refusal_of([&] { plan(text, overrides); });
}

}  // namespace dse::testing
