#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "models/network/network.hpp"

namespace dse {

/// Where images come from. Each value becomes (value * scale - mean) / deviation.
struct DataSource {
  std::filesystem::path images;  ///< CIFAR-10 binary, MNIST IDX (gzipped or not), or .npy
  std::filesystem::path labels;  ///< IDX or .npy; CIFAR-10 files carry their own
  std::filesystem::path folder;  ///< in place of both: the test set of a CIFAR-10 or MNIST folder
  double scale = 1;
  std::vector<double> mean;       ///< none, one, or one for each channel
  std::vector<double> deviation;  ///< likewise
  std::optional<std::int64_t> limit;
};

struct DataSet {
  Batch images;
  std::vector<int> labels;  ///< empty when unknown
};

/// Reads and preprocesses images for the network's input. Throws InputError.
DataSet load_data(const DataSource& source, const Network& network);

/// Writes a layer's values as .npy in the model file's layout, batch first: float32 if that holds
/// them all exactly, or else float64.
void save_batch(const std::filesystem::path& path, const Batch& batch, const FileLayout& layout);

}  // namespace dse
