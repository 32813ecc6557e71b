#pragma once

#include <string>

#include "dse/emit/instance.hpp"
#include "dse/emit/rtl_project.hpp"
#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {

/// Several values side by side on one bus.
struct Values {
  std::string bus;
  std::int64_t count = 1;
  int code_bits = 1;  ///< of each, once it is encoded
  Coding coding = Coding::Plain;
};

/// The body of dse_top as it grows, with the instances that have a cost.
struct TopText {
  const Design& design;
  const Pipeline& pipeline;
  Top top;

  const Board& board() const { return *design.board; }
  std::string prefix(int node) const;

  void add(std::string_view text) { top.verilog += text; }
  void wires(std::initializer_list<std::string> names);
  void bus(std::int64_t bits, const std::string& name);
  void place(const Instance& instance, int node, const Tally& tally);

  /// These return the bus that has the result, which is `values.bus` if there is nothing to do.
  std::string encoded(const Values& values, const std::string& name);
  std::string decoded(const Values& values, const RawRange& range, int node);
  std::string delayed(const std::string& signal, std::int64_t bits, int cycles, int node);
};

}  // namespace dse::dataflow
