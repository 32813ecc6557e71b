"""hls4ml's C simulation with io_stream, and one format for every value."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from hls4ml.model import ModelGraph
from hls4ml.utils.config import create_config
from onnx_chain import Floats, Node, read_chain

FORMAT = "fixed<16,6>"

Layer = dict[str, Any]


def window(node: Node) -> Layer:
    top, left, bottom, right = node.attributes["pads"]
    return {
        "data_format": "channels_last",
        "in_height": node.input_shape[1],
        "in_width": node.input_shape[2],
        "n_filt": node.output_shape[0],
        "out_height": node.output_shape[1],
        "out_width": node.output_shape[2],
        "stride_height": node.attributes["strides"][0],
        "stride_width": node.attributes["strides"][1],
        "pad_top": top,
        "pad_left": left,
        "pad_bottom": bottom,
        "pad_right": right,
    }


def convolution(node: Node) -> Layer:
    weights, bias = node.constants
    return window(node) | {
        "class_name": "Conv2D",
        "n_chan": node.input_shape[0],
        "filt_height": weights.shape[2],
        "filt_width": weights.shape[3],
        "weight_data": weights.transpose(2, 3, 1, 0),
        "bias_data": bias,
    }


def max_pool(node: Node) -> Layer:
    height, width = node.attributes["kernel_shape"]
    return window(node) | {"class_name": "MaxPooling2D", "pool_height": height, "pool_width": width}


def dense(node: Node, unflattened_shape: list[int]) -> Layer:
    weights, bias = node.constants
    channels_last = np.moveaxis(weights.reshape(len(bias), *unflattened_shape), 1, -1)
    return {
        "class_name": "Dense",
        "n_in": weights.shape[1],
        "n_out": len(bias),
        "weight_data": channels_last.reshape(len(bias), -1).T,
        "bias_data": bias,
    }


def layer(node: Node, previous: Node) -> Layer:
    match node.operator:
        case "Conv":
            return convolution(node)
        case "MaxPool":
            return max_pool(node)
        case "Relu":
            return {"class_name": "Activation", "activation": "relu"}
        case "Flatten":
            return {"class_name": "Reshape", "target_shape": node.output_shape}
        case "Gemm":
            return dense(node, previous.input_shape)
    raise ValueError(f"no hls4ml layer is written for {node.operator}")


def layer_list(model: Path) -> list[Layer]:
    nodes = read_chain(model)
    channels, height, width = nodes[0].input_shape
    layers = [{"class_name": "InputLayer", "input_shape": [height, width, channels]}]
    layers += [layer(node, nodes[index - 1]) for index, node in enumerate(nodes)]
    return [fields | {"name": f"step{index}"} for index, fields in enumerate(layers)]


def simulate(model: Path, images: Floats, folder: Path) -> tuple[Floats, float]:
    """The outputs for channels-first images, and images per second once compiled."""
    config = create_config(output_dir=str(folder), backend="Vitis", io_type="io_stream")
    config["HLSConfig"] = {"Model": {"Precision": FORMAT, "ReuseFactor": 1}}
    project = ModelGraph.from_layer_list(config, layer_list(model))
    project.compile()
    channels_last = np.ascontiguousarray(images.transpose(0, 2, 3, 1))
    project.predict(channels_last[:1])  # the first call reads the weights from their files
    start = time.perf_counter()
    outputs = project.predict(channels_last)
    return outputs, len(images) / (time.perf_counter() - start)
