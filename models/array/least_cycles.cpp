#include "models/array/least_cycles.hpp"

#include <algorithm>

namespace dse::array {
namespace {

/// The share of a layer's rows or columns that a pool after it is sure to read.
double share_under(const Axis& pooling, int size) {
  const int covered =
      (pooling.output_size(size) - 1) * pooling.stride + pooling.span() - pooling.pad_before;
  const int gaps = std::max(pooling.stride - pooling.kernel, 0) * pooling.output_size(size);
  return std::clamp(static_cast<double>(covered - gaps) / size, 0.0, 1.0);
}

/// A tile that is fused with a pool leaves out what that pool would.
double computed_share(const Lowering& lowering, int index) {
  const std::vector<Layer>& layers = lowering.arithmetic->network->layers;
  for (int last = index; lowering.is_read_only_by_next[last] && !layers[last + 1].multiplies();
       ++last) {
    if (const Layer& pool = layers[last + 1]; is<op::MaxPool, op::AveragePool>(pool))
      return share_under(pool.window.rows, layers[last].shape.height) *
             share_under(pool.window.columns, layers[last].shape.width);
  }
  return 1;
}

double least_grid_cycles(const ArrayHardware& hardware, const Lowering& lowering, int index) {
  const Network& network = *lowering.arithmetic->network;
  const Layer& layer = network.layers[index];
  // Few filters may share the columns with those of other pixels or groups.
  const int filters = layer.shape.channels;
  const bool may_fill_columns = layer.groups > 1 || 2 * filters <= hardware.columns;
  const double folds = may_fill_columns ? static_cast<double>(filters) / hardware.columns
                                        : ceil_div(filters, hardware.columns);
  double products = static_cast<double>(layer.shape.pixels() * network.window_size(index)) *
                    computed_share(lowering, index);
  // Along each of its axes, Winograd makes two outputs with four products and not six.
  for (int axis = 0; hardware.has_winograd() && lowering.takes_winograd[index] &&
                     axis < winograd_axes(layer.window);
       ++axis)
    products /= 1.5;
  return products * folds / hardware.rows;
}

}  // namespace

Cycles least_cycles(const Engine& engine, const Lowering& lowering) {
  const Network& network = *lowering.arithmetic->network;
  double grid_cycles = 0;
  std::int64_t weights = 0;
  for (int index = 1; index < network.size(); ++index) {
    if (!network.layers[index].multiplies()) continue;
    grid_cycles += least_grid_cycles(engine.hardware, lowering, index);
    weights += network.weight_count(index);
  }
  return std::max(static_cast<Cycles>(grid_cycles),
                  weights * engine.weight_bytes / (engine.bus_bytes * engine.weight_ports));
}

}  // namespace dse::array
