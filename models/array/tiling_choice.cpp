#include "models/array/tiling_choice.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include "models/array/tile_effort.hpp"
#include "models/support/error.hpp"

namespace dse::array {

namespace {

constexpr int unlimited = 1 << 30;

/// The least size of a part that cuts `whole` into as few parts as `most` does.
int evened(int whole, std::int64_t most, int step = 1) {
  const std::int64_t stepped = most >= step && most < whole ? most / step * step : most;
  const auto parts = static_cast<int>(ceil_div(whole, std::clamp<std::int64_t>(stepped, 1, whole)));
  const int even = ceil_div(whole, parts);
  return stepped >= step ? std::min(round_up(even, step), whole) : even;
}

/// The greatest size from 1 to `most` that `fits`, or 0.
int greatest(int most, const auto& fits) {
  if (fits(most)) return most;
  int low = 0;
  while (most - low > 1) (fits((low + most) / 2) ? low : most) = (low + most) / 2;
  return low;
}

class StepSearch {
 public:
  StepSearch(const Engine& engine, const Lowering& lowering, const std::vector<bool>& is_on_chip)
      : engine_(engine), lowering_(lowering), is_on_chip_(is_on_chip) {}

  const std::optional<Step>& best() const { return best_; }
  std::string_view last_fault() const { return last_fault_; }

  void try_product(Chain chain, Datapath datapath, const Tiling& tiling, bool shares_buffers) {
    const ProductWork work(engine_, lowering_, chain, datapath, tiling);
    last_fault_ = work.fault(shares_buffers);
    if (last_fault_.empty()) keep({chain, datapath, work.tiling, rough_cycles(work, is_on_chip_)});
  }

  void try_vector(int layer, const Tiling& tiling, bool shares_buffers) {
    const VectorWork work(engine_, lowering_, layer, tiling);
    last_fault_ = work.fault(shares_buffers);
    if (last_fault_.empty())
      keep({{layer, layer}, Datapath::Im2col, work.tiling, rough_cycles(work, layer, is_on_chip_)});
  }

  void search_product(Chain chain, Datapath datapath) {
    const int columns = engine_.hardware.columns;
    const Layer& layer = lowering_.arithmetic->network->layers[chain.first];
    const int group_filters = layer.shape.channels / layer.groups;
    // Without overlap, cutting a layer that fits gains next to nothing, and would change its count
    // of folds.
    if (!engine_.hardware.is_double)
      try_product(chain, datapath, {unlimited, unlimited, unlimited, unlimited}, true);
    if (best_) return;
    search_shapes(chain, datapath, {.filters = unlimited});
    // A wide window may need all of a buffer, and leave no room for the next tile.
    for (int channels = best_ ? 0 : engine_.hardware.rows; channels > 0; channels /= 2)
      try_product(chain, datapath, {1, 1, channels, columns}, false);
    if (!best_) return;
    // Fewer merged groups waste fewer rows on zeros.
    if (layer.groups > 1 && 2 * group_filters <= columns)
      search_shapes(chain, datapath, {.filters = columns / 2});
    if (!engine_.hardware.is_double || chain.last > chain.first || datapath == Datapath::Winograd)
      return;
    for (const int pixels : {2, 4}) {
      if (pixels <= layer.shape.width && pixels * group_filters <= columns)
        search_shapes(chain, datapath, {.filters = columns / pixels, .pixels = pixels});
    }
  }

  void search_vector(int index) {
    const Shape& shape = lowering_.arithmetic->network->layers[index].shape;
    const int lanes = engine_.lanes();
    const auto fits = [&](int rows, int columns, int channels) {
      return VectorWork(engine_, lowering_, index, {rows, columns, channels}).fault(true).empty();
    };
    for (int channels = shape.channels;; channels = round_up(ceil_div(channels, 2), lanes)) {
      const int side = greatest(std::max(shape.height, shape.width),
                                [&](int size) { return fits(size, size, channels); });
      const int widest = greatest(shape.width, [&](int size) { return fits(1, size, channels); });
      for (const int width : {widest, side}) {
        const int columns = evened(shape.width, width);
        const int rows =
            greatest(shape.height, [&](int size) { return fits(size, columns, channels); });
        for (const int share : {1, 4})
          try_vector(index, {evened(shape.height, ceil_div(rows, share)), columns, channels}, true);
      }
      if (channels <= lanes) return;
    }
  }

 private:
  void keep(const Step& step) {
    if (!best_ || step.rough_cycles < best_->rough_cycles) best_ = step;
  }

  /// Tries tiles of fewer and fewer units, as whole rows and as squares.
  void search_shapes(Chain chain, Datapath datapath, Tiling tiling) {
    tiling.rows = tiling.columns = tiling.channels = unlimited;
    const ProductWork whole(engine_, lowering_, chain, datapath, tiling);
    const int height = whole.unit_rows();
    const int width = whole.unit_columns();
    int fitting_sizes = 0;
    std::map<std::pair<int, int>, bool> takes_all_channels;  // of the shapes tried so far
    for (std::int64_t units =
             std::min(whole.units(), engine_.words(Buffer::Partial) / whole.positions());
         units > 0 && fitting_sizes < 4; units = units > 3 ? ceil_div(2 * units, 3) : units - 1) {
      const int row_width = evened(width, units);
      const int square_width = evened(width, std::llround(std::sqrt(units)));
      bool has_whole_channels = false;
      for (const int columns : {row_width, square_width}) {
        // Where a pool's windows overlap, so do the tiles, and their sizes are not evened.
        const bool overlaps = whole.pool != nullptr &&
                              whole.pool->window.columns.span() > whole.pool->window.columns.stride;
        tiling.columns = (columns + (overlaps && columns < width ? 1 : 0)) * tiling.pixels;
        const std::int64_t rows = std::max<std::int64_t>(units * tiling.pixels / tiling.columns, 1);
        tiling.rows = whole.pool != nullptr ? static_cast<int>(rows) : evened(height, rows);
        const auto [tried, is_new] = takes_all_channels.try_emplace({tiling.rows, tiling.columns});
        if (is_new) tried->second = search_depths(whole, datapath, tiling);
        has_whole_channels |= tried->second;
        if (row_width == square_width) break;
      }
      if (has_whole_channels || (best_ && units < engine_.hardware.rows)) ++fitting_sizes;
    }
  }

