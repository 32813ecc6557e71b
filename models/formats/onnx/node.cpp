#include "models/formats/onnx/node.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/support/error.hpp"

namespace dse::onnx_import {

bool Node::result_varies() const {
  for (int port = 0; port < input_count(); ++port) {
    if (varies(port) && reads_values(source_.type, port)) return true;
  }
  return false;
}

bool Node::all_known() const {
  for (int port = 0; port < input_count(); ++port) {
    if (!is_known(port)) return false;
  }
  return true;
}

const Value& Node::value(int port) const {
  if (!has_input(port)) throw InputError(fmt::format("input {} is missing", port + 1));
  ensure(is_known(port), "an operator read the output of a refused node");
  return *operands_[port].value;
}

const Constant& Node::constant(int port) const {
  if (varies(port)) {
    throw InputError(fmt::format("input {} must be a constant, not depend on the image", port + 1));
  }
  return std::get<Constant>(value(port));
}

View Node::view(int port) const {
  const View* const found = std::get_if<View>(&value(port));
  if (found == nullptr) {
    throw InputError(fmt::format("input {} must depend on the image, not be a constant", port + 1));
  }
  View result = *found;
  result.is_sole_reader &= !operands_[port].has_other_readers;
  return result;
}

Dimensions Node::dimensions(int port) const {
  const View* const found = std::get_if<View>(&value(port));
  return found != nullptr ? found->batched_dimensions() : constant(port).dimensions;
}

Constant Node::numbers(std::string_view attribute) const {
  if (!has(attribute)) throw InputError(fmt::format("the attribute {} is missing", attribute));
  return source_.attributes.find(attribute)->second.numbers();
}

double Node::real(std::string_view attribute, double absent) const {
  return has(attribute) ? numbers(attribute).scalar() : absent;
}

std::int64_t Node::integer(std::string_view attribute, std::int64_t absent) const {
  if (!has(attribute)) return absent;
  return Constant{.values = {numbers(attribute).scalar()}}.integers().front();
}

Dimensions Node::integers(std::string_view attribute, Dimensions absent) const {
  return has(attribute) ? numbers(attribute).integers() : std::move(absent);
}

std::string Node::text(std::string_view attribute, std::string_view absent) const {
  const auto found = source_.attributes.find(attribute);
  const bool is_set = found != source_.attributes.end() && !found->second.text.empty();
  return is_set ? found->second.text : std::string(absent);
}

std::optional<Constant> Node::setting(std::string_view attribute, int port) const {
  if (has_input(port)) return constant(port);
  if (has(attribute)) return numbers(attribute);
  return std::nullopt;
}

Dimensions Node::required_integers(std::string_view attribute, int port) const {
  const std::optional<Constant> found = setting(attribute, port);
  if (!found) throw InputError(fmt::format("has no {}", attribute));
  return found->integers();
}

std::vector<int> Node::axes(int port, int rank) const {
  std::vector<int> found;
  for (const std::int64_t given : setting("axes", port).value_or(Constant{}).integers()) {
    const int axis = checked_axis(given, rank);
    if (std::ranges::count(found, axis) > 0) {
      throw InputError(fmt::format("names axis {} twice", axis));
    }
    found.push_back(axis);
  }
  return found;
}

}  // namespace dse::onnx_import
