#include "dse/report/svg.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace dse {
namespace {

std::string escaped(std::string_view words) {
  std::string text;
  for (const char letter : words) {
    if (letter == '<' || letter == '>' || letter == '&') {
      text += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return text;
}

std::string coordinates(std::span<const Position> points) {
  std::string text;
  for (const Position& point : points)
    text += fmt::format("{}{:.1f},{:.1f}", text.empty() ? "" : " ", point.x, point.y);
  return text;
}

}  // namespace

Svg::Svg(double width, double height)
    : body_(fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#222">)"
          "\n"
          R"(<rect width="{0}" height="{1}" fill="white"/>)"
          "\n",
          width, height)) {}

void Svg::line(std::span<const Position> points, std::string_view style) {
  body_ += fmt::format("<polyline points=\"{}\" fill=\"none\" {}/>\n", coordinates(points), style);
}

void Svg::line(Position from, Position to, std::string_view style) {
  line(std::array{from, to}, style);
}

void Svg::circle(Position centre, double radius, std::string_view style) {
  body_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" {}/>\n", centre.x, centre.y,
                       radius, style);
}

void Svg::star(Position centre, int corners, double radius, double inner_radius,
               std::string_view style) {
  std::vector<Position> points;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / corners;
    const double distance = corner % 2 == 0 ? radius : inner_radius;
    points.push_back(
        {centre.x + distance * std::sin(angle), centre.y - distance * std::cos(angle)});
  }
  body_ += fmt::format("<polygon points=\"{}\" {}/>\n", coordinates(points), style);
}

void Svg::text(Position anchor, std::string_view words, std::string_view style) {
  body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", anchor.x, anchor.y, style,
                       escaped(words));
}

void Svg::upright_text(Position centre, std::string_view words) {
  text(centre, words,
       fmt::format(R"svg(text-anchor="middle" transform="rotate(-90 {:.1f} {:.1f})")svg", centre.x,
                   centre.y));
}

}  // namespace dse
