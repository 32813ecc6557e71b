#include "models/dataflow/folding.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "models/dataflow/activation_unit.hpp"
#include "models/dataflow/coding.hpp"
#include "models/dataflow/widths.hpp"
#include "models/support/integers.hpp"

namespace dse::dataflow {

namespace {

bool is_tight(int size, int lanes) { return ceil_div(size, ceil_div(size, lanes)) == lanes; }

/// Lists the least lanes for each number of folds, ascending.
std::vector<int> tight_lanes(int size) {
  std::vector<int> found{1};
  while (found.back() < size) found.push_back(ceil_div(size, ceil_div(size, found.back()) - 1));
  return found;
}

std::int64_t folds_of(const Workload& work, int simd, int channel_lanes) {
  return std::int64_t{work.taps / (simd / channel_lanes)} *
         ceil_div(work.inputs / work.taps, channel_lanes);
}

}  // namespace

int Workload::channel_lanes(int simd) const {
  const int channels = inputs / taps;
  if (inputs % simd == 0) return std::gcd(simd, channels);
  int best = 0;
  const auto folds = [&](int lanes) { return folds_of(*this, simd, lanes); };
  for (int step_taps = 1, most = std::gcd(simd, taps); step_taps <= most; ++step_taps) {
    if (most % step_taps != 0) continue;
    const int lanes = simd / step_taps;
    if (is_tight(channels, lanes) && (best == 0 || folds(lanes) < folds(best))) best = lanes;
  }
  return best;
}

std::int64_t Workload::input_folds(int simd) const {
  return folds_of(*this, simd, channel_lanes(simd));
}

bool Workload::allows(int pe, int simd) const {
  if (channel_lanes(simd) == 0) return false;
  if (group_filters == 0) return is_tight(outputs, pe);
  return inputs % simd == 0 &&
         (group_filters % pe == 0 || (pe % group_filters == 0 && simd % group_channels == 0 &&
                                      is_tight(outputs / group_filters, pe / group_filters)));
}

Workload workload(const Network& network, int layer, Datapath datapath) {
  const Shape& shape = network.layers[layer].shape;
  if (datapath == Datapath::Im2col) {
    Workload work{network.window_size(layer),         shape.channels, 1, shape.height, shape.width,
                  network.layers[layer].window.taps()};
    if (const int groups = network.layers[layer].groups; groups > 1) {
      work.group_channels = network.input_shape(layer).channels / groups;
      work.group_filters = shape.channels / groups;
    }
    return work;
  }
  const Window& window = network.layers[layer].window;
  return {.inputs = network.input_shape(layer).channels,
          .outputs = shape.channels,
          .positions = tile_inputs(window.rows) * tile_inputs(window.columns),
          .unit_rows = ceil_div(shape.height, tile_outputs(window.rows)),
          .unit_columns = ceil_div(shape.width, tile_outputs(window.columns))};
}

bool scales_in_dsps(const Arithmetic& arithmetic, int layer) {
  const std::optional<Requantiser>& requantiser = arithmetic.layers[layer].requantiser;
  return layer > 0 && requantiser && activation_widths(*requantiser, MultiplierKind::Dsp).uses_dsp;
}

bool has_multipliers(const Arithmetic& arithmetic, int layer) {
  const Layer& source = arithmetic.network->layers[layer];
  return source.multiplies() || is<op::Multiply, op::Softmax>(source) ||
         scales_in_dsps(arithmetic, layer);
}

std::vector<int> legal_parallel(const Workload& work, Io io) {
  return divisors(work.unit_columns * (io == Io::Parallel ? work.unit_rows : 1));
}

std::vector<std::int64_t> legal_reuse(const Workload& work) {
  std::set<std::int64_t> factors;
  for (const int simd : divisors(work.inputs)) {
    for (const int pe : divisors(work.outputs)) {
      if (work.allows(pe, simd)) factors.insert(work.reuse(pe, simd));
    }
  }
  return {factors.begin(), factors.end()};
}

std::vector<int> legal_planes(const Design& design, int layer) {
  const Arithmetic& arithmetic = *design.arithmetic;
  const int input = design.network().layers[layer].inputs.front();
  if (!arithmetic.is_fixed() || casts_products(arithmetic, layer) ||
      gives_bipolar(arithmetic, input))
    return {1};
  constexpr int widest_bits = 32;
  const int bits = stream_bits(design, input);
  return tight_lanes(bits <= widest_bits ? bits : 1);
}

std::vector<int> legal_pe(const Workload& work) {
  const int filters = std::max(work.group_filters, 1);
  std::vector<int> found = divisors(filters);
  for (const int groups : tight_lanes(work.outputs / filters)) {
    if (groups > 1) found.push_back(groups * filters);
  }
  return found;
}

std::vector<int> legal_simd(const Workload& work) {
  std::set<int> found;
  for (const int taps : divisors(work.taps)) {
    for (const int lanes : tight_lanes(work.inputs / work.taps)) {
      if (work.allows(1, taps * lanes)) found.insert(taps * lanes);
    }
  }
  return {found.begin(), found.end()};
}

std::vector<Split> partial_splits(const Workload& work) {
  // Each further step of reuse makes a search longer, so they are at least this far apart.
  constexpr double least_step = 1.12;
  const auto multipliers = [](const Split& split) { return std::int64_t{split.pe} * split.simd; };
  std::vector<std::pair<std::int64_t, Split>> all;
  const std::vector<int> pes = legal_pe(work);
  for (const int simd : legal_simd(work)) {
    const std::int64_t folds = work.input_folds(simd);
    for (const int pe : pes) {
      if (work.allows(pe, simd)) all.push_back({folds * ceil_div(work.outputs, pe), {pe, simd}});
    }
  }
  // Of equals, the widest `simd` has the fewest accumulators.
  std::ranges::sort(all, {}, [&](const auto& entry) {
    const auto& [reuse, split] = entry;
    return std::tuple(reuse, multipliers(split), !work.divides(split.pe, split.simd), -split.simd);
  });

  std::vector<Split> found;
  auto fewest = static_cast<double>(multipliers(all.front().second));
  for (const auto& [reuse, split] : all) {
    const auto count = static_cast<double>(multipliers(split));
    const bool is_partial = !work.divides(split.pe, split.simd);
    if (is_partial && count * least_step > fewest) continue;
    fewest = std::min(fewest, count);
    if (is_partial) found.push_back(split);
  }
  return found;
}

}  // namespace dse::dataflow
