#include "dse/study/plan.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "dse/study/layer_keys.hpp"
#include "dse/study/options.hpp"
#include "dse/study/study.hpp"
#include "dse/study/variants.hpp"
#include "models/formats/model_file.hpp"
#include "models/layers/inference.hpp"
#include "models/support/files.hpp"

namespace dse {
namespace {

namespace fs = std::filesystem;

enum class Purpose : std::uint8_t { Sweep, Outline, Design };

std::string checked_hash(const Study& study) {
  const std::string bytes = read_file(study.provenance.model);
  std::string hash = fmt::format(
      "crc32-{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  const std::string& expected = study.provenance.model_hash;
  if (!expected.empty() && expected != hash) {
    study.hash_origin.refuse(
        fmt::format("{} is not the model that this was written for: its hash is {}. Sweep again, "
                    "or remove model_hash to use it all the same",
                    study.provenance.model.string(), hash));
  }
  return hash;
}

std::shared_ptr<const Network> load_study_network(const Study& study) {
  return located(study.model_origin.location, [&] {
    Network network = load_network(study.provenance.model);
    if (study.softmax) network = with_softmax_mode(std::move(network), *study.softmax);
    return std::make_shared<const Network>(std::move(network));
  });
}

/// Turns a Study into a Plan, reading the data set and running it in float at most once.
class Planner {
 public:
  Planner(const Study& study, Purpose purpose)
      : study_(study),
        purpose_(purpose),
        hash_(checked_hash(study)),
        network_(load_study_network(study)),
        layers_(match_layers(study, *network_, notes_)) {}

  Plan plan() {
    Plan plan{.name = study_.file.stem(), .provenance = study_.provenance, .limits = study_.limits};
    plan.provenance.model_hash = hash_;
    const Combinations combinations = combine_choices(study_, layers_, *network_);
    for (const PrecisionRequest& precision : combinations.precisions) {
      const std::shared_ptr<const Arithmetic> arithmetic = settle(precision);
      for (Design base : combinations.bases) {
        base.arithmetic = arithmetic;
        plan.variants.push_back({precision.label, space(std::move(base), combinations.count())});
      }
    }
    if (purpose_ == Purpose::Sweep) measure_accuracy(plan.variants);
    plan.notes = notes_.lines();
    return plan;
  }

 private:
  const DataSet& data() {
    if (!data_) {
      const DataSource source = study_.provenance.data.value_or(DataSource{});
      for (const fs::path& path : {source.images, source.labels, source.folder}) {
        if (path.empty() || fs::exists(path)) continue;
        study_.data_origin.refuse(fmt::format("cannot find {}", path.string()));
      }
      data_ = located(study_.data_origin.location, [&] { return load_data(source, *network_); });
    }
    return *data_;
  }

  const FloatRun& float_run() {
    if (!float_run_) float_run_ = measure_ranges(network_, data().images);
    return *float_run_;
  }

  std::shared_ptr<const Arithmetic> settle(const PrecisionRequest& precision) {
    const std::vector<Range> ranges =
        precision.needs_ranges() ? float_run().ranges : std::vector<Range>{};
    return settle_arithmetic(network_, choose_formats(*network_, precision.layers, ranges));
  }

  std::vector<std::vector<LayerHardware>> options(const Design& base, OptionRules rules) {
    std::vector<std::vector<LayerHardware>> found;
    found.reserve(layers_.size());
    for (int layer = 0; layer < network_->size(); ++layer) {
      found.push_back(layer_options(base, layer, study_.dataflow, layers_[layer], rules, notes_));
    }
    return found;
  }

  DesignSpace space(Design base, std::size_t variant_count) {
    const bool sweep = purpose_ != Purpose::Design;
    auto found = options(base, {.sweep = sweep});
    // A study with nothing else to choose is a design, and sweeps as that one design.
    const auto has_choice = [](const auto& choices) { return choices.size() > 1; };
    if (sweep && (variant_count > 1 || std::ranges::any_of(found, has_choice))) {
      found = options(base, {.sweep = true, .every_split = true});
    }
    for (const auto& choices : found) base.layers.push_back(choices.front());
    return {std::move(base), std::move(found)};
  }

  void measure_accuracy(std::vector<Variant>& variants) {
    if (!study_.has_images() || data().labels.empty()) {
      if (study_.limits.accuracy_drop) {
        study_.accuracy_origin.refuse("needs images with labels; name them under `data:`");
      }
      return;
    }
    const Variant* previous = nullptr;
    for (Variant& variant : variants) {
      const auto& arithmetic = variant.space.base.arithmetic;
      variant.accuracy = previous != nullptr && previous->space.base.arithmetic == arithmetic
                             ? previous->accuracy
                             : compare_accuracy(infer(*arithmetic, data().images).outputs,
                                                float_run().outputs, data().labels);
      previous = &variant;
    }
  }

  const Study& study_;
  Purpose purpose_;
  Notes notes_;
  std::string hash_;
  std::shared_ptr<const Network> network_;
  std::vector<LayerKeys> layers_;
  std::optional<DataSet> data_;
  std::optional<FloatRun> float_run_;
};

Plan make_plan(Study study, Purpose purpose, bool keep_bare_model) {
  if (keep_bare_model && study.is_bare_model && !study.has_precision) {
    study.precision.activations.values = {Format(FloatFormat{32})};
  } else {
    study.softmax = study.softmax.value_or(SoftmaxMode::None);
  }
  return located({study.file}, [&] { return Planner(study, purpose).plan(); });
}

void refuse_open_choices(const Study& study) {
  if (study.open_choices.empty()) return;
  std::vector<std::string_view> keys;
  keys.reserve(study.open_choices.size());
  for (const Origin& origin : study.open_choices) keys.emplace_back(origin.key);
  throw InputError(study.open_choices.front().location,
                   fmt::format("this command takes a design, but these keys are still open: {}. "
                               "Give each one value, in the file or with --set, or take a design "
                               "from the designs/ folder of a sweep",
                               fmt::join(keys, ", ")));
}

LoadedDesign make_design(Study study, bool keep_bare_model) {
  refuse_open_choices(study);
  Plan plan = make_plan(std::move(study), Purpose::Design, keep_bare_model);
  return {std::move(plan.variants.front().space.base), std::move(plan.provenance),
          std::move(plan.notes)};
}

}  // namespace

Plan load_plan(const fs::path& study, const std::vector<std::string>& overrides) {
  Study read = read_study(study, overrides);
  if (read.first_float) {
    read.first_float->refuse(
        "the dataflow accelerator has no float hardware; give a bit count or a fixed format");
  }
  if (read.provenance.data && !read.has_images()) {
    read.data_origin.refuse("names no images; add `images:` or `folder:`");
  }
  return make_plan(std::move(read), Purpose::Sweep, /*keep_bare_model=*/false);
}

Plan load_outline(const fs::path& model_or_study, const std::vector<std::string>& overrides) {
  return make_plan(read_study(model_or_study, overrides), Purpose::Outline,
                   /*keep_bare_model=*/true);
}

LoadedDesign load_design(const fs::path& file, const std::vector<std::string>& overrides) {
  return make_design(read_study(file, overrides), /*keep_bare_model=*/false);
}

LoadedDesign load_model_or_design(const fs::path& file, const std::vector<std::string>& overrides) {
  return make_design(read_study(file, overrides), /*keep_bare_model=*/true);
}

}  // namespace dse
