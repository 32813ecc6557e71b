#pragma once

#include <array>
#include <string_view>

#include "dse/report/axes.hpp"
#include "dse/report/svg.hpp"

namespace dse {

// A plot is panels in two columns.
inline constexpr double page_width = 900;
inline constexpr double panel_width = 364;
inline constexpr double panel_height = 240;
inline constexpr Position panel_pitch{440, 292};
inline constexpr double left_edge = 72;

/// The grid, axes and names of the panel whose top left is `corner`.
void draw_frame(Svg& svg, Position corner, const auto& across, const auto& up,
                std::string_view across_name, std::string_view up_name) {
  const double right = corner.x + panel_width;
  const double bottom = corner.y + panel_height;
  const auto grid = [](const Tick& tick) {
    return tick.label.empty() ? R"(stroke="#f3f3f3")" : R"(stroke="#ddd")";
  };
  for (const Tick& tick : across.ticks()) {
    const double x = across.position(tick.value);
    svg.line({x, corner.y}, {x, bottom}, grid(tick));
    if (!tick.label.empty())
      svg.text({x, bottom + 15}, tick.label, R"(text-anchor="middle" font-size="11")");
  }
  for (const Tick& tick : up.ticks()) {
    const double y = up.position(tick.value);
    svg.line({corner.x, y}, {right, y}, grid(tick));
    if (!tick.label.empty())
      svg.text({corner.x - 6, y + 4}, tick.label, R"(text-anchor="end" font-size="11")");
  }
  svg.line(std::array{corner, Position{corner.x, bottom}, Position{right, bottom}},
           R"(stroke="#222")");
  svg.text({corner.x + panel_width / 2, bottom + 33}, across_name, R"(text-anchor="middle")");
  svg.upright_text({corner.x - 44, corner.y + panel_height / 2}, up_name);
}

}  // namespace dse
