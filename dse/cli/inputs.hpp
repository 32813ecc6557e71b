#pragma once

#include <optional>

#include "dse/cli/commands.hpp"
#include "dse/study/plan.hpp"

namespace dse {

/// The images that a command runs on: those of --input, or else the study's data, or else none.
/// A .npy --input is taken as it is; any other gets the study's preprocessing. Throws InputError.
std::optional<DataSet> load_inputs(const Arguments& arguments, const LoadedDesign& loaded);

}  // namespace dse
