#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dse/architectures/dataflow/search/move_book.hpp"
#include "dse/architectures/dataflow/search/trellis.hpp"

namespace dse::dataflow {

/// For each layer with weights, the options that it may take, ascending. The others take all
/// theirs.
using Shortlist = std::vector<std::vector<int>>;

/// Builds the trellis of the shortlisted designs that keep `paces`, with their
/// figures exactly as estimated. Returns nothing if it would have more than `most_arcs`.
///
/// A state is all that later layers need to know of earlier ones: the shapes of the streams that
/// are still to be read. A layer with weights takes two steps, first how it reads its input and
/// then the rest, which avoids an arc for every pair of stream and option.
std::optional<Trellis> build_trellis(MoveBook& book, const Shortlist& shortlist, const Paces& paces,
                                     std::int64_t most_arcs);

}  // namespace dse::dataflow
