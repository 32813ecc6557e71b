#include "models/dataflow/activation_unit.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "models/dataflow/widths.hpp"

namespace dse::dataflow {
namespace {

/// A multiplier up to this wide is a few rows of adders, and not worth a DSP block.
constexpr int widest_lut_multiplier_bits = 8;

/// Statistics of one field, such as the multiplier, over all channels' lines.
struct Field {
  RawRange range;
  Wide differences = 0;  ///< the bits in which some channel differs from the first

  int varying_bits(int width) const {
    int count = 0;
    for (int bit = 0; bit < width; ++bit) count += static_cast<int>(differences >> bit & 1);
    return count;
  }
};

Field field_of(std::span<const BentLine> lines, const auto& read) {
  Field field;
  for (const BentLine& line : lines) {
    const Wide value = read(line);
    field.range = field.range.joined({value, value});
    field.differences |= value ^ read(lines.front());
  }
  return field;
}

}  // namespace

const Requantiser* requantiser_of(const Design& design, const Stage& stage) {
  const std::optional<Requantiser>& found = design.arithmetic->layers[stage.layer].requantiser;
  const bool computes = stage.kind == StageKind::Matrix || stage.kind == StageKind::Reduce;
  return computes && found ? &*found : nullptr;
}

ActivationWidths activation_widths(const Requantiser& requantiser, MultiplierKind multiplier) {
  const std::span lines(requantiser.lines);
  const Field bend = field_of(lines, [](const BentLine& line) { return line.bend; });
  const Field upper = field_of(lines, [](const BentLine& line) { return line.above.multiplier; });
  const Field lower = field_of(lines, [](const BentLine& line) { return line.below.multiplier; });
  const Field upper_offset =
      field_of(lines, [](const BentLine& line) { return line.above.offset; });
  const Field lower_offset =
      field_of(lines, [](const BentLine& line) { return line.below.offset; });
  const RawRange multipliers = upper.range.joined(lower.range);

  ActivationWidths widths{
      .value_bits = signed_width(requantiser.input),
      .has_lines = std::ranges::any_of(
          lines, [](const BentLine& line) { return line.above != Line{} || line.below != Line{}; }),
      .bends =
          std::ranges::any_of(lines, [](const BentLine& line) { return line.above != line.below; }),
      .multiplier_bits =
          RawRange{0, 1}.holds(multipliers) ? 1 : std::max(multipliers.signed_bits(), 2),
      .offset_bits = upper_offset.range.joined(lower_offset.range).signed_bits(),
      .bend_bits = bend.range.signed_bits()};
  widths.varying_bits =
      upper.varying_bits(widths.multiplier_bits) + upper_offset.varying_bits(widths.offset_bits);
  if (widths.bends) {
    widths.varying_bits += lower.varying_bits(widths.multiplier_bits) +
                           lower_offset.varying_bits(widths.offset_bits) +
                           bend.varying_bits(widths.bend_bits);
  }
  widths.uses_dsp = widths.multiplier_bits > widest_lut_multiplier_bits &&
                    takes_dsp(multiplier, widths.value_bits, widths.multiplier_bits);
  return widths;
}

int table_folds(const Stage& stage, const Requantiser& requantiser) {
  return requantiser.lines.size() > 1 ? stage.output.beats_per_token() : 1;
}

Memories line_memory(const Board& board, const Stage& stage, const Requantiser& requantiser,
                     const ActivationWidths& widths) {
  const int words = table_folds(stage, requantiser);
  return table_memories(board, words,
                        words > 1 ? stage.output.beat.channels * widths.varying_bits : 0,
                        stage.choice.rams.tables, 1);
}

}  // namespace dse::dataflow
