#include "models/number/fixed.hpp"

#include <doctest/doctest.h>

#include <array>
#include <limits>
#include <string>

#include "models/support/error.hpp"

namespace dse {
namespace {

std::int64_t raw_of(double value, const std::string& format) {
  return static_cast<std::int64_t>(
      cast_real(value, std::get<FixedFormat>(parse_format(format))).raw);
}

TEST_CASE("each rounding mode has its own table") {
  const std::array values{2.5, -2.5, 5.5, -5.5, 2.25, -2.25, 2.75, -2.75};
  const std::pair<std::string, std::array<int, 8>> tables[]{
      {"TRN", {2, -3, 5, -6, 2, -3, 2, -3}},         {"TRN_ZERO", {2, -2, 5, -5, 2, -2, 2, -2}},
      {"RND", {3, -2, 6, -5, 2, -2, 3, -3}},         {"RND_ZERO", {2, -2, 5, -5, 2, -2, 3, -3}},
      {"RND_MIN_INF", {2, -3, 5, -6, 2, -2, 3, -3}}, {"RND_INF", {3, -3, 6, -6, 2, -2, 3, -3}},
      {"RND_CONV", {2, -2, 6, -6, 2, -2, 3, -3}},
  };
  for (const auto& [mode, expected] : tables) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      CHECK(raw_of(values[at], "fixed<8,8," + mode + ">") == expected[at]);
    }
  }
}

TEST_CASE("each overflow mode has its own table") {
  const std::array values{7.0, 9.0, -8.0, -9.0, 7.5};
  const std::pair<std::string, std::array<int, 5>> tables[]{
      {"fixed<4,4,RND,WRAP>", {7, -7, -8, 7, -8}},   {"fixed<4,4,RND,SAT>", {7, 7, -8, -8, 7}},
      {"fixed<4,4,RND,SAT_ZERO>", {7, 0, -8, 0, 0}}, {"fixed<4,4,RND,SAT_SYM>", {7, 7, -7, -7, 7}},
      {"ufixed<3,3,RND,WRAP>", {7, 1, 0, 7, 0}},     {"ufixed<3,3,RND,SAT_SYM>", {7, 7, 0, 0, 7}},
      {"fixed<1,1,RND,SAT_SYM>", {0, 0, -1, -1, 0}},
  };
  for (const auto& [format, expected] : tables) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      CHECK(raw_of(values[at], format) == expected[at]);
    }
  }
  CHECK(cast_real(8, {4, 4}).overflowed);
  CHECK_FALSE(cast_real(7.9, {4, 4}).overflowed);
}

TEST_CASE("casts are right however far apart the binary points lie") {
  CHECK(raw_of(-1e-300, "fixed<8,1>") == -1);
  CHECK(raw_of(-1e-300, "fixed<8,1,RND_MIN_INF>") == 0);
  CHECK(raw_of(-1e-300, "fixed<8,1,TRN_ZERO>") == 0);
  CHECK(raw_of(1e300, "fixed<8,1>") == 0);
  CHECK(raw_of(1e300, "fixed<64,1,TRN,SAT>") == std::numeric_limits<std::int64_t>::max());
  CHECK(raw_of(-1e300, "fixed<8,1,TRN,SAT>") == -128);
  CHECK(raw_of(0, "fixed<8,-200,TRN,SAT>") == 0);
  const Wide lowest = Wide{-1} << 127;
  CHECK((drop_bits(lowest, 128, Rounding::HalfUp) == 0));
  CHECK((drop_bits(lowest, 128, Rounding::HalfDown) == -1));
  CHECK((drop_bits(lowest, 129, Rounding::HalfDown) == 0));
}

TEST_CASE("only finite numbers can be cast") {
  CHECK_THROWS_AS(cast_real(std::numeric_limits<double>::quiet_NaN(), {}), InputError);
  CHECK_THROWS_AS(cast_real(std::numeric_limits<double>::infinity(), {}), InputError);
}

TEST_CASE("rounding by addition equals rounding by rule") {
  for (int mode = 0; mode < 7; ++mode) {
    for (int bits = 0; bits <= 5; ++bits) {
      const RoundingOffset offset = rounding_offset(bits, static_cast<Rounding>(mode));
      for (int value = -70; value <= 70; ++value) {
        const std::int64_t added = value + offset.always + (value < 0 ? offset.if_negative : 0) +
                                   ((value >> bits) & offset.if_odd);
        REQUIRE((added >> bits == drop_bits(value, bits, static_cast<Rounding>(mode))));
      }
    }
  }
}

TEST_CASE("widths are right at powers of two") {
  CHECK(narrowest_format({-1, 128}, 0).width == 9);
  CHECK(narrowest_format({-128, 127}, 0).width == 8);
  CHECK(narrowest_format({-1, Wide{1} << 31}, 0).width == 33);
  CHECK(narrowest_format({-1, Wide{1} << 100}, 0).width == 102);
  CHECK(to_string(narrowest_format({0, 255}, 3)) == "ufixed<8,5>");
  CHECK(to_string(narrowest_format({0, 0}, 0)) == "ufixed<1,1>");
}

}  // namespace
}  // namespace dse
