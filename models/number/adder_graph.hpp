#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "models/number/fixed.hpp"

namespace dse {

/// A node of an AdderGraph times 2^shift, or the negative of that.
struct Addend {
  int node = 0;
  int shift = 0;
  bool is_negative = false;
};

/// An input, or the sum of two addends, of which one at least has no shift. An adder whose
/// `first` is missing negates its `second`.
struct GraphNode {
  RawRange range;               ///< always holds zero
  int level = 0;                ///< the adders on its longest way from an input
  std::optional<Addend> first;  ///< never negative
  Addend second;

  bool is_signed() const { return range.low < 0; }
  int bits() const { return std::max(range.signed_bits() - (is_signed() ? 0 : 1), 1); }
  /// The low bits that are one addend's alone, and need no adder.
  int passed_bits() const;
};

/// Sums of shifted inputs, built from adders that are each as narrow as their range allows.
class AdderGraph {
 public:
  AdderGraph() = default;
  AdderGraph(std::vector<GraphNode> nodes, std::vector<std::optional<Addend>> outputs)
      : nodes_(std::move(nodes)), outputs_(std::move(outputs)) {}

  /// All inputs come before the first adder.
  Addend add_input(const RawRange& range);
  /// The result may be negative, where that gives a narrower adder.
  Addend add(Addend first, Addend second) { return join(first, second, false); }
  /// Adds an output in the fewest levels.
  void add_output(std::vector<Addend> addends);

  const std::vector<GraphNode>& nodes() const { return nodes_; }
  /// None is negative. An output without addends is zero.
  const std::vector<std::optional<Addend>>& outputs() const { return outputs_; }
  int levels() const;

  /// The level of each node's last reader. That is `levels() + 1` for an output, and 0 if it has no
  /// reader.
  std::vector<int> last_readers() const;

 private:
  Addend join(Addend first, Addend second, bool stays_positive);
  Addend append(const std::optional<Addend>& first, const Addend& second, int shift);

  std::vector<GraphNode> nodes_;
  std::vector<std::optional<Addend>> outputs_;
};

/// What one level of a graph holds.
struct GraphLevel {
  std::int64_t adder_bits = 0;
  int longest_carry_bits = 0;
  std::int64_t leaving_bits = 0;  ///< all that registers after it would hold
};

/// Has an element for each level from the first.
std::vector<GraphLevel> measure_levels(const AdderGraph& graph);

}  // namespace dse
