#include "dse/study/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dse/study/layer_keys.hpp"

namespace dse {
namespace {

constexpr std::size_t max_variants = 64;

/// Counts through every combination of the choices that it is asked about, the first fastest.
/// Each round must ask about the same choices in the same order.
class Odometer {
 public:
  /// The choice's value in this round; nothing if its key is left out.
  template <typename Value>
  std::optional<Value> pick(const Choice<Value>& choice) {
    if (choice.values.empty()) return std::nullopt;
    const std::size_t index = round_ / rounds_ % choice.values.size();
    rounds_ *= choice.values.size();
    if (rounds_ * others_ > max_variants) {
      choice.origin.refuse(fmt::format(
          "with this list, the precisions, clocks, I/O and DMA settings make more than {} "
          "combinations; shorten a list, or split the study",
          max_variants));
    }
    return choice.values[index];
  }

  /// Moves to the next round; false after the last.
  bool advance() { return ++round_ < std::exchange(rounds_, 1); }

  /// `others` is the count of combinations that these will be multiplied by.
  explicit Odometer(std::size_t others) : others_(others) {}

 private:
  std::size_t others_;
  std::size_t round_ = 0;
  std::size_t rounds_ = 1;
};

bool is_bit_count(const std::optional<FormatChoice>& choice) {
  return choice && std::holds_alternative<BitCount>(*choice);
}

bool is_float(const std::optional<FormatChoice>& choice) {
  return choice && std::get_if<FloatFormat>(std::get_if<Format>(&*choice)) != nullptr;
}

std::string label_of(const FormatChoice& choice) {
  if (const auto* count = std::get_if<BitCount>(&choice)) return std::to_string(count->bits);
  return "=" + to_string(std::get<Format>(choice));
}

std::string label_of(const std::optional<FixedFormat>& accumulator) {
  return accumulator ? "=" + to_string(Format(*accumulator)) : "=exact";
}

/// Settles the precision keys for one round of an odometer.
class PrecisionPicker {
 public:
  PrecisionPicker(const Study& study, Odometer& odometer) : study_(study), odometer_(odometer) {
    const auto weights = odometer.pick(study.precision.weights);
    const auto activations = odometer.pick(study.precision.activations);
    weights_ = weights.value_or(default_beside(activations));
    activations_ = activations.value_or(default_beside(weights));
    label_ = fmt::format("w{} a{}", label_of(weights_), label_of(activations_));
    input_ = pick(study.input, "in");
    output_ = pick(study.output, "out");
    bias_ = pick(study.precision.bias, "b");
    accumulator_ = pick(study.precision.accumulator, "acc").value_or(std::nullopt);
  }

  LayerPrecision layer(const Network& network, int index, const PrecisionKeys& own) {
    const Layer& layer = network.layers[index];
    LayerPrecision precision{.activations = activations(network, index, own.activations),
                             .weights = Format{}};
    if (layer.multiplies()) {
      precision.weights = pick(own.weights, layer.name + ".w").value_or(weights_);
      const auto bias = pick(own.bias, layer.name + ".b");
      precision.bias = bias ? bias : bias_;
      precision.accumulator = pick(own.accumulator, layer.name + ".acc").value_or(accumulator_);
    }
    return precision;
  }

  const std::string& label() const { return label_; }

 private:
  /// Also adds the value to the label, if it tells combinations apart.
  template <typename Value>
  std::optional<Value> pick(const Choice<Value>& choice, const std::string& tag) {
    std::optional<Value> value = odometer_.pick(choice);
    if (value && choice.values.size() > 1) label_ += fmt::format(" {}{}", tag, label_of(*value));
    return value;
  }

  /// For weights or activations that are left out, given what the other of the two is.
  FormatChoice default_beside(const std::optional<FormatChoice>& other) const {
    if (other && is_float(other)) return *other;
    if (study_.has_images()) return BitCount{8};
    return Format(FixedFormat{.width = 16, .integer_bits = 6});
  }

  std::optional<FormatChoice> activations(const Network& network, int index,
                                          const Choice<FormatChoice>& own) {
    const Layer& layer = network.layers[index];
    if (own.given()) return with_data(pick(own, layer.name + ".a"), own.origin);
    if (index == 0 && input_) return with_data(input_, study_.input.origin);
    if (index == output_layer(network) && output_) return with_data(output_, study_.output.origin);
    if (keeps_format(network, index)) return std::nullopt;
    return with_data(activations_, study_.precision.activations.origin);
  }

  std::optional<FormatChoice> with_data(const std::optional<FormatChoice>& choice,
                                        const Origin& origin) const {
    if (is_bit_count(choice) && !study_.has_images()) {
      origin.refuse(
          "a bare bit count takes its integer bits from the ranges on your data; name images with "
          "data.images, or give a format such as fixed<8,3>");
    }
    return choice;
  }

  const Study& study_;
  Odometer& odometer_;
  std::string label_;
  FormatChoice weights_;
  FormatChoice activations_;
  std::optional<FormatChoice> input_;
  std::optional<FormatChoice> output_;
  std::optional<FormatChoice> bias_;
  std::optional<FixedFormat> accumulator_;
};

Design pick_base(const Study& study, Odometer& odometer) {
  Design base{.board = study.board, .utilization = study.utilization};
  if (study.dataflow.fifo_depth.values.size() == 1) {
    base.output_fifo_depth = study.dataflow.fifo_depth.values.front();
  }
  const auto set = [&](auto& field, const auto& choice) {
    field = odometer.pick(choice).value_or(field);
  };
  set(base.io, study.io);
  set(base.clock_mhz, study.clock_mhz);
  set(base.dma.bus_bits, study.bus_bits);
  set(base.dma.frames_per_transfer, study.frames_per_transfer);
  set(base.dma.length_bits, study.length_bits);
  set(base.dma.dram_latency_cycles, study.dram_latency_cycles);
  set(base.output_fifo_depth, study.output_fifo_depth);
  return base;
}

}  // namespace

bool PrecisionRequest::needs_ranges() const {
  return std::ranges::any_of(layers, is_bit_count, &LayerPrecision::activations);
}

Combinations combine_choices(const Study& study, const std::vector<LayerKeys>& layers,
                             const Network& network) {
  Combinations found;
  Odometer hardware(1);
  do {
    found.bases.push_back(pick_base(study, hardware));
  } while (hardware.advance());

  Odometer formats(found.bases.size());
  do {
    PrecisionPicker picker(study, formats);
    PrecisionRequest request;
    for (int layer = 0; layer < network.size(); ++layer) {
      request.layers.push_back(picker.layer(network, layer, layers[layer].precision));
    }
    request.label = picker.label();
    // A list that every layer overrides makes no difference.
    if (std::ranges::count(found.precisions, request.layers, &PrecisionRequest::layers) == 0) {
      found.precisions.push_back(std::move(request));
    }
  } while (formats.advance());
  return found;
}

}  // namespace dse
