#pragma once

#include <string>

#include "dse/architectures/dataflow/emit/top_text.hpp"

namespace dse::dataflow {

// What lies between the units of dse_top: FIFOs, windows, skips and the flags of free room.

/// Returns what the names of the FIFO's signals begin with.
std::string wire_fifo(TopText& text, int index, std::size_t port);

/// Writes all that feeds a stage which computes, and connects it to the stage's `unit`.
void wire_inputs(TopText& text, int index, Instance& unit);

/// Says when a stage has room, once all its readers have been written.
void wire_room(TopText& text, int index);

}  // namespace dse::dataflow
