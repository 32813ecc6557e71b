"""Rewrites an ONNX or QONNX model so that onnxruntime can run and quantise it."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, version_converter
from onnx_graph import Graph

PER_CHANNEL_OPSET = 13
QUANTISERS = {"Quant", "BipolarQuant", "QuantizeLinear", "DequantizeLinear"}
# By default dse leaves these off the end of a model, and puts out the logits.
HEADS = {"Softmax", "LogSoftmax", "ArgMax"}
MULTIPLYING = {"Conv", "ConvTranspose", "Gemm", "MatMul"}


def attributes_of(node: onnx.NodeProto) -> dict:
    return {entry.name: helper.get_attribute_value(entry) for entry in node.attribute}


def add_qonnx_node(graph: Graph, node: onnx.NodeProto, constants: dict[str, np.ndarray]) -> None:
    """Spells out one of QONNX's operators in standard ones."""
    attributes, source, output = attributes_of(node), node.input[0], node.output[0]
    if node.op_type == "BipolarQuant":
        is_negative = graph.add("Less", source, np.float32(0))
        sign = graph.add("Where", is_negative, np.float32(-1), np.float32(1))
        graph.add("Mul", sign, node.input[1], output=output)
    elif node.op_type == "Quant":
        _, scale, zero_point, bits = node.input
        zero = graph.add("Cast", zero_point, to=TensorProto.FLOAT)
        levels, narrow = 2 ** constants[bits].item(), attributes["narrow"]
        signed_ends, unsigned_ends = (narrow - levels / 2, levels / 2 - 1), (0, levels - 1 - narrow)
        low, high = map(np.float32, signed_ends if attributes["signed"] else unsigned_ends)
        rounding = {b"ROUND": "Round", b"FLOOR": "Floor"}[attributes.get("rounding_mode", b"ROUND")]
        steps = graph.add("Add", graph.add("Div", source, scale), zero)
        steps = graph.add(rounding, graph.add("Clip", steps, low, high))
        graph.add("Mul", graph.add("Sub", steps, zero), scale, output=output)
    else:
        # The rest are standard operators with their channels last, in their weights too.
        inputs = [graph.add("Transpose", name, perm=[0, 3, 1, 2]) for name in node.input[:2]]
        result = graph.add(node.op_type, *inputs, *node.input[2:], **attributes)
        graph.add("Transpose", result, perm=[0, 2, 3, 1], output=output)


def spell_out_qonnx(model: onnx.ModelProto) -> None:
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    graph = Graph()
    for node in model.graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        if node.domain or node.op_type in ("Quant", "BipolarQuant"):
            add_qonnx_node(graph, node, constants)
        else:
            graph.nodes.append(node)
    nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in graph.nodes]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(graph.constants)


def widen_float16(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT16:
            values = numpy_helper.to_array(tensor).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    for port in (*graph.input, *graph.output):
        if port.type.tensor_type.elem_type == TensorProto.FLOAT16:
            port.type.tensor_type.elem_type = TensorProto.FLOAT


def plain_onnx(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same function in standard operators of a recent opset, for one input at a time."""
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    for port in [port for port in graph.input if port.name in constants]:
        graph.input.remove(port)
    graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    for port in graph.output:
        port.type.tensor_type.ClearField("shape")
    del graph.value_info[:]
    widen_float16(graph)
    model.ir_version = max(model.ir_version, 8)
    opset = next(entry.version for entry in model.opset_import if not entry.domain)
    is_qonnx = any(node.op_type in ("Quant", "BipolarQuant") for node in graph.node)
    if is_qonnx:
        # Round, and a Clip with inputs, came with opset 11.
        spell_out_qonnx(model)
        opset = max(opset, 11)
    del model.opset_import[:]
    model.opset_import.append(helper.make_opsetid("", opset))
    if is_qonnx or opset >= PER_CHANNEL_OPSET:
        return model
    return version_converter.convert_version(model, PER_CHANNEL_OPSET)


def cut_final_head(model: onnx.ModelProto) -> None:
    """Makes the main output the logits, if only quantisers and reshapes follow one of HEADS."""
    graph = model.graph
    producers = {name: node for node in graph.node for name in node.output}
    node = producers[graph.output[0].name]
    while node.op_type in {*QUANTISERS, "Identity", "Reshape"} and node.input[0] in producers:
        node = producers[node.input[0]]
    if node.op_type not in HEADS:
        return
    graph.output[0].CopyFrom(helper.make_tensor_value_info(node.input[0], TensorProto.FLOAT, None))
    needed = {port.name for port in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(graph.node[index].input)


def is_quantised(model: onnx.ModelProto) -> bool:
    return any(node.op_type in QUANTISERS for node in model.graph.node)


def has_open_input_range(model: onnx.ModelProto) -> bool:
    """Whether the input is a float that meets weights before any quantiser bounds it."""
    constants = {tensor.name for tensor in model.graph.initializer}
    port = next(port for port in model.graph.input if port.name not in constants)
    if port.type.tensor_type.elem_type not in (TensorProto.FLOAT, TensorProto.FLOAT16):
        return False
    unbounded = {port.name}
    for node in model.graph.node:
        if node.op_type not in QUANTISERS and not unbounded.isdisjoint(node.input):
            if node.op_type in MULTIPLYING:
                return True
            unbounded.update(node.output)
    return False
