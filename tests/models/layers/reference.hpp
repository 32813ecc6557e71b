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

ReferenceRun fixed_reference(const Network& network, const std::vector<LayerFormats>& formats,
                             std::span<const double> image);

/// Every layer's output, computed in `Real`.
template <typename Real>
std::vector<std::vector<Real>> float_reference(const Network& network,
                                               std::span<const double> image);

}  // namespace dse::testing
