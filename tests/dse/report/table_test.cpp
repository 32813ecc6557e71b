#include "dse/report/table.hpp"

#include <doctest/doctest.h>

namespace dse {
namespace {

TEST_CASE("a table aligns its columns and shows no control characters") {
  Table table({{"layer", Align::Left}, {"MACs"}, {"note", Align::Left}});
  table.add_row({"convolution", "7", "a\n\x1b[2J"});
  table.add_row({"fc", "1,024"});
  CHECK(table.text() ==
        "layer         MACs  note\n"
        "convolution      7  a??[2J\n"
        "fc           1,024\n");
}

TEST_CASE("counts are grouped in thousands") {
  CHECK(with_commas(0) == "0");
  CHECK(with_commas(999) == "999");
  CHECK(with_commas(-12'345'678'901) == "-12,345,678,901");
}

}  // namespace
}  // namespace dse
