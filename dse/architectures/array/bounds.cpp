#include "dse/architectures/array/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "models/array/array_cost.hpp"
#include "models/array/least_cycles.hpp"

namespace dse::array {
namespace {

struct Sketch {
  Cycles cycles = 0;
  Resources resources;
};

/// A larger buffer may move from LUTs to blocks, so the units that hold memories are left out.
Resources least_resources(const Board& board, const Engine& engine) {
  Resources least;
  for (const auto& [name, section, tally] : engine_instances(board, engine)) {
    const bool is_sure =
        tally.part == Part::Grid || tally.part == Part::VectorUnit || tally.part == Part::Feeder;
    if (is_sure) least += shipped_calibration(board).cost(tally);
  }
  return least;
}

/// The other knobs' values rise from first to last. `auto` comes first, but may be the greatest.
bool is_tried_in_full(const Knob& knob) {
  return knob.shapes_grid || (!knob.is_memory && knob.values.front() == 0);
}

std::vector<Sketch> floors_of(const ArraySpace& space) {
  const std::vector<Knob>& knobs = space.knobs();
  std::vector<Sketch> floors;
  Picks least(knobs.size());
  for (std::size_t carry = 0; carry < knobs.size();) {
    Picks most = least;
    for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
      if (!is_tried_in_full(knobs[knob]))
        most[knob] = static_cast<int>(knobs[knob].values.size()) - 1;
    }
    const Design fastest = space.design_at(most);
    const Sketch floor{
        least_cycles(space.engine_of(fastest), space.lowerings(fastest)->networks.front()),
        least_resources(*fastest.board, space.engine_of(space.design_at(least)))};
    if (is_within(floor.resources, budget(fastest))) floors.push_back(floor);
    for (carry = 0; carry < knobs.size() && (!is_tried_in_full(knobs[carry]) ||
                                             ++least[carry] == std::ssize(knobs[carry].values));)
      least[carry++] = 0;
  }
  return floors;
}

/// The least of a resource among those that take at most so many cycles.
double least_within(const std::vector<Sketch>& all, Cycles cycles, Resource resource) {
  double least = HUGE_VAL;
  for (const Sketch& each : all) {
    if (each.cycles <= cycles)
      least = std::min(least, static_cast<double>(each.resources[resource]));
  }
  return least;
}

}  // namespace

Bounds bounds_of(const ArraySpace& space, const std::vector<Point>& found) {
  const Design& base = space.base();
  std::vector<Sketch> floors = floors_of(space);
  if (floors.empty()) return Bounds::of_nothing();
  const double least_us =
      static_cast<double>(std::ranges::min(floors, {}, &Sketch::cycles).cycles) / base.clock_mhz;
  Bounds bounds{.latency_us = least_us, .interval_us = least_us};

  std::vector<Sketch> known;
  for (const Point& point : found) {
    if (is_within(point.figures.resources, budget(base)) &&
        meets_clock(base, point.figures.fmax_mhz))
      known.push_back({point.figures.timing.latency, point.figures.resources});
  }
  if (known.empty()) return bounds;
  // The gap is widest where a floor comes within reach, or at the fastest array if that is later.
  const Cycles fastest = std::ranges::min(known, {}, &Sketch::cycles).cycles;
  for (const Sketch& floor : floors) {
    for (const Resource resource : all_resources)
      bounds.allow(least_within(known, std::max(floor.cycles, fastest), resource),
                   static_cast<double>(floor.resources[resource]),
                   static_cast<double>(base.board->capacity[resource]));
  }
  return bounds;
}

}  // namespace dse::array
