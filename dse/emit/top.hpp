#pragma once

#include <string>
#include <vector>

#include "models/hardware/calibration.hpp"
#include "models/hardware/pipeline.hpp"

namespace dse {

/// An instance in dse_top, and what the cost model counts in it.
struct TopInstance {
  std::string name;
  int node = 0;
  Tally tally;
};

struct Top {
  std::string verilog;
  std::vector<TopInstance> instances;
};

Top make_top(const Design& design, const Pipeline& pipeline);

}  // namespace dse
