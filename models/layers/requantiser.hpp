#pragma once

#include <optional>
#include <vector>

#include "models/number/fixed.hpp"
#include "models/number/newton_reciprocal.hpp"

namespace dse {

/// A fixed-point value as its integer count of least significant bits.
using Raw = std::int64_t;

struct Line {
  Raw multiplier = 1;
  Wide offset = 0;

  bool operator==(const Line&) const = default;
};

/// A piecewise linear function with one bend. It covers scale and shift, leaky ReLU and threshold.
struct BentLine {
  Raw bend = 0;  ///< values from this one up use `above`
  Line below;
  Line above;

  bool operator==(const BentLine&) const = default;
};

/// A lookup table. With `place_bits`, each address's interval of t may contain one threshold.
struct Lookup {
  /// t is cast to this format. The high bits are the address, and the low `place_bits` the place.
  FixedFormat index;
  std::vector<Raw> entries;    ///< one for each address, in the output format
  bool only_negative = false;  ///< t >= 0 bypasses the table
  int place_bits = 0;
  // With `place_bits`, these also have one element for each address.
  std::vector<Raw> splits;  ///< places from this one up use the upper entry
  std::vector<Raw> upper_entries;

  Raw entry_at(Raw raw_index) const {
    const std::size_t address = (raw_index >> place_bits) & (entries.size() - 1);
    const Raw place = raw_index & ((Raw{1} << place_bits) - 1);
    return place_bits > 0 && place >= splits[address] ? upper_entries[address] : entries[address];
  }
  /// The width of one memory word: an entry, or two entries and their split.
  int word_bits(int entry_bits) const {
    return place_bits > 0 ? 2 * entry_bits + place_bits : entry_bits;
  }
  bool operator==(const Lookup&) const = default;
};

/// The unit that maps a layer's exact values to its output, where a ReLU and a cast are not enough:
///
///     v = input(exact value)
///     t = (v * multiplier << shift) + offset, with the channel's Line for v's side of the bend
///     y = the table's entry for t, or else output(clamp(t, low, high))
struct Requantiser {
  /// This format has at most 63 bits. It holds every exact value, except that averages are rounded.
  FixedFormat input;
  std::vector<BentLine> lines;  ///< one, or one for each channel
  int shift = 0;
  /// This signed format has at most 128 bits. It holds every t, `low` and `high`.
  FixedFormat scaled;
  std::optional<Wide> low;
  std::optional<Wide> high;
  std::optional<Lookup> table;

  bool operator==(const Requantiser&) const = default;
};

/// A softmax over one pixel's channels x, whose exact values v are:
///
///     e = exponentials[min((max(x) - x) >> dropped_bits, last)]
///     n = the bits by which sum(e) is longer than 2^exponential_bits
///     v = e * (reciprocals[the bits of sum(e) that follow its leading one] >> n)
///
/// Both tables have a power of two entries, from 2 to 2^10, and both begin with one. TFLite's
/// softmax has no `reciprocals`, and its v are what take_newton_shares makes of e.
struct SoftmaxTables {
  int dropped_bits = 0;
  std::vector<Raw> exponentials;
  int exponential_bits = 0;  ///< fraction bits; at least the address width of `reciprocals`
  std::vector<Raw> reciprocals;
  int reciprocal_bits = 0;  ///< after the binary point

  bool uses_newton() const { return reciprocals.empty(); }
  int share_fraction_bits() const {
    return uses_newton() ? newton_share_bits : exponential_bits + reciprocal_bits;
  }
};

}  // namespace dse
