"""SCALE-Sim's cycle count of a network's convolutions on a 16x16 output-stationary array."""

import time
from pathlib import Path

from onnx_chain import Node, read_chain
from scalesim.scale_sim import scalesim

CONFIG = """\
[general]
run_name = bench
[run_presets]
InterfaceBandwidth = CALC
UseRamulatorTrace = False
[architecture_presets]
ArrayHeight = 16
ArrayWidth = 16
Dataflow = os
IfmapSramSzkB = 64
FilterSramSzkB = 64
OfmapSramSzkB = 64
IfmapOffset = 0
FilterOffset = 10000000
OfmapOffset = 20000000
ReadRequestBuffer = 32
WriteRequestBuffer = 32
[layout]
IfmapCustomLayout = False
IfmapSRAMBankBandwidth = 10
IfmapSRAMBankNum = 10
IfmapSRAMBankPort = 2
FilterCustomLayout = False
FilterSRAMBankBandwidth = 10
FilterSRAMBankNum = 10
FilterSRAMBankPort = 2
[sparsity]
SparsitySupport = false
"""


def topology_row(index: int, node: Node) -> str:
    """A topology has no padding, so the input is given at its padded size."""
    filters, channels, rows, columns = node.constants[0].shape
    top, left, bottom, right = node.attributes["pads"]
    height, width = node.input_shape[1] + top + bottom, node.input_shape[2] + left + right
    stride = node.attributes["strides"][0]
    return f"conv{index},{height},{width},{rows},{columns},{channels},{filters},{stride},\n"


def seconds(model: Path, folder: Path) -> float:
    convolutions = [node for node in read_chain(model) if node.operator == "Conv"]
    rows = "".join(topology_row(index, node) for index, node in enumerate(convolutions))
    files = {
        "config": CONFIG,
        "topology": "name,height,width,rows,columns,channels,filters,stride,\n" + rows,
        "layout": "name,\n",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    paths = {name: str(folder / name) for name in files}
    simulator = scalesim(save_disk_space=True, verbose=False, **paths)
    start = time.perf_counter()
    simulator.run_scale(top_path=str(folder))
    return time.perf_counter() - start
