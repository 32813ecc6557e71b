#include "dse/reference/reference.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <mutex>
#include <optional>

#include "dse/study/outputs.hpp"
#include "dse/study/plan.hpp"
#include "models/data/preprocessing.hpp"
#include "models/io/npy.hpp"
#include "models/layers/inference.hpp"
#include "models/support/error.hpp"

namespace dse {

class Reference::Loaded {
 public:
  explicit Loaded(LoadedDesign loaded)
      : file_(std::move(loaded)), input_order_(order_of(network().layers.front().layout)) {}

  const LoadedDesign& file() const { return file_; }
  const Network& network() const { return file_.design->network(); }

  ReferenceTensor tensor(const std::string& name, int layer, const Batch& batch,
                         const FileLayout& layout) const {
    const Arithmetic& arithmetic = *file_.design->arithmetic;
    ReferenceTensor result{name, layout.dimensions,
                           to_string(arithmetic.layers[layer].formats.output),
                           arithmetic.is_fixed() ? arithmetic.model_step(layer).value_or(0) : 0};
    result.shape.insert(result.shape.begin(), batch.count);
    if (batch.count > 0) result.values = in_file_order(batch, layout);
    return result;
  }

  template <typename Value>
  std::vector<ReferenceTensor> infer(std::span<const Value> values, Keep keep) const {
    if (!network().has_weights)
      throw InputError({file_.provenance.model},
                       network().lacks_range()
                           ? "nothing gives the input's range, so the formats are not settled; "
                             "give `data.images` or `data.range`"
                           : "the network has no weights; name their file as `weights`");
    const std::size_t size = input_order_.size();
    if (values.size() % size != 0)
      throw InputError(
          fmt::format("{} values are not whole images, which have {} each", values.size(), size));
    const auto read = [&](std::int64_t image, std::span<double> placed) {
      bool are_finite = true;
      for (auto element = input_order_.begin();
           const Value value : values.subspan(image * size, size)) {
        are_finite &= std::abs(value) <= std::numeric_limits<float>::max();
        placed[*element++] = value;
      }
      if (!are_finite)
        throw InputError(fmt::format(
            "image {} has a value that is NaN, infinite or past float32's range", image));
    };
    std::call_once(preparing_, [&] { prepared_.emplace(*file_.design->arithmetic); });
    return tensors(prepared_.value().infer(
        {std::ssize(values) / std::ssize(input_order_), std::ssize(input_order_), read},
        keep == Keep::Layers));
  }

  template <typename Level>
  std::vector<double> preprocessed(std::span<const Level> levels) const {
    std::vector<double> values(levels.begin(), levels.end());
    const std::size_t size = input_order_.size();
    if (values.size() % size != 0) return values;
    DataSource source;
    if (are_raw_integers(std::is_unsigned_v<Level>, network())) {
      source = file_.provenance.data.value_or(source);
      adopt_model_preprocessing(source, network(), false, true);
    }
    const Preprocessor preprocessor(source, network(), place_array(network().layers.front()));
    std::vector<double> placed(size);
    for (std::size_t first = 0; first < values.size(); first += size) {
      preprocessor.apply(static_cast<std::int64_t>(first / size), 0,
                         std::span(values).subspan(first, size), placed);
      std::ranges::copy(picked(placed, input_order_), &values[first]);
    }
    return values;
  }

 private:
  std::vector<ReferenceTensor> tensors(const Inference& found) const {
    const std::vector<Layer>& layers = network().layers;
    std::vector<ReferenceTensor> results;
    for (int layer = 0; layer < std::ssize(found.layers); ++layer)
      results.push_back(
          tensor(layers[layer].name, layer, found.layers[layer], layers[layer].layout));
    if (!results.empty()) return results;
    const int last = network().size() - 1;
    if (network().outputs.empty())
      return {tensor(layers[last].name, last, found.outputs, layers[last].layout)};
    for (const Output& output : network().outputs)
      results.push_back(tensor(output.name, last, pick_output(found.outputs, output),
                               {output.layout.dimensions}));
    return results;
  }

  LoadedDesign file_;
  Picks input_order_;
  mutable std::once_flag preparing_;
  mutable std::optional<PreparedInference> prepared_;
};

Reference::Reference(const std::string& file, const std::vector<std::string>& overrides)
    : loaded_(std::make_shared<Loaded>(load_model_or_design(file, overrides))) {}

std::vector<ReferenceTensor> Reference::layers() const {
  std::vector<ReferenceTensor> all;
  for (int index = 0; const Layer& layer : loaded_->network().layers)
    all.push_back(loaded_->tensor(layer.name, index++, {}, layer.layout));
  return all;
}

std::vector<std::string> Reference::notes() const {
  std::vector<std::string> all = loaded_->file().warnings;
  all.insert(all.end(), loaded_->file().notes.begin(), loaded_->file().notes.end());
  return all;
}

void Reference::check_shape(const std::vector<std::int64_t>& shape) const {
  count_images(shape, loaded_->network().layers.front());
}

std::vector<ReferenceTensor> Reference::infer(const float* values, std::size_t size,
                                              Keep keep) const {
  return loaded_->infer(std::span(values, size), keep);
}

std::vector<ReferenceTensor> Reference::infer(const double* values, std::size_t size,
                                              Keep keep) const {
  return loaded_->infer(std::span(values, size), keep);
}

std::vector<ReferenceTensor> Reference::infer(const std::int64_t* levels, std::size_t size,
                                              Keep keep) const {
  return loaded_->infer<double>(loaded_->preprocessed(std::span(levels, size)), keep);
}

std::vector<ReferenceTensor> Reference::infer(const std::uint64_t* levels, std::size_t size,
                                              Keep keep) const {
  return loaded_->infer<double>(loaded_->preprocessed(std::span(levels, size)), keep);
}

}  // namespace dse
