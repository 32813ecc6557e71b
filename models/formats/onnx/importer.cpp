#include "models/formats/onnx/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "models/formats/onnx/graph_input.hpp"
#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

/// What is known of one named value.
struct Slot {
  std::shared_ptr<const Value> value;  ///< null if refused, not yet decoded, or no longer needed
  bool varies = false;
  int value_readers = 0;  ///< those that look at more than its shape
  int reads_left = 0;
};

/// Takes a sorted graph's nodes one by one. It goes on past a refused node, to find the others.
class Importer {
 public:
  /// Without an input layer, the nodes are only screened.
  Importer(const Graph& graph, const std::optional<Layer>& input, Refusals refusals)
      : graph_(graph),
        refusals_(std::move(refusals)),
        builder_(input.value_or(Layer{}), refusals_) {
    count_readers();
    for (const GraphInput& graph_input : graph.inputs) {
      Slot& slot = slots_[graph_input.name];
      // Further inputs are most often missing weights, which would fault every layer too.
      slot.varies = &graph_input == &graph.inputs.front();
      if (input) slot.value = std::make_shared<Value>(input_view(graph_input, *input));
    }
  }

  /// Imports nodes until one of them settles the input's shape, and returns a better Input layer if
  /// the present one does not suit that node.
  std::optional<Layer> find_better_input() {
    while (next_node_ < graph_.nodes.size() && builder_.input_is_open()) import_next();
    return builder_.better_input();
  }

  Network finish() && {
    while (next_node_ < graph_.nodes.size()) import_next();
    const Slot& output = slots_[graph_.outputs.front()];
    Network network;
    try {
      if (!output.varies) throw InputError("it does not depend on the model's input");
      if (output.value) network = std::move(builder_).finish(output_view(output));
    } catch (const InputError& error) {
      refusals_.add(fmt::format("output {:?}: {}", graph_.outputs.front(), error.message()));
    }
    refusals_.raise();
    return network;
  }

 private:
  static View output_view(const Slot& slot) {
    View view = std::get<View>(*slot.value);
    view.is_sole_reader &= slot.value_readers == 1;
    return view;
  }

  void count_readers() {
    const auto count = [&](const std::string& name, bool sees_values) {
      ++slots_[name].reads_left;
      if (sees_values) ++slots_[name].value_readers;
    };
    for (const std::string& output : graph_.outputs) count(output, true);
    for (const GraphNode& node : graph_.nodes) {
      for (int port = 0; port < std::ssize(node.inputs); ++port) {
        if (!node.inputs[port].empty()) count(node.inputs[port], reads_values(node.type, port));
      }
    }
  }

  /// Bounds the time and memory that a small file can ask for.
  void charge(const std::shared_ptr<const Value>& value) {
    if (!value) return;
    values_handled_ +=
        std::visit([](const auto& tensor) { return element_count(tensor.dimensions); }, *value);
    if (values_handled_ > max_model_values) {
      throw InputError(fmt::format(
          "the model is too large: its nodes' inputs and outputs are past the limit of {} values",
          max_model_values));
    }
  }

  void import_next() {
    const GraphNode& source = graph_.nodes[next_node_++];
    const Node node(source, graph_.opset, take_operands(source));
    for (const std::string& output : source.outputs) {
      if (!output.empty()) slots_[output].varies = node.result_varies();
    }
    Slot& result = slots_[source.outputs.front()];
    try {
      const Operator& row = screen_node(node);
      require_one_output(source);
      if (node.all_known()) result.value = std::make_shared<Value>(evaluate(row, node));
    } catch (const InputError& error) {
      refusals_.add(source, error.message());
    }
    charge(result.value);
  }

  std::vector<Operand> take_operands(const GraphNode& source) {
    std::vector<Operand> operands;
    for (const std::string& name : source.inputs) {
      Slot& slot = slots_[name];
      try {
        const auto initializer = graph_.initializers.find(name);
        if (!slot.value && !name.empty() && initializer != graph_.initializers.end()) {
          slot.value = std::make_shared<Value>(initializer->second());
        }
      } catch (const InputError& error) {
        refusals_.add(source, error.message());
      }
      if (reads_values(source.type, static_cast<int>(operands.size()))) charge(slot.value);
      operands.push_back({slot.value, slot.varies, slot.value_readers > 1});
      if (--slot.reads_left == 0) slot.value.reset();
    }
    return operands;
  }

  void require_one_output(const GraphNode& source) {
    for (std::size_t port = 1; port < source.outputs.size(); ++port) {
      if (slots_[source.outputs[port]].reads_left > 0) {
        throw InputError(
            fmt::format("its output {} is used; only the first is supported", port + 1));
      }
    }
  }

  Value evaluate(const Operator& row, const Node& node) {
    if (node.result_varies()) {
      View view = row.import(node, builder_);
      checked_count(view.dimensions, max_tensor_values);
      return view;
    }
    Constant constant = row.fold(node);
    checked_count(constant.dimensions, max_constant_values);
    return constant;
  }

  const Graph& graph_;
  Refusals refusals_;
  Builder builder_;
  std::map<std::string, Slot> slots_;
  std::size_t next_node_ = 0;
  std::int64_t values_handled_ = 0;
};

/// The first guess at the Input layer; nothing if the graph's inputs are refused.
std::optional<Layer> screen_interface(const Graph& graph, Refusals& refusals) {
  if (graph.outputs.size() > 1) {
    refusals.add(fmt::format("the graph has {} outputs ({:?}); export it with one",
                             graph.outputs.size(), fmt::join(graph.outputs, ", ")));
  }
  if (graph.inputs.size() > 1) {
    std::vector<std::string> names;
    for (const GraphInput& input : graph.inputs) names.push_back(input.name);
    refusals.add(fmt::format(
        "the graph has {} inputs ({:?}); export it with one, and with its weights included",
        names.size(), fmt::join(names, ", ")));
  }
  if (graph.inputs.size() != 1) return std::nullopt;
  try {
    return guess_input_layer(graph.inputs.front());
  } catch (const InputError& error) {
    refusals.add(fmt::format("input {:?}: {}", graph.inputs.front().name, error.message()));
    return std::nullopt;
  }
}

}  // namespace

Network read_network(const std::filesystem::path& path) {
  Graph graph = read_graph(path);
  if (graph.outputs.empty()) throw InputError("the graph has no output");
  sort_graph(graph);
  Refusals refusals;
  const std::optional<Layer> guess = screen_interface(graph, refusals);
  Importer guessed(graph, guess, refusals);
  if (const std::optional<Layer> input = guessed.find_better_input()) {
    return Importer(graph, input, refusals).finish();
  }
  return std::move(guessed).finish();
}

}  // namespace dse::onnx_import
