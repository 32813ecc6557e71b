"""onnxruntime's float32 and int8 inference on one thread."""

from pathlib import Path

import numpy as np
import onnxruntime
from measuring import best_rate
from onnxruntime import quantization


class RandomImages(quantization.CalibrationDataReader):
    def __init__(self, model: Path) -> None:
        port = onnxruntime.InferenceSession(model).get_inputs()[0]
        images = np.random.default_rng(1).random((8, 1, *port.shape[1:]), np.float32)
        self.feeds = ({port.name: image} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def in_int8(model: Path, folder: Path) -> Path:
    """Quantised to unsigned values and signed weights, the pair that VNNI multiplies."""
    quantised = folder / f"{model.stem}-int8.onnx"
    quantization.quantize_static(
        model, quantised, RandomImages(model), activation_type=quantization.QuantType.QUInt8
    )
    return quantised


def images_per_second(model: Path, batch: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    port = session.get_inputs()[0]
    feed = {port.name: np.random.default_rng(1).random((batch, *port.shape[1:]), np.float32)}
    return best_rate(lambda: session.run(None, feed), batch)


def has_fixed_batch(model: Path) -> bool:
    return isinstance(onnxruntime.InferenceSession(model).get_inputs()[0].shape[0], int)
