#include "models/array/tile_effort.hpp"

#include <algorithm>
#include <cmath>

#include "models/array/instructions.hpp"

namespace dse::array {

namespace {

/// From one instruction's end to the next one's first step, and through its pipeline.
constexpr double move_overhead_cycles = 22;
constexpr double pass_overhead_cycles = 30;
constexpr double product_overhead_cycles = 12;
constexpr double mean_instruction_bytes = 50;

double parts(double whole, double part) { return std::ceil(whole / part); }

bool divides(double part, double whole) { return whole == part * std::floor(whole / part); }

/// Adds up the cycles for which each unit, the first port and the DRAM are busy.
class Effort {
 public:
  explicit Effort(const Engine& engine) : engine_(engine) {}

  /// Adds `count` moves of some rows of pixels, each with some of a tensor's channels. Returns the
  /// time of one.
  double move(Unit unit, double count, double rows, double columns, double channels,
              const Shape& tensor, bool is_contiguous, bool is_on_chip) {
    const bool is_whole = is_contiguous && channels >= tensor.channels;
    const double runs = is_whole ? rows : rows * columns;
    const double length = is_whole ? columns * channels : channels;
    const auto touched = [&](double block_values) {
      const double least = std::min(channels, block_values);
      const bool is_aligned =
          divides(least, std::max(channels, block_values)) && divides(least, tensor.channels);
      return runs * (is_aligned ? parts(length, block_values) : 1 + (length - 1) / block_values);
    };
    double cycles = touched(engine_.lanes());
    if (!is_on_chip) {
      const auto latency = static_cast<double>(engine_.dram.latency_cycles);
      const double beats =
          touched(static_cast<double>(engine_.block_bytes()) / engine_.value_bytes) *
          engine_.block_bytes() / engine_.bus_bytes;
      const double busy =
          touched(static_cast<double>(engine_.dram.burst_bytes) / engine_.value_bytes) *
          engine_.dram.burst_cycles();
      cycles =
          std::max({cycles, beats, busy, runs * std::max(2.0, (latency + 6) / most_open_bursts)}) +
          latency + 8;
      dram_ += count * busy;
      if (unit == Unit::Load) port_ += count * beats;
    }
    instructions(unit, count, cycles + move_overhead_cycles);
    return cycles + move_overhead_cycles;
  }

  void weights(double rows, double count) {
    const double beats = rows * engine_.weight_parts / engine_.word_rows;
    const double busy =
        beats * engine_.bus_bytes / engine_.dram.burst_bytes * engine_.dram.burst_cycles();
    dram_ += busy;
    if (engine_.hardware.ports == 1) port_ += beats;
    instructions(Unit::Parameters, count,
                 std::max(beats / engine_.weight_ports, busy) / count +
                     static_cast<double>(engine_.dram.latency_cycles) + move_overhead_cycles);
  }

  void instructions(Unit unit, double count, double cycles_each) {
    units_[unit] += count * cycles_each;
    port_ += count * mean_instruction_bytes / std::min(engine_.bus_bytes, 16);
    dram_ +=
        count * mean_instruction_bytes / engine_.dram.burst_bytes * engine_.dram.burst_cycles();
  }

  /// Adds `count` runs of a layer's passes over `items`. Returns the time of one.
  double passes(const LayerPasses& layer, double count, double items, double taps) {
    double all = 0;
    for (const Pass& pass : layer.variants.begin()->second) {
      const double repeats = pass.bends ? 3 : pass.looks_up() ? engine_.table_turns() : 1;
      const double cycles =
          items * repeats * (pass.port == Pass::previous ? 1 : taps) + pass_overhead_cycles;
      instructions(Unit::Vector, count, cycles);
      all += cycles;
    }
    return all;
  }

  /// `ends` is the time of the first load and of the last tile's passes and store.
  double cycles(double ends) const {
    const double sum = std::reduce(units_.begin(), units_.end());
    if (!engine_.hardware.is_double)
      return std::max(sum - std::min(units_[Unit::Load], units_[Unit::Store]), dram_);
    // Some of the ends overlap the neighbouring layers, and no unit is ever hidden altogether.
    return std::max({std::ranges::max(units_), port_, dram_}) + 0.7 * ends + 0.02 * (sum + dram_);
  }

