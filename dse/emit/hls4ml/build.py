"""Builds this design with hls4ml. It was checked against hls4ml 1.3.

python build.py               writes the HLS project, and checks its C simulation bit for bit
python build.py --synthesise  then runs the vendor's tools too
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from hls4ml.model import ModelGraph
from hls4ml.utils.config import create_config

FOLDER = Path(__file__).resolve().parent


def read_layers() -> list[dict[str, Any]]:
    layers: list[dict[str, Any]] = json.loads((FOLDER / "model/layers.json").read_text())["layers"]
    for layer in layers:
        for attribute, file in layer.pop("arrays", {}).items():
            layer[attribute] = np.load(FOLDER / "model" / file).astype(np.float64)
    return layers


def load(output_dir: str | Path | None = None) -> ModelGraph:
    """The hls4ml model. Its tensors have their channels last."""
    config = yaml.safe_load((FOLDER / "hls4ml_config.yml").read_text())
    config["OutputDir"] = str(Path(output_dir or FOLDER / config["OutputDir"]).resolve())
    return ModelGraph.from_layer_list(
        create_config(backend=config["Backend"]) | config, read_layers()
    )


def check(model: ModelGraph) -> bool:
    """Compares the C simulation with the outputs of `dse infer`."""
    model.compile()
    expected = np.load(FOLDER / "vectors/output.npy")
    found = model.predict(np.load(FOLDER / "vectors/input.npy").astype(np.float64))
    wrong = np.count_nonzero(found.reshape(expected.shape) != expected)
    print(f"{'FAIL' if wrong else 'PASS'}: {wrong} of {expected.size} values differ from dse's")
    return bool(wrong == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description="Builds this design with hls4ml.")
    parser.add_argument("--synthesise", action="store_true", help="run the vendor's tools too")
    arguments = parser.parse_args()
    model = load()
    if not check(model):
        return 1
    if arguments.synthesise and model.config.backend.name == "Quartus":
        model.build(fpgasynth=True)
    elif arguments.synthesise:
        model.build(csim=False, vsynth=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
