#include "dse/architectures/dataflow/search/twins.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/dataflow/coding.hpp"

namespace dse::dataflow {
namespace {

bool is_one_of_a_kind(const Design& design, int index) {
  const Layer& layer = design.network().layers[index];
  return index == 0 || index + 1 == design.network().size() ||
         (layer.multiplies() && design.network().has_weights) ||
         is<op::Softmax, op::Rearrange>(layer);
}

auto traits_of(const LinkPlan& plan) {
  return std::tuple(plan.is_carried, plan.feeds_skip, plan.coupling, plan.lag.frames,
                    plan.lag.pipeline_cycles);
}

auto values_of(const Design& design, int layer) {
  const RawRange range = output_range(*design.arithmetic, layer);
  return std::tuple(design.network().layers[layer].shape,
                    design.arithmetic->layers[layer].formats.output, range.low, range.high,
                    stream_coding(design, layer), gives_bipolar(*design.arithmetic, layer));
}

bool work_alike(const Design& design, int first, int second) {
  const auto work = [&](int index) {
    const Layer& layer = design.network().layers[index];
    return std::tuple(layer.operation.index(), layer.window, layer.groups, layer.activation,
                      layer.weight_bits, layer.counts_padding(), values_of(design, index));
  };
  const auto numbers = [&](int index) {
    const LayerArithmetic& layer = design.arithmetic->layers[index];
    return std::tie(layer.formats, layer.accumulator, layer.requantiser, layer.port_factors);
  };
  const std::vector<Layer>& layers = design.network().layers;
  return work(first) == work(second) && numbers(first) == numbers(second) &&
         std::ranges::equal(layers[first].inputs, layers[second].inputs, [&](int one, int other) {
           return values_of(design, one) == values_of(design, other);
         });
}

bool link_alike(const LayerMoves& moves, int first, int second) {
  const auto of_plan = [](const LinkPlan& plan) { return traits_of(plan); };
  const auto of_reader = [&](const Reader& reader) {
    return std::tuple(traits_of(moves.plan_of(reader)), reader.least_pixels, reader.most_pixels,
                      reader.may_take_planes);
  };
  return std::ranges::equal(moves.plans()[first], moves.plans()[second], {}, of_plan, of_plan) &&
         std::ranges::equal(moves.readers_of(first), moves.readers_of(second), {}, of_reader,
                            of_reader);
}

}  // namespace

std::vector<int> find_twins(const LayerMoves& moves) {
  const Design& design = moves.design();
  const auto& options = moves.space().options;
  std::map<Shape, std::vector<int>> firsts;
  std::vector<int> twins;
  for (int layer = 0; layer < design.network().size(); ++layer) {
    twins.push_back(layer);
    if (is_one_of_a_kind(design, layer)) continue;
    std::vector<int>& known = firsts[design.network().layers[layer].shape];
    const auto twin = std::ranges::find_if(known, [&](int first) {
      return link_alike(moves, first, layer) && work_alike(design, first, layer) &&
             options[first] == options[layer];
    });
    if (twin == known.end())
      known.push_back(layer);
    else
      twins.back() = *twin;
  }
  return twins;
}

}  // namespace dse::dataflow
