#pragma once

#include <optional>

#include "models/dataflow/cores/core.hpp"
#include "models/device/dsp_packing.hpp"

namespace dse::dataflow {

// Several products in each DSP block, summed in the blocks' cascade: dse_packed_core.

bool has_cascade(const Board& board);

/// A chain must lie in one column of DSPs, and a longer one would save next to nothing.
inline constexpr int longest_chain_terms = 16;

/// The period of a dse_dsp_chain, and the longest that meets the clock.
double chain_ns(const Delays& delays, int terms);
int most_chain_terms(const Platform& platform);

/// Returns nothing if the operands are too wide for one block.
std::optional<DspPacking> packing_of(const Block& block);

}  // namespace dse::dataflow
