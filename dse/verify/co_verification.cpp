#include "dse/verify/co_verification.hpp"

#include <algorithm>
#include <set>

#include "dse/study/outputs.hpp"
#include "models/layers/accuracy.hpp"

namespace dse {
namespace {

/// Tolerances, as shares of a layer's largest value. Reordering a float sum moves a value far less,
/// unless that changes a quantiser's level.
constexpr double float_share = 1e-3;
constexpr double quantised_float_share = 0.1;

class CoVerifier {
 public:
  explicit CoVerifier(const CoVerificationInput& input)
      : input_(input),
        network_(input.design.network()),
        design_(input.are_images_cast ? without_host_steps(*input.design.arithmetic)
                                      : *input.design.arithmetic),
        floats_(settle_arithmetic(model_of(design_.network), float_formats(network_))),
        result_{.frames = input.host.images.count} {}

  CoVerification run() && {
    auto& [software, design, hardware] = result_.levels;
    software = computed_level("dse in float32", *floats_, input_.host.images);
    design = computed_level(design_.is_float() ? "dse in float" : "dse, bit-exact", design_,
                            input_.host.images);
    // The coprocessor never divides its global pool.
    if (const auto& sums = design_.layers.back().formats.minifloat_sums;
        sums && sums->order == SumOrder::Rows) {
      for (double& mean : software.layers.back().value().values)
        mean *= network_.layers.back().window.taps();
    }
    hardware.layers.resize(network_.size());
    if (input_.hardware != nullptr) hardware = dumped_level(*input_.hardware, design_, design);
    if (input_.simulated != nullptr) add_simulated(hardware);
    // Hardware with the reference's bits is right, whatever the design's dumps say.
    const bool suspects_hardware = first_wrong_layer(design_, design, hardware).has_value();
    if (input_.software != nullptr)
      overlay(LevelKind::Software, *input_.software, *floats_, software);
    if (input_.design_dumps != nullptr)
      overlay(LevelKind::Design, *input_.design_dumps, design_, design);
    if (suspects_hardware) find_fault(LevelKind::Hardware, design_, design, hardware);

    for (int layer = 0; layer < network_.size(); ++layer) {
      result_.layers.push_back({compare(layer, *floats_, software, design),
                                compare(layer, *floats_, software, hardware),
                                compare(layer, design_, design, hardware)});
    }
    for (std::size_t level = 0; level < result_.levels.size(); ++level) {
      const std::optional<LayerValues>& output = result_.levels[level].layers.back();
      if (!output) continue;
      result_.predictions[level] = predictions(main_output(
          network_, {result_.frames, network_.layers.back().shape.size(), output->values}));
    }
    return std::move(result_);
  }

 private:
  void add_simulated(LevelValues& hardware) const {
    for (int layer = 0; layer < network_.size(); ++layer) {
      const std::vector<Raw>& found = input_.simulated->layers[layer].found;
      if (!found.empty()) hardware.layers[layer] = {to_real(design_, layer, found)};
    }
  }

  /// Checks a user's dumps against dse's own run, and then replaces that run's values with them.
  void overlay(LevelKind kind, const Dumps& dumps, const Arithmetic& arithmetic, LevelValues& own) {
    LevelValues dumped = dumped_level(dumps, arithmetic, own);
    find_fault(kind, arithmetic, own, dumped);
    own.source = dumped.source;
    for (int layer = 0; layer < network_.size(); ++layer) {
      std::optional<LayerValues>& values = dumped.layers[layer];
      if (values && values->surplus >= 0) own.layers[layer] = std::move(values);
    }
  }

  Judge judge(int layer, const Arithmetic& arithmetic, const LayerValues& expected,
              const LayerValues& found) const {
    Judge made =
        judge_of(arithmetic.layers[layer].formats, expected.values, input_.tolerated_last_bits,
                 network_.is_quantised() ? quantised_float_share : float_share);
    if (!made.format) made.tolerance += expected.slack + found.slack;
    return made;
  }

