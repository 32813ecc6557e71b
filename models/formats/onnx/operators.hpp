#pragma once

#include <string_view>

#include "models/formats/onnx/builder.hpp"
#include "models/formats/onnx/node.hpp"

namespace dse::onnx_import {

/// Computes a node whose result does not depend on the image.
using Fold = Constant(const Node&);
/// Imports a node whose result does.
using Import = View(const Node&, Builder&);
/// Refuses what can be seen without shapes, so that nodes behind a refused one are listed too.
using Screen = void(const Node&);

/// One row of the table of operators. All three functions throw InputError.
struct Operator {
  std::string_view type;
  std::string_view attributes;  ///< those it honours or can ignore, between spaces
  Fold* fold = nullptr;
  Import* import = nullptr;
  Screen* screen = nullptr;
};

/// The node's row. Throws InputError if the node is not supported.
const Operator& screen_node(const Node& node);

// constant_operators.cpp
Fold fold_constant, fold_constant_of_shape, fold_shape, fold_size, fold_range, fold_gather,
    fold_concat, fold_slice, fold_expand, fold_where, fold_cast, fold_cast_like;

// layout_operators.cpp
using Reshaping = Dimensions(const Node&);
Reshaping reshape_dimensions, flatten_dimensions, squeeze_dimensions, unsqueeze_dimensions;
Fold fold_transpose, fold_identity, fold_dropout;
Import import_transpose, import_pad, import_identity;
Screen screen_pad, screen_cast, screen_cast_like, screen_dropout;

// elementwise_operators.cpp
Constant fold_unary(const Node& node, double (*function)(double));
Constant fold_binary(const Node& node, double (*function)(double, double));
Fold fold_div, fold_mod;
Import import_sum, import_sub, import_mul, import_div, import_neg, import_batch_norm, import_relu;
Screen screen_one_varies, screen_div, screen_batch_norm, screen_clip;
/// view * scale + shift, each broadcast over the view.
View scaled(const Node& node, Builder& builder, View view, const Constant& scale,
            const Constant& shift);

// matrix_operators.cpp
Fold fold_matmul;
Import import_matmul, import_gemm, import_softmax;
Screen screen_product;

// window_operators.cpp
Import import_conv, import_max_pool, import_average_pool;
Screen screen_conv, screen_window;

// reduce_operators.cpp
Constant fold_reduce(const Node& node, double (*function)(const std::vector<double>&));
Import import_global_max_pool, import_global_average_pool, import_reduce_max, import_reduce_mean;

}  // namespace dse::onnx_import
