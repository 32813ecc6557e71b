#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dse/study/evaluation.hpp"
#include "dse/study/variants.hpp"

namespace dse {

/// One format that a tensor could have.
struct Level {
  FixedFormat format;
  double noise = 0;  ///< that it alone puts on the margins between classes
};

/// A layer's weights or its output, where the search is to choose the format.
struct Tensor {
  int layer = 0;
  bool is_weights = false;
  double bit_cost = 0;        ///< of each bit of its width, as a share of the hardware
  std::vector<Level> levels;  ///< the widest first; at least one

  void set(std::vector<LayerPrecision>& layers, const FormatChoice& choice) const;
};

struct Sensitivities {
  std::vector<Tensor> tensors;
  bool was_cut_short = false;  ///< some noise is extrapolated from one width, or was not measured
};

/// The work of settling a network's arithmetic and running it, in multiply-accumulates.
double work_of_run(const Network& network, std::int64_t images);

/// Narrows one open tensor at a time, with all others wide, on images of the sample and without
/// their labels. At each width it also tries fewer integer bits, which lets rare values saturate.
Sensitivities measure_sensitivities(const Network& network, const PrecisionRequest& request,
                                    Evaluation& evaluation, double work_budget,
                                    const ReportProgress& report);

}  // namespace dse
