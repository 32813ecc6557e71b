"""LiteRT's int8 inference on one thread, with its XNNPACK kernels.

The ONNX graph is rewritten as a TFLite one of the same layers. Its weights and scales are made up,
since the time does not depend on them.
"""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from measuring import best_rate
from numpy.typing import NDArray

VALUE_SCALE = 0.05
WEIGHT_SCALE = 0.002
PASSED_OVER = {"Constant", "Flatten", "Reshape", "Transpose", "Softmax"}
FUSED = {"Relu": schema.ActivationFunctionType.RELU, "Clip": schema.ActivationFunctionType.RELU6}


class Rewriter:
    def __init__(self, model: Path, batch: int) -> None:
        graph = onnx.shape_inference.infer_shapes(onnx.load(model)).graph
        self.batch = batch
        self.shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer} | {
            value.name: [dimension.dim_value for dimension in value.type.tensor_type.shape.dim]
            for value in [*graph.input, *graph.value_info, *graph.output]
        }
        self.model = schema.ModelT()
        self.graph = schema.SubGraphT()
        self.model.version, self.model.subgraphs = 3, [self.graph]
        self.model.buffers, self.model.operatorCodes = [schema.BufferT()], []
        self.graph.tensors, self.graph.operators = [], []
        self.tensors: dict[str, int] = {}
        self.options: dict[int, Any] = {}  # of the operator that makes each tensor
        for node in graph.node:
            self.add_node(node)
        self.graph.outputs = self.graph.operators[-1].outputs

    def add_tensor(self, shape: list[int], scale: float, data: NDArray[Any] | None = None) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.type = shape, schema.TensorType.INT8
        tensor.quantization = schema.QuantizationParametersT()
        tensor.quantization.scale, tensor.quantization.zeroPoint = [scale], [0]
        if data is not None:
            tensor.type = schema.TensorType.INT32 if data.dtype == np.int32 else tensor.type
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT())
            self.model.buffers[-1].data = data.ravel().view(np.uint8)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def add_values(self, name: str) -> int:
        _, channels, *pixels = self.shapes[name]
        self.tensors[name] = self.add_tensor([self.batch, *pixels, channels], VALUE_SCALE)
        return self.tensors[name]

    def add_parameters(self, shape: list[int], filters: int) -> list[int]:
        weights = np.random.default_rng(1).integers(-127, 128, shape, np.int8)
        return [
            self.add_tensor(shape, WEIGHT_SCALE, weights),
            self.add_tensor([filters], VALUE_SCALE * WEIGHT_SCALE, np.zeros(filters, np.int32)),
        ]

    def add_node(self, node: onnx.NodeProto) -> None:
        adds_bias = node.op_type == "Add" and node.input[1] not in self.tensors
        if node.op_type in PASSED_OVER or node.op_type in FUSED or adds_bias:
            if node.input and node.input[0] in self.tensors:
                source = self.tensors[node.output[0]] = self.tensors[node.input[0]]
                if node.op_type in FUSED:
                    self.options[source].fusedActivationFunction = FUSED[node.op_type]
            return
        if not self.tensors:
            self.graph.inputs = [self.add_values(node.input[0])]
        code, options, parameters = self.translate(node)
        operator = schema.OperatorT()
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(schema.OperatorCodeT())
        kind = self.model.operatorCodes[-1]
        kind.builtinCode = kind.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, code)
        operator.inputs = [self.tensors[node.input[0]], *parameters]
        operator.outputs = [self.add_values(node.output[0])]
        operator.builtinOptions = self.options[operator.outputs[0]] = options
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.graph.operators.append(operator)

    def translate(self, node: onnx.NodeProto) -> tuple[str, Any, list[int]]:
        """The operator's name, its options and its further inputs."""
        fields = {field.name: onnx.helper.get_attribute_value(field) for field in node.attribute}
        filters = self.shapes[node.output[0]][1]
        if node.op_type == "Add":
            return "ADD", schema.AddOptionsT(), [self.tensors[node.input[1]]]
        if node.op_type in ("Gemm", "MatMul"):
            shape = [filters, self.shapes[node.input[0]][1]]
            parameters = self.add_parameters(shape, filters)
            return "FULLY_CONNECTED", schema.FullyConnectedOptionsT(), parameters
        if node.op_type in ("GlobalAveragePool", "AveragePool"):
            options = schema.ReducerOptionsT()
            options.keepDims = True
            return "MEAN", options, [self.add_tensor([2], 1, np.array([1, 2], np.int32))]

        if node.op_type == "MaxPool":
            code, options, parameters = "MAX_POOL_2D", schema.Pool2DOptionsT(), []
            options.filterHeight, options.filterWidth = fields["kernel_shape"]
        elif fields.get("group", 1) > 1:
            code, options = "DEPTHWISE_CONV_2D", schema.DepthwiseConv2DOptionsT()
            options.depthMultiplier = 1
            parameters = self.add_parameters([1, *self.shapes[node.input[1]][2:], filters], filters)
        else:
            code, options = "CONV_2D", schema.Conv2DOptionsT()
            _, channels, *kernel = self.shapes[node.input[1]]
            parameters = self.add_parameters([filters, *kernel, channels], filters)
        options.strideH, options.strideW = fields.get("strides", [1, 1])
        is_padded = any(fields.get("pads", [])) or fields.get("auto_pad", b"").startswith(b"SAME")
        options.padding = schema.Padding.SAME if is_padded else schema.Padding.VALID
        return code, options, parameters

    def as_bytes(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def images_per_second(model: Path, batch: int) -> float:
    interpreter = Interpreter(model_content=Rewriter(model, batch).as_bytes(), num_threads=1)
    interpreter.allocate_tensors()
    port = interpreter.get_input_details()[0]
    images = np.random.default_rng(1).integers(-128, 128, port["shape"], np.int8)

    def run() -> None:
        interpreter.set_tensor(port["index"], images)
        interpreter.invoke()

    return best_rate(run, batch)
