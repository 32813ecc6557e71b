#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"

namespace dse::dataflow {

// The floors of single parts. Each depends on the shapes of streams alone, since timing only adds
// to a cost: a longer pipeline takes more flags and deeper FIFOs.

void add_floor(Floors& floors, const Floor& floor);
/// The floors of two parts together.
Floors sums_of(const Floors& first, const Floors& second);

/// A shape of stream that a layer can send, and the shortest interval at which it can.
struct Offered {
  Stream shape;
  Cycles interval = 0;

  auto operator<=>(const Offered&) const = default;
};
using Offers = std::vector<Offered>;

Offers offers_of(const StageTable& table);

/// What a layer without weights makes of the shapes of its inputs.
struct Passages {
  struct Passage {
    int from = 0;  ///< among the offers of an input
    int to = 0;
    Floors floors;
  };
  std::vector<Passage> all;
  Offers offers;
  Cycles least_cycles = any_interval;
};

/// The input that decides the stage of a layer without weights, if one alone does.
std::optional<int> followed_port(const LayerMoves& moves, int layer);

/// `inputs` has the offers of each port.
Passages passages_of(const LayerMoves& moves, int layer, const std::vector<const Offers*>& inputs);
Entrance entrance_of(const LayerMoves& moves, const StageTable& table, const Offers& input);
/// The FIFOs that take a layer's output, or else the skip that it carries.
Floors fifo_floors(const LayerMoves& moves, int layer, const Stream& shape, bool is_carried);

}  // namespace dse::dataflow
