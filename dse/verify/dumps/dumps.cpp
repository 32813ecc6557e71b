#include "dse/verify/dumps/dumps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dse/verify/dumps/dump_names.hpp"
#include "dse/verify/dumps/printed_numbers.hpp"
#include "models/device/transfers.hpp"
#include "models/io/npy.hpp"
#include "models/io/npz.hpp"
#include "models/io/spelling.hpp"
#include "models/support/error.hpp"
#include "models/support/files.hpp"

namespace dse {
namespace {

namespace fs = std::filesystem;

bool holds_integers(const Dump& dump) {
  return std::ranges::all_of(dump.values, [](double value) { return value == std::floor(value); });
}

class DumpReader {
 public:
  DumpReader(const fs::path& path, const AnyDesign& design, const DumpOptions& options)
      : design_(design),
        network_(design.network()),
        options_(options),
        names_(design, options.model, map_for(path, options)),
        dumps_{path} {}

  Dumps read() && {
    if (fs::is_directory(dumps_.path)) {
      read_folder();
    } else {
      is_zip_file(dumps_.path) ? read_archive() : read_lone_file();
    }
    refuse_predictions();
    settle_orders();
    settle_codes();
    return std::move(dumps_);
  }

 private:
  static fs::path map_for(const fs::path& path, const DumpOptions& options) {
    return options.names.empty() && fs::exists(path / "names.yaml") ? path / "names.yaml"
                                                                    : options.names;
  }

  void read_folder() {
    std::vector<fs::path> files(fs::directory_iterator(dumps_.path), {});
    std::ranges::sort(files);
    std::map<int, std::pair<int, fs::path>> chosen;
    std::vector<std::string> others;
    for (const fs::path& file : files) {
      if (lowercase(file.extension().string()) == ".npz")
        throw InputError({file}, "name this archive in place of its folder, or unzip it");
      if (!fs::is_regular_file(file) || file.filename().string().starts_with('.') ||
          !is_dump_file(file))
        continue;
      const std::optional<DumpNames::Match> match = names_.match(file.stem().string());
      if (!match) {
        others.push_back(file.filename());
        continue;
      }
      auto& [rank, best] = chosen[match->layer];
      if (!best.empty() && rank == match->rank) {
        throw InputError({file},
                         fmt::format("this and {} are both dumps of {}; remove one",
                                     best.filename().string(), network_.layers[match->layer].name));
      }
      if (best.empty() || match->rank > rank) chosen[match->layer] = {match->rank, file};
    }
    if (chosen.empty()) {
      throw InputError({dumps_.path},
                       fmt::format("no file here is named after a layer, as {}.npy would be; "
                                   "rename them, or give --names a file of `dump: layer` lines",
                                   network_.layers.back().name));
    }
    if (!others.empty()) {
      dumps_.notes.push_back(
          fmt::format("{}: these are named after no layer, and --names can map them: {}",
                      dumps_.path.string(), fmt::join(others, ", ")));
    }
    for (const auto& [layer, choice] : chosen)
      read_layer(layer, choice.second, [](std::string_view) { return false; });
  }

  /// A lone array is the output, whatever its name.
  void read_archive() {
    located({dumps_.path}, [&] {
      const NpzArchive archive(dumps_.path);
      std::map<int, int> ranks;
      for (const std::string& name : archive.names()) {
        std::optional<DumpNames::Match> match = names_.match(name);
        if (!match && archive.names().size() == 1) match = {network_.size() - 1, 0};
        if (!match) {
          dumps_.notes.push_back(
              fmt::format("{}: the array {} is named after no layer, and --names can map it",
                          dumps_.path.string(), name));
        } else if (ranks.try_emplace(match->layer, -1).first->second < match->rank) {
          ranks[match->layer] = match->rank;
          add_array(match->layer, dumps_.path, archive.open(name).whole());
        }
      }
      if (ranks.empty())
        throw InputError(fmt::format("no array here is named after a layer, as {} would be",
                                     network_.layers.back().name));
    });
  }

