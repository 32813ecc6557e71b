#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dse {

/// A new folder that is removed, with all in it, when this goes.
class TemporaryFolder {
 public:
  TemporaryFolder() : TemporaryFolder(std::filesystem::temp_directory_path()) {}
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct ProgramResult {
  bool was_found = true;
  bool succeeded = false;
  std::string output;  ///< standard output and error together
};

/// Runs a program, found on PATH, without a shell, and waits for it. Safe from any thread.
ProgramResult run_program(std::vector<std::string> arguments,
                          const std::filesystem::path& folder = ".");

}  // namespace dse
