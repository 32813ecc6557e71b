#pragma once

#include <optional>
#include <vector>

#include "models/layers/arithmetic.hpp"

// The integers of a fixed-point layer that multiplies. `input` is always the formats of the layer
// that it reads.

namespace dse {

/// The fraction bits whose last bit is `step`, if it is a power of two of a usual size.
std::optional<int> fraction_bits_of(double step);

/// For weights that the model quantises: a signed format that holds each weight over its step.
FixedFormat own_weights_format(const Layer& layer);

/// The real value of a filter's sum is its fixed-point value times this.
double sum_scale(const Layer& layer, const LayerFormats& input, const LayerFormats& formats,
                 int filter);

/// The bias as the accumulator would start from it. Nothing where a Requantiser must add it
/// instead: if the model's own bias is off the products' grid, or a user's weights meet an input
/// with a scale.
std::optional<std::vector<double>> starting_bias(const Layer& layer, const LayerFormats& input,
                                                 const LayerFormats& formats);

/// Fills `settled.weights` and `settled.bias` from its formats.
void settle_filters(const Network& network, int layer, const LayerFormats& input,
                    LayerArithmetic& settled);

/// Nothing if the transformed weights or their sums outgrow their integers.
std::optional<WeightTable> winograd_table(const Arithmetic& arithmetic, int layer);

}  // namespace dse
