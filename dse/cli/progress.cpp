#include "dse/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace dse {

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_terminal_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(std::string_view phase, double fraction) {
  constexpr int width = 40;
  const std::string text =
      is_terminal_ ? fmt::format("\r{:<10} [{:<{}}] {:3.0f}%", phase,
                                 std::string(static_cast<std::size_t>(fraction * width), '#'),
                                 width, 100 * fraction)
                   : fmt::format("{}...\n", phase);
  if (text != shown_) std::fputs(text.c_str(), stderr);
  shown_ = text;
}

}  // namespace dse
