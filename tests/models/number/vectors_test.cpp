// Results of the vendors' ap_fixed and ac_fixed libraries.

#include <doctest/doctest.h>

#include <limits>
#include <string>

#include <libfccp/csv.h>

#include "models/number/fixed.hpp"
#include "tests/support/paths.hpp"

namespace dse {
namespace {

/// The columns that spell one value.
struct Number {
  int width = 0;
  int integer_bits = 0;
  int is_signed = 0;
  std::string digits;

  int fraction_bits() const { return width - integer_bits; }
  Wide raw() const { return is_signed != 0 ? Wide{std::stoll(digits)} : Wide{std::stoull(digits)}; }
};

struct Row {
  Number a;
  Number b;
  std::string real;
};

/// Compares `compute(row, format)` with every row's result, and returns the count of rows.
template <typename Compute>
int check_rows(const std::string& file, Compute compute) {
  io::CSVReader<15> table(testing::reference_dir() / "vectors" / file);
  table.read_header(io::ignore_extra_column | io::ignore_missing_column, "x", "a_w", "a_i", "a_s",
                    "a", "b_w", "b_i", "b_s", "b", "r_w", "r_i", "r_s", "r", "q", "o");
  Row row;
  Number result;
  std::string rounding;
  std::string overflow;
  int rows = 0;
  while (table.read_row(row.real, row.a.width, row.a.integer_bits, row.a.is_signed, row.a.digits,
                        row.b.width, row.b.integer_bits, row.b.is_signed, row.b.digits,
                        result.width, result.integer_bits, result.is_signed, result.digits,
                        rounding, overflow)) {
    const Format format = parse_format(
        "ac_fixed<" + std::to_string(result.width) + "," + std::to_string(result.integer_bits) +
        "," + std::to_string(result.is_signed) + "," + rounding + "," + overflow + ">");
    INFO("line ", table.get_file_line());
    REQUIRE((compute(row, std::get<FixedFormat>(format)).raw == result.raw()));
    ++rows;
  }
  return rows;
}

TEST_CASE("casts equal the vendors' libraries" * testing::needs_reference()) {
  const auto convert = [](const Row& row, const FixedFormat& format) {
    return cast(row.a.raw(), row.a.fraction_bits(), format);
  };
  CHECK(check_rows("fixed_cast.csv", convert) == 11904);
}

TEST_CASE("sums equal the vendors' libraries" * testing::needs_reference()) {
  const auto add = [](const Row& row, const FixedFormat& format) {
    const int fraction_bits = std::max(row.a.fraction_bits(), row.b.fraction_bits());
    return cast((row.a.raw() << (fraction_bits - row.a.fraction_bits())) +
                    (row.b.raw() << (fraction_bits - row.b.fraction_bits())),
                fraction_bits, format);
  };
  CHECK(check_rows("fixed_add.csv", add) == 4032);
}

TEST_CASE("products equal the vendors' libraries" * testing::needs_reference()) {
  const auto multiply = [](const Row& row, const FixedFormat& format) {
    return cast(row.a.raw() * row.b.raw(), row.a.fraction_bits() + row.b.fraction_bits(), format);
  };
  CHECK(check_rows("fixed_mul.csv", multiply) == 4032);
}

TEST_CASE("casts of doubles equal the vendors' libraries" * testing::needs_reference()) {
  const auto convert = [](const Row& row, const FixedFormat& format) {
    return cast_real(std::strtod(row.real.c_str(), nullptr), format);
  };
  CHECK(check_rows("fixed_from_double.csv", convert) == 2003);
}

}  // namespace
}  // namespace dse
