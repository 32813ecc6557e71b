#include "dse/cli/output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace dse {

void print_json(const nlohmann::ordered_json& object) {
  // Paths and a model's own names need not be UTF-8.
  fmt::print("{}\n", object.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "note: {}\n", note);
}

}  // namespace dse
