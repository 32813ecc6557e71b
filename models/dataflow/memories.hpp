#pragma once

#include <cstdint>

#include "models/dataflow/line_buffer.hpp"
#include "models/dataflow/stage.hpp"
#include "models/dataflow/weight_banks.hpp"
#include "models/device/primitives.hpp"
#include "models/layers/requantiser.hpp"

namespace dse::dataflow {

Memories fifo_memory(const Board& board, const Stream& stream, std::int64_t tokens);
Memories line_buffer_memories(const Board& board, const LineBuffer& buffer);

/// Each lane has its own copy of the table.
Memories lookup_memories(const Board& board, const Lookup& table, const Stage& stage);
Memories exponential_memories(const Design& design, const Stage& stage);
Memories reciprocal_memory(const Design& design, const Stage& stage);

/// The RAM of a stage's dse_ring of sums, each of `sum_bits`; nothing if registers hold them.
std::optional<Memories> ring_memory(const Board& board, const Stage& stage, int sum_bits);

/// Whether a stage has a memory that LayerRams::tables is about, and that is deep enough to matter.
bool has_tables(const Design& design, const Stage& stage);

/// The table of a shuffle's read order. Each entry has a bank, a word and a flag for zero padding.
Memories order_memory(const Board& board, const LineBuffer& buffer);

/// Cyclic banks share one address, so they form one wide memory; each block bank is its own memory.
/// The weights must not be constants in logic.
Memories weight_memories(const Board& board, const WeightBanks& banks);

/// The reads in each run of a dse_weight_memory: a block bank, a piece, or all of them.
std::int64_t weight_run_reads(const Board& board, const WeightBanks& banks);

}  // namespace dse::dataflow
