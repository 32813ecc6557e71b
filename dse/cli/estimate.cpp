#include "models/hardware/estimate.hpp"

#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/output.hpp"
#include "dse/report/records.hpp"
#include "dse/report/summaries.hpp"
#include "models/support/error.hpp"

namespace dse {

int run_estimate(const Arguments& arguments) {
  const LoadedDesign loaded = load_design(arguments.file, arguments.overrides);
  print_notes(loaded.notes);
  const Design& design = loaded.design;
  const Pipeline pipeline = located({arguments.file}, [&] { return build_pipeline(design); });
  const Figures figures = estimate(design, pipeline);
  if (arguments.json) {
    print_json(figures_json(design, pipeline, figures, false));
  } else {
    print_output(figures_summary(design, pipeline, figures, false));
  }
  return status_success;
}

}  // namespace dse
