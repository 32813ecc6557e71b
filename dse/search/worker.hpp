#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "dse/search/point.hpp"

namespace dse {

/// Simulates a point in a process of its own, since SystemC allows one simulation in a process at a
/// time. The point gets its simulated figures and sized FIFOs. If it deadlocks, returns the advice.
std::optional<std::string> simulate_in_worker(Point& point, const Provenance& provenance);

/// The worker's side: simulates a design file and writes the result beside it.
void serve_simulation(const std::filesystem::path& design_file);

}  // namespace dse
