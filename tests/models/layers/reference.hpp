#pragma once

#include <span>
#include <vector>

#include "models/layers/window_code.hpp"

// docs/arithmetic.md, one value at a time. It shares only the scalar casts with the layer code.

namespace dse::testing {

struct ReferenceRun {
  std::vector<std::vector<Raw>> layers;
  std::vector<Overflows> overflows;
};

/// Of `arithmetic` it takes the formats, and the integers that hardware is given in place of real
/// numbers: Requantisers, port factors, softmax tables, and a bias that has a scale.
ReferenceRun fixed_reference(const Arithmetic& arithmetic, std::span<const double> image);

/// A layer's values after its activation and before its quantiser, computed in `Real`. `tensors`
/// holds the earlier layers' outputs; for the input layer, the image.
template <typename Real>
std::vector<Real> real_layer(const Network& network, int index,
                             const std::vector<std::vector<Real>>& tensors);

/// The whole number that a quantiser gives to a value of so many steps.
Raw quantised(const Quantiser& quantiser, double steps);

}  // namespace dse::testing
