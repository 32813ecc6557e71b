#include "models/layers/exact_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "models/support/error.hpp"
#include "models/support/integers.hpp"

namespace dse {
namespace {

[[noreturn]] void refuse_width() {
  throw InputError(fmt::format(
      "its sums need more than {} bits, the widest accumulator; use narrower formats, or formats "
      "whose binary points lie closer together",
      kWideBits));
}

int checked_bits(int bits) {
  if (bits > kWideBits) refuse_width();
  return bits;
}

Wide checked_sum(Wide first, Wide second) {
  Wide sum = 0;
  if (__builtin_add_overflow(first, second, &sum)) refuse_width();
  return sum;
}

Wide checked_shift(Wide value, int bits) {
  if (value == 0) return 0;
  checked_bits(signed_bits(value) + bits);
  return value << bits;
}

/// Each product's range includes zero, so this range holds the partial sums too.
RawRange product_sum_range(std::span<const Raw> filter, const RawRange& inputs,
                           const SumPlan& plan) {
  RawRange sum;
  for (const Raw weight : filter) {
    const Wide least = weight * (weight < 0 ? inputs.high : inputs.low);
    const Wide most = weight * (weight < 0 ? inputs.low : inputs.high);
    sum.low = checked_sum(sum.low, drop_bits(least, plan.dropped_bits, plan.rounding));
    sum.high = checked_sum(sum.high, drop_bits(most, plan.dropped_bits, plan.rounding));
  }
  return sum;
}

ExactValues added_values(const Arithmetic& arithmetic, int layer) {
  const std::vector<int>& inputs = arithmetic.network->layers[layer].inputs;
  ExactValues sums{.fraction_bits = arithmetic.input_format(layer).fraction_bits()};
  for (const int input : inputs) {
    sums.fraction_bits =
        std::max(sums.fraction_bits, arithmetic.output_format(input).fraction_bits());
  }
  for (const int input : inputs) {
    const FixedFormat& format = arithmetic.output_format(input);
    const int shift = sums.fraction_bits - format.fraction_bits();
    sums.bits = std::max(sums.bits, raw_range(format).signed_bits() + shift);
  }
  sums.bits = checked_bits(sums.bits + ceil_log2(std::ssize(inputs)));
  return sums;
}

}  // namespace

SumPlan plan_sums(const Arithmetic& arithmetic, int layer) {
  const LayerArithmetic& settled = arithmetic.layers[layer];
  const std::optional<FixedFormat>& accumulator = settled.formats.accumulator;
  const FixedFormat& input = arithmetic.input_format(layer);
  const int product_fraction =
      input.fraction_bits() + std::get<FixedFormat>(settled.formats.weights).fraction_bits();
  const int bias_fraction = std::get<FixedFormat>(settled.formats.bias).fraction_bits();
  const int fraction =
      accumulator ? accumulator->fraction_bits() : std::max(product_fraction, bias_fraction);

  SumPlan plan{.dropped_bits = std::max(product_fraction - fraction, 0),
               .rounding = accumulator ? accumulator->rounding : Rounding::Down,
               .sum_shift = std::max(fraction - product_fraction, 0),
               .sums = {.fraction_bits = fraction}};
  const std::size_t length = arithmetic.network->window_size(layer);
  for (std::size_t filter = 0; filter < settled.bias.size(); ++filter) {
    const Wide bias = fraction < bias_fraction
                          ? drop_bits(settled.bias[filter], bias_fraction - fraction, plan.rounding)
                          : checked_shift(settled.bias[filter], fraction - bias_fraction);
    const RawRange products = product_sum_range(
        std::span(settled.weights.values).subspan(filter * length, length), raw_range(input), plan);
    const RawRange sums{checked_sum(checked_shift(products.low, plan.sum_shift), bias),
                        checked_sum(checked_shift(products.high, plan.sum_shift), bias)};
    plan.bias.push_back(bias);
    plan.product_sum_bits = std::max(plan.product_sum_bits, products.signed_bits());
    plan.range = filter == 0 ? sums : plan.range.joined(sums);
  }
  plan.sums.bits =
      checked_bits(std::max(plan.product_sum_bits + plan.sum_shift, plan.range.signed_bits()));
  return plan;
}

std::optional<int> winograd_sum_bits(const Arithmetic& arithmetic, int layer,
                                     const WeightTable& transformed) {
  const Layer& convolution = arithmetic.network->layers[layer];
  const std::size_t length = transformed.values.size() / convolution.shape.channels;
  Wide heaviest = 0;
  for (std::size_t first = 0; first < transformed.values.size(); first += length) {
    Wide total = 0;
    for (const Wide weight : std::span(transformed.values).subspan(first, length)) {
      total += weight < 0 ? -weight : weight;
    }
    heaviest = std::max(heaviest, total);
  }
  const Wide largest_input = raw_range(arithmetic.input_format(layer)).magnitude()
                             << winograd_axes(convolution.window);
  Wide bound = 0;
  if (__builtin_mul_overflow(heaviest, largest_input, &bound)) return std::nullopt;
  return signed_bits(bound);
}

ExactValues exact_values(const Arithmetic& arithmetic, int layer) {
  const Layer& source = arithmetic.network->layers[layer];
  if (source.kind == LayerKind::Add) return added_values(arithmetic, layer);
  if (source.kind == LayerKind::Argmax) return {.bits = 2, .fraction_bits = 0};

  const FixedFormat& input = arithmetic.input_format(layer);
  const int input_bits = raw_range(input).signed_bits();
  if (source.kind != LayerKind::AveragePool) return {input_bits, input.fraction_bits()};
  const int finer = arithmetic.output_format(layer).fraction_bits() - input.fraction_bits();
  const int extra_bits = std::max(finer, 0) + 2;
  return {checked_bits(input_bits + ceil_log2(source.window.taps()) + extra_bits),
          input.fraction_bits() + extra_bits};
}

}  // namespace dse
