#pragma once

#include <span>
#include <string_view>

#include "dse/architectures/designer.hpp"
#include "dse/study/key.hpp"

namespace dse {

struct Plan;
struct StudySettings;
class ResultsFolder;

struct SweepRequest {
  std::filesystem::path study;
  std::vector<std::string> overrides;
  std::optional<int> simulations;
  bool wants_jobs = false;  ///< set by --confirm or Slurm
};

/// The entry points of an architecture that is not for inference, and so has a front of its own.
struct OwnSearch {
  /// A study with this section belongs to the architecture.
  std::string_view section;
  std::shared_ptr<const Buildable> (*load)(const std::filesystem::path& study,
                                           const std::vector<std::string>& overrides);
  Report (*sweep)(const SweepRequest& request, ResultsFolder& folder);
};

/// The factors by which layers may be folded, for `dse inspect`.
struct LegalFactors {
  std::vector<std::int64_t> reuse;
  std::vector<std::int64_t> parallel;
};

struct Foldings {
  Io io = Io::Stream;
  std::function<LegalFactors(int layer, Datapath datapath)> factors;
  std::function<std::optional<std::string>(int layer)> why_not_winograd;
  std::string remark;
};

/// How an architecture's arithmetic differs from dse's usual rules.
struct ArithmeticRules {
  bool has_own_formats = false;  ///< it ignores `precision`, so it needs no ranges
  /// Why the architecture does not tune weights; empty if it does.
  std::string_view untuned_because;
  bool has_saturating_sums = false;
  bool has_pool_accumulators = false;
  bool is_fixed_point_only = false;  ///< even for a command that only runs the network
};

/// One row of the table of architectures. docs/extending.md has the recipe for adding one.
struct Architecture {
  std::string_view name;
  /// Its value under `architecture`. This equals `name`, unless another key selects it.
  std::string_view kind = name;
  std::span<const Key> keys;
  /// Reads `keys` from a study. It may add notes, and fill in what the study leaves out.
  std::unique_ptr<Designer> (*read)(Study& study) = nullptr;
  /// Whether a study is for this architecture alone, whatever else its `architecture` lists.
  bool (*claims)(const Setting& study) = nullptr;
  /// Changes a study before any architecture reads it, and notes the changes.
  void (*adjust)(Setting& study, std::vector<std::string>& notes) = nullptr;
  ArithmeticRules rules;

  /// Its layers work on different images at once, so that the interval is below the latency.
  bool is_pipeline = false;
  bool has_verilog = false;
  bool runs_from_dram = false;
  std::string_view project = "Verilog";  ///< the form in which recommended/ holds a design
  std::string_view weightless_project;   ///< the part of that project that needs no weights, if any
  bool has_weightless_vectors = false;   ///< whether `--to vectors` has such a part too
  std::string_view plot_remark =
      "Latency is from DRAM to DRAM. Resources are estimates, fitted to Yosys.";
  /// How a sweep suggests this architecture when nothing else fits; empty if it should not. Its
  /// spaces then give their quick_latency_us.
  std::string_view last_resort;

  Foldings (*foldings)(const Plan& plan) = nullptr;
  /// The seeded designs that the cost model is fitted on, for the board's fabric.
  std::vector<DesignPtr> (*calibration_designs)(const std::shared_ptr<const Board>& board) =
      nullptr;
  const OwnSearch* own_search = nullptr;
};

/// Lists all architectures. A study that names none gets the first.
std::span<const Architecture* const> architectures();

}  // namespace dse
