#include <doctest/doctest.h>

#include <algorithm>
#include <regex>

#include "tests/dse/cli/results.hpp"
#include "tests/support/study_folder.hpp"

namespace dse::testing {
namespace {

const std::string small_study =
    with_data + "precision: {weights: [6, 8]}\ndataflow: {parallel: [1, 2], multiplier: dsp}\n";

TEST_CASE("the shipped example, end to end") {
  const ScratchDir folder;
  const Json report = json_of(folder, {"sweep", "cifar10.yaml"});
  const fs::path results = folder.path() / "results/cifar10";
  const std::vector<Row> rows = read_rows(results);
  REQUIRE(rows.size() >= 20);
  CHECK(report.at("front").size() == rows.size());
  CHECK(report.at("bound") == 0);
  CHECK(std::stod(rows.back().at("latency_us")) >= 20 * std::stod(rows.front().at("latency_us")));
  for (const char* plot : {"pareto.svg", "roofline.svg"})
    CHECK(read_file(results / plot).ends_with("</svg>\n"));
  for (const char* architecture : {"dataflow", "array"})
    CHECK(std::ranges::count(rows, architecture,
                             [](const Row& row) { return row.at("architecture"); }) >= 10);
  check_none_dominated(rows);

  // 90% of a PYNQ-Z1.
  const std::map<std::string, int> limits{
      {"lut", 47'880}, {"ff", 95'760}, {"dsp", 198}, {"bram18", 252}, {"uram", 0}};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    for (const auto& [name, limit] : limits) CHECK(std::stoi(rows[index].at(name)) <= limit);
    CHECK(std::stod(rows[index].at("top1")) >= 0.7);
    if (index % 10 == 0) check_reproduced(folder, results, rows[index]);
  }

