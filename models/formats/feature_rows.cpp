#include "models/formats/feature_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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
  const auto is_missing = [](std::string_view cell) {
    const std::string word = lowercase(cell);
    return word == "na" || word == "n/a" || word == "null";
  };
  if (std::ranges::count_if(row.cells, is_missing) > 1) return false;
  return numbers == 0 || row.cells.front().empty() || lowercase(row.cells.back()) == "y" ||
         std::ranges::any_of(row.cells, is_label_heading);
}

/// pandas' header for unnamed columns. A short one could be data, unless the next row has
/// fractions.
bool is_numbering(const CsvRow& row, const CsvRow& next) {
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (row.cells[column] != std::to_string(column)) return false;
  }
  const auto has_point = [](std::string_view cell) {
    return cell.find('.') != std::string_view::npos;
  };
  return row.cells.size() >= (std::ranges::any_of(next.cells, has_point) ? 3 : 6);
}

/// Of a column that tells rows apart, and is no feature.
bool is_index_heading(std::string_view heading) {
  constexpr auto words =
      std::to_array<std::string_view>({"", "#", "id", "index", "unnamed:0", "row", "sample", "time",
                                       "timestamp", "date", "name", "file", "filename"});
  return std::ranges::count(words, folded_name(heading)) > 0;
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
  FeatureTable(const CsvTable& table, std::size_t features)
      : table_(table), features_(features), rows_(table.rows()) {
    for (; !rows_.empty(); rows_ = rows_.subspan(1)) {
      const CsvRow& row = rows_.front();
      const bool is_title = row.cells.size() < features && !parse_cell(row.cells.front());
      if (header_ == nullptr && rows_.size() > 1 && is_numbering(row, rows_[1])) {
        notes_.push_back(
            fmt::format("line {} is taken as a header, since it counts from 0", row.line));
      } else if (!is_title && !is_header(row)) {
        break;
      }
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
    if (header_ == nullptr || !is_index_heading(header_->cells.front())) return;
    if (width_ > features + (headed_column() ? 1 : 0)) {
      first_column_ = 1;
      notes_.push_back(describe_column(0) + " is passed over");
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

  /// The column that is headed as labels, or else one that is to spare.
  std::optional<std::size_t> likely_column(std::int64_t classes) {
    if (const std::optional<std::size_t> headed = headed_column()) return headed;
    if (width_ - first_column_ != features_ + 1) return std::nullopt;
    const int first = likeness_to_labels(first_column_, classes);
    const int last = likeness_to_labels(width_ - 1, classes);
    if (first == last) {
      table_.refuse(rows_.front(),
                    fmt::format("a row has one value more than the model's {} inputs; say which is "
                                "the label with `label_column: first` or `last`",
                                features_));
    }
    const std::size_t column = first > last ? first_column_ : width_ - 1;
    notes_.push_back(describe_column(column) +
                     " is taken as the labels; `label_column` names another");
    return column;
  }

  DataFile read(std::optional<std::size_t> label_column) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = first_column_; column < width_; ++column) {
      if (column != label_column) columns.push_back(column);
    }
    if (columns.size() != features_) {
      table_.refuse(rows_.front(),
                    fmt::format("a row has {} values{}, but the model takes {}", columns.size(),
                                label_column ? " and a label" : "", features_) +
                        (label_column && columns.size() + 1 == features_
                             ? "; if it has no label, set `label_column: none`"
                             : ""));
    }
    NumberReader numbers(table_);
    std::vector<double> values;
    for (const CsvRow& row : rows_) {
      for (const std::size_t column : columns) values.push_back(numbers.read(row, column));
    }
    numbers.check_commas();
    DataFile file{.array = stored_doubles({std::ssize(rows_), std::ssize(columns)}, values),
                  .notes = notes_};
    if (label_column) file.labels = read_label_column(table_, rows_, *label_column);
    return file;
  }

 private:
  std::optional<std::size_t> headed_column() const {
    if (header_ == nullptr) return std::nullopt;
    const std::vector<std::string_view>& headings = header_->cells;
    const auto has = [&](const char* word) {
      return std::ranges::count(headings, word, folded_name) > 0;
    };
    // Beside an x, or without a column to spare, a y is a feature.
    const bool is_y_label = !has("x") && width_ > features_;
    for (std::size_t column = width_; column-- > 0;) {
      if (is_label_heading(headings[column])) return column;
    }
    for (const std::size_t column : {width_ - 1, std::size_t{0}}) {
      if (is_y_label && folded_name(headings[column]) == "y") return column;
    }
    return std::nullopt;
  }

  std::string describe_column(std::size_t column) const {
    const std::string_view heading = header_ != nullptr ? header_->cells[column] : "";
    return fmt::format("column {}{}", column + 1,
                       heading.empty() ? "" : fmt::format(" ({:?})", heading.substr(0, 40)));
  }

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
  std::size_t features_;
  std::span<const CsvRow> rows_;
  std::vector<std::string> notes_;
  const CsvRow* header_ = nullptr;
  std::size_t width_ = 0;
  std::size_t first_column_ = 0;  ///< 1 after a column of row numbers
};

}  // namespace

DataFile read_feature_rows(const std::filesystem::path& path, std::int64_t features,
                           std::int64_t classes, const std::string& label_column) {
  const CsvTable csv(path);
  return located({path}, [&] {
    FeatureTable table(csv, features);
    return table.read(label_column.empty() ? table.likely_column(classes)
                                           : table.named_column(label_column));
  });
}

}  // namespace dse
