#pragma once

#include <span>
#include <string>
#include <string_view>

namespace dse {

struct Position {
  double x = 0;
  double y = 0;
};

/// Writes an SVG picture. Each `style` is a list of attributes, such as `stroke="black"`.
class Svg {
 public:
  Svg(double width, double height);

  void line(std::span<const Position> points, std::string_view style);
  void line(Position from, Position to, std::string_view style);
  void circle(Position centre, double radius, std::string_view style);
  /// A regular polygon with a corner at the top; every second corner lies at `inner_radius`.
  void star(Position centre, int corners, double radius, double inner_radius,
            std::string_view style);
  void text(Position anchor, std::string_view words, std::string_view style);
  void upright_text(Position centre, std::string_view words);

  std::string finish() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

}  // namespace dse
