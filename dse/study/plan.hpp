#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/formats/data_set.hpp"
#include "models/hardware/design.hpp"
#include "models/layers/accuracy.hpp"

namespace dse {

/// What a design must meet, beside fitting the board.
struct Limits {
  std::optional<double> fps;
  std::optional<double> latency_us;
  std::optional<std::int64_t> interval_cycles;
  std::optional<double> accuracy_drop;
};

/// What a design file needs of its study, beside the Design.
struct Provenance {
  std::filesystem::path model;
  std::string model_hash;
  std::string board;  ///< a shipped board's name, or the absolute path of the user's file
  std::optional<DataSource> data;
};

/// One combination of a study's model-wide choices.
struct Variant {
  std::string precision;  ///< a short label, such as "w6 a8"
  DesignSpace space;
  std::optional<Accuracy> accuracy;  ///< where the data has labels
};

/// A study with its files loaded, its formats settled and its candidates made legal.
struct Plan {
  std::string name;  ///< the study file's, without the extension
  Provenance provenance;
  Limits limits;
  std::vector<Variant> variants;
  std::vector<std::string> notes;  ///< for the user: values moved to legal ones, and why
};

/// `overrides` are "dotted.key=value". Throws InputError.
Plan load_plan(const std::filesystem::path& study, const std::vector<std::string>& overrides);

/// A plan to look at: it has no accuracies, may be in float, and opens the data set only for
/// ranges. A bare model stays as its file defines it unless an override gives it a precision.
Plan load_outline(const std::filesystem::path& model_or_study,
                  const std::vector<std::string>& overrides);

struct LoadedDesign {
  Design design;
  Provenance provenance;
  std::vector<std::string> notes;
};

/// Reads a study that has nothing left to choose. It opens the data set only if a bare bit count
/// needs ranges. Throws InputError.
LoadedDesign load_design(const std::filesystem::path& file,
                         const std::vector<std::string>& overrides);

/// As load_design, but a bare model stays as its file defines it, in float and with its softmax,
/// unless an override gives it a precision.
LoadedDesign load_model_or_design(const std::filesystem::path& file,
                                  const std::vector<std::string>& overrides);

/// The text of a file in `folder` that load_design reads back as exactly `design`.
std::string design_yaml(const Design& design, const Provenance& provenance,
                        const std::filesystem::path& folder);

}  // namespace dse
