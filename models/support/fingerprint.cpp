#include "models/support/fingerprint.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "models/support/process.hpp"

namespace dse {

Fingerprint::Fingerprint() {
  static const std::string build = [] {
    const std::filesystem::path program = own_binary();
    std::error_code ignored;
    return fmt::format(
        "{} {} {}", program.string(), std::filesystem::file_size(program, ignored),
        std::filesystem::last_write_time(program, ignored).time_since_epoch().count());
  }();
  add(build);
}

}  // namespace dse
