#include "models/support/error.hpp"

#include <fmt/format.h>

namespace dse {
namespace {

std::string prefix(const Location& location) {
  if (location.file.empty()) return "";
  std::string text = location.file.string() + ":";
  if (location.line > 0) text += fmt::format("{}:", location.line);
  if (location.column > 0) text += fmt::format("{}:", location.column);
  return text + " ";
}

}  // namespace

InputError::InputError(Location location, std::string message)
    : std::runtime_error(prefix(location) + "error: " + message),
      location_(std::move(location)),
      message_(std::move(message)) {}

void broken_invariant(std::string_view what, std::source_location where) {
  throw std::logic_error(
      fmt::format("internal error at {}:{}: {}", where.file_name(), where.line(), what));
}

}  // namespace dse
