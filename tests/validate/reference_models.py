"""The models to validate on, and a cache of all about them that does not depend on dse."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import fidelity
import numpy as np
import onnx
import onnxruntime
from caffe_as_onnx import caffe_as_onnx
from model_inputs import TIMM_RESNET18, model_inputs
from peer_int8 import Outputs, run_as_int8, run_model
from plain_onnx import cut_final_head, plain_onnx
from reference_data import reference_folder
from timm_resnet18 import build_resnet18, download_weights

# Raise the recipe's number after any change to what the cache holds, so that it is filled again.
CACHE_STAMP = f"recipe 2, onnxruntime {onnxruntime.__version__}\n"
# A rewritten model may be this far from expected.npy, since values near a tie round either way.
MOST_REWRITING_ERROR = 0.005


@dataclass
class Model:
    name: str
    folder: Path
    file: Path
    weights: Path | None
    cache_root: Path

    @cached_property
    def graph(self) -> onnx.ModelProto:
        if self.weights is None:
            return onnx.load(self.file)
        shape = [1, *np.load(self.folder / "input.npy").shape[1:]]
        return caffe_as_onnx(self.file, self.weights, shape)

    @cached_property
    def cache(self) -> Path:
        """The model's folder in the cache, which is filled on first use."""
        folder = self.cache_root / self.name
        stamp = folder / "made-from"
        if not stamp.exists() or stamp.read_text() != CACHE_STAMP:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self.fill(folder)
            stamp.write_text(CACHE_STAMP)
        return folder

    def fill(self, folder: Path) -> None:
        reference = folder / "reference.onnx"
        plain = plain_onnx(onnx.ModelProto.FromString(self.graph.SerializeToString()))
        input_code = plain.graph.input[0].type.tensor_type.elem_type
        input_type = onnx.helper.tensor_dtype_to_np_dtype(input_code)
        if self.name != TIMM_RESNET18:
            onnx.save(plain, reference)
            self.check_rewriting(reference, input_type)
        cut_final_head(plain)
        onnx.save(plain, reference)
        for name, values in model_inputs(self.folder).items():
            if name.endswith("_labels"):
                np.save(folder / f"{name}.npy", values)
                continue
            inputs = np.ascontiguousarray(values, input_type)
            np.save(folder / f"{name}.npy", inputs)
            np.savez(folder / f"{name}_outputs.npz", **run_model(reference, inputs))

    def check_rewriting(self, rewritten: Path, input_type: np.dtype) -> None:
        """The rewritten model judges dse, so it must give what the model's own runtime gave."""
        outputs = run_model(rewritten, np.load(self.folder / "input.npy").astype(input_type))
        expected = {}
        for index, (name, values) in enumerate(outputs.items()):
            file = self.folder / (f"expected_{name}.npy" if index else "expected.npy")
            expected[name] = np.load(file).reshape(values.shape)
        error = fidelity.error(outputs, expected)
        if not error <= MOST_REWRITING_ERROR:
            raise ValueError(f"{self.name}, as rewritten, is {error:.2g} from its expected.npy")

    def array(self, name: str) -> np.ndarray | None:
        file = self.cache / f"{name}.npy"
        return np.load(file, mmap_mode="r") if file.exists() else None

    def outputs(self, part: str) -> Outputs:
        """The model's own outputs on `calibration` or `held_out`, less any final softmax."""
        return dict(np.load(self.cache / f"{part}_outputs.npz"))

    def int8_outputs(self, method: str) -> Outputs:
        """The outputs on `held_out` of onnxruntime's int8, calibrated on `calibration`."""
        file = self.cache / f"int8_{method.lower()}_outputs.npz"
        if not file.exists():
            inputs = (np.array(self.array(part)) for part in ("calibration", "held_out"))
            partial = file.with_name("partial.npz")
            np.savez(partial, **run_as_int8(self.cache / "reference.onnx", method, *inputs))
            partial.replace(file)
        return dict(np.load(file))


def reference_models(cache_root: Path) -> dict[str, Model]:
    """Those of models/ and cases/ that have weights and a single input."""
    models = {}
    for group in ("models", "cases"):
        for inputs in sorted(reference_folder().glob(f"{group}/*/input.npy")):
            folder = inputs.parent
            if any(folder.glob("input_*.npy")):
                continue
            file = next(file for kind in ("*.onnx", "*.prototxt") for file in folder.glob(kind))
            weights = next(folder.glob("*.caffemodel"), None)
            models[folder.name] = Model(folder.name, folder, file, weights, cache_root)
    return models


def timm_resnet18(cache_root: Path) -> Model:
    file = cache_root / "download/resnet18_a1_in1k.onnx"
    if not file.exists():
        partial = file.with_name("partial.onnx")
        onnx.save(build_resnet18(download_weights(file.parent)), partial)
        partial.replace(file)
    return Model(TIMM_RESNET18, cache_root / TIMM_RESNET18, file, None, cache_root)
