#include "models/layers/kernels/byte_kernels.hpp"

#include <algorithm>

#include "models/layers/kernels/byte_cast.hpp"
#include "models/support/integers.hpp"

namespace dse {
namespace {

Byte input_lift(const KernelSource& source, int port = 0) {
  return byte_lift(source.arithmetic.input_format(source.index, port)).value();
}

class ByteAdd final : public LayerKernel<Byte> {
 public:
  ByteAdd(const KernelSource& source, ByteCast cast)
      : pixels_(source.geometry.input.pixels()),
        channels_(source.geometry.output_channels),
        cast_(std::move(cast)) {
    const std::vector<Wide>& factors = source.settled().port_factors;
    sum_ = {static_cast<std::int32_t>(factors[0]), static_cast<std::int32_t>(factors[1]),
            static_cast<std::int32_t>(-factors[0] * input_lift(source, 0) -
                                      factors[1] * input_lift(source, 1))};
  }

  Overflows run(const KernelCall<Byte>& call, Scratch& scratch) const override {
    constexpr std::int64_t kCachedValues = 4096;
    const std::int64_t strip = ceil_div(kCachedValues, channels_);
    auto* const sums = scratch.sums.at_least<std::int32_t>(strip * channels_);
    Overflows overflows;
    for (std::int64_t first = 0; first < call.images * pixels_; first += strip) {
      const std::int64_t pixels = std::min(strip, call.images * pixels_ - first);
      const std::int64_t at = first * channels_;
      simd_->add_bytes(sum_, call.inputs[0] + at, call.inputs[1] + at,
                       std::span(sums, pixels * channels_));
      overflows.output += cast_({sums, pixels, channels_, call.outputs + at, channels_}, 0);
    }
    return overflows;
  }

 private:
  std::int64_t pixels_;
  int channels_;
  ByteSum sum_;
  ByteCast cast_;
  const RowKernels* simd_ = &row_kernels();
};

KernelPointer<Byte> make_byte_add(const KernelSource& source) {
  if (source.settled().port_factors.size() != 2) return nullptr;
  std::optional<ByteCast> cast =
      ByteCast::of(source.arithmetic, source.index, exact_values(source.arithmetic, source.index));
  return cast ? std::make_unique<ByteAdd>(source, std::move(*cast)) : nullptr;
}

class Widened final : public LayerKernel<Raw> {
 public:
  Widened(const KernelSource& source, KernelPointer<Byte> kernel)
      : kernel_(std::move(kernel)),
        input_size_(source.geometry.input.size()),
        output_size_(source.geometry.output().size()),
        input_lift_(input_lift(source)),
        output_lift_(byte_lift(source.arithmetic.output_format(source.index)).value()) {}

  Overflows run(const KernelCall<Raw>& call, Scratch& scratch) const override {
    const std::int64_t inputs = call.images * input_size_;
    const std::int64_t outputs = call.images * output_size_;
    Byte* const bytes = scratch.narrowed.at_least<Byte>(inputs + outputs);
    simd_->to_bytes(call.inputs[0], inputs, input_lift_, bytes);
    const Byte* const input = bytes;
    const Overflows overflows = kernel_->run({{&input, 1}, call.images, bytes + inputs}, scratch);
    simd_->from_bytes(bytes + inputs, outputs, output_lift_, call.outputs);
    return overflows;
  }

 private:
  KernelPointer<Byte> kernel_;
  std::int64_t input_size_;
  std::int64_t output_size_;
  Byte input_lift_;
  Byte output_lift_;
  const RowKernels* simd_ = &row_kernels();
};

}  // namespace

KernelPointer<Byte> make_byte_kernel(const KernelSource& source) {
  const Arithmetic& arithmetic = source.arithmetic;
  const Layer& layer = source.layer();
  const auto is_in_bytes = [&](int index) {
    return byte_lift(arithmetic.output_format(index)).has_value();
  };
  if (source.settled().make_foreign_code || !is_in_bytes(source.index) ||
      !std::ranges::all_of(layer.inputs, is_in_bytes))
    return nullptr;
  if (layer.multiplies()) return make_byte_convolution(source);
  if (is<op::MaxPool>(layer)) return make_byte_max_pool(source);
  return is<op::Add>(layer) ? make_byte_add(source) : nullptr;
}

KernelPointer<Raw> make_widened_convolution(const KernelSource& source) {
  KernelPointer<Byte> kernel = make_byte_kernel(source);
  return kernel ? std::make_unique<Widened>(source, std::move(kernel)) : nullptr;
}

}  // namespace dse
