#include "dse/emit/files.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "models/support/error.hpp"
#include "models/support/files.hpp"
#include "models/support/process.hpp"

namespace dse {
namespace {

namespace fs = std::filesystem;

/// Lists what was written, a path to a line.
constexpr auto list_name = ".dse-files";

std::set<fs::path> earlier_files(const fs::path& folder) {
  std::set<fs::path> files;
  std::istringstream lines(fs::exists(folder / list_name) ? read_file(folder / list_name) : "");
  for (std::string line; std::getline(lines, line);) {
    const fs::path file = line;
    if (file.is_relative() && std::ranges::count(file, "..") == 0 &&
        fs::is_regular_file(folder / file))
      files.insert(file);
  }
  return files;
}

}  // namespace

void write_files(const Files& files, const fs::path& folder) {
  try {
    fs::create_directories(folder);
    const TemporaryFolder draft(folder);
    const std::set<fs::path> earlier = earlier_files(folder);
    std::string list;
    for (const auto& [path, text] : files) {
      if (fs::exists(folder / path) && !earlier.contains(path)) {
        throw InputError({folder / path},
                         "dse did not write this file, and will not replace it; move it, or choose "
                         "another --out");
      }
      write_file(draft.path() / path, text);
      fs::create_directories((folder / path).parent_path());
      list += path.string() + '\n';
    }
    for (const fs::path& path : earlier) fs::remove(folder / path);
    write_file(folder / list_name, list);
    for (const auto& [path, text] : files) fs::rename(draft.path() / path, folder / path);
  } catch (const fs::filesystem_error& error) {
    throw InputError({folder},
                     "cannot write here: " + error.code().message() + "; choose another --out");
  }
}

}  // namespace dse
