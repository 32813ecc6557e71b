// Activations, and the operators that are one of ours with a scaling or a product.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Exporters write the largest float for no bound at all.
double bound(double value) {
  if (std::isnan(value)) throw InputError("a bound is NaN");
  return std::abs(value) >= std::numeric_limits<float>::max() ? value * infinity : value;
}

std::pair<double, double> clip_bounds(const Node& node) {
  const double low = bound(node.setting("min", 1).value_or(number(-infinity)).scalar());
  const double high = bound(node.setting("max", 2).value_or(number(infinity)).scalar());
  return {std::min(low, high), high};
}

View clipped(const Node& node, Builder& builder, View view, double low, double high) {
  if (low == infinity || high == -infinity) throw InputError("its result would be infinite");
  return builder.clipped(std::move(view), node.source(), low, high);
}

/// Max or Min of an image and constants.
View bounded(const Node& node, Builder& builder, bool from_below) {
  int image = 0;
  while (!node.varies(image)) ++image;
  View view = node.view(image);
  for (int port = 0; port < node.input_count(); ++port) {
    if (port == image) continue;
    const Constant& limit = node.constant(port);
    limit.require_given();
    const double value = bound(limit.values.front());
    view = clipped(node, builder, expanded(std::move(view), limit.dimensions),
                   from_below ? value : -infinity, from_below ? infinity : value);
  }
  return view;
}

double finite_attribute(const Node& node, std::string_view name, float absent) {
  const double value = node.real(name, absent);
  require_finite({value}, name);
  return value;
}

View hard_sigmoid(const Node& node, Builder& builder, View view, double slope, double offset) {
  return builder.clipped(scaled(node, builder, std::move(view), number(slope), number(offset)),
                         node.source(), 0, 1);
}

}  // namespace

View import_relu(const Node& node, Builder& builder) {
  return builder.clipped(node.view(0), node.source(), 0, infinity);
}

Constant fold_clip(const Node& node) {
  const auto [low, high] = clip_bounds(node);
  Constant result{node.dimensions(0), node.constant(0).values, node.constant(0).is_integer};
  for (double& value : result.values) value = std::clamp(value, low, high);
  // Between a QuantizeLinear and its DequantizeLinear, a clip gives the width of the weights.
  if (result.is_integer) result.type = node.constant(0).type;
  result.type.bits = std::min(result.type.bits, integer_type_for(low, high).bits);
  return result;
}

View import_clip(const Node& node, Builder& builder) {
  const auto [low, high] = clip_bounds(node);
  return clipped(node, builder, node.view(0), low, high);
}

void screen_bounds(const Node& node) {
  int images = 0;
  for (int port = 0; port < node.input_count(); ++port) {
    if (node.varies(port) ? ++images > 1
                          : node.is_known(port) && !node.constant(port).is_uniform()) {
      throw InputError("all inputs but one must be constants of a single value");
    }
  }
}

View import_max(const Node& node, Builder& builder) { return bounded(node, builder, true); }

View import_min(const Node& node, Builder& builder) { return bounded(node, builder, false); }

View import_leaky_relu(const Node& node, Builder& builder) {
  return builder.leaky(node.view(0), node.source(), number(finite_attribute(node, "alpha", 0.01F)));
}

View import_abs(const Node& node, Builder& builder) {
  return builder.leaky(node.view(0), node.source(), number(-1));
}

View import_prelu(const Node& node, Builder& builder) {
  View view = node.view(0);
  Constant slopes = node.constant(1);
  require_finite(slopes.values, "slopes");
  // Before opset 7, a list of slopes went by channel.
  if (node.opset() < 7 && slopes.rank() == 1) slopes = aligned_at(slopes, 1, view.rank());
  return builder.leaky(expanded(std::move(view), slopes.dimensions), node.source(), slopes);
}

View import_sigmoid(const Node& node, Builder& builder) {
  return builder.activated(node.view(0), node.source(), Activation::Sigmoid);
}

View import_tanh(const Node& node, Builder& builder) {
  return builder.activated(node.view(0), node.source(), Activation::Tanh);
}

View import_elu(const Node& node, Builder& builder) {
  return builder.activated(node.view(0), node.source(), Activation::Elu,
                           {.alpha = finite_attribute(node, "alpha", 1)});
}

View import_selu(const Node& node, Builder& builder) {
  return builder.activated(node.view(0), node.source(), Activation::Selu,
                           {.alpha = finite_attribute(node, "alpha", 1.67326319F),
                            .gain = finite_attribute(node, "gamma", 1.05070102F)});
}

View import_hard_sigmoid(const Node& node, Builder& builder) {
  return hard_sigmoid(node, builder, node.view(0), node.real("alpha", 0.2F),
                      node.real("beta", 0.5));
}

View import_hard_swish(const Node& node, Builder& builder) {
  View view = builder.whole(builder.plain(node.view(0)));
  view.is_sole_reader = false;
  static const GraphNode unnamed;  // the product takes the node's name
  const Node gate(unnamed, node.opset(), {});
  return multiplied(node, builder, view, hard_sigmoid(gate, builder, view, 1.0 / 6, 0.5));
}

}  // namespace dse::onnx_import
