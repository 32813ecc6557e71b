#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/device/design_base.hpp"

namespace dse::dataflow {

/// How weights, numbered in their order of use, are partitioned into banks. Cyclic interleaves
/// them, Block gives each bank an equal run, and Complete makes them constants in logic.
enum class Partition : std::uint8_t { Cyclic, Block, Complete };

/// How a layer's dot products are built; see cores/core.hpp.
enum class CoreKind : std::uint8_t { Plain, Packed, Compressor, Graph, Digits, Accumulating };
inline constexpr std::array core_kinds{CoreKind::Plain, CoreKind::Packed, CoreKind::Compressor,
                                       CoreKind::Graph, CoreKind::Digits, CoreKind::Accumulating};

/// How a dense layer or a global pool takes its input: in Pieces as it arrives, where it can, or
/// from a buffer of two Frames.
enum class WholeInput : std::uint8_t { Pieces, Frames };

/// The kinds of RAM for a layer's memories other than its weights; see `preferred`.
struct LayerRams {
  MemoryKind buffers = MemoryKind::Auto;  ///< its line buffers
  MemoryKind tables = MemoryKind::Auto;   ///< those of its activation, and the sums of its pieces
  MemoryKind fifos = MemoryKind::Auto;    ///< the FIFOs that take its output

  auto operator<=>(const LayerRams&) const = default;
};

/// Every hardware choice for one layer. A layer without weights chooses only its FIFO depths, its
/// RAMs and its kind of multiplier, if any: its folding follows from its input streams.
struct LayerHardware {
  Datapath datapath = Datapath::Im2col;
  int parallel = 1;  ///< output pixels or Winograd tiles computed in parallel
  int pe = 1;        ///< filters computed in parallel
  int simd = 1;      ///< inputs of one filter multiplied in parallel
  MultiplierKind multiplier = MultiplierKind::Dsp;
  MemoryKind memory = MemoryKind::Auto;  ///< where the weights are stored
  Partition partition = Partition::Cyclic;
  int banks = 0;  ///< 0: as many as the multipliers need in one cycle
  int ports = 1;  ///< read ports of each bank: 1 or 2
  /// The depth of each input's FIFO, in pixels. dse sizes a FIFO whose depth is missing or 0, or
  /// leaves it out where it can.
  std::vector<int> fifo_depths;
  CoreKind core = CoreKind::Plain;
  int planes = 1;  ///< the steps over which a layer with constant weights takes a value's bits
  /// Of the `pe` filters, those that are built from LUTs beside a core of DSPs.
  int lut_filters = 0;
  WholeInput whole_input = WholeInput::Pieces;
  LayerRams rams;
  /// Other options of the layer pin its FIFOs, so this one has them too, even where they are open.
  bool keeps_fifos = false;

  auto operator<=>(const LayerHardware&) const = default;
};

/// A pipeline with a stage for each layer, and with every choice made.
struct Design : DesignBase {
  Io io = Io::Stream;
  std::vector<LayerHardware> layers;  ///< one for each network layer, the input included
  int output_fifo_depth = 0;          ///< in pixels, after the last layer; 0 lets dse size it
  /// If a sweep sized the FIFOs, the Pipeline::pipeline_cycles that it sized them for.
  std::optional<int> fifo_pipeline_cycles;
  /// Whether several outputs of unlike sizes take turns at the port, and are not first put
  /// together.
  bool streams_outputs = true;
  std::vector<int> taps;  ///< the layers that also have their own output port and DMA, ascending
};

}  // namespace dse::dataflow
