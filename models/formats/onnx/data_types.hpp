#pragma once

#include <cstdint>

#include "models/formats/stored_array.hpp"

namespace dse::onnx_import {

constexpr int bool_data_type = 9;

/// What a code of TensorProto.DataType stands for. Throws InputError unless it is a plain number.
ElementType element_type(std::int64_t data_type);

constexpr bool is_integer(const ElementType& type) {
  return type.kind == NumberKind::Signed || type.kind == NumberKind::Unsigned;
}

}  // namespace dse::onnx_import
