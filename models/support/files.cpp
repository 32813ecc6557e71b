#include "models/support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "models/support/error.hpp"

namespace dse {
namespace fs = std::filesystem;

std::string read_file(const fs::path& path, int max_mebibytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError({path}, "cannot read: " + std::generic_category().message(errno));
  if (fs::is_directory(path)) throw InputError({path}, "this is a folder; name a file");
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= static_cast<std::uintmax_t>(max_mebibytes) << 20) return;
    throw InputError({path}, fmt::format("the file is past the limit of {} MiB", max_mebibytes));
  };
  if (fs::is_regular_file(path)) check_size(fs::file_size(path));
  std::string bytes;
  for (std::array<char, 1 << 16> block; file.read(block.data(), block.size()).gcount() > 0;) {
    bytes.append(block.data(), file.gcount());
    check_size(bytes.size());
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code failure;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), failure);
  // A device or pipe, such as /dev/null, is written to and never replaced.
  const bool in_place = fs::is_other(path, failure);
  const fs::path draft =
      in_place ? path : fs::path(fmt::format("{}.{}.part", path.c_str(), getpid()));
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  failure.assign(file ? 0 : errno, std::generic_category());
  if (!failure && !in_place) fs::rename(draft, path, failure);
  if (!failure) return;
  std::error_code ignored;
  if (!in_place) fs::remove(draft, ignored);
  throw InputError({path}, "cannot write: " + failure.message());
}

}  // namespace dse
