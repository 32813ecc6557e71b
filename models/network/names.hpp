#pragma once

#include "models/network/network.hpp"

namespace dse {

/// Names every layer that has no name yet. It keeps its original name if that matches
/// [A-Za-z0-9_]{1,64} and is free, and otherwise gets its kind and ordinal, such as conv1.
void name_layers(Network& network);

/// Makes the outputs' names legal and unique: any other character becomes an underscore, and a
/// name that still will not do becomes output1, output2 and so on.
void name_outputs(Network& network);

}  // namespace dse
