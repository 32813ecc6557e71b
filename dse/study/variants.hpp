#pragma once

#include <string>
#include <vector>

#include "dse/study/study.hpp"

namespace dse {

/// One combination of a study's precision keys.
struct PrecisionRequest {
  std::string label;
  std::vector<LayerPrecision> layers;

  bool needs_ranges() const;
};

/// The combinations of a study's model-wide choices. Each precision is tried with each base.
struct Combinations {
  std::vector<PrecisionRequest> precisions;
  std::vector<Design> bases;  ///< without arithmetic or layers

  std::size_t count() const { return precisions.size() * bases.size(); }
};

/// `layers` has an entry for each of the network's. Throws InputError.
Combinations combine_choices(const Study& study, const std::vector<LayerKeys>& layers,
                             const Network& network);

}  // namespace dse
