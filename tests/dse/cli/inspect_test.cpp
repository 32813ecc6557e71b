#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace dse::testing {
namespace {

using doctest::Contains;
using Json = nlohmann::json;

TEST_CASE("inspect gives the shipped study's layers, formats and factors") {
  const ProgramRun run = run_dse({}, {"inspect", "cifar10.yaml", "--json"});
  REQUIRE(run.status == 0);
  const Json report = Json::parse(run.out);
  CHECK(report.at("macs") ==
        1024 * 16 * (27 + 144) + 256 * 32 * (144 + 288) + 64 * (64 * 288 + 32 * 64) + 512 * 10);

  const Json& first = report.at("layers").at(1);
  CHECK(first.at("name") == "conv1");
  CHECK(first.at("shape") == Json{32, 32, 16});
  CHECK(first.at("parameters") == 27 * 16 + 16);
  CHECK(first.at("parallel") == Json{1, 2, 4, 8, 16, 32});
  CHECK(first.at("reuse").back() == 27 * 16);
  CHECK(first.at("winograd").at("reuse") == Json{1, 2, 3, 4, 6, 8, 12, 16, 24, 48});
  CHECK(first.at("formats").at(0).at("weights").get<std::string>().starts_with("fixed<6,"));
  CHECK(first.at("formats").at(1).at("precision") == "w8 a8");

  const Json& pointwise = report.at("layers").at(8);
  CHECK(pointwise.at("winograd").is_null());
  CHECK(pointwise.at("winograd_obstacle").get<std::string>().c_str() == Contains("1x1"));
}

TEST_CASE("inspect shows a bare model in float") {
  const ProgramRun run = run_dse({}, {"inspect", source_dir() / "configs/networks/cifar10.onnx"});
  CHECK(run.status == 0);
  CHECK(run.out.c_str() == Contains("conv 3x3 relu"));
  CHECK(run.out.c_str() == Contains("7,656,448"));
  CHECK(run.out.c_str() == Contains("float32 throughout"));
  CHECK(run.out.c_str() == Contains("does not apply: its kernel is 1x1"));
}

}  // namespace
}  // namespace dse::testing