  void read_lone_file() {
    const std::optional<DumpNames::Match> match = names_.match(dumps_.path.stem().string());
    read_layer(match ? match->layer : network_.size() - 1, dumps_.path, [&](std::string_view word) {
      const std::optional<DumpNames::Match> heading = names_.match(word);
      return heading && heading->rank > 0;
    });
  }

  void read_layer(int layer, const fs::path& file, const IsHeading& is_heading) {
    const std::string extension = lowercase(file.extension().string());
    if (extension == ".npy")
      return add_array(layer, file,
                       located({file}, [&] { return open_npy(open_bytes(file)).whole(); }));
    if (extension == ".bin") return read_packed(layer, file);
    const std::vector<PrintedNumbers> sections = read_printed_numbers(file, is_heading);
    if (sections.empty()) throw InputError({file}, "there are no numbers in it");
    for (const PrintedNumbers& section : sections) {
      const bool is_preamble = section.heading.empty() && sections.size() > 1;
      if (!is_preamble)
        add_printed(section.heading.empty() ? layer : names_.match(section.heading).value().layer,
                    file, section);
    }
  }

  Dump& dump_of(int layer, const fs::path& file) {
    Dump& dump = dumps_.layers[layer];
    dump.file = file;
    dump.order = options_.order.value_or(DumpOrder::Model);
    return dump;
  }

  void add_array(int layer, const fs::path& file, const StoredArray& array) {
    Dump& dump = dump_of(layer, file);
    dump.values.resize(element_count(array.dimensions));
    array.decode_into(dump.values);
    if (layer == network_.size() - 1 && array.dimensions.size() > 1)
      has_rows_of_outputs_ = element_count(std::span(array.dimensions).subspan(1)) > 1;
    const auto [kind, size_bytes, byte_order] = array.type;
    if (kind == NumberKind::Signed || kind == NumberKind::Unsigned) {
      dump.are_codes = true;
    } else if (size_bytes < 8) {
      dump.slack = [bits = size_bytes == 4 ? 24 : 11](double value) {
        return std::ldexp(std::abs(value), -bits);
      };
    }
    const Layer& source = network_.layers[layer];
    const auto ends_with = [given = without_ones(array.dimensions)](const Dimensions& dimensions) {
      const Dimensions tail = without_ones(dimensions);
      return tail.size() <= given.size() && std::equal(tail.rbegin(), tail.rend(), given.rbegin());
    };
    const bool as_model = ends_with(source.layout.dimensions);
    const bool as_ours =
        ends_with({source.shape.height, source.shape.width, source.shape.channels});
    has_channels_last_shape_ |= as_ours && !as_model;
    has_model_shape_ |= as_model && !as_ours;
  }

  /// Reads a dump in the DMA's packing. A transfer that was cut short gives the values that it has.
  void read_packed(int layer, const fs::path& file) {
    if (!design_.arithmetic->is_fixed())
      throw InputError({file}, "a .bin dump holds fixed-point values; save floats as .npy or text");
    const std::string text = read_file(file);
    const Bytes bytes(text.begin(), text.end());
    const PortLayout layout = memory_layout(design_, layer);
    Dump& dump = dump_of(layer, file);
    const std::int64_t frame_slots = 8 * layout.frame_bytes() / layout.slot_bits;
    for (std::int64_t slot = 0; slot < 8 * std::ssize(bytes) / layout.slot_bits; ++slot) {
      if (slot % frame_slots < layout.values)
        dump.values.push_back(static_cast<double>(load_slot(layout, slot, bytes)));
    }
    dump.order = DumpOrder::ChannelsLast;
    dump.are_codes = true;
  }

  void add_printed(int layer, const fs::path& file, const PrintedNumbers& section) {
    Dump& dump = dump_of(layer, file);
    const std::string name = file.filename();
    const bool is_hls4ml_trace = name.ends_with("_output.log") || name == "csim_results.log";
    if (section.says_channels_last || (is_hls4ml_trace && !options_.order))
      dump.order = DumpOrder::ChannelsLast;
    if (is_hls4ml_trace) dump.are_codes = false;
    dump.slack = [digits = PrintedNumbers{.decimals = section.decimals, .digits = section.digits}](
                     double value) { return digits.slack(value); };
    for (const double value : section.values(network_.layers[layer].shape.size()))
      dump.values.push_back(section.is_hexadecimal ? from_twos_complement(value, layer, file)
                                                   : value);
    if (section.is_hexadecimal) dump.are_codes = true;
  }

