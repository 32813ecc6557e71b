#pragma once

#include <cstdint>
#include <vector>

#include "models/formats/onnx/graph.hpp"
#include "models/network/network.hpp"

namespace dse::onnx_import {

/// x * scale + shift.
struct Affine {
  double scale = 1;
  double shift = 0;

  bool operator==(const Affine&) const = default;
  /// Whether it makes no difference if a maximum is taken before or after.
  bool keeps_order() const { return scale >= 0; }
  /// Likewise for a ReLU.
  bool keeps_sign() const { return scale >= 0 && shift == 0; }
};

/// One element of an ONNX value, in terms of a layer's output.
struct Cell {
  static constexpr int padding = -1;  ///< as a source: the cell is the constant `affine.shift`

  int source = padding;
  Affine affine;

  bool is_padding() const { return source == padding; }
};

/// Where a value has its batch: as the outer factor of one axis.
struct BatchAxis {
  int axis = 0;
  std::int64_t size = 1;
  bool is_symbolic = false;  ///< then the size is taken to be 1
};

/// An ONNX value that depends on the image. Transposes, reshapes, padding and arithmetic with
/// constants only rewrite its cells. They cost nothing if the layer that reads the view can take
/// them into its weights or its window.
struct View {
  int layer = 0;
  Dimensions dimensions;    ///< for a batch of one image
  std::vector<Cell> cells;  ///< in the value's row-major order
  BatchAxis batch;
  bool is_sole_reader = true;  ///< nothing else sees the layer, so it may still be changed

  // The nodes whose work is still only in the cells.
  std::vector<const GraphNode*> scaled_by;
  const GraphNode* padded_by = nullptr;
  const GraphNode* moved_by = nullptr;

  int rank() const { return static_cast<int>(dimensions.size()); }
  /// With the whole batch, as the graph's own shape arithmetic sees them.
  Dimensions batched_dimensions() const;
  Picks sources() const;
  FileLayout layout() const;
};

constexpr bool is_padded(const Window& window) {
  return window.rows.pad_before > 0 || window.rows.pad_after > 0 || window.columns.pad_before > 0 ||
         window.columns.pad_after > 0;
}

/// An image of `channels` whose pixels are indexed by `positions`: the last long axis is its width.
Shape image_shape(const Dimensions& positions, std::int64_t channels);

/// Cells that are just the given elements of a layer.
std::vector<Cell> plain_cells(const Picks& sources);

View transposed(View view, const std::vector<int>& axes);

/// `batched` includes the whole batch. Throws InputError if images would be mixed.
View reshaped(View view, Dimensions batched);

/// Throws InputError if working along the axis would mix the images of a batch.
void require_within_image(const View& view, int axis);

/// Throws InputError, naming the Pad node whose work cannot be folded.
[[noreturn]] void refuse_padding(const GraphNode& pad);

}  // namespace dse::onnx_import
