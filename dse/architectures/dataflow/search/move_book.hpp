#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "dse/architectures/dataflow/search/layer_moves.hpp"
#include "dse/architectures/dataflow/search/numbering.hpp"

namespace dse::dataflow {

/// A move, and the numbers that it hands on: a reading, or a stream for each route.
struct Outcome {
  Numbers values;
  Move move;
};

/// The moves that have been worked out so far, by one thread. Twin layers share theirs, and so do
/// the trellises of neighbouring intervals.
class MoveBook {
 public:
  /// Ways of one kind read their input alike.
  struct NumberedWay {
    int way = 0;
    int kind = 0;
  };

  explicit MoveBook(const LayerMoves& moves) : moves_(moves) {}

  const LayerMoves& moves() const { return moves_; }

  std::span<const NumberedWay> ways(int layer, int option);
  std::span<const Outcome> readings(int layer, int kind, int stream);
  int kind_of(int layer, int reading) { return page(layer).readings[reading].first; }
  std::span<const Outcome> after_reading(int layer, int way, int reading);
  std::span<const Outcome> of_plain_layer(int layer, const Numbers& streams);

 private:
  using OutcomesBy = std::unordered_map<Numbers, std::vector<Outcome>>;

  /// All that is known of a layer and its twins.
  struct Page {
    std::deque<Way> ways;
    std::unordered_map<int, std::vector<NumberedWay>> ways_by_option;
    Numbering<std::pair<Scan, int>> kinds;
    std::vector<int> first_ways;                       ///< by kind
    Numbering<std::pair<int, WindowTiming>> readings;  ///< each with its kind
    OutcomesBy of_readings;
    OutcomesBy of_sendings;
  };

  Page& page(int layer) { return pages_[moves_.twin_of(layer)]; }
  std::vector<Outcome> outcomes_of(int layer, const std::vector<Sending>& sendings);

  const LayerMoves& moves_;
  Numbering<Stream> streams_;
  std::unordered_map<int, Page> pages_;
};

}  // namespace dse::dataflow
