#include "dse/report/results_folder.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "dse/report/pareto_plot.hpp"
#include "dse/report/records.hpp"
#include "dse/report/results_origin.hpp"
#include "dse/report/roofline_plot.hpp"
#include "dse/report/svg.hpp"
#include "dse/report/sweep_page.hpp"
#include "dse/study/tuned_key.hpp"
#include "models/support/input_files.hpp"

namespace dse {
namespace {

namespace fs = std::filesystem;

std::string design_text(const Point& point, const Plan& plan, const fs::path& folder) {
  Provenance provenance = plan.provenance;
  provenance.is_lost = point.variant->verdict == Verdict::Lost;
  return design_yaml(*point.design, provenance, folder);
}

/// d001.yaml, d002.yaml and on, up to the first gap. Any other file there is the user's.
std::vector<fs::path> numbered_designs(const fs::path& folder) {
  std::map<int, fs::path> numbered;
  std::error_code is_missing;
  for (const fs::path& file : fs::directory_iterator(folder / "designs", is_missing)) {
    const std::string stem = file.stem();
    if (file.extension() == ".yaml" && stem.size() > 3 && stem.size() < 10 && stem[0] == 'd' &&
        stem.find_first_not_of("0123456789", 1) == std::string::npos)
      numbered[std::stoi(stem.substr(1))] = "designs" / file.filename();
  }
  std::vector<fs::path> run;
  for (int number = 1; numbered.contains(number); ++number) run.push_back(numbered[number]);
  return run;
}

Files in_subfolder(const fs::path& subfolder, const Files& files) {
  Files moved;
  for (const auto& [name, bytes] : files) moved[subfolder / name] = bytes;
  return moved;
}

const std::vector<fs::path> always_written{"pareto.csv", "pareto.svg", "report.html",
                                           "recommended/design.yaml"};

}  // namespace

ResultsFolder::ResultsFolder(const fs::path& folder, fs::path study)
    : output_(folder, sweep_writer, Strangers::Keep), study_(std::move(study)) {
  note_input(study_);
  output_.add_subfolder("recommended");
  // A sweep of the first release left no record.
  const std::vector<fs::path> designs = numbered_designs(folder);
  for (const fs::path& design : designs) output_.presume_own(design);
  if (!designs.empty()) output_.presume_own("roofline.svg");
  output_.check(always_written);
  note_sweep_begun(folder);
}

void ResultsFolder::take_sources() {
  output_.check(always_written);
  sign_results(output_, study_);
}

void ResultsFolder::append_to_recommended(const fs::path& file, std::string_view bytes) {
  output_.append("recommended" / file, bytes);
}

void ResultsFolder::add_sweep(const Plan& plan, const Sweep& sweep) {
  const auto add_design = [&](const Point& point, const fs::path& file) {
    output_.append(file, design_text(point, plan, path() / file.parent_path()));
  };
  if (const auto& index = sweep.highlights.recommended) {
    add_design(sweep.front[*index], "recommended/design.yaml");
    output_.add_lasting(
        in_subfolder("recommended", tuning_files(sweep.front[*index].design->network())));
  }
  add({{"pareto.svg", svg_of(pareto_chart(plan, sweep))},
       {"pareto.csv", csv_of(front_json(sweep))},
       {"report.html", sweep_page(plan, sweep)}});
  if (const auto roofline = roofline_chart(plan, sweep))
    output_.append("roofline.svg", svg_of(*roofline));
  for (const Point& point : sweep.front) add_design(point, "designs/" + point.id + ".yaml");
  if (sweep.configured) add_design(*sweep.configured, "designs/config.yaml");
  for (const Variant& variant : plan.variants)
    output_.add_lasting(in_subfolder("designs", tuning_files(variant.design->network())));
}

std::vector<std::string> ResultsFolder::commit() {
  std::vector<std::string> warnings = output_.commit();
  note_sweep_finished(path());
  return warnings;
}

}  // namespace dse
