#include "dse/verify/host_mistakes.hpp"

#include <algorithm>
#include <functional>

#include "dse/verify/level.hpp"
#include "models/device/transfers.hpp"
#include "models/io/dimensions.hpp"

namespace dse {
namespace {

constexpr std::int64_t most_replayed_frames = 4;

/// What a mistake makes of each value of the input.
template <typename Value>
struct Mistake {
  Cause cause;
  std::function<Value(std::int64_t index)> value_at;
};

class HostReplay {
 public:
  HostReplay(const DesignBase& design, const Arithmetic& arithmetic, const HostSetting& host)
      : design_(design),
        arithmetic_(arithmetic),
        host_(host),
        shape_(arithmetic.network->layers.front().shape),
        frames_(std::min(host.images.count, most_replayed_frames)),
        values_(std::span(host.images.values).first(frames_ * shape_.size())),
        codes_(arithmetic.is_fixed() ? cast_images(arithmetic, values_) : std::vector<Raw>{}) {}

  std::optional<Cause> find(int layer, std::span<const double> found, const Judge& judge) const {
    const auto gives_it = [&](const Arithmetic& arithmetic, std::vector<double> inputs) {
      const Inference run =
          infer(arithmetic, {frames_, shape_.size(), std::move(inputs)}, {.keep_layers = true});
      return difference(in_own_units(arithmetic.network->layers[layer], run.layers[layer].values),
                        found, judge)
                 .wrong_values == 0;
    };
    // The fault may lie in a later frame, and then any mistake that changes nothing would pass.
    if (gives_it(arithmetic_, {values_.begin(), values_.end()})) return std::nullopt;
    for (const auto& mistakes : {preprocessing_mistakes(), order_mistakes()}) {
      for (const Mistake<double>& mistake : mistakes) {
        if (gives_it(arithmetic_, all_values(mistake))) return mistake.cause;
      }
    }
    if (!arithmetic_.is_fixed()) return std::nullopt;
    const Arithmetic bare = without_host_steps(arithmetic_);
    FixedFormat port = arithmetic_.output_format(0);
    port.overflow = Overflow::Wrap;
    for (const Mistake<Raw>& mistake : packing_mistakes()) {
      std::vector<Raw> codes = all_values(mistake);
      for (Raw& code : codes) code = static_cast<Raw>(cast(code, port.fraction_bits(), port).raw);
      if (gives_it(bare, to_real(bare, 0, codes))) return mistake.cause;
    }
    return std::nullopt;
  }

 private:
  template <typename Value>
  std::vector<Value> all_values(const Mistake<Value>& mistake) const {
    std::vector<Value> values(values_.size());
    for (std::int64_t index = 0; Value & value : values) value = mistake.value_at(index++);
    return values;
  }

  double of_channel(const std::vector<double>& constants, std::int64_t index,
                    double neutral) const {
    return constants.empty() ? neutral : constants[index % shape_.channels % constants.size()];
  }
  double mean(std::int64_t index) const { return of_channel(host_.preprocessing.mean, index, 0); }
  double deviation(std::int64_t index) const {
    return of_channel(host_.preprocessing.deviation, index, 1);
  }
  /// These return a value after the preprocessing's `scale`, and before it.
  double scaled(std::int64_t index) const {
    return values_[index] * deviation(index) + mean(index);
  }
  double pixel(std::int64_t index) const {
    return scaled(index) / host_.preprocessing.scale.value_or(1);
  }
  double normalised(double value, std::int64_t index) const {
    return (value - mean(index)) / deviation(index);
  }

  std::vector<Mistake<double>> preprocessing_mistakes() const {
    const auto named = [](const char* text) {
      return Cause{"preprocessing", std::string("wrong preprocessing: ") + text};
    };
    return {{named("none was done"), [this](std::int64_t at) { return pixel(at); }},
            {named("the scale was left out"),
             [this](std::int64_t at) { return normalised(pixel(at), at); }},
            {named("the mean and the deviation were left out"),
             [this](std::int64_t at) { return scaled(at); }},
            {named("the mean was not subtracted"),
             [this](std::int64_t at) { return scaled(at) / deviation(at); }},
            {named("the division by the deviation was left out"),
             [this](std::int64_t at) { return scaled(at) - mean(at); }},
            {named("the values are 255 times too large"),
             [this](std::int64_t at) { return values_[at] * 255; }},
            {named("the values were divided by 255 once too often"),
             [this](std::int64_t at) { return values_[at] / 255; }},
            {named("the pixels were divided by 256 in place of 255"),
             [this](std::int64_t at) { return normalised(scaled(at) * 255 / 256, at); }},
            {named("the values run from -1 to 1 in place of 0 to 1"),
             [this](std::int64_t at) { return 2 * scaled(at) - 1; }},
            {named("the values run from 0 to 1 in place of -1 to 1"),
             [this](std::int64_t at) { return (values_[at] + 1) / 2; }},
            {named("0.5 was subtracted from each value"),
             [this](std::int64_t at) { return values_[at] - 0.5; }},
            {named("the image is a negative"),
             [this](std::int64_t at) { return normalised(1 - scaled(at), at); }}};
  }

