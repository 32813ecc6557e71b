#pragma once

#include <string>
#include <vector>

namespace dse {

struct Tick {
  double value = 0;
  std::string label;  ///< empty for a minor tick
};

/// Places values on a logarithmic scale from `start` to `end` of a picture. Zero, which has no
/// logarithm, gets a place of its own before the scale.
class LogAxis {
 public:
  LogAxis(const std::vector<double>& values, double start, double end);

  double position(double value) const;
  std::vector<Tick> ticks() const;

 private:
  double low_ = 1;
  double high_ = 10;
  bool has_zero_ = false;
  double zero_position_;
  double start_;
  double end_;
};

/// Places values on an even scale, with ticks at round numbers.
class LinearAxis {
 public:
  LinearAxis(const std::vector<double>& values, double start, double end);

  double position(double value) const;
  std::vector<Tick> ticks() const;

 private:
  double low_;
  double high_;
  double start_;
  double end_;
};

}  // namespace dse
