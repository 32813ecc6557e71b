#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "dse/emit/files.hpp"
#include "models/hardware/pipeline.hpp"

namespace dse {

/// The reference's values for some images.
struct Golden {
  std::int64_t frames = 0;
  std::vector<std::vector<Raw>> layers;  ///< for each layer, all frames
};

/// What the host does to an image before it sends it.
nlohmann::ordered_json host_steps(const Arithmetic& arithmetic);

/// These two throw InputError for formats too wide to come through a float64 array unchanged.
std::vector<Raw> exact_codes(const Arithmetic& arithmetic, int layer, const Batch& values);
Golden golden_values(const Design& design, const Batch& images);

/// Seeded images that span the input's format, for a design that comes without data.
Batch stand_in_images(const Design& design, std::int64_t count);

/// vectors/: the ports' words for the testbench, and every layer's values as a DMA would move them.
Files vector_files(const Design& design, const Pipeline& pipeline, const Golden& golden);

}  // namespace dse
