// Results of the C++ that hls4ml generates.

#include <doctest/doctest.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <sstream>

#include <libfccp/csv.h>

#include "tests/models/layers/helpers.hpp"
#include "tests/support/paths.hpp"

namespace dse::testing {
namespace {

Reals reals(const std::string& raws, const FixedFormat& format) {
  std::istringstream stream(raws);
  Reals values(std::istream_iterator<Raw>(stream), {});
  for (double& value : values) value = std::ldexp(value, -format.fraction_bits());
  return values;
}

/// Reads "16:6:TRN:WRAP".
FixedFormat table_format(std::string fields) {
  std::ranges::replace(fields, ':', ',');
  return fixed("fixed<" + fields + ">");
}

TEST_CASE("wrapping accumulators equal hls4ml's" * needs_reference()) {
  io::CSVReader<6> table(reference_dir() / "vectors/hls4ml_dense.csv");
  table.read_header(io::ignore_extra_column, "accum", "result", "weights", "biases", "x", "y");
  const FixedFormat data = fixed("fixed<16,6>");
  std::string accumulator, result, weights, biases, inputs, outputs;
  int rows = 0;
  while (table.read_row(accumulator, result, weights, biases, inputs, outputs)) {
    if (!accumulator.ends_with("WRAP")) continue;
    NetworkBuilder builder({.channels = 10});
    Layer& dense = builder.layer(builder.dense(3));
    const Reals by_input = reals(weights, data);
    for (int at = 0; at < 30; ++at) dense.weights[at] = by_input[at % 10 * 3 + at / 10];
    dense.bias = reals(biases, data);
    const std::vector<LayerFormats> formats{
        {data}, {table_format(result), data, data, table_format(accumulator)}};
    CHECK(run(builder, formats, reals(inputs, data)).outputs.values ==
          reals(outputs, table_format(result)));
    ++rows;
  }
  CHECK(rows == 160);
}

}  // namespace
}  // namespace dse::testing
