#pragma once

#include <span>
#include <type_traits>
#include <utility>

#include "models/layers/kernels/scratch.hpp"
#include "models/layers/kernels/simd.hpp"

namespace dse {

/// A layer's values for some images. One in fixed point may be written as bytes, and is converted
/// for a reader that wants the other form.
template <typename Value>
class HeldValues {
 public:
  Value* write(std::int64_t count) {
    begin(count, /*in_bytes=*/false);
    return values_.at_least(count);
  }
  Byte* write_bytes(std::int64_t count, Byte lift) {
    begin(count, /*in_bytes=*/true);
    lift_ = lift;
    return bytes_.at_least(count);
  }

  std::span<Value> values() {
    Value* const values = values_.at_least(count_);
    if constexpr (std::is_same_v<Value, Raw>) {
      if (!std::exchange(has_values_, true))
        row_kernels().from_bytes(bytes_.data(), count_, lift_, values);
    }
    return {values, static_cast<std::size_t>(count_)};
  }
  const Byte* bytes(Byte lift)
    requires std::is_same_v<Value, Raw>
  {
    if (!std::exchange(has_bytes_, true))
      row_kernels().to_bytes(values_.data(), count_, lift, bytes_.at_least(count_));
    return bytes_.data();
  }

 private:
  void begin(std::int64_t count, bool in_bytes) {
    count_ = count;
    has_bytes_ = in_bytes;
    has_values_ = !in_bytes;
  }

  Buffer<Value> values_;
  Buffer<Byte> bytes_;
  std::int64_t count_ = 0;
  Byte lift_ = 0;
  bool has_values_ = false;
  bool has_bytes_ = false;
};

}  // namespace dse