  /// Gives tiles of this shape as many channels as fit, and returns whether that is all.
  bool search_depths(const ProductWork& whole, Datapath datapath, Tiling tiling) {
    const ArrayHardware& hardware = engine_.hardware;
    const int rows = std::min(tiling.rows, whole.unit_rows());
    const int columns = std::min(ceil_div(tiling.columns, tiling.pixels), whole.unit_columns());
    const std::int64_t weight_room = engine_.tile_words(Buffer::Weights) * engine_.word_rows;
    const int most_channels = greatest(whole.block_channels, [&](int channels) {
      return whole.input_layout(rows, columns, channels).values <=
                 engine_.tile_words(Buffer::Input) * hardware.banks &&
             whole.weight_rows(channels) <= weight_room;
    });
    tiling.channels = evened(
        whole.block_channels, most_channels,
        whole.is_winograd || whole.unit_window.taps() == 1 ? hardware.rows : engine_.lanes());

    const bool sums_in_turns = tiling.channels < whole.block_channels ||
                               (whole.is_winograd && whole.block_channels > hardware.rows);
    const std::int64_t most_folds =
        sums_in_turns
            ? engine_.words(Buffer::Partial) / (std::int64_t{rows} * columns * whole.positions())
            : unlimited;
    const std::int64_t kept_folds =
        weight_room / (std::int64_t{whole.unit_window.taps()} * whole.block_channels);
    for (const auto& [keep, folds] :
         {std::pair{Keep::Input, most_folds}, {Keep::Weights, std::min(kept_folds, most_folds)}}) {
      tiling.keep = keep;
      tiling.filters =
          evened(whole.block_filters, std::max<std::int64_t>(folds, 1) * hardware.columns,
                 hardware.columns);
      try_product(whole.chain, datapath, tiling, true);
    }
    return most_channels == whole.block_channels;
  }

  const Engine& engine_;
  const Lowering& lowering_;
  const std::vector<bool>& is_on_chip_;
  std::optional<Step> best_;
  std::string_view last_fault_;
};

/// A chain may be better off without a pool whose windows overlap, or without any followers.
std::vector<Chain> chains_within(const Network& network, Chain longest) {
  std::vector chains{longest};
  const bool ends_in_pool = longest.last > longest.first &&
                            is<op::MaxPool, op::AveragePool>(network.layers[longest.last]);
  if (ends_in_pool) chains.push_back({longest.first, longest.last - 1});
  if (chains.back().last > longest.first && network.layers[longest.first].groups > 1)
    chains.push_back({longest.first, longest.first});
  return chains;
}

/// Returns the best step of exactly this chain, if it has any.
std::optional<Step> best_step(StepSearch search, const Lowering& lowering, Chain chain,
                              const LayerMapping& mapping, std::string_view& fault) {
  const int layer = chain.first;
  if (!lowering.arithmetic->network->layers[layer].multiplies()) {
    mapping.tiling ? search.try_vector(layer, *mapping.tiling, false) : search.search_vector(layer);
  } else {
    const Datapath datapath = lowering.takes_winograd[layer]
                                  ? mapping.datapath.value_or(Datapath::Winograd)
                                  : Datapath::Im2col;
    mapping.tiling ? search.try_product(chain, datapath, *mapping.tiling, false)
                   : search.search_product(chain, datapath);
  }
  fault = search.last_fault();
  return search.best();
}

}  // namespace

Step choose_step(const Engine& engine, const Lowering& lowering, Chain longest,
                 const LayerMapping& mapping, const std::vector<bool>& is_on_chip,
                 bool may_retile) {
  const Network& network = *lowering.arithmetic->network;
  const StepSearch blank(engine, lowering, is_on_chip);
  std::optional<Step> best;
  double best_cycles = 0;
  std::string_view fault;
  std::vector<Chain> chains = chains_within(network, longest);
  if (mapping.tiling && mapping.tiling->pixels > 1) chains = {{longest.first, longest.first}};
  for (const Chain& chain : chains) {
    const std::optional<Step> step = best_step(blank, lowering, chain, mapping, fault);
    if (!step) continue;
    double cycles = step->rough_cycles;
    for (int layer = chain.last + 1; layer <= longest.last && chains.size() > 1; ++layer)
      cycles += choose_step(engine, lowering, {layer, layer}, {}, is_on_chip, false).rough_cycles;
    if (!best || cycles < best_cycles) std::tie(best, best_cycles) = std::pair(step, cycles);
  }
  if (best) return *best;
  if (!mapping.tiling) throw InputError(fmt::format("no tile of it fits the buffers: {}", fault));
  if (may_retile)
    return choose_step(engine, lowering, longest, {mapping.datapath}, is_on_chip, false);
  throw InputError(fmt::format("its tile is not legal: {}; change it, or set it to auto", fault));
}

}  // namespace dse::array
