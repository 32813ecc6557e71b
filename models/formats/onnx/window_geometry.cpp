#include "models/formats/onnx/window_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/support/error.hpp"
#include "models/support/integers.hpp"

namespace dse::onnx_import {
namespace {

/// The rows and columns on each side that hold nothing but padding.
Window find_border(const View& view, const Shape& shape) {
  Window border{{.pad_before = shape.height, .pad_after = shape.height},
                {.pad_before = shape.width, .pad_after = shape.width}};
  const auto reach = [](Axis& axis, int position, int length) {
    axis.pad_before = std::min(axis.pad_before, position);
    axis.pad_after = std::min(axis.pad_after, length - 1 - position);
  };
  for (int index = 0; index < std::ssize(view.cells); ++index) {
    if (view.cells[index].is_padding()) continue;
    reach(border.rows, index / shape.width % shape.height, shape.height);
    reach(border.columns, index % shape.width, shape.width);
  }
  return border;
}

void remove_border(Image& image) {
  View& view = image.view;
  const Shape padded = image.shape;
  const auto [rows, columns] = image.border = find_border(view, padded);
  image.border_value = std::ranges::find_if(view.cells, &Cell::is_padding)->affine.shift;
  const bool is_uniform = std::ranges::all_of(view.cells, [&](const Cell& cell) {
    return !cell.is_padding() || cell.affine.shift == image.border_value;
  });
  image.shape.height -= rows.pad_before + rows.pad_after;
  image.shape.width -= columns.pad_before + columns.pad_after;
  view.cells =
      picked(view.cells, strided_picks({padded.channels, image.shape.height, image.shape.width},
                                       {padded.pixels(), padded.width, 1},
                                       rows.pad_before * padded.width + columns.pad_before));
  if (!is_uniform || std::ranges::any_of(view.cells, &Cell::is_padding)) {
    refuse_padding(*view.padded_by);
  }
  view.dimensions[2] = image.shape.height;
  view.dimensions.back() = image.shape.width;
  image.padded_by = std::exchange(view.padded_by, nullptr);
}

/// `given` has `each` runs of one value for each spatial axis. A signal gets a row axis too.
std::vector<int> for_rows_and_columns(std::string_view name, const Dimensions& given, int axes,
                                      int each, int least) {
  if (std::ssize(given) != std::int64_t{axes} * each) {
    throw InputError(fmt::format("{} has {} values, but a {}-D input needs {}", name, given.size(),
                                 axes, axes * each));
  }
  std::vector<int> result;
  for (const std::int64_t value : given) {
    if (value < least || value > max_tensor_values) {
      throw InputError(fmt::format("{} holds {}; it must be from {} to {}", name, value, least,
                                   max_tensor_values));
    }
    if (axes == 1) result.push_back(least);
    result.push_back(static_cast<int>(value));
  }
  return result;
}

/// Pads so that there is one output for each stride; the odd cell goes after, or else before.
void pad_to_same(Axis& axis, int length, bool odd_cell_after) {
  const int total =
      std::max(0, (ceil_div(length, axis.stride) - 1) * axis.stride + axis.span() - length);
  axis.pad_before = odd_cell_after ? total / 2 : total - total / 2;
  axis.pad_after = total - axis.pad_before;
}

/// The further padding that rounding the output's size up needs. A window that would start beyond
/// the input is not added.
int overhang(const Axis& axis, int length) {
  const int padded = length + axis.pad_before + axis.pad_after;
  const int last_start = round_up(std::max(0, padded - axis.span()), axis.stride);
  const bool is_added = last_start < length + axis.pad_before && axis.span() - padded < axis.stride;
  return is_added ? last_start + axis.span() - padded : 0;
}

/// Settles one axis's pads, and notes in `sliding` where they came from.
Axis pad_axis(const Node& node, Axis axis, int image_length, const Axis& border, Sliding& sliding) {
  checked_count({axis.kernel, axis.dilation}, max_tensor_values);
  const int length = image_length + border.pad_before + border.pad_after;
  const std::string auto_pad = node.text("auto_pad", "NOTSET");
  const bool is_same = auto_pad.starts_with("SAME");
  if (auto_pad != "NOTSET") {
    const Axis given = axis;
    axis.pad_before = axis.pad_after = 0;
    if (is_same) pad_to_same(axis, length, auto_pad == "SAME_UPPER");
    if (given.pad_before + given.pad_after > 0 && given != axis) {
      throw InputError(fmt::format("its pads contradict auto_pad {}; keep one of them", auto_pad));
    }
  }
  sliding.has_own_pads |= axis.pad_before + axis.pad_after > 0;
  const int extra = !is_same && node.integer("ceil_mode", 0) != 0 ? overhang(axis, length) : 0;
  sliding.overhangs |= extra > 0;
  axis.pad_before += border.pad_before;
  axis.pad_after += border.pad_after + extra;
  const int padded = image_length + axis.pad_before + axis.pad_after;
  if (padded < axis.span()) {
    throw InputError(fmt::format("its window spans {} cells, but the padded input has only {}",
                                 axis.span(), padded));
  }
  return axis;
}

bool always_touches(const Axis& axis, int length) {
  for (int position = 0; position < axis.output_size(length); ++position) {
    const int start = position * axis.stride - axis.pad_before;
    const int tap = ceil_div(std::max(0, -start), axis.dilation);
    if (tap >= axis.kernel || start + tap * axis.dilation >= length) return false;
  }
  return true;
}

}  // namespace

Image read_image(const Node& node) {
  Image image{.view = node.view(0)};
  const Dimensions& dimensions = image.view.dimensions;
  const int rank = image.view.rank();
  if (rank < 3 || rank > 4 || dimensions[0] != 1) {
    throw InputError(fmt::format(
        "its input has shape {}; only (batch, channels, width) and (batch, channels, height, "
        "width) are supported",
        dse::describe(node.dimensions(0))));
  }
  for (int axis = 1; axis < rank; ++axis) require_within_image(image.view, axis);
  image.shape = {rank == 4 ? static_cast<int>(dimensions[2]) : 1,
                 static_cast<int>(dimensions.back()), static_cast<int>(dimensions[1])};
  if (image.view.padded_by != nullptr) remove_border(image);
  return image;
}

Sliding read_sliding(const Node& node, const Image& image, const Dimensions& kernel) {
  const int axes = image.view.rank() - 2;
  const auto read = [&](std::string_view name, int each, int least) {
    const Dimensions absent(static_cast<std::size_t>(axes) * each, least);
    return for_rows_and_columns(name, node.integers(name, absent), axes, each, least);
  };
  const std::vector<int> sizes = for_rows_and_columns("the kernel's shape", kernel, axes, 1, 1);
  const std::vector<int> strides = read("strides", 1, 1);
  const std::vector<int> dilations = read("dilations", 1, 1);
  const std::vector<int> pads = read("pads", 2, 0);
  const auto given = [&](int axis) {
    return Axis{sizes[axis], strides[axis], dilations[axis], pads[axis], pads[2 + axis]};
  };
  Sliding sliding;
  const Axis rows = pad_axis(node, given(0), image.shape.height, image.border.rows, sliding);
  const Axis columns = pad_axis(node, given(1), image.shape.width, image.border.columns, sliding);
  checked_count({image.shape.channels, image.shape.height + rows.pad_before + rows.pad_after,
                 image.shape.width + columns.pad_before + columns.pad_after},
                max_constant_values);
  sliding.window = {rows, columns};
  return sliding;
}

bool always_touches(const Window& window, const Shape& image) {
  return always_touches(window.rows, image.height) && always_touches(window.columns, image.width);
}

}  // namespace dse::onnx_import
