#include "dse/cli/inputs.hpp"

#include <algorithm>

#include "dse/cli/output.hpp"
#include "dse/emit/vectors.hpp"
#include "dse/study/study.hpp"
#include "models/formats/spelling.hpp"

namespace dse {
namespace {

DataSource source_of_input(const Arguments& arguments, const DataSource& study_data) {
  DataSource source;
  if (lowercase(arguments.input.extension().string()) != ".npy") {
    source = {
        .scale = study_data.scale, .mean = study_data.mean, .deviation = study_data.deviation};
  }
  (std::filesystem::is_directory(arguments.input) ? source.folder : source.images) =
      arguments.input;
  // A limit in the file concerns the file's own images.
  const auto sets_limit = [](const std::string& flag) { return flag.starts_with("data.limit="); };
  if (std::ranges::any_of(arguments.overrides, sets_limit)) source.limit = study_data.limit;
  return source;
}

}  // namespace

std::optional<DataSet> load_inputs(const Arguments& arguments, const LoadedDesign& loaded) {
  DataSource source = loaded.provenance.data.value_or(DataSource{});
  if (!arguments.input.empty()) source = source_of_input(arguments, source);
  if (!names_images(source)) return std::nullopt;
  if (!arguments.labels.empty()) source.labels = arguments.labels;
  return load_data(source, loaded.design.network());
}

std::optional<Batch> first_images(LoadedDesign loaded, std::int64_t count) {
  std::optional<DataSource>& data = loaded.provenance.data;
  if (!data || !std::filesystem::exists(data->folder.empty() ? data->images : data->folder))
    return std::nullopt;
  data->limit = std::min(count, data->limit.value_or(count));
  return load_data(*data, loaded.design.network()).images;
}

Batch golden_images(const Arguments& arguments, const LoadedDesign& loaded) {
  constexpr std::int64_t few = 4;
  if (!arguments.input.empty()) return load_inputs(arguments, loaded).value().images;
  std::optional<Batch> images = first_images(loaded, few);
  if (images) return std::move(*images);
  print_notes({"there is no data, so the golden frames are seeded noise"});
  return stand_in_images(loaded.design, few);
}

}  // namespace dse
