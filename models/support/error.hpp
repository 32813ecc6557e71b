#pragma once

#include <filesystem>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace dse {

/// Where in a user's file something stands. Lines and columns count from 1; 0 is unknown.
struct Location {
  std::filesystem::path file;
  int line = 0;
  int column = 0;
};

/// Bad input. `what()` reads "file:line:column: error: message".
class InputError : public std::runtime_error {
 public:
  InputError(Location location, std::string message);
  /// For code that cannot know the place; a caller that does adds it with `located`.
  explicit InputError(std::string message) : InputError({}, std::move(message)) {}

  const Location& location() const { return location_; }
  const std::string& message() const { return message_; }

 private:
  Location location_;
  std::string message_;
};

/// Runs `action`, and gives `location` to any InputError from it that has none.
template <typename Action>
auto located(const Location& location, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.location().file.empty()) throw;
    throw InputError(location, error.message());
  }
}

/// A fault in dse itself: throws std::logic_error.
[[noreturn]] void broken_invariant(std::string_view what,
                                   std::source_location where = std::source_location::current());

inline void ensure(bool holds, std::string_view what,
                   std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    broken_invariant(what, where);
  }
}

}  // namespace dse