  std::optional<Difference> compare(int layer, const Arithmetic& arithmetic,
                                    const LevelValues& expected, const LevelValues& found) const {
    const std::optional<LayerValues>& first = expected.layers[layer];
    const std::optional<LayerValues>& second = found.layers[layer];
    if (!first || !second) return std::nullopt;
    const Layer& held_by = arithmetic.network->layers[layer];
    return difference(in_own_units(held_by, first->values), in_own_units(held_by, second->values),
                      judge(layer, arithmetic, *first, *second));
  }

  std::optional<int> first_wrong_layer(const Arithmetic& arithmetic, const LevelValues& expected,
                                       const LevelValues& found) const {
    for (int layer = 0; layer < network_.size(); ++layer) {
      const std::optional<Difference> differs = compare(layer, arithmetic, expected, found);
      if (differs && (differs->wrong_values > 0 || found.layers[layer].value().surplus != 0))
        return layer;
    }
    return std::nullopt;
  }

  void find_fault(LevelKind kind, const Arithmetic& arithmetic, const LevelValues& expected,
                  const LevelValues& found) {
    const std::optional<int> layer = first_wrong_layer(arithmetic, expected, found);
    if (!layer) return;
    Fault& fault = result_.faults.emplace_back(Fault{.level = kind, .layer = *layer});
    add_suspects(found, fault);
    describe(arithmetic, expected.layers[*layer].value(), found.layers[*layer].value(), fault);
    const std::optional<Difference> output =
        compare(network_.size() - 1, arithmetic, expected, found);
    fault.spares_output = *layer + 1 < network_.size() && output && output->wrong_values == 0;
  }

  void add_suspects(const LevelValues& found, Fault& fault) const {
    std::set suspects{fault.layer};
    for (int layer = fault.layer; layer >= 0; --layer) {
      if (!suspects.contains(layer)) continue;
      for (const int input : network_.layers[layer].inputs) {
        if (found.layers[input]) {
          fault.last_good = std::max(fault.last_good.value_or(0), input);
        } else {
          suspects.insert(input);
        }
      }
    }
    fault.suspects.assign(suspects.begin(), suspects.end());
  }

  void describe(const Arithmetic& arithmetic, const LayerValues& expected, const LayerValues& found,
                Fault& fault) const {
    const Layer& layer = arithmetic.network->layers[fault.layer];
    Judge own = judge(fault.layer, arithmetic, expected, found);
    const std::vector<double> wanted = in_own_units(layer, expected.values);
    LayerValues held = found;
    held.values = in_own_units(layer, found.values);
    std::int64_t index = 0;
    while (index + 1 < std::ssize(wanted) && !own.is_wrong(wanted[index], held.values[index]))
      ++index;
    fault.frame = index / layer.shape.size();
    fault.element = index % layer.shape.size();
    fault.expected = expected.values[index];
    fault.found = found.values[index];
    // Only correct values had their print rounding undone, so wrong ones need a wider tolerance.
    if (own.format && found.slack > own.step / 2) own.tolerance += found.slack;
    if (fault.suspects.front() == 0)
      fault.cause = replay_host_mistakes(input_.design, arithmetic, input_.host, fault.layer,
                                         held.values, own);
    fault.is_replayed = fault.cause.has_value();
    if (!fault.cause) fault.cause = recognise_cause(layer, wanted, held, own);
  }

  const CoVerificationInput& input_;
  const Network& network_;
  Arithmetic design_;
  std::shared_ptr<const Arithmetic> floats_;
  CoVerification result_;
};

}  // namespace

CoVerification co_verify(const CoVerificationInput& input) { return CoVerifier(input).run(); }

std::optional<double> agreement(const std::vector<int>& first, const std::vector<int>& second) {
  if (first.empty() || second.empty()) return std::nullopt;
  return top1(first, second);
}

}  // namespace dse
