#include "dse/architectures/dataflow/search/move_book.hpp"

namespace dse::dataflow {
namespace {

template <typename Map>
const Map::mapped_type& looked_up(Map& known, const typename Map::key_type& key,
                                  const auto& work_out) {
  const auto [entry, is_new] = known.try_emplace(key);
  if (is_new) entry->second = work_out();
  return entry->second;
}

}  // namespace

std::span<const MoveBook::NumberedWay> MoveBook::ways(int layer, int option) {
  Page& own = page(layer);
  return looked_up(own.ways_by_option, option, [&] {
    std::vector<NumberedWay> numbered;
    for (Way& way : moves_.ways(layer, option)) {
      const int kind = own.kinds.number({way.stage.scan, pinned_pixels(way.stage.choice, 0)});
      numbered.push_back({static_cast<int>(own.ways.size()), kind});
      own.first_ways.resize(own.kinds.size(), numbered.back().way);
      own.ways.push_back(std::move(way));
    }
    return numbered;
  });
}

std::span<const Outcome> MoveBook::readings(int layer, int kind, int stream) {
  Page& own = page(layer);
  return looked_up(own.of_readings, numbers_of(kind, stream), [&] {
    std::vector<Outcome> outcomes;
    for (const auto& [move, windows] :
         moves_.readings(own.ways[own.first_ways[kind]].stage, streams_[stream]))
      outcomes.push_back({numbers_of(own.readings.number({kind, windows})), move});
    return outcomes;
  });
}

std::span<const Outcome> MoveBook::after_reading(int layer, int way, int reading) {
  Page& own = page(layer);
  return looked_up(own.of_sendings, numbers_of(way, reading), [&] {
    return outcomes_of(layer, moves_.after_reading(own.ways[way], own.readings[reading].second));
  });
}

std::span<const Outcome> MoveBook::of_plain_layer(int layer, const Numbers& streams) {
  return looked_up(page(layer).of_sendings, streams, [&] {
    std::vector<Stream> inputs;
    for (std::size_t port = 0; port < streams.size(); ++port)
      inputs.push_back(streams_[number_at(streams, port)]);
    return outcomes_of(layer, moves_.of_plain_layer(layer, inputs));
  });
}

std::vector<Outcome> MoveBook::outcomes_of(int layer, const std::vector<Sending>& sendings) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(sendings.size());
  for (const Sending& sending : sendings) {
    Outcome& outcome = outcomes.emplace_back(Outcome{.move = sending.move});
    for (const Route route : moves_.routes_from(layer))
      outcome.values += numbers_of(streams_.number(moves_.as_read(sending, layer, route)));
  }
  return outcomes;
}

}  // namespace dse::dataflow
