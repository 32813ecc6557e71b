#include "models/formats/onnx/view.hpp"

#include <fmt/format.h>

#include <utility>

#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

std::int64_t count_before(const Dimensions& dimensions, int axis) {
  return element_count(std::span(dimensions).first(axis));
}

[[noreturn]] void refuse_mixing() {
  throw InputError(
      "mixes the images of a batch; the first axis of the model's input must be the batch");
}

}  // namespace

Dimensions View::batched_dimensions() const {
  Dimensions batched = dimensions;
  if (!batched.empty()) batched[batch.axis] *= batch.size;
  return batched;
}

Picks View::sources() const {
  Picks found;
  found.reserve(cells.size());
  for (const Cell& cell : cells) found.push_back(cell.source);
  return found;
}

FileLayout View::layout() const {
  FileLayout result{dimensions, sources()};
  if (rank() > 0 && dimensions[batch.axis] == 1) {
    result.dimensions.erase(result.dimensions.begin() + batch.axis);
  }
  if (is_identity(result.order)) result.order = Picks();
  return result;
}

Shape image_shape(const Dimensions& positions, std::int64_t channels) {
  const Dimensions long_axes = without_ones(positions);
  const std::int64_t width = long_axes.empty() ? 1 : long_axes.back();
  return {static_cast<int>(element_count(positions) / width), static_cast<int>(width),
          static_cast<int>(channels)};
}

std::vector<Cell> plain_cells(const Picks& sources) {
  std::vector<Cell> cells;
  cells.reserve(sources.size());
  for (const int source : sources) cells.push_back({source});
  return cells;
}

View transposed(View view, const std::vector<int>& axes) {
  if (axes.empty()) return view;
  view.cells = picked(view.cells, transposed_picks(view.dimensions, axes));
  view.dimensions = picked(view.dimensions, axes);
  view.batch.axis = inverse(axes)[view.batch.axis];
  return view;
}

View reshaped(View view, Dimensions batched) {
  const std::int64_t outside_batch = count_before(view.dimensions, view.batch.axis);
  view.dimensions = std::move(batched);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (count_before(view.dimensions, axis) == outside_batch &&
        view.dimensions[axis] % view.batch.size == 0) {
      view.dimensions[axis] /= view.batch.size;
      view.batch.axis = axis;
      return view;
    }
  }
  if (view.batch.size > 1) refuse_mixing();
  view.batch.axis = 0;
  return view;
}

void require_within_image(const View& view, int axis) {
  if (axis != view.batch.axis) return;
  if (view.batch.size > 1 || (view.batch.is_symbolic && view.dimensions[axis] == 1)) {
    refuse_mixing();
  }
}

void refuse_padding(const GraphNode& pad) {
  throw InputError(fmt::format(
      "cannot take in the padding of Pad {}; zeros around an image fold only into a convolution, "
      "a dense layer, an average pool, or a max pool after a ReLU",
      describe(pad)));
}

}  // namespace dse::onnx_import
