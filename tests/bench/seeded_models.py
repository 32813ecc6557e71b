"""Gives weights to a public graph that has none, since inference takes as long with any."""

from pathlib import Path

import numpy as np
import onnx


def with_seeded_weights(graph: Path, folder: Path) -> Path:
    model = onnx.load(graph, load_external_data=False)
    random = np.random.default_rng(1)
    for tensor in model.graph.initializer:
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            continue
        shape = list(tensor.dims)
        # He's deviation keeps each layer's values in one range.
        deviation = np.sqrt(2 / np.prod(shape[1:])) if len(shape) > 1 else 0.01
        values = random.normal(0, deviation, shape).astype(np.float32)
        tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    onnx.save(model, folder / graph.name)
    return folder / graph.name
