#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/confirm.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/results_place.hpp"
#include "dse/cli/verdicts.hpp"
#include "dse/emit/request.hpp"
#include "dse/report/bounds_report.hpp"
#include "dse/report/design_report.hpp"
#include "dse/report/fidelity_summary.hpp"
#include "dse/report/printing.hpp"
#include "dse/report/progress.hpp"
#include "dse/report/records.hpp"
#include "dse/report/results_folder.hpp"
#include "dse/report/summaries.hpp"
#include "dse/report/warnings.hpp"
#include "dse/search/sweep.hpp"
#include "dse/study/shipped.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

Json sweep_json(const Plan& plan, const Sweep& result, const std::filesystem::path& folder) {
  Json object{
      {"designs_in_space", result.space_size},
      {"has_weights", model_of(plan.variants.front().design->arithmetic->network)->has_weights},
      {"accuracy", accuracy_json(plan)},
      {"fidelity", fidelity_json(plan)},
      {"front", Json::array()}};
  if (result.configured) object["config"] = point_json(*result.configured);
  if (result.front.empty()) return object;
  object["front"] = front_json(result);
  const std::optional<std::size_t>& recommended = result.highlights.recommended;
  object.update({{"fastest", result.front[result.highlights.fastest].id},
                 {"smallest", result.front[result.highlights.smallest].id},
                 {"most_fps", result.front[result.highlights.most_fps].id},
                 {"recommended", recommended ? Json(result.front[*recommended].id) : Json()},
                 {"folder", folder.string()}});
  object.update(bounds_json(result));
  return object;
}

/// Runs `action` with a ReportProgress whose bar is gone afterwards.
auto with_progress(const Arguments& arguments, const auto& action) {
  ProgressBar bar;
  return located({arguments.file}, [&] {
    return action([&](std::string_view phase, double done) { bar.show(phase, done); });
  });
}

/// A network without weights gets only part of a project, or none.
void add_recommended_project(const Arguments& arguments, const LoadedDesign& recommended,
                             ResultsFolder& folder) {
  const AnyDesign& design = *recommended.design;
  const std::string target = design.listing().emit_target;
  if (target.empty()) return;
  const Images images =
      design.network().has_weights ? golden_images(arguments, recommended) : Images{};
  const Project project = design.emit({target, images, recommended.provenance.softmax});
  write_project(project, design, images,
                std::bind_front(&ResultsFolder::append_to_recommended, &folder));
}

std::string recommended_clause(const Plan& plan, const Sweep& result) {
  if (!result.failure.empty()) return "no design is recommended";
  if (!result.highlights.recommended)
    return result.has_confirmations() ? "no design is recommended, since none passed --confirm"
                                      : "no design is recommended, since none has Verilog";
  const Point& recommended = result.front[*result.highlights.recommended];
  const Architecture& architecture = recommended.design->architecture();
  if (recommended.design->network().has_weights)
    return fmt::format("recommended/ has the {} of {}", architecture.project, recommended.id);
  const std::string missing = missing_for_values({recommended.design, plan.provenance});
  return recommended.design->listing().emit_target.empty()
             ? fmt::format("recommended/ has only the design.yaml of {}, since the {} needs {}",
                           recommended.id, architecture.project, missing)
             : fmt::format("recommended/ has the {} of {}. The rest needs {}",
                           architecture.weightless_project, recommended.id, missing);
}

std::string folder_line(const Plan& plan, const Sweep& result,
                        const std::filesystem::path& folder) {
  return fmt::format("report.html, pareto.csv, pareto.svg{} and designs/ are in {}; {}.\n",
                     std::filesystem::exists(folder / "roofline.svg") ? ", roofline.svg" : "",
                     folder.string(), recommended_clause(plan, result));
}

