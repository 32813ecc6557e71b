#pragma once

#include <string_view>
#include <vector>

#include "models/formats/caffe/layer.hpp"

namespace dse::caffe_import {

/// Adds a layer to the network, and returns its tops. `type` is in lower case, without
/// underscores, as V1 and V2 then agree. Throws InputError or BottomUnknown.
std::vector<FileTensor> import_layer(std::string_view type, const CaffeLayer& layer,
                                     NetworkBuilder& builder);

bool is_supported(std::string_view type);

}  // namespace dse::caffe_import
