#pragma once

#include <optional>
#include <vector>

#include "dse/search/bounds.hpp"
#include "models/device/design_base.hpp"
#include "models/device/figures.hpp"

namespace dse {

/// One design of a space, with its estimate.
struct Candidate {
  std::vector<int> options;  ///< for each layer
  Timing timing;
  Resources resources;
  std::optional<double> fmax_mhz;
  Events events;

  /// They lack the nodes.
  Figures figures() const { return {timing, resources, {}, fmax_mhz, events}; }
};

inline Candidate candidate_of(std::vector<int> options, const Figures& figures) {
  return {std::move(options), figures.timing, figures.resources, figures.fmax_mhz, figures.events};
}

/// Marks the candidates on a Pareto front of `time` against one resource, or against design_size.
/// Going from fast to slow, a candidate must save more than the fraction `spacing`.
void mark_fronts(const std::vector<Candidate>& candidates, const Board& board,
                 Cycles Timing::* time, double spacing, std::vector<bool>& marks);

/// Marks a candidate that takes less energy than all smaller ones, and one that draws less power
/// than all faster ones. Each must save a few per cent, but the very best in energy is always
/// marked.
void mark_frugal(const std::vector<Candidate>& candidates, const Platform& platform,
                 std::vector<bool>& marks);

struct SearchResult {
  /// Designs within budget. For every interval, they include the one that uses the least of each
  /// resource, and the best that were found for latency.
  std::vector<Candidate> candidates;
  Bounds bounds;
  /// If nothing fits, the design that comes nearest.
  std::optional<Candidate> nearest_miss;
};

/// A search space with one choice for each layer: `base`, with any one of each layer's `options`.
template <typename Design>
struct LayerSpace {
  Design base;
  std::vector<decltype(Design::layers)> options;

  Design design_of(const std::vector<int>& chosen) const {
    Design design = base;
    design.layers.resize(chosen.size());
    for (std::size_t layer = 0; layer < chosen.size(); ++layer)
      design.layers[layer] = options[layer][chosen[layer]];
    return design;
  }
  double size() const {
    double designs = 1;
    for (const auto& own : options) designs *= static_cast<double>(own.size());
    return designs;
  }
};

}  // namespace dse
