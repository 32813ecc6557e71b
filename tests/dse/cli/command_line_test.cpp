#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace dse::testing {
namespace {

using doctest::Contains;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

TEST_CASE("help and the version go to standard output") {
  const ScratchDir folder;
  for (const Words& words : {Words{"--help"}, Words{"inspect", "--help"}, Words{"infer", "-h"}}) {
    const ProgramRun run = run_dse(folder, words);
    CHECK(run.status == 0);
    CHECK(run.out.c_str() == Contains("Example:\n  dse "));
  }
  CHECK(run_dse(folder, {"--version"}).out.starts_with("dse 0."));
}

TEST_CASE("bad flags and bad input end with status 2 and a message") {
  const ScratchDir folder;
  const std::vector<std::pair<Words, const char*>> cases{
      {{}, "name a command first"},
      {{"inspcet", "cifar10.yaml"}, "did you mean 'inspect'?"},
      {{"inspect"}, "file is required"},
      {{"inspect", "cifar10.yaml", "--fast"}, "--fast"},
      {{"inspect", "cifar10.yaml", "--threads", "0"}, "--threads"},
      {{"infer", "cifar10.yaml", "--output", ""}, "--output: is empty"},
      {{"inspect", "gone.yaml"}, "gone.yaml: error: cannot read"},
      {{"inspect", "gone\xff.onnx"}, "cannot find"},
      {{"inspect", "."}, "this is a folder"},
      {{"inspect", std::string(300, 'x')}, "too long"},
      {{"inspect", "--set", "board=pynq-z9", "cifar10.yaml"}, "--set board=pynq-z9: error:"},
      {{"infer", "cifar10.yaml"}, "still open: precision.weights, dataflow.reuse"},
  };
  for (auto [words, message] : cases) {
    const ProgramRun text = run_dse(folder, words);
    CHECK(text.status == 2);
    CHECK(text.err.c_str() == Contains(message));
    CHECK(text.out.empty());

    words.emplace_back("--json");
    const ProgramRun json = run_dse(folder, words);
    CHECK(json.status == 2);
    CHECK(Json::parse(json.out).at("error").get<std::string>().c_str() == Contains(message));
  }
}

TEST_CASE("a study in the working folder comes before a shipped one") {
  const ScratchDir folder;
  folder.write("cifar10.yaml", "modle: x");
  CHECK(run_dse(folder, {"inspect", "cifar10.yaml"}).err ==
        "cifar10.yaml:1:1: error: unknown key 'modle'; did you mean 'model'?\n");
}

}  // namespace
}  // namespace dse::testing
