#include "models/formats/data_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/formats/data_file.hpp"
#include "models/formats/labels.hpp"
#include "models/formats/npy.hpp"
#include "models/support/error.hpp"
#include "models/support/files.hpp"

namespace dse {
namespace {
namespace fs = std::filesystem;

constexpr std::int64_t max_values = std::int64_t{1} << 28;

/// How a file's images meet the network's input.
struct Placement {
  std::int64_t images = 0;
  int channels = 1;
  Picks element;  ///< for each value of a stored image, where it goes in ours
  Picks channel;  ///< and whose mean and deviation it takes
};

Picks order_of(const FileLayout& layout) {
  return layout.order.empty() ? identity_picks(element_count(layout.dimensions)) : layout.order;
}

std::string describe_batch(const Dimensions& image) {
  return image.empty() ? "(N)" : fmt::format("(N, {})", fmt::join(image, ", "));
}

/// Advice for an array that would fit with its channels at the other end.
std::string_view layout_hint(const Dimensions& found, const Dimensions& wanted) {
  if (wanted.size() < 2 || found.size() < wanted.size()) return "";
  const Dimensions image(found.end() - std::ssize(wanted), found.end());
  Dimensions channels_last = wanted;
  std::ranges::rotate(channels_last, channels_last.begin() + 1);
  if (image == channels_last) {
    return "; the array looks channels-last (NHWC) and the model channels-first (NCHW), so "
           "transpose the array";
  }
  Dimensions channels_first = wanted;
  std::ranges::rotate(channels_first, channels_first.end() - 1);
  if (image == channels_first) {
    return "; the array looks channels-first (NCHW) and the model channels-last (NHWC), so "
           "transpose the array";
  }
  return "";
}

/// Axes of length 1 do not affect the order of values, so they may be present or not.
std::int64_t count_images(const Dimensions& found, const Dimensions& wanted) {
  if (!found.empty() && without_ones({found.begin() + 1, found.end()}) == without_ones(wanted)) {
    return found.front();
  }
  if (without_ones(found) == without_ones(wanted)) return 1;
  throw InputError(fmt::format("the array has shape {}, but the model takes {}{}", describe(found),
                               describe_batch(wanted), layout_hint(found, wanted)));
}

/// An .npy array is laid out as the model file's input is.
Placement place_array(const Dimensions& found, const Layer& input) {
  Placement placement{.images = count_images(found, input.layout.dimensions),
                      .channels = input.shape.channels,
                      .element = order_of(input.layout)};
  for (const int element : placement.element) {
    placement.channel.push_back(element % placement.channels);
  }
  return placement;
}

/// Where each value of a picture that is stored plane by plane goes in our input.
Picks place_planes(std::int64_t channels, std::int64_t height, std::int64_t width,
                   const Layer& input) {
  const Dimensions wanted = without_ones(input.layout.dimensions);
  const auto takes = [&](const Dimensions& form) { return wanted == without_ones(form); };
  const std::int64_t pixels = height * width;
  const auto interleaved = [&] { return transposed_picks({pixels, channels}, {1, 0}); };

  if (takes({channels, height, width}) || takes({channels, pixels})) return order_of(input.layout);
  if (takes({height, width, channels}) || takes({pixels, channels})) {
    return picked(order_of(input.layout), interleaved());
  }
  if (takes({channels * pixels})) {
    // A flat input shows its order only if the model goes on to treat it as a picture.
    const bool is_picture = input.shape.channels == channels && input.shape.height == height;
    return is_picture ? interleaved() : order_of(input.layout);
  }
  throw InputError(fmt::format("the images are {}x{}x{}, but the model takes {}", height, width,
                               channels, describe_batch(input.layout.dimensions)));
}

Placement place_pictures(const DataFile& file, const Layer& input) {
  Dimensions found = file.array.dimensions;
  if (file.format == DataFormat::Idx) {
    if (found.size() != 3) {
      throw InputError(fmt::format(
          "this IDX file has shape {}, not (images, rows, columns); is it the labels file?",
          describe(found)));
    }
    found.insert(found.begin() + 1, 1);
  }
  if (found[0] == 0) return {};
  return {.images = found[0],
          .channels = static_cast<int>(found[1]),
          .element = place_planes(found[1], found[2], found[3], input),
          .channel = strided_picks({found[1], found[2], found[3]}, {1, 0, 0})};
}

std::vector<double> for_each_channel(std::vector<double> values, double absent, int channels,
                                     std::string_view key) {
  if (values.size() <= 1) values.resize(channels, values.empty() ? absent : values.front());
  if (std::ssize(values) != channels) {
    throw InputError(fmt::format("`{}` has {} values, but the images have {} channel{}", key,
                                 values.size(), channels, channels == 1 ? "" : "s"));
  }
  return values;
}

Batch preprocess(const StoredArray& array, const Placement& placement, const DataSource& source) {
  const auto mean = for_each_channel(source.mean, 0, placement.channels, "mean");
  const auto deviation = for_each_channel(source.deviation, 1, placement.channels, "std");
  Batch batch{.count = std::min(placement.images, source.limit.value_or(placement.images)),
              .size = std::ssize(placement.element)};
  if (batch.count * batch.size > max_values) {
    throw InputError(fmt::format("{} images are more than the limit of {} values; set `limit`",
                                 batch.count, max_values));
  }
  batch.values.resize(batch.count * batch.size);
  for (std::int64_t image = 0; image < batch.count; ++image) {
    const std::int64_t start = image * batch.size;
    for (std::int64_t index = 0; index < batch.size; ++index) {
      const int channel = placement.channel[index];
      const double value =
          (array.at(start + index) * source.scale - mean[channel]) / deviation[channel];
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
        throw InputError(
            fmt::format("value {} of image {} is {}; inputs must be finite, not NaN, and within "
                        "float32's range",
                        index, image, value));
      }
      batch.values[start + placement.element[index]] = value;
    }
  }
  return batch;
}

void check_source(const DataSource& source) {
  if (source.images.empty() == source.folder.empty()) {
    throw InputError("the data needs exactly one of `images` and `folder`");
  }
  if (source.limit && *source.limit < 1) throw InputError("the data's `limit` must be at least 1");
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!is_finite(source.scale) || !std::ranges::all_of(source.mean, is_finite) ||
      !std::ranges::all_of(source.deviation, is_finite)) {
    throw InputError("the data's `scale`, `mean` and `std` must be finite");
  }
  if (std::ranges::count(source.deviation, 0.0) > 0) {
    throw InputError("the data's `std` must not be 0: values are divided by it");
  }
}

}  // namespace