 private:
  const Engine& engine_;
  ByUnit<double> units_{};
  double port_ = 0;
  double dram_ = 0;
};

/// The time of one instruction of the grid.
double product_cycles(const Engine& engine, double window, double units, double positions) {
  const double rows = engine.hardware.rows;
  const double folds = parts(window, rows);
  const double prepare = engine.fold_cycles();
  const double crossing = engine.crossing_cycles();
  if (engine.hardware.holds_sums())
    return positions * parts(units, rows) *
               (folds * prepare + (crossing > 0 ? crossing + prepare : 0)) +
           product_overhead_cycles;
  const double stream = units * engine.turns();
  if (crossing > 0) return positions * folds * (prepare + stream + crossing);
  return (positions * folds - 1) * std::max(prepare, stream) +
         std::max(prepare + product_overhead_cycles, stream);
}

/// The counts and the mean sizes of a chain's tiles.
struct MeanTiles {
  explicit MeanTiles(const ProductWork& work) {
    const Shape& output = work.lowering.arithmetic->network->layers[work.chain.last].shape;
    const double down = parts(output.height, work.output_rows());
    const double across = parts(output.width, work.output_columns());
    regions = down * across;
    output_rows = output.height / down;
    output_columns = output.width / across;
    const auto units = [&](double outputs, const Axis& pooling, int size, int unit) {
      const double computed =
          std::min<double>((outputs - 1) * pooling.stride + pooling.span(), size);
      return work.pool != nullptr ? parts(computed, unit) : parts(size, unit) * outputs / size;
    };
    const Window pooling = work.pool != nullptr ? work.pool->window : Window{};
    rows = units(output_rows, pooling.rows, work.layer.shape.height, work.unit.height);
    columns = units(output_columns, pooling.columns, work.layer.shape.width, work.unit.width);
    const double blocks = parts(work.layer.shape.channels, work.block_filters);
    filter_tiles = blocks * parts(work.block_filters, work.tiling.filters);
    const int tile_folds = ceil_div(work.tiling.filters, work.engine.hardware.columns);
    const int block_folds =
        work.block_filters / work.tiling.filters * tile_folds +
        ceil_div(work.block_filters % work.tiling.filters, work.engine.hardware.columns);
    folds = blocks * block_folds;
    chunks = parts(work.block_channels, work.tiling.channels);
    channels = work.block_channels / chunks;
  }

