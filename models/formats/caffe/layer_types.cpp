#include "models/formats/caffe/layer_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace dse::caffe_import {
namespace {

using Values = std::vector<double>;

constexpr int any_axis = -max_built_values;

Values to_values(std::span<const float> blob) { return {blob.begin(), blob.end()}; }

void require_channel_axis(const CaffeLayer& layer, const Parameters& parameters) {
  const int axis = parameters.integer("axis", any_axis, 1);
  if (axis > 1 || (axis < 1 && layer.axis(axis) != 0)) {
    throw InputError(fmt::format("axis {} is not supported, only 1", axis));
  }
}

/// A window's size, stride or padding, for rows and for columns.
std::array<int, 2> read_pair(const Parameters& parameters, const std::string& field, int least,
                             std::optional<int> absent) {
  const std::string stem = field == "kernel_size" ? "kernel" : field;
  const Dimensions both = parameters.integers(field, least);
  if (parameters.find(stem + "_h") != nullptr || parameters.find(stem + "_w") != nullptr) {
    if (!both.empty()) {
      throw InputError(fmt::format("give {} or {}_h and {}_w, not both", field, stem, stem));
    }
    if (least > 0) absent.reset();
    return {parameters.integer(stem + "_h", least, absent),
            parameters.integer(stem + "_w", least, absent)};
  }
  if (both.size() > 2) throw InputError("windows of more than two axes are not supported");
  const int rows = parameters.integer(field, least, absent);
  return {rows, both.empty() ? rows : static_cast<int>(both.back())};
}

Window read_window(const CaffeLayer& layer, const Parameters& parameters) {
  const auto kernel = read_pair(parameters, "kernel_size", 1, {});
  const auto stride = read_pair(parameters, "stride", 1, 1);
  const auto dilation = read_pair(parameters, "dilation", 1, 1);
  const auto pad = read_pair(parameters, "pad", 0, 0);
  const auto along = [&](int axis) {
    return Axis{kernel[axis], stride[axis], dilation[axis], pad[axis], pad[axis]};
  };
  const Dimensions& input = layer.bottom().dimensions;
  if (input.size() == 3) return {along(0), along(1)};
  if (input.size() == 2 && along(0) == along(1)) return {{}, along(1)};
  throw InputError(fmt::format("its window does not suit a bottom of shape {}", describe(input)));
}

/// Reads the weights and any bias. Our order is the blob's, seen as `view`, with its axes in
/// `order`.
void load_filters(const CaffeLayer& layer, const Parameters& parameters, const FileTensor& top,
                  const Dimensions& stored, const Dimensions& view, const std::vector<int>& order,
                  NetworkBuilder& builder) {
  if (!builder.has_weights()) return;
  const int filters = builder.shape_of(top).channels;
  std::vector<Dimensions> shapes{stored};
  if (parameters.flag("bias_term", true)) shapes.push_back({filters});
  const auto blobs = layer.blobs(shapes);
  Values weights;
  weights.reserve(blobs[0].size());
  for (const int index : transposed_picks(view, order)) weights.push_back(blobs[0][index]);
  builder.set_weights(top, std::move(weights),
                      blobs.size() > 1 ? to_values(blobs[1]) : Values(filters));
}

FilterBank read_filters(const CaffeLayer& layer, const Parameters& parameters) {
  require_channel_axis(layer, parameters);
  return {parameters.integer("num_output", 1), parameters.integer("group", 1, 1),
          read_window(layer, parameters)};
}

FileTensor convolution(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("convolution_param");
  const FilterBank filters = read_filters(layer, parameters);
  FileTensor top = builder.convolution(layer.bottom(), filters);
  const Dimensions stored{filters.count, layer.bottom().dimensions[0] / filters.groups,
                          filters.window.rows.kernel, filters.window.columns.kernel};
  load_filters(layer, parameters, top, stored, stored, {0, 2, 3, 1}, builder);
  return top;
}

FileTensor deconvolution(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("convolution_param");
  const FilterBank filters = read_filters(layer, parameters);
  FileTensor top = builder.transposed_convolution(layer.bottom(), filters);
  const auto& [count, groups, window] = filters;
  const std::int64_t channels = layer.bottom().dimensions[0];
  load_filters(layer, parameters, top,
               {channels, count / groups, window.rows.kernel, window.columns.kernel},
               {groups, channels / groups, count / groups, window.taps()}, {0, 2, 3, 1}, builder);
  return top;
}

FileTensor inner_product(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("inner_product_param");
  const int outputs = parameters.integer("num_output", 1);
  require_channel_axis(layer, parameters);
  FileTensor top = builder.dense(layer.bottom(), outputs);
  const Shape input = builder.shape_of(layer.bottom());
  if (parameters.flag("transpose", false)) {
    load_filters(layer, parameters, top, {input.size(), outputs},
                 {input.channels, input.pixels(), outputs}, {2, 1, 0}, builder);
  } else {
    load_filters(layer, parameters, top, {outputs, input.size()},
                 {outputs, input.channels, input.pixels()}, {0, 2, 1}, builder);
  }
  return top;
}

/// Without padding, Caffe keeps a last window that starts beyond the input, and fills it with junk.
void refuse_empty_windows(const Shape& input, const Window& window) {
  const auto ends_outside = [](const Axis& axis, int length) {
    const int room = length - axis.kernel;
    return room > 0 && room % axis.stride != 0 && (room / axis.stride + 1) * axis.stride >= length;
  };
  if (window.rows.pad_before + window.columns.pad_before == 0 &&
      (ends_outside(window.rows, input.height) || ends_outside(window.columns, input.width))) {
    throw InputError("its last window lies wholly outside its input; set round_mode: FLOOR");
  }
}

FileTensor pooling(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("pooling_param");
  const std::string method = parameters.text("pool", "MAX");
  if (method == "STOCHASTIC") throw InputError("pool: STOCHASTIC is not supported");
  const LayerKind kind = method == "MAX" ? LayerKind::MaxPool : LayerKind::AveragePool;
  if (parameters.flag("global_pooling", false)) {
    if (read_pair(parameters, "kernel_size", 0, 0) != std::array{0, 0} ||
        read_pair(parameters, "pad", 0, 0) != std::array{0, 0}) {
      throw InputError("global_pooling takes no kernel or pad");
    }
    return builder.pool(layer.bottom(), {kind, whole_window(builder.shape_of(layer.bottom()))});
  }
  const bool rounds_up =
      parameters.text("round_mode", "CEIL") == "CEIL" && parameters.flag("ceil_mode", true);
  const Window window = read_window(layer, parameters);
  if (rounds_up) refuse_empty_windows(builder.shape_of(layer.bottom()), window);
  return builder.pool(layer.bottom(), {kind, window, rounds_up, true});
}

FileTensor lrn(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("lrn_param");
  const bool across = parameters.text("norm_region", "ACROSS_CHANNELS") == "ACROSS_CHANNELS";
  const ResponseNorm norm{.size = parameters.integer("local_size", 1, 5),
                          .alpha = parameters.number("alpha", 1),
                          .beta = parameters.number("beta", 0.75),
                          .bias = across ? parameters.number("k", 1) : 1,  // as in Caffe
                          .across_channels = across};
  if (norm.size % 2 == 0 || norm.size > 255) {
    throw InputError("local_size must be odd, and at most 255");
  }
  return builder.response_norm(layer.bottom(), norm);
}

FileTensor batch_norm(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("batch_norm_param");
  if (!builder.has_weights()) {
    const Values values = builder.made_up_values(layer.bottom());
    return builder.scaled(layer.bottom(), values, values);
  }
  if (!parameters.flag("use_global_stats", true)) {
    throw InputError("use_global_stats: false makes one image depend on its batch; set it to true");
  }
  const double epsilon = parameters.number("eps", 1e-5);
  const int channels = builder.shape_of(layer.bottom()).channels;
  const auto blobs = layer.blobs({{channels}, {channels}, {1}});
  // The mean and variance are stored as sums, with their total weight in the third blob.
  const double factor = blobs[2][0] == 0 ? 0 : 1.0 / blobs[2][0];
  Values scale;
  Values shift;
  for (int channel = 0; channel < channels; ++channel) {
    const double variance = blobs[1][channel] * factor + epsilon;
    if (variance <= 0) throw InputError("a variance plus eps is not above zero");
    scale.push_back(1 / std::sqrt(variance));
    shift.push_back(-blobs[0][channel] * factor * scale.back());
  }
  return builder.scaled(layer.bottom(), std::move(scale), std::move(shift));
}

/// The `count` blobs of a layer, each with one value or else one for each channel.
std::vector<Values> channel_blobs(const CaffeLayer& layer, bool is_shared, std::size_t count,
                                  const NetworkBuilder& builder) {
  const int length = is_shared ? 1 : builder.shape_of(layer.bottom()).channels;
  if (!builder.has_weights()) {
    Values values = builder.made_up_values(layer.bottom());
    values.resize(length);
    return std::vector<Values>(count, values);
  }
  std::vector<Values> values;
  for (const auto blob : layer.blobs(std::vector(count, Dimensions{length}))) {
    values.push_back(to_values(blob));
  }
  return values;
}

std::vector<Values> scale_blobs(const CaffeLayer& layer, const Parameters& parameters,
                                std::size_t count, const NetworkBuilder& builder) {
  const int axes = parameters.integer("num_axes", -1, 1);
  if (axes > 1 || (axes < 0 && layer.bottom().dimensions.size() > 1)) {
    throw InputError(fmt::format("num_axes {} is not supported, only 0 and 1", axes));
  }
  if (axes != 0) require_channel_axis(layer, parameters);
  return channel_blobs(layer, axes == 0, count, builder);
}

/// Scale and Bias take a second bottom in place of a blob, as in squeeze-and-excitation.
FileTensor with_second_bottom(const CaffeLayer& layer, const Parameters& parameters, LayerKind kind,
                              NetworkBuilder& builder) {
  if (parameters.integer("axis", any_axis, 1) != 0 || parameters.flag("bias_term", false)) {
    throw InputError("a second bottom is supported only with axis: 0 and no bias_term");
  }
  return builder.combined(kind, layer.bottom(0), layer.bottom(1));
}

FileTensor scale(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("scale_param");
  if (layer.bottoms.size() > 1) {
    return with_second_bottom(layer, parameters, LayerKind::Multiply, builder);
  }
  const bool shifts = parameters.flag("bias_term", false);
  const std::vector<Values> blobs = scale_blobs(layer, parameters, shifts ? 2 : 1, builder);
  return builder.scaled(layer.bottom(), blobs[0], shifts ? blobs[1] : Values{0});
}

FileTensor bias(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("bias_param");
  if (layer.bottoms.size() > 1) {
    return with_second_bottom(layer, parameters, LayerKind::Add, builder);
  }
  const std::vector<Values> blobs = scale_blobs(layer, parameters, 1, builder);
  return builder.scaled(layer.bottom(), {1}, blobs[0]);
}

FileTensor power(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("power_param");
  if (parameters.number("power", 1) != 1) throw InputError("only power: 1 is supported");
  return builder.scaled(layer.bottom(), {parameters.number("scale", 1)},
                        {parameters.number("shift", 0)});
}

FileTensor relu(const CaffeLayer& layer, NetworkBuilder& builder) {
  const double slope = layer.inner("relu_param").number("negative_slope", 0);
  return builder.activation(layer.bottom(), Activation::Leaky, {.slopes = {slope}});
}

FileTensor prelu(const CaffeLayer& layer, NetworkBuilder& builder) {
  const bool is_shared = layer.inner("prelu_param").flag("channel_shared", false);
  return builder.activation(layer.bottom(), Activation::Leaky,
                            {.slopes = channel_blobs(layer, is_shared, 1, builder)[0]});
}

FileTensor elu(const CaffeLayer& layer, NetworkBuilder& builder) {
  return builder.activation(layer.bottom(), Activation::Elu,
                            {.alpha = layer.inner("elu_param").number("alpha", 1)});
}

FileTensor clip(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("clip_param");
  if (parameters.find("min") == nullptr || parameters.find("max") == nullptr) {
    throw InputError("it needs clip_param with min and max");
  }
  return builder.activation(
      layer.bottom(), Activation::Clip,
      {.low = parameters.number("min", 0), .high = parameters.number("max", 0)});
}

FileTensor relu6(const CaffeLayer& layer, NetworkBuilder& builder) {
  if (layer.inner("relu_param").number("negative_slope", 0) != 0) {
    throw InputError("negative_slope is not supported here");
  }
  return builder.activation(layer.bottom(), Activation::Clip, {.low = 0, .high = 6});
}

template <Activation activation>
FileTensor plain_activation(const CaffeLayer& layer, NetworkBuilder& builder) {
  return builder.activation(layer.bottom(), activation);
}

FileTensor softmax(const CaffeLayer& layer, NetworkBuilder& builder) {
  require_channel_axis(layer, layer.inner("softmax_param"));
  return builder.softmax(layer.bottom());
}

FileTensor eltwise(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("eltwise_param");
  const std::string operation = parameters.text("operation", "SUM");
  const std::span<const Setting> factors = parameters.all("coeff");
  if (operation == "MAX") throw InputError("operation: MAX is not supported");
  if (!factors.empty() && (operation != "SUM" || factors.size() != layer.bottoms.size())) {
    throw InputError("coeff is for a SUM, with one for each bottom");
  }
  const auto term = [&](std::size_t port) {
    if (builder.shape_of(layer.bottom(port)) != builder.shape_of(layer.bottom())) {
      throw InputError(fmt::format("its bottoms must have one shape, but are {} and {}",
                                   describe(layer.bottom().dimensions),
                                   describe(layer.bottom(port).dimensions)));
    }
    return builder.scaled(layer.bottom(port), {factors.empty() ? 1 : factors[port].number()}, {0});
  };
  FileTensor result = term(0);
  for (std::size_t port = 1; port < layer.bottoms.size(); ++port) {
    result = builder.combined(operation == "SUM" ? LayerKind::Add : LayerKind::Multiply, result,
                              term(port));
  }
  return result;
}

/// Concat and Slice have an older name for their axis.
int read_axis(const CaffeLayer& layer, const Parameters& parameters, std::string_view older) {
  return layer.axis(parameters.integer(older, 0, parameters.integer("axis", any_axis, 1)));
}

FileTensor concat(const CaffeLayer& layer, NetworkBuilder& builder) {
  const int axis = read_axis(layer, layer.inner("concat_param"), "concat_dim");
  const Dimensions& first = layer.bottom().dimensions;
  // Any other axis changes places with the channels, and back again.
  Picks swap = identity_picks(std::ssize(first));
  std::swap(swap[0], swap[axis]);
  std::vector<FileTensor> parts;
  for (std::size_t port = 0; port < layer.bottoms.size(); ++port) {
    const FileTensor& part = layer.bottom(port);
    Dimensions expected = first;
    if (part.dimensions.size() == first.size()) expected[axis] = part.dimensions[axis];
    if (part.dimensions != expected) {
      throw InputError(fmt::format("its bottoms {} and {} differ outside axis {}", describe(first),
                                   describe(part.dimensions), axis + 1));
    }
    parts.push_back(axis == 0 ? part : builder.transposed(part, swap));
  }
  FileTensor joined = builder.concat(parts);
  Dimensions dimensions = picked(first, swap);
  dimensions[0] = joined.dimensions[0];
  joined = builder.reshaped(joined, dimensions);
  return axis == 0 ? joined : builder.transposed(joined, swap);
}

FileTensor flatten(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("flatten_param");
  const int first = layer.axis(parameters.integer("axis", any_axis, 1));
  const int last = layer.axis(parameters.integer("end_axis", any_axis, -1));
  if (last < first) throw InputError("end_axis is before axis");
  Dimensions dimensions = layer.bottom().dimensions;
  dimensions.erase(dimensions.begin() + first, dimensions.begin() + last);
  dimensions[first] = -1;
  return builder.reshaped(layer.bottom(), dimensions);
}

FileTensor reshape(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("reshape_param");
  Dimensions lengths = parameters.inner("shape").integers("dim", -1);
  const int axis = parameters.integer("axis", any_axis, 0);
  const int axes = parameters.integer("num_axes", -1, -1);
  Dimensions whole = layer.bottom().dimensions;
  whole.insert(whole.begin(), layer.batch);
  const std::int64_t start = axis < 0 ? std::ssize(whole) + axis + 1 : axis;
  const std::int64_t end = axes < 0 ? std::ssize(whole) : start + axes;
  if (start < 0 || start > end || end > std::ssize(whole)) {
    throw InputError(fmt::format("axis and num_axes reach outside {}", describe(whole)));
  }
  for (std::size_t index = 0; index < lengths.size() && start + index < whole.size(); ++index) {
    if (lengths[index] == 0) lengths[index] = whole[start + index];
  }
  whole.insert(whole.erase(whole.begin() + start, whole.begin() + end), lengths.begin(),
               lengths.end());
  if (whole.empty() || std::ranges::count(whole, -1) > 1 ||
      (whole[0] != layer.batch && whole[0] != -1)) {
    throw InputError(fmt::format(
        "the shape {:.80} must keep the batch first, and have at most one -1", describe(whole)));
  }
  return builder.reshaped(layer.bottom(), {whole.begin() + 1, whole.end()});
}

FileTensor unchanged(const CaffeLayer& layer, NetworkBuilder& /*builder*/) {
  return layer.bottom();
}

std::vector<FileTensor> slice(const CaffeLayer& layer, NetworkBuilder& builder) {
  const Parameters parameters = layer.inner("slice_param");
  const std::int64_t parts = std::ssize(layer.all("top"));
  Dimensions ends = parameters.integers("slice_point", 1);
  const int axis = read_axis(layer, parameters, "slice_dim");
  const std::int64_t length = layer.bottom().dimensions[axis];
  if (ends.empty() && length % parts == 0) {
    for (std::int64_t part = 1; part < parts; ++part) ends.push_back(length / parts * part);
  }
  ends.push_back(length);
  if (std::ssize(ends) != parts) {
    throw InputError(fmt::format("it needs {} slice_point values to cut {} into {} tops", parts - 1,
                                 length, parts));
  }
  std::vector<FileTensor> tops;
  for (std::int64_t start = 0; const std::int64_t end : ends) {
    tops.push_back(builder.sliced(layer.bottom(), axis, std::exchange(start, end), end));
  }
  return tops;
}

struct LayerType {
  std::string_view name;
  FileTensor (*import)(const CaffeLayer&, NetworkBuilder&);
  std::size_t max_bottoms = 1;
};

constexpr std::size_t many = 1024;
constexpr auto layer_types = std::to_array<LayerType>({
    {"batchnorm", batch_norm},
    {"bias", bias, 2},
    {"clip", clip},
    {"concat", concat, many},
    {"convolution", convolution},
    {"deconvolution", deconvolution},
    {"depthwiseconvolution", convolution},
    {"dropout", unchanged},
    {"eltwise", eltwise, many},
    {"elu", elu},
    {"flatten", flatten},
    {"innerproduct", inner_product},
    {"lrn", lrn},
    {"pooling", pooling},
    {"power", power},
    {"prelu", prelu},
    {"relu", relu},
    {"relu6", relu6},
    {"reshape", reshape},
    {"scale", scale, 2},
    {"sigmoid", plain_activation<Activation::Sigmoid>},
    {"slice", nullptr},
    {"softmax", softmax},
    {"split", unchanged},
    {"tanh", plain_activation<Activation::Tanh>},
});

}  // namespace

std::vector<FileTensor> import_layer(std::string_view type, const CaffeLayer& layer,
                                     NetworkBuilder& builder) {
  const LayerType& row = *std::ranges::find(layer_types, type, &LayerType::name);
  if (layer.bottoms.empty() || layer.bottoms.size() > row.max_bottoms) {
    throw InputError(fmt::format("it has {} bottoms, but takes {}{}", layer.bottoms.size(),
                                 row.max_bottoms > 1 ? "1 to " : "", row.max_bottoms));
  }
  const std::size_t tops = layer.all("top").size();
  if (tops == 0 || (tops > 1 && type != "slice" && type != "split")) {
    throw InputError(fmt::format("it has {} tops, but needs one", tops));
  }
  return type == "slice" ? slice(layer, builder) : std::vector(tops, row.import(layer, builder));
}

bool is_supported(std::string_view type) {
  return std::ranges::count(layer_types, type, &LayerType::name) > 0;
}

}  // namespace dse::caffe_import
