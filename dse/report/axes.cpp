#include "dse/report/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace dse {
namespace {

constexpr double margin = 1.35;
/// Any such range holds two ticks.
constexpr double narrowest_range = 3.1;
constexpr double zero_band = 0.1;

std::string short_number(double value) {
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  if (value >= 1e3) return fmt::format("{:g}k", value / 1e3);
  return fmt::format("{:g}", value);
}

}  // namespace

LogAxis::LogAxis(const std::vector<double>& values, double start, double end)
    : zero_position_(std::lerp(start, end, zero_band / 2)), start_(start), end_(end) {
  std::vector<double> positive = values;
  has_zero_ = std::erase(positive, 0.0) > 0;
  if (has_zero_) start_ = std::lerp(start, end, zero_band);
  if (positive.empty()) return;
  low_ = std::ranges::min(positive) / margin;
  high_ = std::ranges::max(positive) * margin;
  const double widening = std::sqrt(std::max(narrowest_range * low_ / high_, 1.0));
  low_ /= widening;
  high_ *= widening;
}

double LogAxis::position(double value) const {
  return value == 0 ? zero_position_
                    : std::lerp(start_, end_, std::log(value / low_) / std::log(high_ / low_));
}

std::vector<Tick> LogAxis::ticks() const {
  std::vector<Tick> ticks;
  if (has_zero_) ticks.push_back({0, "0"});
  const double range = high_ / low_;
  for (auto power = static_cast<int>(std::floor(std::log10(low_))); power <= std::log10(high_);
       ++power) {
    for (int digit = 1; digit < 10; ++digit) {
      const double value = digit * std::pow(10.0, power);
      if (value < low_ || value > high_) continue;
      const bool is_labelled =
          digit == 1 || range < 5.1 || (range < 200 && (digit == 2 || digit == 5));
      ticks.push_back({value, is_labelled ? short_number(value) : ""});
    }
  }
  return ticks;
}

LinearAxis::LinearAxis(const std::vector<double>& values, double start, double end)
    : low_(std::ranges::min(values)), high_(std::ranges::max(values)), start_(start), end_(end) {
  const double room = high_ > low_ ? (high_ - low_) / 10 : std::max(high_ / 100, 1.0);
  low_ -= room;
  high_ += room;
}

double LinearAxis::position(double value) const {
  return std::lerp(start_, end_, (value - low_) / (high_ - low_));
}

std::vector<Tick> LinearAxis::ticks() const {
  constexpr double most_steps = 7;
  const double finest = (high_ - low_) / most_steps;
  const double decade = std::pow(10.0, std::floor(std::log10(finest)));
  constexpr std::array factors{1.0, 2.0, 5.0, 10.0};
  const double step =
      decade * *std::lower_bound(factors.begin(), factors.end() - 1, finest / decade);
  std::vector<Tick> ticks;
  for (auto count = std::llround(std::ceil(low_ / step));
       static_cast<double>(count) * step <= high_; ++count) {
    const double value = static_cast<double>(count) * step;
    ticks.push_back({value, short_number(value)});
  }
  return ticks;
}

}  // namespace dse
