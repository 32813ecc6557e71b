#include "dse/search/sweep.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/output.hpp"
#include "dse/cli/progress.hpp"
#include "dse/emit/project.hpp"
#include "dse/report/records.hpp"
#include "dse/report/results_folder.hpp"
#include "dse/report/summaries.hpp"
#include "dse/report/warnings.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

Json accuracy_json(const Plan& plan) {
  Json precisions = Json::object();
  for (const Variant& variant : plan.variants) {
    if (const auto& accuracy = variant.accuracy) {
      precisions[variant.precision] = {{"images", accuracy->images},
                                       {"top1", accuracy->top1},
                                       {"float_top1", accuracy->float_top1},
                                       {"drop_interval", {accuracy->drop_low, accuracy->drop_high}},
                                       {"float_near_chance", accuracy->float_near_chance}};
    }
  }
  return precisions;
}

Json sweep_json(const Plan& plan, const Sweep& result, const std::filesystem::path& folder) {
  Json object{{"designs_in_space", result.space_size},
              {"accuracy", accuracy_json(plan)},
              {"front", Json::array()}};
  if (result.front.empty()) {
    object["failure"] = result.failure;
    return object;
  }
  for (const Point& point : result.front) object["front"].push_back(point_json(point));
  object.update({{"fastest", result.front[result.highlights.fastest].id},
                 {"smallest", result.front[result.highlights.smallest].id},
                 {"recommended", result.front[result.highlights.recommended].id},
                 {"bound", result.bound},
                 {"folder", folder.string()}});
  return object;
}

Sweep sweep_with_progress(const Plan& plan, const Arguments& arguments) {
  ProgressBar bar;
  return located({arguments.file}, [&] {
    return sweep(plan, arguments.simulated_points,
                 [&](std::string_view phase, double done) { bar.show(phase, done); });
  });
}

}  // namespace

int run_sweep(const Arguments& arguments) {
  const Plan plan = load_plan(arguments.file, arguments.overrides);
  print_notes(plan.notes);
  for (const std::string& warning : accuracy_warnings(plan))
    fmt::print(stderr, "warning: {}\n", warning);
  const std::filesystem::path folder =
      arguments.out.empty() ? "results" / std::filesystem::path(plan.name) : arguments.out;
  check_writable(folder);
  const Sweep result = sweep_with_progress(plan, arguments);
  print_notes(result.notes);

  if (result.front.empty()) {
    fmt::print(stderr, "{}\n", result.failure);
  } else {
    const LoadedDesign recommended{result.front[result.highlights.recommended].design,
                                   plan.provenance};
    write_results(
        plan, result,
        verilog_project(recommended.design,
                        golden_values(recommended.design, golden_images(arguments, recommended))),
        folder);
  }
  if (arguments.json) {
    print_json(sweep_json(plan, result, folder));
  } else if (!result.front.empty()) {
    print_output(
        fmt::format("{}\n{}\npareto.csv, pareto.svg and designs/ are in {}; recommended/ has the "
                    "Verilog of {}.\n",
                    accuracy_summary(plan), front_summary(result), folder.string(),
                    result.front[result.highlights.recommended].id));
  }
  return result.front.empty() ? status_failed_check : status_success;
}

}  // namespace dse
