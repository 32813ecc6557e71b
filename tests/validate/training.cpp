#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "dse/architectures/training/sweep.hpp"
#include "dse/architectures/training/trainer.hpp"
#include "tests/validate/errors.hpp"
#include "tests/validate/public_models.hpp"
#include "tests/validate/sections.hpp"

namespace dse::testing {
namespace {

training::TrainingStudy on_mnist(const std::string& name) {
  return training::read_training_study(
      name, {"data.folder=" + in_quotes((reference_folder() / "data/mnist").string())});
}

/// For each seed, the top-1 after each epoch in percent; 0 once it has diverged.
std::vector<std::vector<double>> learnt(const training::TrainingStudy& study,
                                        const training::TrainingData& data,
                                        const training::TrainingFormat& format, int seeds) {
  std::vector<std::vector<double>> runs(seeds, std::vector<double>(study.recipe.epochs));
  tbb::parallel_for(0, seeds, [&](int seed) {
    training::Recipe recipe = study.recipe;
    recipe.seed = seed;
    const training::StepPlan plan =
        plan_step(study.network, recipe.roles, format, recipe.optimiser, recipe.batch);
    training::Trainer trainer(plan, recipe, data);
    for (double& top1 : runs[seed]) {
      if (trainer.run_epoch()) break;
      top1 = 100 * trainer.epochs().back().top1;
    }
  });
  return runs;
}

std::vector<double> sorted_after(const std::vector<std::vector<double>>& runs, int epoch) {
  std::vector<double> found(runs.size());
  std::ranges::transform(runs, found.begin(),
                         [&](const std::vector<double>& run) { return run.at(epoch - 1); });
  std::ranges::sort(found);
  return found;
}

bool report_top1(const std::string& what, const std::vector<double>& sorted, double least) {
  const double median = sorted[sorted.size() / 2];
  return report(what,
                fmt::format("{:.2f}% ({:.2f} to {:.2f})", median, sorted.front(), sorted.back()),
                least > 0 ? fmt::format("{}%", least) : "", median >= least);
}

void report_other_formats(const training::TrainingStudy& study,
                          const training::TrainingData& data) {
  for (const training::TrainingFormat& format : std::span(study.swept.formats).subspan(1))
    report(fmt::format("seed 0 in {}", to_string(format)),
           fmt::format("{:.2f}%", learnt(study, data, format, 1).front().back()), "", true);
}

std::string counts_text(const Resources& used) {
  return fmt::format("{} LUT, {} FF, {} DSP, {} BRAM18", used.lut, used.ff, used.dsp, used.bram);
}

bool report_adam() {
  const training::TrainingStudy study = on_mnist("mnist-adam.yaml");
  const training::TrainingData data = load_training_data(study);
  const auto runs = learnt(study, data, study.own.formats.front(), 5);
  start_report("mnist-adam.yaml on all of MNIST");
  bool met = true;
  for (const auto& [epoch, least] : {std::pair{1, 89}, {5, 91}, {10, 93}})
    met &= report_top1(fmt::format("top-1 after {} epochs, the median of 5 seeds", epoch),
                       sorted_after(runs, epoch), least);
  report_other_formats(study, data);
  const training::TrainingPoint point =
      simulated(estimate_training(first_design(study), data.training.images.count));
  const training::StepPlan& plan = *point.design.plan;
  report("an epoch: pipelined, in sequence, and the kernel alone",
         fmt::format("{:.2f} s, {:.2f} s, {:.2f} s", point.epoch_seconds(),
                     point.seconds(1875 * point.step.latency),
                     point.seconds(1875 * point.step.kernel_cycles(plan))),
         "", true);
  report("the test set: pipelined, and the kernel alone",
         fmt::format("{:.2f} s, {:.2f} s", point.seconds(313 * point.inference.interval),
                     point.seconds(313 * point.inference.kernel_cycles(plan))),
         "", true);
  report("resources", counts_text(point.resources()), "", true);
  report("for inference alone", counts_text(point.inference_resources), "", true);
  return met;
}

training::TrainingSweep sweep_without_data(const training::TrainingStudy& study) {
  return sweep_training(study, nullptr, 1000, [](std::string_view, double) {});
}

/// The paper's Tables 1, 2 and 4.
struct PublishedLenet {
  std::string study;
  double least_top1 = 0;
  double dsp = 0;
  double bram = 0;
  double training_ms = 0;
  double inference_ms = 0;
};

bool report_lenet(const PublishedLenet& paper) {
  const training::TrainingStudy study = on_mnist(paper.study);
  const training::TrainingData data = load_training_data(study);
  start_report(paper.study + " on all of MNIST");
  bool met = report_top1(
      fmt::format("top-1 after {} epochs, the median of 5 seeds", study.recipe.epochs),
      sorted_after(learnt(study, data, study.own.formats.front(), 5), study.recipe.epochs),
      paper.least_top1);
  report_other_formats(study, data);

  const training::TrainingSweep sweep = sweep_without_data(study);
  const training::TrainingPoint& own = sweep.own.value();
  const auto compare = [&](const char* what, double ours, double theirs, double least,
                           double most) {
    met &= report(what, fmt::format("{:.3g}, {:.2f}x the paper's {}", ours, ours / theirs, theirs),
                  fmt::format("{}x to {}x", least, most),
                  ours >= least * theirs && ours <= most * theirs);
  };
  report("resources", counts_text(own.resources()), "", true);
  compare("DSP", static_cast<double>(own.resources().dsp), paper.dsp, 0.75, 1.25);
  compare("BRAM18", static_cast<double>(own.resources().bram), paper.bram, 0.75, 1.25);
  compare("ms to train on an image", 1e3 * own.seconds(own.step.interval), paper.training_ms, 0.5,
          2);
  compare("ms to infer one", 1e3 * own.seconds(own.inference.interval), paper.inference_ms, 0.5, 2);
  // Beside narrower formats, few designs in float32 are on the front.
  const training::TrainingPoint fastest =
      sweep_without_data(
          training::read_training_study(paper.study, {"train.sweep.precision=float32"}))
          .front.front();
  const double fastest_ms = 1e3 * fastest.seconds(fastest.step.interval);
  met &=
      report("the fastest swept design in float32",
             fmt::format("{:.3g} ms, {:.1f}x as fast", fastest_ms, paper.training_ms / fastest_ms),
             "5x", 5 * fastest_ms <= paper.training_ms);
  Errors errors;
  for (const training::TrainingPoint& point : sweep.front)
    errors.add(estimate_step(point.design, true).interval, point.step.interval);
  return report(
             fmt::format("estimate against SystemC, on the front's {} designs", sweep.front.size()),
             errors.text(), "median 3%, worst 10%", errors.within(0.03, 0.1)) &&
         met;
}

}  // namespace

bool validate_training() {
  if (reference_folder().empty()) return true;
  bool met = report_adam();
  met &= report_lenet({"lenet-3.3.yaml", 95.7, 134, 419, 19.2, 3.31});
  return report_lenet({"lenet-2.22.yaml", 0, 103, 27, 1.03, 0.65}) && met;
}

}  // namespace dse::testing
