#include "dse/emit/files.hpp"

#include <algorithm>
#include <sstream>

#include "models/support/error.hpp"
#include "models/support/files.hpp"
#include "models/support/process.hpp"

namespace dse {
namespace {

namespace fs = std::filesystem;

/// Lists what was written, a path to a line.
constexpr auto list_name = ".dse-files";

void remove_earlier_files(const fs::path& folder) {
  if (!fs::exists(folder / list_name)) return;
  std::istringstream lines(read_file(folder / list_name));
  for (std::string line; std::getline(lines, line);) {
    const fs::path file = line;
    if (file.is_relative() && std::ranges::count(file, "..") == 0 &&
        fs::is_regular_file(folder / file))
      fs::remove(folder / file);
  }
}

}  // namespace

void write_files(const Files& files, const fs::path& folder) {
  try {
    fs::create_directories(folder);
    const TemporaryFolder draft(folder);
    std::string list;
    for (const auto& [path, text] : files) {
      write_file(draft.path() / path, text);
      fs::create_directories((folder / path).parent_path());
      list += path.string() + '\n';
    }
    remove_earlier_files(folder);
    write_file(folder / list_name, list);
    for (const auto& [path, text] : files) fs::rename(draft.path() / path, folder / path);
  } catch (const fs::filesystem_error& error) {
    throw InputError({folder},
                     "cannot write here: " + error.code().message() + "; choose another --out");
  }
}

}  // namespace dse
