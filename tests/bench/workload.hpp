#pragma once

#include <memory>

#include "models/layers/arithmetic.hpp"

namespace dse::bench {

/// What the benchmarks run: the CIFAR-10 example, or the model named on the command line.
struct Workload {
  std::shared_ptr<const Network> network;
  Batch images;
};

const Workload& workload();

/// 8-bit weights and activations, with exact sums.
std::shared_ptr<const Arithmetic> eight_bit_arithmetic();

}  // namespace dse::bench