DataSet load_data(const DataSource& source, const Network& network) {
  check_source(source);
  const fs::path path = source.images.empty() ? find_test_images(source.folder) : source.images;
  DataFile file = read_data_file(path);
  return located({path}, [&] {
    const Layer& input = network.layers.front();
    const Placement placement = file.format == DataFormat::Npy
                                    ? place_array(file.array.dimensions, input)
                                    : place_pictures(file, input);
    if (placement.images == 0) throw InputError("the file holds no images");
    DataSet data{.images = preprocess(file.array, placement, source)};

    const fs::path labels_path = source.labels.empty() && file.format == DataFormat::Idx
                                     ? find_sibling_labels(path)
                                     : source.labels;
    if (!labels_path.empty()) file.labels = read_data_file(labels_path).array;
    if (!file.labels) return data;
    data.labels = located({labels_path}, [&] {
      return decode_labels(*file.labels, placement.images, data.images.count,
                           network.layers.back().shape.size());
    });
    return data;
  });
}

void save_batch(const fs::path& path, const Batch& batch, const FileLayout& layout) {
  const Picks order = order_of(layout);
  ensure(std::ssize(order) == batch.size, "a batch does not match its layout");
  std::vector<double> values;
  values.reserve(batch.values.size());
  for (std::int64_t image = 0; image < batch.count; ++image) {
    for (const int element : order) values.push_back(batch.values[image * batch.size + element]);
  }
  Dimensions dimensions = layout.dimensions;
  dimensions.insert(dimensions.begin(), batch.count);
  write_file(path, format_npy(dimensions, values));
}

}  // namespace dse
