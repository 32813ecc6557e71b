#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/support/error.hpp"

namespace dse {

struct CsvRow {
  int line = 0;
  std::vector<std::string_view> cells;  ///< trimmed and unquoted; the last is not empty
};

/// The rows of a text table, without empty rows and # comments. Commas, semicolons, tabs, bars or
/// else spaces separate the cells.
class CsvTable {
 public:
  /// The line with `heading` in it, if there is one, settles the separator. Throws InputError.
  explicit CsvTable(const std::filesystem::path& path, std::string_view heading = {});
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  const std::vector<CsvRow>& rows() const { return rows_; }
  bool is_parted_by_spaces() const { return is_parted_by_spaces_; }
  /// Throws InputError, at the row's line.
  [[noreturn]] void refuse(const CsvRow& row, const std::string& message) const;

 private:
  std::filesystem::path path_;
  std::deque<std::string> lines_;
  std::vector<CsvRow> rows_;
  bool is_parted_by_spaces_ = false;
};

/// A number with a decimal point or a decimal comma. It may be NaN or infinite.
std::optional<double> parse_cell(std::string_view cell);

/// Whether the extension is .csv, .tsv or .txt, in any letter case.
bool is_text_table(const std::filesystem::path& path);

}  // namespace dse
