#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dse {

enum class Align : std::uint8_t { Left, Right };

struct Column {
  std::string heading;
  Align align = Align::Right;
};

/// Text in aligned columns, for the terminal.
class Table {
 public:
  explicit Table(std::vector<Column> columns);

  /// Cells left off the end are blank. Control characters are shown as '?'.
  void add_row(std::vector<std::string> cells);

  /// The headings and the rows, each ending in a newline.
  std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// "1,234,567"
std::string with_commas(std::int64_t count);

}  // namespace dse
