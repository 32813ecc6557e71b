#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dse::testing {

/// A public model of the reference folder.
struct PublicModel {
  std::string name;
  std::filesystem::path folder;
  std::filesystem::path file;
};

/// Empty without DSE_REFERENCE_DIR.
std::filesystem::path reference_folder();
std::vector<PublicModel> public_models();

/// Prints a row of a Markdown table of measured values and targets. Returns `is_met`.
bool report(const std::string& what, const std::string& measured, const std::string& target,
            bool is_met);
void start_report(const std::string& title);

// Each prints its tables, and says whether all its targets are met.
bool validate_estimates();
bool validate_rtl();
bool compare_with_finn();

}  // namespace dse::testing
