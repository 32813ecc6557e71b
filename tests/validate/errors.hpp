#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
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

 private:
  std::vector<double> errors_;
};

}  // namespace dse::testing
