#include "models/formats/onnx/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

template <auto function>
Constant unary(const Node& node) {
  return fold_unary(node, [](double value) -> double { return function(value); });
}

template <auto function>
Constant binary(const Node& node) {
  return fold_binary(node,
                     [](double left, double right) -> double { return function(left, right); });
}

template <auto function>
Constant reduction(const Node& node) {
  return fold_reduce(node, function);
}

/// An operator that gives its input new dimensions and leaves the order of values alone.
template <Reshaping* reshaping>
constexpr Operator reshaper(std::string_view type, std::string_view attributes) {
  return {type, attributes,
          [](const Node& node) {
            const Constant& input = node.constant(0);
            return Constant{reshaping(node), input.values, input.is_integer};
          },
          [](const Node& node, Builder&) {
            View view = reshaped(node.view(0), reshaping(node));
            view.moved_by = &node.source();
            return view;
          }};
}

double absolute(double value) { return std::abs(value); }
double ceiling(double value) { return std::ceil(value); }
double floor_of(double value) { return std::floor(value); }
double reciprocal(double value) { return 1 / value; }
double square_root(double value) { return std::sqrt(value); }
double power(double base, double exponent) { return std::pow(base, exponent); }

using Values = std::vector<double>;
double sum(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }
double mean(const Values& values) { return sum(values) / static_cast<double>(values.size()); }
double product(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 1.0, std::multiplies{});
}
double norm(const Values& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

constexpr std::string_view of_arithmetic = "axis broadcast";
constexpr std::string_view of_reduction = "axes keepdims noop_with_empty_axes";

// clang-format off
constexpr auto operators = std::to_array<Operator>({
    // Layers.
    {"Conv", "auto_pad dilations group kernel_shape pads strides", nullptr, import_conv, screen_conv},
    {"Gemm", "alpha beta broadcast transA transB", nullptr, import_gemm, screen_product},
    {"MatMul", "", fold_matmul, import_matmul, screen_product},
    {"MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
     nullptr, import_max_pool, screen_window},
    {"AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
     nullptr, import_average_pool, screen_window},
    {"GlobalMaxPool", "", nullptr, import_global_max_pool},
    {"GlobalAveragePool", "", nullptr, import_global_average_pool},
    {"ReduceMax", of_reduction, nullptr, import_reduce_max},
    {"ReduceMean", of_reduction, reduction<mean>, import_reduce_mean},
    {"Add", of_arithmetic, binary<std::plus{}>, import_sum},
    {"Sum", "", binary<std::plus{}>, import_sum},
    {"Softmax", "axis", nullptr, import_softmax},

    // Folded into a neighbouring layer.
    {"Relu", "", nullptr, import_relu},
    {"Clip", "max min", nullptr, import_relu, screen_clip},
    {"BatchNormalization", "epsilon is_test momentum spatial training_mode",
     nullptr, import_batch_norm, screen_batch_norm},
    {"Sub", of_arithmetic, binary<std::minus{}>, import_sub, screen_one_varies},
    {"Mul", of_arithmetic, binary<std::multiplies{}>, import_mul, screen_one_varies},
    {"Div", of_arithmetic, fold_div, import_div, screen_div},
    {"Neg", "", unary<std::negate{}>, import_neg},
    {"Pad", "mode pads value", nullptr, import_pad, screen_pad},

    // Other views of the same values.
    reshaper<reshape_dimensions>("Reshape", "allowzero shape"),
    reshaper<flatten_dimensions>("Flatten", "axis"),
    reshaper<squeeze_dimensions>("Squeeze", "axes"),
    reshaper<unsqueeze_dimensions>("Unsqueeze", "axes"),
    {"Transpose", "perm", fold_transpose, import_transpose},
    {"Identity", "", fold_identity, import_identity},
    {"Dropout", "is_test ratio seed", fold_dropout, import_identity, screen_dropout},
    {"Cast", "saturate to", fold_cast, import_identity, screen_cast},
    {"CastLike", "saturate", fold_cast_like, import_identity, screen_cast_like},

    // Only on constants and shapes.
    {"Constant", "value value_float value_floats value_int value_ints", fold_constant},
    {"ConstantOfShape", "value", fold_constant_of_shape},
    {"Shape", "end start", fold_shape},
    {"Size", "", fold_size},
    {"Range", "", fold_range},
    {"Gather", "axis", fold_gather},
    {"Concat", "axis", fold_concat},
    {"Slice", "axes ends starts", fold_slice},
    {"Expand", "", fold_expand},
    {"Where", "", fold_where},
    {"Equal", of_arithmetic, binary<std::equal_to{}>},
    {"Mod", "fmod", fold_mod},
    {"Pow", of_arithmetic, binary<power>},
    {"Abs", "", unary<absolute>},
    {"Ceil", "", unary<ceiling>},
    {"Floor", "", unary<floor_of>},
    {"Reciprocal", "", unary<reciprocal>},
    {"Sqrt", "", unary<square_root>},
    {"ReduceL2", of_reduction, reduction<norm>},
    {"ReduceProd", of_reduction, reduction<product>},
    {"ReduceSum", of_reduction, reduction<sum>},
});
// clang-format on

const char* why_unknown(std::string_view type) {
  const bool quantises = type.find("Quant") != std::string_view::npos ||
                         type.find("quant") != std::string_view::npos ||
                         type.find("QLinear") != std::string_view::npos ||
                         type.ends_with("Integer");
  if (quantises) return "quantised models are not supported; export the float model";
  if (type == "LogSoftmax") return "this operator is not supported; export the logits or a Softmax";
  return "this operator is not supported";
}

}  // namespace

const Operator& screen_node(const Node& node) {
  const std::string& type = node.source().type;
  const auto* const row = std::ranges::find(operators, type, &Operator::type);
  if (row == operators.end()) throw InputError(why_unknown(type));
  const std::string known = fmt::format(" {} ", row->attributes);
  for (const auto& [name, attribute] : node.source().attributes) {
    if (known.find(" " + name + " ") == std::string::npos) {
      throw InputError(fmt::format("the attribute {:?} is not supported", name));
    }
  }
  if (!node.result_varies()) {
    if (row->fold == nullptr) throw InputError("this operator is not supported on constants");
  } else if (row->import == nullptr) {
    throw InputError("this operator is supported only on constants and shapes");
  } else if (row->screen != nullptr) {
    row->screen(node);
  }
  return *row;
}

}  // namespace dse::onnx_import
