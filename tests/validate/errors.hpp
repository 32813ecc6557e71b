#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace dse::testing {

/// Relative errors of predictions.
class Errors {
 public:
  void add(std::int64_t predicted, std::int64_t measured) {
    const double error = static_cast<double>(std::abs(predicted - measured)) /
                         static_cast<double>(std::max<std::int64_t>(measured, 1));
    errors_.insert(std::ranges::upper_bound(errors_, error), error);
  }
  double median() const {
    return (errors_[(errors_.size() - 1) / 2] + errors_[errors_.size() / 2]) / 2;
  }
  double worst() const { return errors_.back(); }
  bool within(double most_median, double most_worst) const {
    return median() <= most_median && worst() <= most_worst;
  }
  std::string text() const {
    return fmt::format("median {:.1f}%, worst {:.1f}%", 100 * median(), 100 * worst());
  }

 private:
  std::vector<double> errors_;
};

}  // namespace dse::testing
