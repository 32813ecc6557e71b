#include "dse/architectures/dataflow/core_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "models/dataflow/cores/core.hpp"
#include "models/dataflow/folding.hpp"

namespace dse::dataflow {
namespace {

class CoreExpander {
 public:
  using Options = std::vector<LayerHardware>;

  CoreExpander(const Design& base, int index, const CoreKeys& keys, OptionRules rules, Notes& notes)
      : base_(base),
        index_(index),
        layer_(base.network().layers[index]),
        keys_(keys),
        rules_(rules),
        notes_(notes) {}

  Options expand(const Options& folded) {
    return with_lut_filters(with_kinds(with_planes(folded)));
  }

 private:
  Block block(const LayerHardware& option) const {
    return block_of(base_, fold_matrix(base_, index_, option));
  }

  Options with_planes(const Options& folded) const {
    if (keys_.planes == std::vector<std::int64_t>{1}) return folded;
    Options options;
    for (LayerHardware option : folded) {
      const bool is_serial = option.datapath == Datapath::Im2col &&
                             option.pe == layer_.shape.channels && block(option).is_constant;
      for (const std::int64_t planes : keys_.planes) {
        option.planes = is_serial ? static_cast<int>(planes) : 1;
        if (planes == option.planes || !keys_.own_planes.given()) options.push_back(option);
        if (!is_serial) break;
      }
    }
    if (options.empty())
      keys_.own_planes.origin.refuse(fmt::format(
          "{} has no constant weights; give it `reuse: 1` and `convolution: im2col`", layer_.name));
    if (!rules_.every_split && options.front().planes < keys_.planes.front())
      notes_.add("`dataflow.planes` is only for layers with constant weights, and not for",
                 layer_.name);
    return options;
  }

  /// A core that is not plain has its own kind of multiplier, and `multiplier` is then only about
  /// the layer's activation.
  Options with_kinds(const Options& plain) const {
    const Choice<CoreKind>& choice = keys_.core;
    if (!choice.given() && !rules_.every_split) return plain;
    const std::vector<CoreKind> kinds = choice.values_or({core_kinds.begin(), core_kinds.end()});
    const bool scales = scales_in_dsps(*base_.arithmetic, index_);
    Options options;
    std::map<CoreKind, std::string_view> obstacles;
    for (LayerHardware option : plain) {
      const Block own = block(option);
      for (const CoreKind kind : kinds) {
        const Core& core = core_of(kind);
        const MultiplierKind own_kind = core.multiplier.value_or(option.multiplier);
        const bool is_listed = std::ranges::count(keys_.multipliers, own_kind) > 0;
        const bool is_duplicate = is_listed && own_kind != option.multiplier && !scales;
        if (is_duplicate || !(is_listed || choice.given())) continue;
        option.core = kind;
        if (const std::string_view why = core.obstacle(own); !why.empty())
          obstacles[kind] = why;
        else if (choice.given() || core.is_promising(own))
          options.push_back(option);
      }
    }
    if (options.empty() && choice.given())
      report(obstacles.begin()->first, obstacles.begin()->second);
    return options.empty() ? plain : options;
  }

  /// A core that suits only some of a sweep's precisions is no mistake.
  void report(CoreKind kind, std::string_view obstacle) const {
    const Word word = core_words[static_cast<std::size_t>(kind)];
    if (keys_.insists_on_core && !rules_.has_variants)
      keys_.core.origin.refuse(
          fmt::format("{} cannot build {}: {}; use plain", word, layer_.name, obstacle));
    notes_.add(fmt::format("the plain core takes the place of {} ({})", word, obstacle),
               layer_.name);
  }

  /// Why an option cannot have its `lut_filters`; empty if it can.
  std::string_view mixing_obstacle(const LayerHardware& option) const {
    if (layer_.groups > 1) return "it is a grouped convolution";
    if (option.lut_filters >= option.pe) return "they must be fewer than its `pe`";
    const Block own = block(option);
    if (own.is_constant) return "its weights are constants";
    if (!own.widths.uses_dsp || !core_of(option.core).obstacle(own).empty())
      return "it needs a plain or a packed core in DSPs beside them";
    return "";
  }

  /// Mixing fills the last DSPs of a board, so it is of use only in a layer that takes many of
  /// them.
  std::vector<int> swept_lut_filters(const LayerHardware& option) const {
    constexpr int least_share = 3;
    if (!rules_.every_split || keys_.core.given() || keys_.multipliers.size() < 2 ||
        option.core != CoreKind::Packed || option.pe < 4)
      return {0};
    const std::int64_t dsps = core_of(option.core).tally(block(option), {}).blocks.dsp;
    const std::int64_t available = budget(base_).dsp;
    if (dsps * least_share < available || dsps > 2 * available) return {0};
    return {0, option.pe / 4, option.pe / 2};
  }

  Options with_lut_filters(const Options& unmixed) const {
    Options options;
    std::string_view obstacle;
    for (LayerHardware option : unmixed) {
      for (const int filters :
           keys_.lut_filters.given() ? keys_.lut_filters.values : swept_lut_filters(option)) {
        option.lut_filters = filters;
        obstacle = filters > 0 ? mixing_obstacle(option) : "";
        if (obstacle.empty()) options.push_back(option);
      }
    }
    if (!options.empty()) return options;
    if (!rules_.has_variants)
      keys_.lut_filters.origin.refuse(
          fmt::format("{} cannot have these filters in LUTs: {}", layer_.name, obstacle));
    notes_.add(fmt::format("`lut_filters` is left out ({})", obstacle), layer_.name);
    return unmixed;
  }

  const Design& base_;
  int index_;
  const Layer& layer_;
  const CoreKeys& keys_;
  OptionRules rules_;
  Notes& notes_;
};

}  // namespace

std::vector<LayerHardware> with_cores(const Design& base, int layer,
                                      const std::vector<LayerHardware>& folded,
                                      const CoreKeys& keys, OptionRules rules, Notes& notes) {
  return base.arithmetic->is_fixed() ? CoreExpander(base, layer, keys, rules, notes).expand(folded)
                                     : folded;
}

}  // namespace dse::dataflow
