#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dse::testing {

/// A public model of the reference folder.
struct PublicModel {
  std::string name;
  std::filesystem::path file;
  std::filesystem::path weights;  ///< where they are a file of their own
  std::filesystem::path images;   ///< none for a model whose input was made smaller
};

/// Empty without DSE_REFERENCE_DIR.
std::filesystem::path reference_folder();
const std::vector<PublicModel>& public_models();

}  // namespace dse::testing
