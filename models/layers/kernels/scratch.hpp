#pragma once

#include <tbb/cache_aligned_allocator.h>

#include <cstdint>
#include <tuple>
#include <vector>

#include "models/layers/requantiser.hpp"
#include "models/number/fixed.hpp"

namespace dse {

template <typename T>
using AlignedVector = std::vector<T, tbb::cache_aligned_allocator<T>>;

/// The room past a Buffer's end, for a kernel's last vector.
inline constexpr std::size_t kSpareValues = 64;

/// Memory that only grows.
template <typename T>
class Buffer {
 public:
  T* at_least(std::size_t count) {
    if (values_.size() < count + kSpareValues) values_.resize(count + kSpareValues);
    return values_.data();
  }
  const T* data() const { return values_.data(); }

 private:
  AlignedVector<T> values_;
};

/// One buffer for each type that kernels compute in.
class Buffers {
 public:
  template <typename T>
  T* at_least(std::size_t count) {
    return std::get<Buffer<T>>(buffers_).at_least(count);
  }

 private:
  std::tuple<Buffer<std::uint8_t>, Buffer<std::int16_t>, Buffer<std::int32_t>,
             Buffer<std::uint32_t>, Buffer<std::int64_t>, Buffer<Wide>, Buffer<float>,
             Buffer<double>>
      buffers_;
};

/// One thread's working memory. All layers share it, so that it stays in the cache.
struct Scratch {
  Buffers padded;
  Buffers sums;
  Buffers narrowed;  ///< the input and the output of a layer in bytes, where its caller has none
  Buffers tile_inputs;
  Buffers tile_sums;
  std::vector<Buffer<Raw>> steps;  ///< between the parts of a layer that has several
};

}  // namespace dse
