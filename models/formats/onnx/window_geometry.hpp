#pragma once

#include "models/formats/onnx/node.hpp"

namespace dse::onnx_import {

/// The input of a convolution or pool, with the border that a Pad node gave it taken off.
struct Image {
  View view;  ///< (1, C, H, W), or (1, C, W) for a signal
  Shape shape;
  Window border;  ///< only its pads count
  double border_value = 0;
  const GraphNode* padded_by = nullptr;
};

/// Throws InputError.
Image read_image(const Node& node);

struct Sliding {
  Window window;  ///< its pads add up the image's border, the node's pads and the overhang
  bool has_own_pads = false;
  bool overhangs = false;  ///< ceil_mode lets the last window run past the padding
};

/// Reads strides, dilations, pads, auto_pad and ceil_mode. Throws InputError.
Sliding read_sliding(const Node& node, const Image& image, const Dimensions& kernel);

/// Whether every position of the window has a tap on the image itself.
bool always_touches(const Window& window, const Shape& image);

}  // namespace dse::onnx_import
