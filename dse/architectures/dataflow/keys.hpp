#pragma once

#include <map>

#include "dse/study/study.hpp"
#include "models/dataflow/design.hpp"

namespace dse::dataflow {

inline constexpr auto partition_words = std::to_array<Word>({"cyclic", "block", "complete"});
inline constexpr auto core_words =
    std::to_array<Word>({"plain", "packed", "compressor", "graph", "digits", "accumulating"});

inline constexpr auto whole_input_words = std::to_array<Word>({"pieces", "frames"});
inline constexpr auto port_values_words = std::to_array<Word>({"bytes", "packed"});
inline constexpr auto outputs_words = std::to_array<Word>({"whole", "streamed"});

std::span<const Key> keys();

/// The keys of `dataflow:` that a layer can have too. A count of 0 is `auto`.
struct FoldingKeys {
  Choice<std::int64_t> reuse;
  Choice<std::int64_t> parallel;
  Choice<Convolution> convolution;
  Choice<MultiplierKind> multiplier;
  Choice<CoreKind> core;
  Choice<std::int64_t> planes;
  Choice<MemoryKind> memory;
  Choice<Partition> partition;
  Choice<std::int64_t> banks;
  Choice<int> ports;
  Choice<int> fifo_depth;
  Choice<WholeInput> whole_input;
  Choice<MemoryKind> buffer_memory;
  Choice<MemoryKind> table_memory;
  Choice<MemoryKind> fifo_memory;
};

/// The candidate depths of the FIFO that comes from one feeding layer.
struct FeederDepth {
  std::string feeder;
  std::vector<int> depths;
  Origin origin;
};

/// The dataflow keys in one entry of `layers:`.
struct StageKeys {
  FoldingKeys folding;
  Choice<std::int64_t> pe;
  Choice<std::int64_t> simd;
  std::vector<FeederDepth> feeder_depths;
  Location location;
  Choice<int> lut_filters;
  /// The user chose the layer's core. One that a sweep wrote gives way if a change rules it out.
  bool insists_on_core = false;
};

struct StudyKeys {
  FoldingKeys folding;
  std::map<std::string, StageKeys> stages;  ///< by their layers' names
  Choice<std::string> taps;                 ///< layers' names
  std::vector<Design> settings;  ///< each combination of the clock and the ports, without a network
  bool gives_frames_per_transfer = false;
  bool gives_outputs = false;
};

// These throw InputError.
StudyKeys read_keys(Study& study);
void check_feeders(const Network& network, const Layer& layer, const StageKeys& keys);
/// `all` leaves out the input and the last layer, which have their ports already.
std::vector<int> tapped_layers(const Choice<std::string>& taps, const Network& network,
                               bool sweeps);

}  // namespace dse::dataflow