  double regions;
  double rows;  ///< of units
  double columns;
  double output_rows;
  double output_columns;
  double filter_tiles;
  double folds;
  double chunks;
  double channels;
};

/// Adds the loads of the input and of the weights, and returns the time of the first.
double add_loads(Effort& effort, const ProductWork& work, const MeanTiles& tiles, bool is_on_chip) {
  const Engine& engine = work.engine;
  const auto& [down, across] = work.unit_window;
  const InputLayout layout =
      work.input_layout(work.unit_rows(), work.unit_columns(), work.tiling.channels);
  const auto room = [&](Buffer buffer, int word_values) {
    return 0.75 * static_cast<double>(engine.words(buffer) * word_values);
  };
  const bool keeps_weights = work.tiling.keep == Keep::Weights;
  const double blocks = parts(work.layer.shape.channels, work.block_filters);

  const double kept_inputs = tiles.chunks * (keeps_weights ? tiles.regions : 1);
  const bool has_input = kept_inputs == 1 || kept_inputs * static_cast<double>(layout.values) <=
                                                 room(Buffer::Input, engine.hardware.banks);
  const double loads = tiles.regions * tiles.chunks * (has_input ? blocks : tiles.filter_tiles);
  const double height = (tiles.rows - 1) * down.stride + down.span();
  const double width = (tiles.columns - 1) * across.stride + across.span();
  const double first = effort.move(Unit::Load, loads, height, width, tiles.channels, work.input,
                                   layout.pixel_pitch == work.tiling.channels, is_on_chip);
  if (is_padded(work.pixel_window))
    effort.instructions(Unit::Load, loads * 1.5, move_overhead_cycles);

  const double weight_rows = tiles.folds * work.unit_window.taps() * work.block_channels;
  const double kept_rows = weight_rows / (keeps_weights ? tiles.filter_tiles : 1);
  const double passes = kept_rows <= room(Buffer::Weights, engine.word_rows) ? 1 : tiles.regions;
  effort.weights(passes * weight_rows,
                 passes * std::min(tiles.folds * tiles.chunks, parts(weight_rows, 256)));
  return first;
}

}  // namespace

int folds_per_store(const ProductWork& work) {
  const Engine& engine = work.engine;
  const std::int64_t pixels =
      std::int64_t{work.output_rows()} * ceil_div(work.output_columns(), work.tiling.pixels);
  return static_cast<int>(std::clamp<std::int64_t>(
      engine.tile_words(Buffer::Results) / (pixels * work.words(engine.hardware.columns)), 1,
      ceil_div(work.tiling.filters, engine.hardware.columns)));
}

double rough_cycles(const ProductWork& work, const std::vector<bool>& is_on_chip) {
  const Engine& engine = work.engine;
  const Network& network = *work.lowering.arithmetic->network;
  const MeanTiles tiles(work);
  Effort effort(engine);
  double ends = add_loads(effort, work, tiles, is_on_chip[work.layer.inputs.front()]);

  const double units = tiles.rows * tiles.columns;
  const double sums = tiles.regions * tiles.folds;
  if (work.is_winograd) {
    const double transforms = tiles.chunks * parts(tiles.channels, engine.hardware.rows);
    effort.instructions(Unit::Grid, tiles.regions * tiles.filter_tiles * transforms,
                        units * work.positions() + 2 * engine.fold_cycles() +
                            engine.settle_cycles() + product_overhead_cycles);
    effort.instructions(Unit::Grid, sums * transforms,
                        product_cycles(engine, 1, units, work.positions()));
  } else {
    effort.instructions(Unit::Grid, sums * tiles.chunks,
                        product_cycles(engine, work.unit_window.taps() * tiles.channels, units, 1));
  }

  const double fold_filters = work.layer.shape.channels / tiles.folds;
  const double words = work.words(static_cast<int>(std::ceil(fold_filters)));
  const double pixels = units * (work.is_winograd ? static_cast<double>(work.unit.pixels()) : 1);
  if (work.is_winograd) {
    const auto phases = static_cast<double>(work.unit.pixels());
    effort.instructions(Unit::Vector, sums * phases,
                        units * words * work.layer.window.taps() + pass_overhead_cycles);
  }
  for (int index = work.chain.first; index <= work.chain.last; ++index) {
    const Layer& layer = network.layers[index];
    const bool is_pool = &layer == work.pool;
    ends += effort.passes(work.lowering.layers[index], sums,
                          words * (is_pool ? tiles.output_rows * tiles.output_columns : pixels),
                          is_pool ? layer.window.taps() : 1);
    for (const int input : layer.inputs) {
      if (index == work.chain.first || input == index - 1) continue;
      effort.move(Unit::Load, sums, pixels / tiles.columns, tiles.columns, fold_filters,
                  layer.shape, false, is_on_chip[input]);
    }
  }
  const int stored_folds = folds_per_store(work);
  const double stores = tiles.filter_tiles * parts(tiles.folds / tiles.filter_tiles, stored_folds);
  const Shape& output = network.layers[work.chain.last].shape;
  ends += effort.move(Unit::Store, tiles.regions * stores, tiles.output_rows, tiles.output_columns,
                      output.channels / stores, output,
                      work.tiling.pixels > 1 || output.channels % engine.lanes() == 0,
                      is_on_chip[work.chain.last]);
  return effort.cycles(ends);
}

double rough_cycles(const VectorWork& work, int layer, const std::vector<bool>& is_on_chip) {
  const Engine& engine = work.engine;
  const Shape& shape = work.layer.shape;
  const double down = parts(shape.height, work.tiling.rows);
  const double across = parts(shape.width, work.tiling.columns);
  const double deep = parts(shape.channels, work.tiling.channels);
  const double tiles = down * across * deep;
  const double rows = shape.height / down;
  const double columns = shape.width / across;
  const double channels = shape.channels / deep;
  const bool is_contiguous = shape.channels % engine.lanes() == 0;
  const auto& [vertical, horizontal] = work.window;
  const double pieces = work.takes_pieces()
                            ? parts(static_cast<double>(work.operand_words()),
                                    static_cast<double>(engine.tile_words(Buffer::Operands)))
                            : 1;
  const double score_rounds = is<op::Softmax, op::Argmax>(work.layer) ? 3 * engine.lanes() : 1;

  Effort effort(engine);
  double ends = effort.move(Unit::Load, tiles * work.ports * pieces,
                            ((rows - 1) * vertical.stride + vertical.span()) / pieces,
                            (columns - 1) * horizontal.stride + horizontal.span(), channels, shape,
                            is_contiguous, is_on_chip[work.layer.inputs.front()]);
  effort.instructions(Unit::Vector, tiles * 2 * (pieces - 1), pass_overhead_cycles + work.words());
  ends += effort.passes(work.passes, tiles, rows * columns * parts(channels, engine.lanes()),
                        work.window.taps() * score_rounds) /
          pieces;
  ends += effort.move(Unit::Store, tiles, rows, columns, channels, shape, is_contiguous,
                      is_on_chip[layer]);
  return effort.cycles(ends);
}

}  // namespace dse::array
