#include "dse/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "models/support/error.hpp"

namespace dse {

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string>& headings = rows_.emplace_back();
  for (const Column& column : columns_) headings.push_back(column.heading);
}

void Table::add_row(std::vector<std::string> cells) {
  ensure(cells.size() <= columns_.size(), "a table's row has more cells than it has columns");
  cells.resize(columns_.size());
  for (std::string& cell : cells) {
    std::ranges::replace_if(cell, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
  }
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string lines;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += columns_[i].align == Align::Left ? fmt::format("{:<{}}  ", row[i], widths[i])
                                               : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines += line + '\n';
  }
  return lines;
}

std::string with_commas(std::int64_t count) {
  return fmt::format("{}{}", count < 0 ? "-" : "", fmt::group_digits(std::abs(count)));
}

}  // namespace dse
