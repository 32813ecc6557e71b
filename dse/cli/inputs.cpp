#include "dse/cli/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dse/emit/vectors.hpp"
#include "dse/report/printing.hpp"
#include "dse/study/outputs.hpp"
#include "dse/study/study.hpp"
#include "dse/study/study_model.hpp"
#include "models/data/input_sources.hpp"
#include "models/import/model_file.hpp"
#include "models/io/csv.hpp"
#include "models/io/spelling.hpp"
#include "models/network/joined_inputs.hpp"

namespace dse {
namespace {

bool is_overridden(const Arguments& arguments, const std::string& key) {
  return std::ranges::any_of(arguments.overrides,
                             [&](const std::string& flag) { return flag.starts_with(key + "="); });
}

DataSource with_images(const std::filesystem::path& input, const DataSource& study_data,
                       const Arguments& arguments) {
  std::error_code is_missing;
  const bool is_own_data = std::filesystem::equivalent(input, study_data.path(), is_missing);
  DataSource source = study_data;
  source.images = source.folder = "";
  (std::filesystem::is_directory(input) ? source.folder : source.images) = input;
  source.may_be_preprocessed = !is_own_data;
  source.replaced = std::make_shared<const DataSource>(study_data);
  // In the study's file, these keys describe the study's own images, and may not suit --input.
  const auto drop_unless = [&](bool stays, const char* key, auto& value) {
    if (!stays && !is_overridden(arguments, key)) value = std::decay_t<decltype(value)>{};
  };
  const bool has_like_labels =
      (is_own_data && arguments.labels.empty()) ||
      (is_text_table(arguments.labels) && is_text_table(study_data.labels));
  const bool has_like_rows =
      is_text_table(input) && is_text_table(study_data.images) && study_data.labels.empty();
  drop_unless(false, "data.limit", source.limit);
  drop_unless(is_own_data, "data.labels", source.labels);
  drop_unless(is_own_data, "data.array", source.array);
  drop_unless(has_like_labels, "data.id_column", source.id_column);
  drop_unless(has_like_labels || has_like_rows, "data.label_column", source.label_column);
  if (!arguments.labels.empty()) source.ignores_labels = false;
  return source;
}

/// With --input, no input keeps the study's images, since they would not pair up with the others.
DataSource source_of_flags(const Arguments& arguments, const DataSource& study_data,
                           std::span<const std::string> names) {
  std::vector<std::filesystem::path> files(names.size());
  for (const auto& [name, file] : arguments.inputs) {
    const int index =
        name.empty() ? 0 : located({"--input " + name}, [&] { return input_index(name, names); });
    if (!files[index].empty())
      throw InputError(fmt::format("--input gives the input {:?} twice", names[index]));
    files[index] = file;
  }
  DataSource source = with_images(files.front(), study_data, arguments);
  source.inputs.clear();
  for (int index = 1; index < std::ssize(names); ++index) {
    source.inputs.push_back(
        with_images(files[index], source_of_input(study_data, names, index), {}));
  }
  return source;
}

DataStream open_for(const LoadedDesign& loaded, DataSource source, LabelUse labels,
                    std::optional<std::int64_t> most) {
  source.ignores_labels |= labels == LabelUse::Unread;
  if (most) source.limit = std::min(*most, source.limit.value_or(*most));
  return open_data(source, loaded.design->network(),
                   classifier_of(loaded.design->arithmetic->network));
}

std::string missing_weights_advice(const Provenance& provenance) {
  const std::string advice(importer_of(provenance.model).weights_advice);
  const std::string missing = missing_weight_files(provenance.model);
  return missing.empty() ? advice : fmt::format("put {} beside it, or {}", missing, advice);
}

}  // namespace

std::string missing_for_values(const LoadedDesign& loaded) {
  return loaded.design->network().lacks_range()
             ? "the input's range: give `data.images` or `data.range`"
             : "weights: " + missing_weights_advice(loaded.provenance);
}

void require_weights(const LoadedDesign& loaded, std::string_view needed_by) {
  const Network& network = loaded.design->network();
  if (network.has_weights) return;
  throw InputError({loaded.provenance.model},
                   network.lacks_range()
                       ? fmt::format("dse guesses no formats, so {} needs {}", needed_by,
                                     missing_for_values(loaded))
                       : fmt::format("the network has no weights, and {} needs them; {}", needed_by,
                                     missing_weights_advice(loaded.provenance)));
}

void require_weights_in_hardware(const LoadedDesign& loaded, std::string_view needed_by) {
  if (loaded.design->listing().emit_target.empty()) require_weights(loaded, needed_by);
}

InputSource input_source(const Arguments& arguments) {
  return [&](const DataSource& study_data,
             std::span<const std::string> names) -> std::optional<DataSource> {
    if (arguments.inputs.empty()) return std::nullopt;
    DataSource source = source_of_flags(arguments, study_data, names);
    if (!arguments.labels.empty()) source.labels = arguments.labels;
    return source;
  };
}

void print_remarks(const LoadedDesign& loaded) {
  print_notes(loaded.notes);
  print_warnings(loaded.warnings);
}

const OwnSearch* own_search_of(const Arguments& arguments) {
  const Setting study = read_settings(arguments.file, arguments.overrides).root;
  for (const Architecture* architecture : architectures()) {
    const OwnSearch* search = architecture->own_search;
    if (search == nullptr || study.find(search->section) == nullptr) continue;
    if (!arguments.inputs.empty() || !arguments.output.empty() || arguments.stall_seed) {
      throw InputError(
          {arguments.file},
          fmt::format("a {} study takes no --input, --output or --stall-seed; name other "
                      "images with --set data.images=FILE",
                      architecture->name));
    }
    return search;
  }
  return nullptr;
}

LoadedDesign open_design(const Arguments& arguments) {
  LoadedDesign loaded = load_design(arguments.file, arguments.overrides, input_source(arguments));
  print_remarks(loaded);
  return loaded;
}

JudgedDesign open_judged_design(const Arguments& arguments) {
  JudgedDesign judged =
      load_judged_design(arguments.file, arguments.overrides, input_source(arguments));
  print_remarks(judged.loaded);
  const std::optional<Judgement>& judgement = judged.judgement;
  if (judgement && judgement->verdict != Verdict::Faithful && judgement->verdict != Verdict::Lost)
    print_warnings({judgement->explanation});
  return judged;
}

std::optional<DataStream> open_inputs(const Arguments& arguments, const LoadedDesign& loaded,
                                      LabelUse labels, std::optional<std::int64_t> most) {
  DataSource source = loaded.provenance.data.value_or(DataSource{});
  if (!arguments.inputs.empty())
    source = source_of_flags(arguments, source, model_input_names(loaded.design->network()));
  if (arguments.inputs.empty() && !names_images(source)) return std::nullopt;
  if (!arguments.labels.empty()) source.labels = arguments.labels;
  DataStream data = open_for(loaded, source, labels, most);
  print_notes(data.notes);
  return data;
}

std::optional<DataStream> first_images(const LoadedDesign& loaded, std::int64_t count,
                                       LabelUse labels) {
  const std::optional<DataSource>& data = loaded.provenance.data;
  if (!data || !std::filesystem::exists(data->path())) return std::nullopt;
  return open_for(loaded, *data, labels, count);
}

DumpOptions dump_options(const Arguments& arguments, const LoadedDesign& loaded) {
  DumpOptions options{loaded.provenance.model, arguments.dump_names};
  if (!arguments.dump_layout.empty())
    options.order = arguments.dump_layout == "model" ? DumpOrder::Model : DumpOrder::ChannelsLast;
  return options;
}

Images golden_images(const Arguments& arguments, const LoadedDesign& loaded) {
  const std::int64_t few = arguments.image_count.value_or(usual_golden_images);
  if (!arguments.inputs.empty())
    return open_inputs(arguments, loaded, LabelUse::Unread, arguments.image_count).value().images;
  if (std::optional<DataStream> data = first_images(loaded, few, LabelUse::Unread))
    return data->images;
  print_notes({"there is no data, so the golden frames are seeded noise"});
  return holding(stand_in_images(*loaded.design, few));
}

}  // namespace dse
