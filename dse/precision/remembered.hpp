#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/layers/arithmetic.hpp"
#include "models/network/images.hpp"
#include "models/support/fingerprint.hpp"

namespace dse {

/// The key for work that runs a network on some images. There is none if the work is hardly more
/// than reading them, or if the network has a function that no key describes.
std::optional<Fingerprint> key_for(const Network& network, const Images& images);

void add_to(Fingerprint& key, const std::vector<LayerPrecision>& precisions);
/// Returns false if the formats do not decide the bits.
bool add_to(Fingerprint& key, const Arithmetic& arithmetic);

/// Returns the parts of a result from the cache, or else works them out and keeps them there.
Files remembered(std::string_view kind, const std::optional<Fingerprint>& key,
                 const std::function<Files()>& work_out);

}  // namespace dse
