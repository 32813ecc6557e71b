// The co-verification paper's two networks, through every level.

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "models/support/error.hpp"
#include "tests/support/readme.hpp"
#include "tests/validate/sections.hpp"

namespace dse::testing {
namespace {

nlohmann::json dse_json(const TemporaryFolder& folder, const std::string& words) {
  const ProgramResult run = run_program(
      {"sh", "-c",
       fmt::format("{} {} --images 100 --json 2>/dev/null", shell_quoted(dse_program()), words)},
      folder.path());
  return nlohmann::json::parse(run.output);
}

nlohmann::json through_hls(const std::string& study, const std::string& flag) {
  const TemporaryFolder folder;
  dse_json(folder, fmt::format("emit {} --to hls --out .", study));
  const ProgramResult run = run_readme(folder.path());
  ensure(run.succeeded, run.output);
  return dse_json(folder, fmt::format("verify {} {} dumps", study, flag));
}

double least_similarity(const nlohmann::json& verdict) {
  double least = 1;
  for (const nlohmann::json& layer : verdict.at("layers"))
    least = std::min(least, layer.at("design_vs_software").at("similarity").get<double>());
  return least;
}

bool report_bits(const std::string& what, const nlohmann::json& verdict) {
  std::int64_t bits = 0;
  for (const nlohmann::json& layer : verdict.at("layers"))
    bits += layer.at("wrong_bits").get<std::int64_t>();
  return report(what, std::to_string(bits), "0", verdict.at("passed"));
}

}  // namespace

bool validate_papers() {
  start_report("The co-verification studies, on 100 images");
  const TemporaryFolder folder;
  bool met = true;
  for (const std::string name : {"lenet", "cifar10-quick"}) {
    const double in_float = least_similarity(through_hls(name + "-float.yaml", "--design"));
    met &= report(name + ": least similarity of the HLS in float", fmt::format("{:.6f}", in_float),
                  "0.9999", in_float >= 0.9999);
    const std::string study = name + ".yaml";
    const auto start = std::chrono::steady_clock::now();
    const nlohmann::json systemc = dse_json(folder, "verify " + study);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    report(name + ": least similarity in fixed point",
           fmt::format("{:.3f}", least_similarity(systemc)), "none", true);
    met &= report(name + ": seconds against SystemC", fmt::format("{:.1f}", time.count()), "10",
                  time.count() <= 10);
    met &= report_bits(name + ": wrong bits in SystemC", systemc);
    met &=
        report_bits(name + ": wrong bits in the HLS testbench", through_hls(study, "--hardware"));
    met &= report_bits(name + ": wrong bits in Verilator",
                       dse_json(folder, "verify " + study + " --hardware verilator"));
  }
  return met;
}

}  // namespace dse::testing
