#pragma once

#include <filesystem>
#include <string>

#include "models/support/files.hpp"
#include "models/support/process.hpp"

namespace dse::testing {

/// The one that was built beside this program.
inline std::filesystem::path dse_program() {
  return std::filesystem::canonical("/proc/self/exe").replace_filename("dse");
}

inline std::string shell_quoted(const std::string& word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

/// The folder of the Python that ./run test installs, with hls4ml in it.
inline std::filesystem::path python_folder() {
  return dse_program().parent_path().parent_path() / "test-venv/bin";
}

/// Runs the first block of commands in an emitted project's README.
inline ProgramResult run_readme(const std::filesystem::path& project) {
  const std::string readme = read_file(project / "README.md");
  const std::size_t start = readme.find("```sh\n") + 6;
  return run_program({"sh", "-e", "-c",
                      "PATH=" + shell_quoted(python_folder()) + ":$PATH\n" +
                          readme.substr(start, readme.find("```", start) - start)},
                     project);
}

}  // namespace dse::testing
