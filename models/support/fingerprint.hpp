#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "models/support/byte_source.hpp"
#include "models/support/cache.hpp"
#include "models/support/digest.hpp"

namespace dse {

/// Collects all that a result depends on, as its key in the cache. It begins with this build of
/// dse, since another may work the result out in another way.
class Fingerprint {
 public:
  Fingerprint();

  template <typename... Values>
  Fingerprint& add(const Values&... values) {
    (add_one(values), ...);
    return *this;
  }
  const std::string& text() const { return text_; }

 private:
  /// Only a type without padding has its value in its bytes.
  template <typename Value>
  static constexpr bool is_solid =
      std::is_floating_point_v<Value> || std::has_unique_object_representations_v<Value>;

  template <typename Value>
    requires is_solid<Value> && (!std::is_pointer_v<Value>)
  void add_one(const Value& value) {
    text_ += bytes_of(std::span(&value, 1));
  }
  template <typename Value>
    requires is_solid<Value>
  void add_one(const std::vector<Value>& values) {
    text_ += digest(bytes_of(std::span(values)));
  }
  void add_one(__int128 value) {
    add(static_cast<std::int64_t>(value >> 64), static_cast<std::int64_t>(value));
  }
  void add_one(const std::string& text) { text_ += digest(text); }

  std::string text_;
};

/// These store values that can be copied as bytes, for the same build to read back.
template <typename Value>
  requires std::is_trivially_copyable_v<Value>
std::string stored(const std::vector<Value>& values) {
  return std::string(bytes_of(std::span(values)));
}

template <typename Value>
  requires std::is_trivially_copyable_v<Value>
void restore(std::string_view bytes, std::vector<Value>& values) {
  values.resize(bytes.size() / sizeof(Value));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
}

}  // namespace dse
