#include "models/formats/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>  // csv.h needs it

#include <libfccp/csv.h>

#include "models/formats/spelling.hpp"
#include "models/formats/text_file.hpp"

namespace dse {
namespace {

constexpr int max_mebibytes = 256;
constexpr std::size_t max_cells = std::size_t{1} << 26;
constexpr int max_lines = 1 << 22;

template <char separator>
std::vector<std::string_view> split(char* line) {
  using Quotes = io::double_quote_escape<separator, '"'>;
  std::vector<std::string_view> cells;
  for (bool is_last = false; !is_last;) {
    char* begin = line;
    char* end = begin + (Quotes::find_next_column_end(begin) - begin);
    is_last = *end == '\0';
    line = end + 1;
    io::trim_chars<' ', '\t', '\r'>::trim(begin, end);
    Quotes::unescape(begin, end);
    io::trim_chars<' '>::trim(begin, end);
    if (separator != ' ' || begin != end) cells.emplace_back(begin, end);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

using Splitter = std::vector<std::string_view> (*)(char*);

/// A row may also start with a spreadsheet's error, or with # as the heading of row numbers.
bool is_comment(std::string_view text) {
  constexpr auto cells = std::to_array<std::string_view>(
      {"#,", "#;", "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"});
  const auto is_start = [&](std::string_view cell) { return text.starts_with(cell); };
  return text.starts_with('#') && std::ranges::none_of(cells, is_start);
}

bool is_skipped(std::string_view line) {
  const std::size_t start = line.find_first_not_of(" \t\r,;|");
  return start == std::string_view::npos || is_comment(line.substr(start)) ||
         line.starts_with("sep=");
}

/// The separator is the first of these that most lines have. Commas come late, since they may be
/// decimal, but before tabs that only align them.
Splitter choose_splitter(const std::deque<std::string>& lines) {
  const auto most_have = [&](std::initializer_list<std::string_view> marks) {
    int lead = 0;
    for (const std::string_view line : lines) {
      if (is_skipped(line)) continue;
      const auto has = [&](std::string_view mark) { return line.find(mark) < line.find(",#"); };
      lead += std::ranges::any_of(marks, has) ? 1 : -1;
    }
    return lead >= 0;
  };
  if (most_have({";"})) return split<';'>;
  if (most_have({"|"})) return split<'|'>;
  if (most_have({"\t"}) && !most_have({",\t", "\t,"})) return split<'\t'>;
  return most_have({","}) ? split<','> : split<' '>;
}

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& path, std::string_view heading) : path_(path) {
  const std::string text = read_text(path, max_mebibytes) + '\n';
  io::LineReader reader(path.filename().string(), text.data(), text.data() + text.size());
  int number = 0;
  try {
    while (const char* line = reader.next_line()) {
      lines_.emplace_back(line);
      if (std::ssize(lines_) <= max_lines) continue;
      throw InputError({path}, fmt::format("the file is past the limit of {} lines", max_lines));
    }
    const auto header = std::ranges::find_if(lines_, [&](const std::string& line) {
      return !heading.empty() && !is_skipped(line) &&
             folded_name(line).find(folded_name(heading)) != std::string::npos;
    });
    const Splitter split_cells =
        header == lines_.end() ? choose_splitter(lines_) : choose_splitter({*header});
    is_parted_by_spaces_ = split_cells == split<' '>;
    std::size_t cells = 0;
    for (std::string& line : lines_) {
      ++number;
      if (is_skipped(line)) continue;
      CsvRow row{number, split_cells(line.data())};
      cells += row.cells.size();
      if (cells > max_cells) refuse(row, fmt::format("past the limit of {} cells", max_cells));
      if (!row.cells.empty()) rows_.push_back(std::move(row));
    }
  } catch (const io::error::escaped_string_not_closed&) {
    throw InputError({path, number}, "a quote is not closed on this line");
  } catch (const io::error::line_length_limit_exceeded&) {
    throw InputError({path}, "a line is past the limit of 16 MiB");
  }
}

void CsvTable::refuse(const CsvRow& row, const std::string& message) const {
  throw InputError({path_, row.line}, message);
}

std::optional<double> parse_cell(std::string_view cell) {
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_text_table(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

}  // namespace dse
