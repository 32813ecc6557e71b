#include "models/layers/tables.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/layers/real_functions.hpp"
#include "models/support/integers.hpp"

namespace dse {
namespace {

constexpr int kUsualIndexBits = 10;
constexpr int kWideIndexBits = 12;

/// The finest index with so many integer bits that is of any use.
FixedFormat index_with(int integer_bits, const Curve& curve, int most_bits) {
  const int useful_bits = ceil_log2_real(curve.steepest / (2 * curve.tolerance));
  const int fraction_bits = std::min(curve.grid_bits.value_or(useful_bits), useful_bits);
  const bool is_signed = curve.domain.low < 0 || curve.only_negative;
  return {std::clamp(integer_bits + fraction_bits, 1, most_bits), integer_bits, is_signed,
          Rounding::Down, Overflow::Saturate};
}

/// The t in the middle of those that share an index.
double middle(Wide index, const FixedFormat& format, const Curve& curve) {
  const double step = std::ldexp(1.0, -format.fraction_bits());
  const double grid = curve.grid_bits ? std::min(std::ldexp(1.0, -*curve.grid_bits), step) : 0;
  return static_cast<double>(index) * step + (step - grid) / 2;
}

/// Whether the curve stands still past both ends of an index. Where a longer span would have to be
/// coarser, half of the output's last bit counts as still.
bool spans(const FixedFormat& index, const Curve& curve, int most_bits) {
  const auto is_still = [&](double last, double end) {
    return index.width < most_bits ? curve.entry(last) == curve.entry(end)
                                   : std::abs(curve.level(last) - curve.level(end)) <= 0.5;
  };
  const auto [first, last] = raw_range(index);
  const auto real = [&](Wide raw) {
    return std::ldexp(static_cast<double>(raw), -index.fraction_bits());
  };
  const auto [low, high] = curve.domain;
  return (low >= real(first) || is_still(middle(first, index, curve), low)) &&
         (curve.only_negative || high < real(last + 1) ||
          is_still(middle(last, index, curve), high));
}

}  // namespace

int most_index_bits(const FixedFormat& output) {
  return output.width > kUsualIndexBits ? kWideIndexBits : kUsualIndexBits;
}

Lookup tabulate_curve(const Curve& curve, const FixedFormat& output) {
  const int most_bits = most_index_bits(output);
  int integer_bits = 1 - index_with(0, curve, kMaxIntegerBits).width;
  while (integer_bits < kMaxIntegerBits &&
         !spans(index_with(integer_bits, curve, most_bits), curve, most_bits)) {
    ++integer_bits;
  }
  Lookup table{.index = index_with(integer_bits, curve, most_bits),
               .only_negative = curve.only_negative};
  table.entries.resize(std::size_t{1} << table.index.width);
  const auto [first, last] = raw_range(table.index);
  for (Wide index = first; index <= (curve.only_negative ? -1 : last); ++index) {
    table.entries[index & (table.entries.size() - 1)] =
        curve.entry(middle(index, table.index, curve));
  }
  return table;
}

SoftmaxTables softmax_tables(const LayerFormats& input, int channels, double output_step) {
  constexpr int kMostPrecision = 16;
  constexpr int kMostExponentialBits = 24;
  const int precision = std::clamp(ceil_log2_real(1 / output_step), 1, kMostPrecision);
  // Every channel's exponential adds its rounding error to the sum.
  SoftmaxTables tables{
      .exponential_bits = std::min(precision + 2 + ceil_log2(channels), kMostExponentialBits),
      .reciprocal_bits = precision + 3};

  const double step = real_step(input);
  const double vanishing = (tables.exponential_bits + 1) * std::numbers::ln2 / step;
  const int difference_bits =
      std::clamp(ceil_log2_real(vanishing + 1), 1, std::get<FixedFormat>(input.output).width);
  const int useless_bits = -precision - ceil_log2_real(step);
  tables.dropped_bits =
      std::clamp(std::max(difference_bits - kUsualIndexBits, useless_bits), 0, difference_bits - 1);
  const double stretch = std::ldexp(step, tables.dropped_bits);
  for (int index = 0; index < 1 << (difference_bits - tables.dropped_bits); ++index) {
    const double difference = index == 0 ? 0 : index * stretch + (stretch - step) / 2;
    tables.exponentials.push_back(
        std::llrint(std::ldexp(portable_exp(-difference), tables.exponential_bits)));
  }

  const int entries = 1 << std::min(precision + 2, kUsualIndexBits);
  for (int index = 0; index < entries; ++index) {
    const double sum = index == 0 ? 1 : 1 + (index + 0.5) / entries;
    tables.reciprocals.push_back(std::llrint(std::ldexp(1 / sum, tables.reciprocal_bits)));
  }
  return tables;
}

}  // namespace dse
