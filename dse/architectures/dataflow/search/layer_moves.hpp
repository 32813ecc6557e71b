#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "dse/architectures/dataflow/search/trellis.hpp"
#include "dse/architectures/dataflow/space.hpp"
#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {

/// The ways in which a layer's values reach its readers. Each has a stream of its own in the
/// search, so that a reader far ahead does not keep alive the timing that only a direct link needs.
enum class Route : std::uint8_t { Queued, Direct, Carried };
inline constexpr std::array all_routes{Route::Queued, Route::Direct, Route::Carried};

constexpr Route route_of(const LinkPlan& plan) {
  return plan.is_carried                   ? Route::Carried
         : plan.coupling == Coupling::Fifo ? Route::Queued
                                           : Route::Direct;
}

/// A move, and the streams that it sends.
struct Sending {
  Move move;
  Stream output;
  std::optional<Stream> skip;
};

/// A stage for one of a layer's options, with one kind of RAM for its tables.
struct Way {
  Stage stage;
  int option = 0;
  int ram_code = 0;
};

/// What a layer's link adds to its pipeline.
struct WindowTiming {
  int cycles = 0;
  int lead_cycles = 0;

  auto operator<=>(const WindowTiming&) const = default;
};

/// A move that settles how a layer with weights reads its input.
struct Reading {
  Move move;
  WindowTiming windows;
};

/// One input of a layer.
struct Reader {
  int layer = 0;
  int port = 0;
  int least_pixels = 0;  ///< of the depths that the layer's options give its FIFO; 0 is open
  int most_pixels = 0;
  bool may_take_planes = false;
};

/// Roughly what a stage adds to the latency.
Cycles fill_cycles(const Design& design, const Stage& stage, bool is_direct);

/// The moves of each layer of a space, with their costs exactly as `estimate` has them.
///
/// A FIFO whose depth is always open depends on its sender alone, so its cost goes to the sender.
/// Any other goes to the reader, as does the further token that planes need, and the stream then
/// keeps what that cost depends on.
class LayerMoves {
 public:
  explicit LayerMoves(const DesignSpace& space);

  const DesignSpace& space() const { return space_; }
  const Design& design() const { return design_; }
  const LinkPlans& plans() const { return plans_; }
  const LinkPlan& plan_of(const Reader& reader) const { return plans_[reader.layer][reader.port]; }
  std::span<const Reader> readers_of(int layer) const { return readers_[layer]; }
  std::span<const Route> routes_from(int layer) const { return routes_[layer]; }
  /// The first layer that has the same moves as this one.
  int twin_of(int layer) const { return twins_[layer]; }

  /// `inputs` matter only to a layer without weights.
  std::vector<Way> ways(int layer, int option, std::span<const Stream> inputs = {}) const;

  /// For the input, or a layer without weights.
  std::vector<Sending> of_plain_layer(int layer, std::span<const Stream> inputs) const;
  /// A layer with weights takes two moves.
  std::vector<Reading> readings(const Stage& reader, const Stream& input) const;
  std::vector<Sending> after_reading(Way way, const WindowTiming& windows) const;

  /// The stream of a route, without all that its readers need not know.
  Stream as_read(const Sending& sending, int layer, Route route) const;
  /// The search follows the first input port's stream alone. This gives that of a layer which has a
  /// port of its own.
  std::optional<Stream> from_own_port(int layer, const Stream& first) const;

 private:
  bool pays_for_fifo(const Reader& reader, const Stream& stream) const;
  Resources link_cost(const Link& link, int layer, int port) const;
  void send(const Stage& stage, const std::optional<Stream>& skip, const Move& move,
            std::vector<Sending>& sendings) const;

  const DesignSpace& space_;
  const Design design_;
  Transfers transfers_;
  std::vector<InputPort> ports_;
  LinkPlans plans_;
  std::vector<std::vector<Reader>> inputs_;   ///< by layer and port
  std::vector<std::vector<Reader>> readers_;  ///< by sending layer
  std::vector<std::vector<Route>> routes_;
  std::vector<int> twins_;
};

/// A stream without its timing.
inline Stream shape_of(const Stream& stream) {
  return {.tensor = stream.tensor,
          .beat = stream.beat,
          .value_bits = stream.value_bits,
          .coding = stream.coding};
}

}  // namespace dse::dataflow
