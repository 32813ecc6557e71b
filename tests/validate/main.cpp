// Usage: validate [estimates] [rtl] [finn]

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "tests/validate/sections.hpp"

namespace dse::testing {

std::filesystem::path reference_folder() {
  const char* folder = std::getenv("DSE_REFERENCE_DIR");
  return folder != nullptr ? folder : "";
}

std::vector<PublicModel> public_models() {
  if (reference_folder().empty()) return {};
  std::vector<PublicModel> models{{"resnet8", "cifar10_resnet8_mlperf_tf2onnx", "ic.onnx"},
                                  {"vgglike", "cifar10_vgglike_pytorch", "ImageClassifier.onnx"},
                                  {"lenet", "lenet_pytorch_op11", "lenet.onnx"},
                                  {"mnist8", "mnist8_cntk", "model.onnx"},
                                  {"jet", "hls4ml_jet_3layer_keras", "three_layer_keras.onnx"},
                                  {"conv1d", "hls4ml_conv1d_small", "conv1d_small_keras.onnx"}};
  for (PublicModel& model : models) {
    model.folder = std::filesystem::absolute(reference_folder()) / "models" / model.folder;
    model.file = model.folder / model.file;
  }
  return models;
}

void start_report(const std::string& title) {
  fmt::print("\n{}\n\n| what | measured | target |\n|---|---|---|\n", title);
}

bool report(const std::string& what, const std::string& measured, const std::string& target,
            bool is_met) {
  fmt::print("| {} | {}{} | {} |\n", what, measured, is_met ? "" : " (missed)", target);
  return is_met;
}

}  // namespace dse::testing

int main(int argc, char** argv) {
  using namespace dse::testing;
  const std::span wanted(argv + 1, argv + argc);
  if (reference_folder().empty())
    fmt::print("Without DSE_REFERENCE_DIR, seeded networks stand in for the public ones.\n");
  bool all_met = true;
  try {
    for (const auto& [name, run] : {std::pair{std::string_view("estimates"), &validate_estimates},
                                    {"rtl", &validate_rtl},
                                    {"finn", &compare_with_finn}}) {
      if (wanted.empty() || std::ranges::count(wanted, name) > 0) all_met &= run();
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
  return all_met ? 0 : 1;
}
