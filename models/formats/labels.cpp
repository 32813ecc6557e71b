#include "models/formats/labels.hpp"

#include <fmt/format.h>

#include <cmath>

#include "models/support/error.hpp"

namespace dse {
namespace {

double hot_position(const StoredArray& array, std::int64_t row, std::int64_t width) {
  std::int64_t position = 0;
  std::int64_t nonzero = 0;
  for (std::int64_t column = 0; column < width; ++column) {
    if (array.at(row * width + column) == 0) continue;
    position = column;
    ++nonzero;
  }
  if (nonzero != 1 || array.at(row * width + position) != 1) {
    throw InputError(fmt::format(
        "row {} of the labels is not one-hot; give one class number for each image", row));
  }
  return static_cast<double>(position);
}

}  // namespace

std::vector<int> decode_labels(const StoredArray& array, std::int64_t images, std::int64_t wanted,
                               std::int64_t classes) {
  const Dimensions& dimensions = array.dimensions;
  const bool numbers = without_ones(dimensions) == without_ones({images});
  const bool one_hot = dimensions.size() == 2 && dimensions[0] == images && dimensions[1] > 1;
  if (!numbers && !one_hot) {
    throw InputError(fmt::format("the labels have shape {}, but there are {} images",
                                 describe(dimensions), images));
  }
  std::vector<int> labels;
  for (std::int64_t image = 0; image < wanted; ++image) {
    const double label = numbers ? array.at(image) : hot_position(array, image, dimensions[1]);
    if (label != std::floor(label) || label < 0 || label >= static_cast<double>(classes)) {
      throw InputError(fmt::format("image {} has the label {}, but the model's classes are 0 to {}",
                                   image, label, classes - 1));
    }
    labels.push_back(static_cast<int>(label));
  }
  return labels;
}

}  // namespace dse
