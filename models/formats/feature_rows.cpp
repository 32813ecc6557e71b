#include "models/formats/feature_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "models/formats/csv.hpp"
#include "models/formats/labels.hpp"
#include "models/formats/spelling.hpp"

namespace dse {
namespace {

/// Words only; or words and the column numbers 0, 1, 2, ... that pandas writes.
bool is_header(const CsvRow& row) {
  int numbers = 0;
  for (const std::string_view cell : row.cells) {
    if (parse_cell(cell) && cell != std::to_string(numbers++)) return false;
  }
  return numbers == 0 || row.cells.front().empty() ||
         std::ranges::any_of(row.cells, is_label_heading);
}

bool is_index_heading(std::string_view heading) {
  const std::string folded = folded_name(heading);
  return folded.empty() || folded == "#" || folded == "id" || folded == "index" ||
         folded == "unnamed:0";
}

/// Reads numbers, and refuses a file in which a comma could be decimal or could group thousands.
class NumberReader {
 public:
  explicit NumberReader(const CsvTable& table) : table_(table) {}

  double read(const CsvRow& row, std::size_t column) {
    const std::string_view cell = row.cells[column];
    const std::optional<double> value = parse_cell(cell);
    if (!value || !std::isfinite(*value)) {
      table_.refuse(row,
                    fmt::format("column {} holds {:?}; write a finite number, without a unit or "
                                "separators of thousands",
                                column + 1, cell.substr(0, 40)));
    }
    has_point_ |= cell.find('.') != std::string_view::npos;
    if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
      if (comma_row_ == nullptr) std::tie(comma_row_, comma_cell_) = std::pair(&row, cell);
      is_comma_decimal_ |=
          cell.size() - comma != 4 || std::abs(*value) < 1 || std::abs(*value) >= 1000;
    }
    return *value;
  }

  void check_commas() const {
    if (comma_row_ == nullptr || (is_comma_decimal_ && !has_point_)) return;
    table_.refuse(*comma_row_,
                  fmt::format("the comma in {:?} may be decimal or may separate thousands; write "
                              "every number with a decimal point and no separators",
                              comma_cell_));
  }

 private:
  const CsvTable& table_;
  const CsvRow* comma_row_ = nullptr;
  std::string_view comma_cell_;
  bool is_comma_decimal_ = false;
  bool has_point_ = false;
};

/// A table's rows of data, all of one width, and the header above them if there is one.
class FeatureTable {
 public:
  FeatureTable(const CsvTable& table, std::size_t features) : table_(table), rows_(table.rows()) {
    for (; !rows_.empty(); rows_ = rows_.subspan(1)) {
      const CsvRow& row = rows_.front();
      const bool is_title = row.cells.size() < features && !parse_cell(row.cells.front());
      if (!is_title && !is_header(row)) break;
      // Titles above the header are shorter than it, and units below it are no longer.
      if (header_ == nullptr || row.cells.size() > header_->cells.size()) header_ = &row;
    }
    if (rows_.empty()) throw InputError("the file holds no rows of numbers");
    width_ = rows_.front().cells.size();
    if (header_ != nullptr && header_->cells.size() < std::min(width_, features)) header_ = nullptr;
    const CsvRow& first = header_ != nullptr ? *header_ : rows_.front();
    for (const CsvRow& row : rows_) {
      if (row.cells.size() == first.cells.size()) continue;
      table.refuse(row, fmt::format("this row has {} values, but line {} has {}", row.cells.size(),
                                    first.line, first.cells.size()));
    }
    if (header_ != nullptr && width_ > features && is_index_heading(header_->cells.front())) {
      first_column_ = 1;
    }
  }

  std::optional<std::size_t> named_column(const std::string& name) const {
    const std::string folded = folded_name(name);
    for (std::size_t column = 0; header_ != nullptr && column < width_; ++column) {
      if (folded_name(header_->cells[column]) == folded && !parse_cell(name)) return column;
    }
    if (folded == "none") return std::nullopt;
    if (folded == "first") return first_column_;
    if (folded == "last" || name == "-1") return width_ - 1;
    for (std::size_t column = 0; column < width_; ++column) {
      if (name == std::to_string(column + 1)) return column;
    }
    throw InputError(fmt::format(
        "`label_column` is {:?}; give a heading, a number from 1 to {}, first, last or none", name,
        width_));
  }

  /// Only a table with a column to spare has labels.
  std::optional<std::size_t> likely_column(std::size_t features, std::int64_t classes) const {
    const bool has_spare = width_ - first_column_ == features + 1;
    for (std::size_t column = width_; header_ != nullptr && column-- > 0;) {
      const std::string_view heading = header_->cells[column];
      if (is_label_heading(heading) && (has_spare || folded_name(heading) == "label"))
        return column;
    }
    if (!has_spare) return std::nullopt;
    const int first = likeness_to_labels(first_column_, classes);
    const int last = likeness_to_labels(width_ - 1, classes);
    if (first == last) {
      table_.refuse(rows_.front(),
                    fmt::format("a row has one value more than the model's {} inputs; say which is "
                                "the label with `label_column: first` or `last`",
                                features));
    }
    return first > last ? first_column_ : width_ - 1;
  }

  DataFile read(std::size_t features, std::optional<std::size_t> label_column) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = first_column_; column < width_; ++column) {
      if (column != label_column) columns.push_back(column);
    }
    if (columns.size() != features) {
      table_.refuse(rows_.front(),
                    fmt::format("a row has {} values{}, but the model takes {}", columns.size(),
                                label_column ? " and a label" : "", features));
    }
    NumberReader numbers(table_);
    std::vector<double> values;
    for (const CsvRow& row : rows_) {
      for (const std::size_t column : columns) values.push_back(numbers.read(row, column));
    }
    numbers.check_commas();
    DataFile file{.array = stored_doubles({std::ssize(rows_), std::ssize(columns)}, values)};
    if (label_column) file.labels = read_label_column(table_, rows_, *label_column);
    return file;
  }

 private:
  /// From 0 for a column that cannot be labels, by one that never changes, to 3 for words.
  int likeness_to_labels(std::size_t column, std::int64_t classes) const {
    std::set<std::string_view> seen;
    for (const CsvRow& row : rows_) {
      const double value = parse_cell(row.cells[column]).value_or(0);
      if (value != std::floor(value) || value < 0 || value >= static_cast<double>(classes))
        return 0;
      seen.insert(row.cells[column]);
    }
    if (!parse_cell(*seen.begin())) return 3;
    return seen.size() > 1 ? 2 : 1;
  }

  const CsvTable& table_;
  std::span<const CsvRow> rows_;
  const CsvRow* header_ = nullptr;
  std::size_t width_ = 0;
  std::size_t first_column_ = 0;  ///< 1 after a column of row numbers
};

}  // namespace

DataFile read_feature_rows(const std::filesystem::path& path, std::int64_t features,
                           std::int64_t classes, const std::string& label_column) {
  const CsvTable csv(path);
  return located({path}, [&] {
    const FeatureTable table(csv, features);
    return table.read(features, label_column.empty() ? table.likely_column(features, classes)
                                                     : table.named_column(label_column));
  });
}

}  // namespace dse