  double from_twos_complement(double bits, int layer, const fs::path& file) const {
    if (!design_.arithmetic->is_fixed())
      throw InputError({file}, "hexadecimal values need a design in fixed point");
    FixedFormat format = design_.arithmetic->output_format(layer);
    format.overflow = Overflow::Wrap;
    return static_cast<double>(cast(static_cast<Wide>(bits), format.fraction_bits(), format).raw);
  }

  /// A list of class numbers can look like the scores of fewer images. Real scores are all that
  /// small and non-negative only after a narrow format or an argmax.
  void refuse_predictions() const {
    const int last = network_.size() - 1;
    const auto found = dumps_.layers.find(last);
    const Shape& shape = network_.layers[last].shape;
    if (found == dumps_.layers.end() || has_rows_of_outputs_ || shape.pixels() > 1 ||
        shape.channels < 2)
      return;
    const Dump& dump = found->second;
    if (dump.values.empty() || !holds_integers(dump) || dump.file.extension() == ".bin") return;
    const auto [low, high] = std::ranges::minmax(dump.values);
    if (low < 0 || high == 0 || high >= shape.channels) return;
    if (design_.arithmetic->is_fixed()) {
      const RawRange codes = raw_range(design_.arithmetic->output_format(last));
      if (high <= static_cast<double>(codes.high) && codes.high - codes.low < 2 * shape.channels)
        return;
    }
    const bool may_be_one_hot =
        high == 1 &&
        std::ranges::count(dump.values, 1) * shape.channels == std::ssize(dump.values) &&
        is<op::Softmax, op::Argmax>(network_.layers[last]);
    if (may_be_one_hot) return;
    throw InputError(
        {dump.file},
        fmt::format("these are all whole numbers from 0 to {}, and so look like predicted "
                    "classes; a dump has all {} values of {} for each image",
                    shape.channels - 1, shape.channels, network_.layers[last].name));
  }

  /// If all arrays are channels-last, that is the framework's layout; if only some are, a fault.
  void settle_orders() {
    if (options_.order || has_model_shape_ || !has_channels_last_shape_) return;
    for (auto& [layer, dump] : dumps_.layers) dump.order = DumpOrder::ChannelsLast;
    dumps_.notes.push_back(
        fmt::format("{}: by their shapes the arrays have their channels last, unlike the model's",
                    dumps_.path.string()));
  }

  /// Integers are codes only if all layers have them. The input is the host's, and may differ.
  void settle_codes() {
    const bool all_are_whole = std::ranges::all_of(dumps_.layers, [](const auto& entry) {
      return entry.first == 0 || holds_integers(entry.second);
    });
    for (auto& [layer, dump] : dumps_.layers) {
      if (!holds_integers(dump) || (!dump.are_codes && !all_are_whole)) dump.are_codes = false;
    }
  }

  const AnyDesign& design_;
  const Network& network_;
  const DumpOptions& options_;
  DumpNames names_;
  Dumps dumps_;
  bool has_channels_last_shape_ = false;
  bool has_model_shape_ = false;
  bool has_rows_of_outputs_ = false;  ///< the last layer's dump shows several values per image
};

}  // namespace

std::int64_t Dumps::frames(const Network& network) const {
  std::map<std::int64_t, int, std::greater<>> votes;
  std::int64_t begun = 1;
  for (const auto& [layer, dump] : layers) {
    const std::int64_t size = network.layers[layer].shape.size();
    const std::int64_t count = std::ssize(dump.values);
    if (count > 0 && count % size == 0) ++votes[count / size];
    // A few values after the whole frames are surplus, and do not begin another frame.
    begun = std::max(begun, ceil_div(count - size / 4, size));
  }
  if (votes.empty()) return begun;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

Dumps read_dumps(const fs::path& path, const AnyDesign& design, const DumpOptions& options) {
  return DumpReader(path, design, options).read();
}

}  // namespace dse
