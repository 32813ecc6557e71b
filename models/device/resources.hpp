#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>

namespace dse {

enum class Resource : std::uint8_t { Lut, Ff, Dsp, Bram, Uram };
inline constexpr std::array all_resources{Resource::Lut, Resource::Ff, Resource::Dsp,
                                          Resource::Bram, Resource::Uram};

/// `lut` and `bram` count the family's own LUT and block RAM, such as ALUTs and M10Ks.
struct Resources {
  std::int64_t lut = 0;
  std::int64_t ff = 0;
  std::int64_t dsp = 0;
  std::int64_t bram = 0;
  std::int64_t uram = 0;

  constexpr std::int64_t& operator[](Resource which) { return this->*field(which); }
  constexpr std::int64_t operator[](Resource which) const { return this->*field(which); }
  constexpr Resources& operator+=(const Resources& other) { return *this = *this + other; }
  friend constexpr Resources operator+(const Resources& a, const Resources& b) {
    return {a.lut + b.lut, a.ff + b.ff, a.dsp + b.dsp, a.bram + b.bram, a.uram + b.uram};
  }
  friend constexpr Resources operator*(std::int64_t count, const Resources& each) {
    return {count * each.lut, count * each.ff, count * each.dsp, count * each.bram,
            count * each.uram};
  }
  auto operator<=>(const Resources&) const = default;

 private:
  static constexpr std::int64_t Resources::* field(Resource which) {
    constexpr std::array fields{&Resources::lut, &Resources::ff, &Resources::dsp, &Resources::bram,
                                &Resources::uram};
    return fields[static_cast<std::size_t>(which)];
  }
};

constexpr bool is_within(const Resources& used, const Resources& limit) {
  return used.lut <= limit.lut && used.dsp <= limit.dsp && used.bram <= limit.bram &&
         used.ff <= limit.ff && used.uram <= limit.uram;
}

/// Returns used / available for a resource. Any use of an absent resource gives more than 1.
double load(const Resources& used, const Resources& available, Resource resource);

Resource most_loaded(const Resources& used, const Resources& available);

/// The resource that is furthest over budget; nothing if all fit.
std::optional<Resource> worst_excess(const Resources& used, const Resources& available);

}  // namespace dse
