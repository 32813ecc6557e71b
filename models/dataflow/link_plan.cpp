#include "models/dataflow/link_plan.hpp"

#include <algorithm>

#include "models/dataflow/streamed_outputs.hpp"

namespace dse::dataflow {
namespace {

/// Whether each window has a cell on the input pixel that lies where its result does.
bool covers_own_pixel(const Network& network, int index) {
  const Layer& layer = network.layers[index];
  const auto covers = [](const Axis& axis) {
    return axis.stride == 1 && axis.pad_before % axis.dilation == 0 && axis.pad_after >= 0 &&
           axis.pad_before >= 0 && axis.pad_before + axis.pad_after == axis.span() - 1;
  };
  return is<op::Convolution, op::Activation>(layer) && covers(layer.window.rows) &&
         covers(layer.window.columns);
}

/// Returns the layers from `skip` to `end`, last first, if they are a residual block's branch. Its
/// results cannot come before the skip's same pixels, so waiting for those never stalls it for
/// good.
std::vector<int> residual_branch(const Network& network, int skip, int end) {
  std::vector<int> branch;
  for (int layer = end; layer != skip; layer = network.layers[layer].inputs.front()) {
    if (!covers_own_pixel(network, layer) || network.consumers(layer).size() > 1) return {};
    branch.push_back(layer);
  }
  return branch;
}

/// The input's beats come as the port gives them, and not at a fixed time after a start. Any other
/// sender must be the layer just before, so that a search need not carry its timing past others.
bool may_drop_fifo(const Design& design, int layer, std::size_t port) {
  const LayerHardware& choice = design.layers[layer];
  const int sender = design.network().layers[layer].inputs[port];
  return sender > 0 && sender + 1 == layer && !choice.keeps_fifos &&
         pinned_pixels(choice, port) == 0;
}

/// Whether a layer may take each token whole, as its sender's only reader. Any other needs a line
/// buffer as a rule, and a search need then not follow its sender's timing.
bool may_be_unrolled(const Design& design, int index) {
  const Network& network = design.network();
  const Layer& layer = network.layers[index];
  return (design.io == Io::Parallel || layer.window == Window{}) &&
         network.consumers(layer.inputs.front()).size() == 1;
}

/// Makes an add a part of the last convolution of its branch, and lets the first carry the skip.
void fuse_add(const Design& design, int add, LinkPlans& plans) {
  const Network& network = design.network();
  const std::vector<int>& inputs = network.layers[add].inputs;
  const int port = inputs[1] > inputs[0] ? 1 : 0;
  if (design.io != Io::Stream || !may_drop_fifo(design, add, port)) return;
  const std::vector<int> branch = residual_branch(network, inputs[1 - port], inputs[port]);
  const auto multiplies = [&](int layer) { return network.layers[layer].multiplies(); };
  const auto convolutions = std::ranges::count_if(branch, multiplies);
  if (convolutions == 0) return;

  plans[add][port].coupling = Coupling::Direct;
  // The skip has to arrive before the stage that waits for it starts, so that stage has a FIFO.
  plans[*std::ranges::find_if(branch, multiplies)].front().coupling = Coupling::Fifo;

  const Layer& first = network.layers[branch.back()];
  if (convolutions == 1 || first.window.taps() == 1 || first.groups > 1) return;
  LinkPlan& skip = plans[add][1 - port];
  skip.source = branch.back();
  skip.is_carried = true;
  plans[skip.source].front().coupling = Coupling::Fifo;
  plans[skip.source].front().feeds_skip = true;
  skip.lag.frames -= layer_lag(design, skip.source);
}

}  // namespace

int pinned_pixels(const LayerHardware& choice, std::size_t port) {
  return port < choice.fifo_depths.size() ? choice.fifo_depths[port] : 0;
}

LinkPlans plan_links(const Design& design) {
  const Network& network = design.network();
  const auto lags = branch_lags(design);
  LinkPlans plans(network.size());
  for (int index = 1; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    for (std::size_t port = 0; port < layer.inputs.size(); ++port)
      plans[index].push_back({.source = layer.inputs[port], .lag = lags[index][port]});
    if (is<op::Add>(layer)) fuse_add(design, index, plans);
    if (layer.inputs.size() > 1 || !may_drop_fifo(design, index, 0)) continue;
    if (is<op::Activation>(layer))
      plans[index].front().coupling = Coupling::Direct;
    else if (may_be_unrolled(design, index))
      plans[index].front().coupling = Coupling::DirectIfUnrolled;
  }
  // An output may also have to wait while the others leave.
  if (joins_in_turn(design)) {
    for (LinkPlan& part : plans.back()) ++part.lag.frames;
  }
  return plans;
}

}  // namespace dse::dataflow
