#pragma once

#include <string>

#include "dse/architectures/dataflow/emit/top_text.hpp"

namespace dse::dataflow {

// What a dse_matrix_unit has beside it.

/// Memories that are loaded take their turns at the weights port. `is_loaded` is the signal that is
/// high once all those before this stage's are in place, and becomes the one for all up to it.
void wire_weights(TopText& text, int index, std::string& is_loaded, Instance& unit);

void wire_cores(TopText& text, int index, Instance& unit);

}  // namespace dse::dataflow
