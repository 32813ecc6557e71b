#include "models/formats/picture_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "models/formats/dimensions.hpp"
#include "models/formats/labels.hpp"
#include "models/formats/picture.hpp"
#include "models/formats/spelling.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {
namespace fs = std::filesystem;

constexpr int max_entries = 200'000;

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name == "__MACOSX";
}

/// Passing over these in silence would put a list of labels out of step.
bool is_other_picture(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".avif", ".bmp", ".gif", ".heic", ".pgm", ".ppm", ".tif", ".tiff", ".webp"});
  return std::ranges::count(extensions, lowercase(path.extension().string())) > 0;
}

/// Pads each run of digits, so that 2.png sorts before 10.png.
std::string sort_key(const std::string& name) {
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    key += end == at ? name.substr(at, 1) : fmt::format("{:0>20}", name.substr(at, end - at));
    at = std::max(end, at + 1);
  }
  return key;
}

std::vector<fs::path> walk(const fs::path& folder) {
  std::set<std::pair<std::string, fs::path>> sorted;
  int entries = 0;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::follow_directory_symlink);
       entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (++entries > max_entries) {
      throw InputError({folder},
                       fmt::format("the folder is past the limit of {} files", max_entries));
    }
    if (is_hidden(path)) {
      entry.disable_recursion_pending();
    } else if (is_other_picture(path)) {
      throw InputError({path}, "only PNG and JPEG pictures can be read; convert or remove it");
    } else if (is_picture_file(path) && !entry->is_directory()) {
      const fs::path name = path.lexically_relative(folder);
      sorted.emplace(sort_key(name.string()), name);
    }
  }
  std::vector<fs::path> pictures;
  for (const auto& [key, name] : sorted) pictures.push_back(name);
  return pictures;
}

}  // namespace

std::vector<fs::path> find_pictures(const fs::path& folder) {
  try {
    return walk(folder);
  } catch (const fs::filesystem_error& error) {
    throw InputError({error.path1().empty() ? folder : error.path1()},
                     "cannot read: " + error.code().message());
  }
}

std::optional<Labels> classes_by_folder(const fs::path& folder,
                                        const std::vector<fs::path>& pictures) {
  if (std::ranges::none_of(pictures, &fs::path::has_parent_path)) return {};
  std::vector<std::string> names;
  for (const fs::path& picture : pictures) {
    if (std::distance(picture.begin(), picture.end()) != 2) {
      throw InputError({folder / picture},
                       "this picture is not directly in a class folder; name the folder that holds "
                       "the class folders, or give `labels`");
    }
    names.push_back(picture.parent_path().string());
  }
  // A class without pictures still takes its number.
  std::vector<std::string> classes;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !is_hidden(entry)) classes.push_back(entry.path().filename());
  }
  if (classes.size() == 1 && !are_numbers(classes)) return {};
  return class_numbers(names, classes);
}

std::vector<int> sample_pictures(const std::vector<fs::path>& pictures, std::size_t count) {
  std::map<fs::path, int> seen;
  std::vector<int> turns;
  for (const fs::path& picture : pictures) turns.push_back(seen[picture.parent_path()]++);
  Picks chosen = identity_picks(std::ssize(pictures));
  std::ranges::stable_sort(chosen, {}, [&](int index) { return turns[index]; });
  chosen.resize(std::min(count, chosen.size()));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace dse
