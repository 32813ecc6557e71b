#include "models/formats/model_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "models/formats/onnx/importer.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {
namespace fs = std::filesystem;

struct ModelFormat {
  std::string_view extension;
  Network (*read)(const fs::path&);  ///< null for those known only to be turned away
};

constexpr auto model_formats = std::to_array<ModelFormat>({
    {".onnx", onnx_import::read_network},
    {".caffemodel", nullptr},
    {".h5", nullptr},
    {".keras", nullptr},
    {".pb", nullptr},
    {".prototxt", nullptr},
    {".pt", nullptr},
    {".pth", nullptr},
    {".tflite", nullptr},
});

const ModelFormat* find_format(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  const auto* const format = std::ranges::find(model_formats, extension, &ModelFormat::extension);
  return format == model_formats.end() ? nullptr : format;
}

}  // namespace

Network load_network(const fs::path& model, const fs::path& weights) {
  if (!weights.empty()) throw InputError({weights}, "only a .prototxt model takes weights");
  const ModelFormat* const format = find_format(model);
  if (format == nullptr || format->read == nullptr) {
    throw InputError({model}, "only .onnx models can be read; export the network to ONNX");
  }
  return located({model}, [&] { return format->read(model); });
}

bool is_model_file(const fs::path& path) { return find_format(path) != nullptr; }

}  // namespace dse
