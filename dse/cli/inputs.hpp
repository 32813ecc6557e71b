#pragma once

#include <optional>

#include "dse/cli/commands.hpp"
#include "dse/study/plan.hpp"

namespace dse {

/// The images that a command runs on: those of --input, or else the study's data, or else none.
/// A .npy --input is taken as it is; any other gets the study's preprocessing. Throws InputError.
std::optional<DataSet> load_inputs(const Arguments& arguments, const LoadedDesign& loaded);

/// The first `count` images of the study's data; none if it names none, or they have gone.
std::optional<Batch> first_images(LoadedDesign loaded, std::int64_t count);

/// The images of golden vectors: those of --input, or else a few of the study's, or else seeded
/// ones.
Batch golden_images(const Arguments& arguments, const LoadedDesign& loaded);

}  // namespace dse
