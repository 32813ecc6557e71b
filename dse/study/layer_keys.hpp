#pragma once

#include <vector>

#include "dse/study/notes.hpp"
#include "dse/study/study.hpp"

namespace dse {

/// The study's entry for each of the network's layers, blank where it has none. Refuses names and
/// keys that do not fit the network, and notes each --set that `layers:` keeps from taking effect.
std::vector<LayerKeys> match_layers(const Study& study, const Network& network, Notes& notes);

}  // namespace dse
