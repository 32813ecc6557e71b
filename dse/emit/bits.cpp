#include "dse/emit/bits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/support/integers.hpp"

namespace dse {

void Bits::append(Wide value, int width) {
  for (; width > 0; --width, value >>= 1) bits_.push_back((value & 1) != 0);
}

std::string Bits::hex(int first, int width) const {
  const int end = std::min(first + width, size());
  std::string digits;
  for (int low = first + round_up(width, 4) - 4; low >= first; low -= 4) {
    int digit = 0;
    for (int bit = low; bit < std::min(low + 4, end); ++bit)
      digit |= (bits_[bit] ? 1 : 0) << (bit - low);
    digits += "0123456789abcdef"[digit];
  }
  return digits;
}

std::string Bits::literal() const {
  constexpr int piece_bits = 320;
  std::vector<std::string> pieces;
  for (int first = round_up(size(), piece_bits) - piece_bits; first >= 0; first -= piece_bits) {
    const int width = std::min(piece_bits, size() - first);
    pieces.push_back(fmt::format("{}'h{}", width, hex(first, width)));
  }
  return pieces.size() == 1 ? pieces.front()
                            : fmt::format("{{\n          {}}}", fmt::join(pieces, ",\n          "));
}

}  // namespace dse
