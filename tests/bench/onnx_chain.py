"""Reads an ONNX model that is a plain chain of nodes, for the peers that take a list of layers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Node:
    operator: str
    attributes: dict[str, Any]
    constants: list[Floats]
    input_shape: list[int]  # without the batch, channels first
    output_shape: list[int]


def read_chain(model: Path) -> list[Node]:
    graph = onnx.shape_inference.infer_shapes(onnx.load(model)).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    shapes = {
        value.name: [dimension.dim_value for dimension in value.type.tensor_type.shape.dim[1:]]
        for value in [*graph.input, *graph.value_info, *graph.output]
    }
    return [
        Node(
            node.op_type,
            {field.name: onnx.helper.get_attribute_value(field) for field in node.attribute},
            [constants[name] for name in node.input[1:]],
            shapes[node.input[0]],
            shapes[node.output[0]],
        )
        for node in graph.node
    ]
