#pragma once

#include "models/dataflow/pipeline.hpp"
#include "models/device/calibration.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {

// Each function counts one instance in dse_top, from the structure of its Verilog module.

Tally fifo_tally(const Board& board, const Stream& stream, std::int64_t tokens);
/// The same without its memory.
Tally fifo_logic_tally(const Board& board, const Memories& memory);
Tally windows_tally(const Board& board, const LineBuffer& buffer);
Tally skip_tally(const Stage& stage, const Stream& skip);
Tally delay_tally(const Board& board, std::int64_t bits, int cycles);
Tally decoder_tally(const Board& board, std::int64_t count, int code_bits, Coding coding);
/// The weights must not be constants in logic.
Tally weights_tally(const Board& board, const WeightBanks& banks, Cuts cuts);
Tally unit_tally(const Design& design, const Stage& stage);
/// The register slice on the port of an Unpack or a Pack stage.
Tally slice_tally(const Design& design, const Stage& stage);
Tally activation_tally(const Design& design, const Stage& stage, const Requantiser& requantiser);

// unit_tally calls one of these.
Tally matrix_tally(const Design& design, const Stage& stage, const WeightBanks& banks);
Tally reduce_tally(const Design& design, const Stage& stage);

}  // namespace dse::dataflow
