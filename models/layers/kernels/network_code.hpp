#pragma once

#include <span>
#include <vector>

#include "models/layers/kernels/held_values.hpp"
#include "models/layers/kernels/kernel.hpp"

namespace dse {

/// Throws InputError unless the network has weights, and takes images of that size.
void check_runnable(const Network& network, std::int64_t image_size);

/// Every layer's code, for whole tensors of Raw, float or double. Threads may share it.
template <typename Value>
class NetworkCode {
 public:
  /// `datapaths` may be empty, for the fastest.
  NetworkCode(const Arithmetic& arithmetic, std::span<const Datapath> datapaths);

  /// Small networks take several images at a time, so that each weight is fetched once for them
  /// all.
  int images_per_group() const;

  /// Runs layer 0 on whole images.
  Overflows take_in(std::span<const double> images, HeldValues<Value>& output,
                    Scratch& scratch) const;
  Overflows run(int layer, std::span<HeldValues<Value>* const> inputs, int images,
                HeldValues<Value>& output, Scratch& scratch) const;

 private:
  Byte lift_of(int layer) const;

  const Arithmetic& arithmetic_;
  const Network& network_;
  // Each layer has one of the two.
  std::vector<KernelPointer<Value>> kernels_;
  std::vector<KernelPointer<Byte>> byte_kernels_;
};

/// Runs the input layer on whole images. Returns the count of values that overflowed.
template <typename Value>
std::int64_t cast_input(const Arithmetic& arithmetic, std::span<const double> images, Value* out);

/// Converts whole pixels of a layer's outputs to the model's units.
template <typename Value>
void store_reals(const Arithmetic& arithmetic, int layer, std::span<const Value> values,
                 double* reals);

/// Converts real values to the nearest codes of a fixed-point layer's output.
void store_raws(const LayerFormats& formats, std::span<const double> reals, Raw* out);

/// Calls `visit` with a value of the type that an arithmetic's tensors hold.
template <typename Visit>
auto with_value_type(const Arithmetic& arithmetic, const Visit& visit) {
  if (arithmetic.is_fixed()) return visit(Raw{});
  if (arithmetic.layers.front().formats.output == Format(FloatFormat{32})) return visit(float{});
  return visit(double{});
}

}  // namespace dse
