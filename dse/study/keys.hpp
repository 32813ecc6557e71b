#pragma once

#include "models/formats/setting.hpp"

namespace dse {

/// Refuses the keys of a study that are unknown, misplaced, or name what this version lacks.
void check_keys(const Setting& study);

/// Removes from the file the keys that would contradict one given by --set.
void yield_to_flags(Setting& study);

}  // namespace dse
