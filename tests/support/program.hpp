#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "models/support/files.hpp"
#include "tests/support/paths.hpp"

namespace dse::testing {

struct ProgramRun {
  int status = 0;  ///< 128 and more for a signal
  std::string out;
  std::string err;
};

inline std::string shell_quoted(const std::string& word) {
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

/// Runs the dse that was built beside this test, in `folder`.
inline ProgramRun run_dse(const ScratchDir& folder, const std::vector<std::string>& arguments) {
  const auto program = std::filesystem::canonical("/proc/self/exe").replace_filename("dse");
  const ScratchDir streams;
  const auto out = streams.path() / "out";
  const auto err = streams.path() / "err";
  std::string command = "cd " + shell_quoted(folder.path()) + " && " + shell_quoted(program);
  for (const std::string& argument : arguments) command += " " + shell_quoted(argument);
  command += " >" + shell_quoted(out) + " 2>" + shell_quoted(err);
  const int outcome = std::system(command.c_str());
  return {WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome), read_file(out),
          read_file(err)};
}

}  // namespace dse::testing
