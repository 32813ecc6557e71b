#pragma once

#include <algorithm>
#include <limits>

namespace dse {

/// A front that is within this share of the board counts as close.
inline constexpr double close_board_share = 0.02;

/// What a search has proved about the designs that it did not find, by their estimates.
struct Bounds {
  /// The fraction by which the least of a resource that was found for an interval may exceed the
  /// true least; 0 if the search was exact.
  double share = 0;
  /// The same excess as a share of the board, which stays meaningful when the least is near zero.
  double board_share = 0;
  /// A front that is not close throughout is so from this interval on; 0 if that is not known.
  double close_from_us = 0;
  /// No design that fits is faster than these. They are 0 if nothing is proved, and infinite if
  /// nothing fits.
  double latency_us = 0;
  double interval_us = 0;
  double clock_mhz = 0;  ///< of the space that has the least `latency_us`

  /// The bounds of an empty space.
  static constexpr Bounds of_nothing() {
    constexpr double never = std::numeric_limits<double>::infinity();
    return {.latency_us = never, .interval_us = never};
  }

  /// Allows for a design that needs only `least` of a resource, where `found` is the best known.
  void allow(double found, double least, double capacity) {
    share = std::max(share, (found - least) / std::max(least, 1.0));
    board_share = std::max(board_share, (found - least) / std::max(capacity, 1.0));
  }

  /// Makes these hold for another space too.
  void include(const Bounds& other) {
    *this = {std::max(share, other.share),
             std::max(board_share, other.board_share),
             std::max(close_from_us, other.close_from_us),
             std::min(latency_us, other.latency_us),
             std::min(interval_us, other.interval_us),
             other.latency_us < latency_us ? other.clock_mhz : clock_mhz};
  }

  /// Makes these hold for a front that is `loss` above the one that they were proved for.
  void widen(const Bounds& loss) {
    share = (1 + share) * (1 + loss.share) - 1;
    board_share += loss.board_share;
    if (loss.board_share > 0) close_from_us = 0;
  }
};

}  // namespace dse