/// The sweep's own failure, and a line for each fault that --confirm found.
std::string all_failures(const Sweep& result) {
  std::vector<std::string> lines;
  for (const Point& point : result.front) {
    if (!point.confirmation) continue;
    for (const std::string& fault : point.confirmation->faults)
      lines.push_back(fmt::format("{} is not confirmed: {}", point.id, fault));
  }
  if (!result.failure.empty()) lines.push_back(result.failure);
  return fmt::to_string(fmt::join(lines, "\n"));
}

/// Prints all notes and warnings before it writes the folder, so that the report has them too.
void write_sweep(const Arguments& arguments, const Plan& plan, Sweep& result,
                 ResultsFolder& folder) {
  const LoadedDesign recommended{result.front[result.highlights.recommended_or_fastest()].design,
                                 plan.provenance};
  const SweepVerdict verdict = sweep_verdict(plan, result);
  result.failure = verdict.failure.value_or("");
  if (verdict.warning) print_warnings({*verdict.warning});
  print_warnings(recommended.design->cliffs());
  if (std::ranges::any_of(result.front, &Point::has_cliff))
    print_notes(
        {"on a design with a cliff, synthesis may fail or take many hours; `dse estimate` names "
         "the cause"});
  if (result.highlights.recommended) add_recommended_project(arguments, recommended, folder);
  result.notes = said_so_far().notes;
  result.warnings = said_so_far().warnings;
  if (!recommended.design->network().has_weights) {
    result.notes.push_back(recommended_clause(plan, result));
    // Without --json, the table's last line already says this.
    if (arguments.json) print_notes({result.notes.back()});
  }
  if (verdict.failure) result.warnings.push_back(*verdict.failure);
  folder.add_sweep(plan, result);
  print_warnings(folder.commit());
}

Report sweep_inference(const Arguments& arguments, Executor executor, ResultsFolder& folder) {
  check_executor(executor);
  const Plan plan = with_progress(arguments, [&](const ReportProgress& report) {
    return load_plan(arguments.file, arguments.overrides, report);
  });
  print_notes(plan.notes);
  print_warnings(plan.warnings);
  print_warnings(accuracy_warnings(plan));
  folder.take_sources();
  const int simulations = arguments.simulated_points.value_or(usual_simulations(plan));
  Sweep result = with_progress(arguments, [&](const ReportProgress& report) {
    if (arguments.confirmed_points > 0) check_confirmable(plan, executor);
    Sweep found = sweep(plan, simulations, report, executor);
    if (arguments.confirmed_points > 0 && !found.front.empty())
      confirm_front(plan, found, arguments.confirmed_points, executor, report);
    return found;
  });
  print_notes(result.notes);

  if (result.front.empty()) {
    result.failure = empty_front_failure(arguments, plan, result);
  } else {
    write_sweep(arguments, plan, result, folder);
  }
  Report report{.json = arguments.json ? sweep_json(plan, result, folder.path()) : Json(),
                .failure = all_failures(result)};
  report.has_passed = report.failure.empty();
  if (!result.front.empty()) {
    report.text = fmt::format("{}{}\n{}\n{}{}", widths_summary(plan), fidelity_summary(plan),
                              front_summary(result),
                              result.has_confirmations() ? confirmation_summary(result) : "",
                              folder_line(plan, result, folder.path()));
  }
  return report;
}

}  // namespace

int run_sweep(const Arguments& arguments) {
  const Executor executor = arguments.executor == "slurm" ? Executor::Slurm : Executor::Local;
  ResultsFolder folder(results_folder(arguments), find_study(arguments.file));
  const OwnSearch* own = own_search_of(arguments);
  const SweepRequest request{arguments.file, arguments.overrides, arguments.simulated_points,
                             arguments.confirmed_points > 0 || executor == Executor::Slurm};
  const Report report =
      own != nullptr ? own->sweep(request, folder) : sweep_inference(arguments, executor, folder);
  return print_report(report, arguments.json) ? status_success : status_failed_check;
}

}  // namespace dse