  std::vector<Mistake<double>> order_mistakes() const {
    const Dimensions sides{shape_.height, shape_.width, shape_.channels};
    const auto moved = [this](Picks picks) {
      return [this, from = std::move(picks)](std::int64_t at) {
        return values_[at - at % shape_.size() + from[at % shape_.size()]];
      };
    };
    const auto mirror = [channels = sides[2]](std::int64_t at) {
      return at + channels - 1 - 2 * (at % channels);
    };
    const Cause reversed{"channel_order", "the wrong channel order: BGR and RGB are swapped"};
    const Picks planes = transposed_picks(sides, {2, 0, 1});
    return {
        {reversed, [=, this](std::int64_t at) { return normalised(scaled(mirror(at)), at); }},
        {reversed, [=, this](std::int64_t at) { return values_[mirror(at)]; }},
        {{"input_layout", "the image was sent plane by plane (CHW), and not pixel by pixel (HWC)"},
         moved(planes)},
        {{"input_layout", "an image with its channels last (HWC) was taken for planes (CHW)"},
         moved(inverse(planes))},
        {{"input_layout", "the image's rows and columns are swapped"},
         moved(transposed_picks(sides, {1, 0, 2}))}};
  }

  std::vector<Mistake<Raw>> packing_mistakes() const {
    const auto named = [](const std::string& text) {
      return Cause{"packing", "wrong packing: " + text};
    };
    const int slot_bits = memory_layout(design_, 0).slot_bits;
    const std::int64_t size = shape_.size();
    const auto code = [=, this](std::int64_t at, std::int64_t within) {
      return within < size ? codes_[at - at % size + within] : 0;
    };
    std::vector<Mistake<Raw>> mistakes{
        {named("real values were cut to integers, without the format's fraction bits"),
         [this](std::int64_t at) { return static_cast<Raw>(values_[at]); }},
        {named("the pixels were sent as they are, and not in the input's format"),
         [this](std::int64_t at) { return Raw{std::llround(pixel(at))}; }},
        {named("each value's bytes are in big-endian order"), [=, this](std::int64_t at) {
           Bytes bytes(ceil_div(slot_bits, 8));
           store_value(codes_[at], bytes);
           std::ranges::reverse(bytes);
           return load_value(bytes, false);
         }}};
    for (int lanes = 2; lanes * slot_bits <= design_.dma.bus_bits; lanes *= 2) {
      const std::string word = std::to_string(lanes * slot_bits) + "-bit word";
      mistakes.push_back({named("the values within each " + word + " are in reverse order"),
                          [=](std::int64_t at) { return code(at, at % size ^ (lanes - 1)); }});
      mistakes.push_back({named("each value has a " + word + " to itself"), [=](std::int64_t at) {
                            const Raw value = code(at, at % size / lanes);
                            return at % size % lanes == 0 ? value : value >> 63;
                          }});
    }
    return mistakes;
  }

  const DesignBase& design_;
  const Arithmetic& arithmetic_;
  const HostSetting& host_;
  Shape shape_;
  std::int64_t frames_;
  std::span<const double> values_;
  std::vector<Raw> codes_;
};

/// A tuned input still has to be brought to its own units.
std::shared_ptr<const Network> without_input_steps(Network network) {
  Layer& input = network.layers.front();
  input.scale = input.shift = {};
  input.activation = Activation::None;
  for (std::size_t channel = 0; channel < input.units.scale.size(); ++channel) {
    input.scale.push_back(1 / input.units.scale[channel]);
    input.shift.push_back(input.units.from_model(0, channel));
  }
  if (network.model) network.model = without_input_steps(*network.model);
  return std::make_shared<const Network>(std::move(network));
}

}  // namespace

Arithmetic without_host_steps(Arithmetic arithmetic) {
  arithmetic.network = without_input_steps(*arithmetic.network);
  return arithmetic;
}

std::optional<Cause> replay_host_mistakes(const DesignBase& design, const Arithmetic& arithmetic,
                                          const HostSetting& host, int layer,
                                          std::span<const double> found, const Judge& judge) {
  return HostReplay(design, arithmetic, host).find(layer, found, judge);
}

}  // namespace dse