  for (const char* role : {"fastest", "smallest", "recommended"}) {
    const std::string design = results / "designs" / (report.at(role).get<std::string>() + ".yaml");
    json_of(folder, {"infer", design, "--set", "data.limit=3", "--output", "reference.npy"});
    json_of(folder, {"simulate", design, "--set", "data.limit=3", "--output", "simulated.npy",
                     "--stall-seed", "1"});
    CHECK(read_file(folder.path() / "simulated.npy") == read_file(folder.path() / "reference.npy"));
  }
}

TEST_CASE("a residual network's results are the same bytes on 1 and 8 threads, and reproduce") {
  const StudyFolder folder;
  folder.study(small_study);
  for (const char* threads : {"1", "8"})
    json_of(folder,
            {"sweep", "study.yaml", "--simulate", "8", "--threads", threads, "--out", threads});
  CHECK(files_in(folder.path() / "1") == files_in(folder.path() / "8"));

  const std::vector<Row> rows = read_rows(folder.path() / "1");
  check_none_dominated(rows);
  for (std::size_t index = 0; index < rows.size(); index += 3)
    check_reproduced(folder, "1", rows[index]);
}

TEST_CASE("ResNet-8's 10^28 designs are searched" * needs_reference()) {
  const ScratchDir folder;
  const fs::path model = reference_dir() / "models/cifar10_resnet8_mlperf_tf2onnx";
  const Json report = json_of(folder, {"sweep", model / "ic.onnx", "--simulate", "1", "--set",
                                       "data.images=" + (model / "input.npy").string()});
  CHECK(report.at("designs_in_space") > 1e28);
  CHECK(report.at("front").size() >= 20);
  CHECK(report.at("bound") <= 0.01);
}

TEST_CASE("on a roomy board, the fastest design is near the bound" * needs_reference()) {
  const ScratchDir folder;
  const fs::path model = reference_dir() / "models/qonnx_cifar10_resnet8_w8a8/resnet8.onnx";
  const Json report =
      json_of(folder, {"sweep", model, "--simulate", "0", "--set", "board=alveo-u250"});
  const double bound_us = report.at("bounds").at("dataflow").at("latency_us");
  const double fastest_us = report.at("front").at(0).at("latency_us");
  CHECK(fastest_us >= bound_us);
  CHECK(fastest_us <= 1.12 * bound_us);
}

TEST_CASE("a slow design of SqueezeNet needs no DSPs and no URAM" * needs_reference()) {
  const ScratchDir folder;
  const fs::path model = reference_dir() / "models/squeezenet11_fp16/SqueezeNet_fp16.onnx";
  const Json report = json_of(folder, {"sweep", model, "--simulate", "0", "--set", "board=zcu104"});
  for (const char* resource : {"dsp", "uram"}) {
    CAPTURE(resource);
    CHECK(std::ranges::any_of(report.at("front"),
                              [&](const Json& point) { return point.at(resource) == 0; }));
  }
}

TEST_CASE("with a limit on accuracy, searched widths join the front and keep their top-1") {
  const StudyFolder folder;
  folder.write_labelled_images(2000);
  folder.study(with_data +
               "precision: {weights: [2, 10], activations: 10}\nlimits: {accuracy_drop: 0.05}\n"
               "dataflow: {parallel: 1, multiplier: dsp, convolution: im2col}");
  for (const char* threads : {"1", "3"}) {
    const ProgramRun run = run_dse(
        folder, {"sweep", "study.yaml", "--simulate", "1", "--threads", threads, "--out", threads});
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK(run.out.c_str() == Contains("on 1,500 held-out images, as is the drop"));
    CHECK(run.err.find("too few") == std::string::npos);
  }
  CHECK(files_in(folder.path() / "1") == files_in(folder.path() / "3"));
  CHECK(read_file(folder.path() / "1/pareto.svg").c_str() == Contains("weight bits in all"));

  const std::vector<Row> rows = read_rows(folder.path() / "1");
  check_none_dominated(rows);
  std::map<std::string, Row> precisions;
  for (const Row& row : rows) precisions[row.at("precision")] = row;
  CHECK_FALSE(precisions.contains("w2 a10"));
  CHECK(precisions.begin()->first.starts_with("mixed"));
  CHECK(precisions.at("w10 a10").at("weight_bits") ==
        std::to_string(10 * (72 + 144 + 24 + 216 + 80)));
  for (const auto& [precision, row] : precisions) {
    const Json run = json_of(folder, {"infer", "1/designs/" + row.at("design") + ".yaml"});
    CHECK(run.at("top1").dump() == row.at("top1"));
    CHECK(run.at("top1") >= 0.95);
  }
}

TEST_CASE("200 images are too few for a limit of one point, and the sweep says so") {
  const StudyFolder folder;
  folder.write_labelled_images(200);
  folder.study(with_data + "limits: {accuracy_drop: 0.01}\ndataflow: {reuse: 4, parallel: 1}");
  const ProgramRun run = run_dse(folder, {"sweep", "study.yaml", "--simulate", "0"});
  CHECK(run.err.c_str() == Contains("warning: 150 held-out images are too few"));
  CHECK(run.out.c_str() == Contains("met, unconfirmed"));
  CHECK(run.out.find(" confirmed") == std::string::npos);
}

TEST_CASE("on the CIFAR-10 test set, the search beats every uniform width" * needs_reference()) {
  const Json accuracy =
      json_of({}, {"sweep", "cifar10-precision.yaml", "--simulate", "0", "--set",
                   "data.folder=" + (reference_dir() / "data/cifar-10").string(), "--set",
                   "limits.accuracy_drop=0.01", "--set", "precision.weights=[3, 4, 5, 8]", "--set",
                   "dataflow={reuse: 144, parallel: 1}"})
          .at("accuracy");
  std::map<bool, int> fewest_bits{{false, 1 << 30}, {true, 1 << 30}};
  for (const auto& [precision, entry] : accuracy.items()) {
    if (entry.at("top1") < entry.at("float_top1").get<double>() - 0.01) continue;
    int& fewest = fewest_bits[precision.starts_with("mixed")];
    fewest = std::min<int>(fewest, entry.at("weight_bits"));
  }
  CHECK(accuracy.at("w3 a8").at("meets_limit") == false);
  CHECK(fewest_bits[false] <= 5 * 42'160);
  CHECK(fewest_bits[true] < fewest_bits[false]);
}

TEST_CASE("the shipped layer list is explored without weights") {
  const ScratchDir folder;
  const Json report =
      json_of(folder, {"sweep", "small-resnet-study.yaml", "--simulate", "2", "--out", "out"});
  CHECK(report.at("has_weights") == false);
  CHECK(report.at("front").at(0).at("top1").is_null());
  CHECK(read_file(folder.path() / "out/pareto.svg").c_str() == Contains("accuracy unknown"));
  const std::vector<Row> rows = read_rows(folder.path() / "out");
  REQUIRE(rows.size() >= 10);
  for (const Row& row : {rows.front(), rows.back()}) {
    CHECK(row.at("top1").empty());
    check_reproduced(folder, "out", row);
  }
}

TEST_CASE("earlier results stay whole after bad input, and when nothing fits") {
  const StudyFolder folder;
  folder.study(small_study);
  json_of(folder, {"sweep", "study.yaml", "--simulate", "0"});
  const auto earlier = files_in(folder.path() / "results");
  folder.write("cut.onnx", read_file(folder.path() / "net.onnx").substr(0, 100));

  const std::vector<std::tuple<const char*, int, const char*>> cases{
      {"dataflow.resue=3", 2, "did you mean 'reuse'?"},
      {"layers.first.reuse=64", 2, "the legal values are 1, 2, 3, 4, 6, "},
      {"model=cut.onnx", 2, "cut.onnx"},
      {"data.images=gone.npy", 2, "gone.npy"},
      {"limits.utilization=0.001", 1, "no design fits. The nearest miss is at "},
      {"limits.fps=1e9", 1, "no design that fits meets the limits"}};
  for (const auto& [setting, status, message] : cases) {
    const ProgramRun run = run_dse(folder, {"sweep", "study.yaml", "--set", setting});
    CHECK(run.status == status);
    CHECK(run.err.c_str() == Contains(message));
    CHECK(files_in(folder.path() / "results") == earlier);
  }
}

TEST_CASE("a front that loses designs which might deadlock is not called exact") {
  const ScratchDir folder;
  folder.write("join.yaml",
               "input: [16, 16, 3]\nlayers:\n"
               "- conv: {filters: 8, kernel: 3, padding: same, activation: relu, name: a}\n"
               "- conv: {filters: 8, kernel: 3, padding: same}\n- add: a\n");
  const auto sweep = [&](const char* depth) {
    return run_dse(folder, {"sweep", "join.yaml", "--simulate", "1", "--json", "--set",
                            std::string("dataflow.fifo_depth=") + depth});
  };
  CHECK(Json::parse(sweep("auto").out).at("bound") == 0);
  const ProgramRun shallow = sweep("36");
  CHECK(shallow.err.c_str() == Contains("might deadlock are left out unless they were simulated"));
  CHECK(Json::parse(shallow.out).at("bound") > 0);
}

TEST_CASE("a bound names its architecture and its clock where the study has several") {
  const ScratchDir folder;
  folder.write("net.yaml",
               "input: [15, 15, 5]\nlayers: [conv: {filters: 7, kernel: 1, stride: 2}]");
  const auto printed = [&](const char* setting) {
    return run_dse(folder, {"sweep", "net.yaml", "--simulate", "0", "--set", setting}).out;
  };
  CHECK(printed("clock_mhz=[100, 900]").c_str() == Contains(" us, even at 900 MHz; "));
  CHECK(printed("architecture=[dataflow, array]").c_str() == Contains("No dataflow design can"));
  const Json bounds = json_of(folder, {"sweep", "net.yaml", "--simulate", "0", "--set",
                                       "architecture=array", "--set", "clock_mhz=max"})
                          .at("bounds")
                          .at("array");
  CHECK(bounds.at("board_bound") > 0);
  CHECK(bounds.at("latency_us").is_null());
}

TEST_CASE("if only an array fits, the sweep says so, with about its latency") {
  const ScratchDir folder;
  folder.write("wide.yaml", "input: [1, 1, 2048]\nlayers: [dense: 2048]");
  const ProgramRun run = run_dse(folder, {"sweep", "wide.yaml"});
  CHECK(run.status == 1);
  std::smatch advice;
  REQUIRE(std::regex_search(run.err, advice,
                            std::regex("does fit, at about ([0-9,]+) us .* --set '(.*)'")));
  std::string digits = advice[1];
  std::erase(digits, ',');
  const Json report =
      json_of(folder, {"sweep", "wide.yaml", "--simulate", "0", "--set", advice[2].str()});
  CHECK(report.at("front").at(0).at("latency_us").get<double>() ==
        doctest::Approx(std::stod(digits)).epsilon(0.05));
}

TEST_CASE("an Intel part adds ALMs and RAM blocks, and leaves bram18 empty") {
  const StudyFolder folder;
  folder.study(small_study + "board: de10-nano");
  json_of(folder, {"sweep", "study.yaml", "--simulate", "0", "--out", "out"});
  const Row row = read_rows(folder.path() / "out").at(0);
  CHECK(row.at("bram18").empty());
  const Json resources = json_of(folder, {"estimate", "out/designs/d001.yaml"}).at("resources");
  CHECK(resources.at("bram18").is_null());
  for (const char* name : {"alm", "ram_blocks"}) CHECK(resources.at(name).dump() == row.at(name));
}

TEST_CASE("designs whose bypass is too shallow are reported, and stay off the front") {
  const StudyFolder folder;
  folder.study(with_data + "dataflow: {parallel: 1}\nlayers: {join: {fifo_depth: 1}}\n");
  const ProgramRun single = run_dse(folder, {"simulate", "study.yaml"});
  CHECK(single.status == 1);
  CHECK(single.err.c_str() == Contains("set layers.join.fifo_depth"));

  for (const char* simulations : {"0", "48"}) {
    CHECK(run_dse(folder, {"sweep", "study.yaml", "--simulate", simulations, "--out", "out"})
              .err.c_str() == Contains("designs that deadlock are left out"));
    for (const Row& row : read_rows(folder.path() / "out")) CHECK(row.at("source") == "simulated");
  }
}

int shell_status(const ScratchDir& folder, const std::string& command) {
  const fs::path programs = fs::canonical("/proc/self/exe").parent_path();
  const std::string line = "cd " + shell_quoted(folder.path()) +
                           " && export XDG_CACHE_HOME=$PWD/cache PATH=" + shell_quoted(programs) +
                           ":$PATH && {\n" + command + "\n} >shell.log 2>&1";
  const int outcome = std::system(line.c_str());
  return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -1;
}

TEST_CASE("a full disk is status 2, however much there is to print") {
  const StudyFolder folder;
  folder.study("");
  for (const char* command : {"dse estimate study.yaml", "dse simulate study.yaml --json",
                              "dse inspect cifar10.yaml --json"}) {
    CHECK_MESSAGE(shell_status(folder, std::string(command) + " >/dev/full") == 2, command);
  }
}

/// The product's own commands in a page's `sh` blocks.
Words commands_in(const fs::path& page) {
  Words commands;
  bool in_block = false;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (line.starts_with("```")) in_block = line == "```sh";
    const auto begins_it = [&](const char* start) { return line.starts_with(start); };
    if (!commands.empty() && commands.back().ends_with('\\')) {
      commands.back() += '\n' + line;
    } else if (in_block && (begins_it("dse ") || begins_it("./run ")) &&
               std::ranges::none_of(
                   std::array{"./run test", "./run lint", "./run bench", "./run validate"},
                   begins_it)) {
      commands.push_back(line);
    }
  }
  return commands;
}

TEST_CASE("every command in the manual runs") {
  const ScratchDir folder;
  fs::create_symlink(fs::canonical("/proc/self/exe").replace_filename("dse"),
                     folder.path() / "run");
  fs::create_directory_symlink(source_dir() / "configs", folder.path() / "configs");
  int count = 0;
  for (const char* page :
       {"README.md", "docs/commands.md", "docs/choosing.md", "docs/studies.md", "docs/fidelity.md",
        "docs/hls4ml.md", "docs/verification.md", "docs/array.md", "docs/coprocessor.md",
        "docs/training.md", "docs/clocks.md", "docs/cores.md", "docs/energy.md"}) {
    if (!fs::exists(source_dir() / page)) continue;
    for (const std::string& command : commands_in(source_dir() / page)) {
      const int status = shell_status(folder, command);
      CHECK_MESSAGE(status == 0, command, "\n", read_file(folder.path() / "shell.log"));
      ++count;
    }
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace dse::testing
