#include "models/formats/picture.hpp"

#include <fmt/format.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "models/formats/spelling.hpp"
#include "models/support/error.hpp"
#include "models/support/files.hpp"

namespace dse {
namespace {

constexpr int max_file_mebibytes = 256;
constexpr std::int64_t max_pixels = std::int64_t{1} << 26;
constexpr int weight_bits = 22;  // as in PIL, so that sums round alike

void check_pixels(std::int64_t height, std::int64_t width) {
  if (height <= max_pixels && width <= max_pixels && height * width <= max_pixels) return;
  throw InputError(
      fmt::format("a picture of {}x{} is past the limit of {} pixels", height, width, max_pixels));
}

/// The run of source cells that make one resized cell.
struct Blend {
  int first = 0;
  std::vector<int> weights;
};

/// A triangle about each new cell's centre. It widens when shrinking, so that every cell counts.
std::vector<Blend> bilinear_blends(int length, int new_length) {
  const double ratio = static_cast<double>(length) / new_length;
  const double radius = std::max(ratio, 1.0);
  std::vector<Blend> blends(new_length);
  for (int cell = 0; cell < new_length; ++cell) {
    const double centre = (cell + 0.5) * ratio;
    const int first = std::max(0, static_cast<int>(std::lround(centre - radius)));
    const int end = std::min(length, static_cast<int>(std::lround(centre + radius)));
    std::vector<double> heights;
    for (int source = first; source < end; ++source) {
      heights.push_back(std::max(0.0, 1 - std::abs(source + 0.5 - centre) / radius));
    }
    const double total = std::accumulate(heights.begin(), heights.end(), 0.0);
    blends[cell].first = first;
    for (const double height : heights) {
      blends[cell].weights.push_back(
          static_cast<int>(std::lround(std::ldexp(height / total, weight_bits))));
    }
  }
  return blends;
}

/// Resizes the middle axis of values that are laid out as (runs, length, `inner`).
std::vector<std::uint8_t> resampled(std::vector<std::uint8_t> values, int length, int new_length,
                                    std::size_t inner) {
  if (length == new_length) return values;
  const std::vector<Blend> blends = bilinear_blends(length, new_length);
  std::vector<std::uint8_t> result;
  for (std::size_t run = 0; run < values.size(); run += length * inner) {
    for (const Blend& blend : blends) {
      for (std::size_t offset = 0; offset < inner; ++offset) {
        std::int64_t sum = 1 << (weight_bits - 1);
        for (std::size_t tap = 0; tap < blend.weights.size(); ++tap) {
          sum +=
              std::int64_t{blend.weights[tap]} * values[run + (blend.first + tap) * inner + offset];
        }
        result.push_back(
            static_cast<std::uint8_t>(std::min<std::int64_t>(sum >> weight_bits, 255)));
      }
    }
  }
  return result;
}

Picture resized(Picture picture, std::int64_t height, std::int64_t width) {
  const Shape old = picture.shape;
  check_pixels(std::max<std::int64_t>(height, old.height), width);
  const Shape shape{static_cast<int>(height), static_cast<int>(width), old.channels};
  auto values = resampled(std::move(picture.values), old.width, shape.width, old.channels);
  return {shape, resampled(std::move(values), old.height, shape.height, width * old.channels)};
}

Picture with_shorter_side(Picture picture, std::int64_t side) {
  const auto [height, width, channels] = picture.shape;
  const int shorter = std::min(height, width);
  return resized(std::move(picture), side * height / shorter, side * width / shorter);
}

Picture centre_of(const Picture& picture, const PictureSize& size) {
  const auto [height, width, channels] = picture.shape;
  if (size.height > height || size.width > width) {
    throw InputError(fmt::format("a picture of {}x{} has no centre of {}x{}; `resize` it to more",
                                 height, width, size.height, size.width));
  }
  Picture centre{{size.height, size.width, channels}};
  for (int row = 0; row < size.height; ++row) {
    const std::ptrdiff_t pixel =
        (row + (height - size.height) / 2) * width + (width - size.width) / 2;
    const auto start = picture.values.begin() + pixel * channels;
    centre.values.insert(centre.values.end(), start, start + size.width * channels);
  }
  return centre;
}

/// The largest part of `shape` that has the proportions of `wanted`.
PictureSize proportioned(const Shape& shape, const Shape& wanted) {
  const auto fit = [](int limit, std::int64_t other, int above, int below) {
    return static_cast<int>(std::clamp<std::int64_t>(other * above / below, 1, limit));
  };
  return {fit(shape.height, shape.width, wanted.height, wanted.width),
          fit(shape.width, shape.height, wanted.width, wanted.height)};
}

Picture with_channels(const Picture& picture, int channels, ChannelOrder order) {
  const std::size_t given = picture.shape.channels;
  Picture result{{picture.shape.height, picture.shape.width, channels}};
  for (std::size_t start = 0; start < picture.values.size(); start += given) {
    const std::uint8_t* const pixel = &picture.values[start];
    std::uint8_t red = pixel[0];
    const std::uint8_t green = pixel[given < 3 ? 0 : 1];
    std::uint8_t blue = pixel[given < 3 ? 0 : 2];
    if (channels == 1) {
      // ITU-R BT.601's luma, in 16 bits.
      result.values.push_back((19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16);
      continue;
    }
    if (order == ChannelOrder::Bgr) std::swap(red, blue);
    for (const std::uint8_t value : {red, green, blue}) result.values.push_back(value);
    if (channels == 4) result.values.push_back(given % 2 == 0 ? pixel[given - 1] : 255);
  }
  return result;
}

}  // namespace

bool is_picture_file(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

Picture read_picture(const std::filesystem::path& path) {
  const std::string file = read_file(path, max_file_mebibytes);
  if (!file.starts_with("\x89PNG") && !file.starts_with("\xff\xd8")) {
    throw InputError({path}, "despite its name this is no PNG or JPEG file; convert it to one");
  }
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const int size = static_cast<int>(file.size());
  Shape shape;
  if (stbi_info_from_memory(bytes, size, &shape.width, &shape.height, &shape.channels) != 0) {
    located({path}, [&] { check_pixels(shape.height, shape.width); });
  }
  constexpr int rgba = 4;
  const std::unique_ptr<stbi_uc, void (*)(void*)> values(
      stbi_load_from_memory(bytes, size, &shape.width, &shape.height, nullptr, rgba),
      stbi_image_free);
  if (!values) throw InputError({path}, "the picture is cut short or damaged; save it again");
  shape.channels = rgba;
  return {shape, {values.get(), values.get() + shape.size()}};
}

Picture prepared(Picture picture, const DataSource& source, const Shape& wanted) {
  picture = with_channels(picture, wanted.channels, source.channel_order);
  PictureSize centre = proportioned(picture.shape, wanted);
  if (source.resize || source.shorter_side) {
    picture = source.resize
                  ? resized(std::move(picture), source.resize->height, source.resize->width)
                  : with_shorter_side(std::move(picture), *source.shorter_side);
    centre = {wanted.height, wanted.width};
  }
  return resized(centre_of(picture, source.crop.value_or(centre)), wanted.height, wanted.width);
}

}  // namespace dse
