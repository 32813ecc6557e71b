#include "models/support/cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "models/support/digest.hpp"
#include "models/support/error.hpp"
#include "models/support/files.hpp"

namespace dse {
namespace {

constexpr std::uintmax_t large_entry_bytes = 64 << 10;
constexpr std::uintmax_t most_bytes_of_a_kind = 500 << 20;

/// Other runs of dse may be deleting the same entries.
void drop_oldest(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    entries.emplace(entry.last_write_time(ignored), entry.path());
  std::uintmax_t total_bytes = 0;
  for (const auto& [time, file] : entries) {
    std::error_code is_gone;
    const std::uintmax_t bytes = std::filesystem::file_size(file, is_gone);
    if (!is_gone && (total_bytes += bytes) > most_bytes_of_a_kind)
      std::filesystem::remove(file, ignored);
  }
}

}  // namespace

CacheEntry::CacheEntry(std::string_view kind, std::string_view inputs) {
  for (const auto& [variable, folder] :
       {std::pair{"HOME", ".cache/dse"}, {"XDG_CACHE_HOME", "dse"}}) {
    if (const char* root = std::getenv(variable); root != nullptr && root[0] == '/')
      file_ = std::filesystem::path(root) / folder / kind / digest(inputs);
  }
}

// An entry starts with the digest of the rest, so that a damaged one counts as none.
std::optional<std::string> CacheEntry::recall() const {
  try {
    const std::string entry = read_bytes(file_);
    std::string result = entry.substr(entry.find('\n') + 1);
    if (entry.starts_with(digest(result))) return result;
  } catch (const InputError&) {  // the work is then done again
  }
  return std::nullopt;
}

void CacheEntry::remember(std::string_view result) const {
  if (file_.empty() || result.size() > most_bytes_of_a_kind / 4) return;
  try {
    write_file(file_, fmt::format("{}\n{}", digest(result), result));
    // Small entries are many, and listing them after each would take longer than the work.
    if (result.size() >= large_entry_bytes) drop_oldest(file_.parent_path());
  } catch (const InputError&) {  // the work is then done again
  }
}

// Each file is a line with its size and its name, and then its bytes.
std::optional<Files> CacheEntry::recall_files() const {
  const std::optional<std::string> result = recall();
  if (!result) return std::nullopt;
  Files files;
  std::istringstream entries(*result);
  std::filesystem::path name;
  for (std::streamsize size = 0; entries >> size >> name;) {
    std::string& bytes = files[name] = std::string(size, ' ');
    entries.ignore().read(bytes.data(), size);
  }
  return files;
}

void CacheEntry::remember_files(const Files& files) const {
  std::ostringstream entries;
  for (const auto& [name, bytes] : files) entries << bytes.size() << ' ' << name << '\n' << bytes;
  remember(entries.str());
}

void CacheEntry::forget() const {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

}  // namespace dse
