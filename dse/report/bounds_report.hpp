#pragma once

#include <string>

#include "dse/search/sweep.hpp"

namespace dse {

/// What the search has proved about an architecture's designs, as lines for the terminal.
/// `names_it` is for a front of several architectures.
std::string bounds_lines(const Sweep& sweep, const Architecture& architecture, bool names_it);

/// The keys `bound`, `board_bound` and `bounds` of a sweep's JSON.
Json bounds_json(const Sweep& sweep);

}  // namespace dse
