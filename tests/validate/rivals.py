"""Sweeps the networks of published accelerators within those accelerators' own resources."""

import sys
import tempfile
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from command_line import Table, check_names, parse_arguments, shared_parser
from dse_program import STATUS_FAILED_CHECK, Dse, RunFailed, setting_flags
from flat_synthesis import count_flat
from peer_da4ml import da4ml_circuit
from reference_data import reference_folder
from rival_networks import binary_cnv, mobilenet_v2, resnet

RESOURCES = ("lut", "ff", "dsp", "bram18", "uram")
WORST_LUT_ERROR = 0.15


class Rival(NamedTuple):
    study: Callable[[Path], Path | str]
    board: str  # a board's name, or a file of rivals/budgets
    published_cycles: int | None
    target_cycles: int
    settings: dict
    runs_in_verilator: bool = False


def public_model(name: str) -> Path:
    return next((reference_folder() / "models" / name).glob("*.onnx"))


def seeded(bits: int) -> dict:
    """Seeded weights compute nothing, so no loss counts against them."""
    precision = {"weights": bits, "activations": bits, "input": 8}
    return {"precision": precision, "data.range": [0, 1], "limits.error": 1000}


RIVALS = {
    "resnet8": Rival(
        lambda _: public_model("qonnx_cifar10_resnet8_w8a8"),
        "resnet8-w8.yaml",
        8291,
        6900,
        {},
        True,
    ),
    "resnet8-4": Rival(
        lambda at: resnet(at / "resnet8.onnx", 1), "resnet8-w4.yaml", 4096, 4096, seeded(4)
    ),
    "resnet20": Rival(
        lambda at: resnet(at / "resnet20.onnx", 3), "resnet20-w8.yaml", 32890, 32890, seeded(8)
    ),
    "cnv": Rival(binary_cnv, "cnv-w1.yaml", 33107, 11000, {}, True),
    "mobilenetv2": Rival(
        lambda at: mobilenet_v2(at / "mobilenetv2.onnx"), "zcu102", 101182, 75000, seeded(8)
    ),
    "cifar10": Rival(lambda _: "cifar10.yaml", "pynq-z1", None, 5000, {}),
}
JET_TAGGER = {
    "board": "pynq-z1",
    "clock_mhz": 80,
    "dma": "none",
    "precision.activations": "fixed<16,6>",
    "dataflow": {"io": "parallel", "reuse": 1, "multiplier": "lut", "core": "graph"},
}


def checked_json(dse: Dse, folder: Path, *words: str | Path) -> dict:
    """A design that fails its check still has figures to show."""
    run = dse.run(folder, *map(str, words))
    return run.json if run.status == STATUS_FAILED_CHECK else run.checked().json


def add_rival(table: Table, dse: Dse, folder: Path, name: str) -> None:
    rival = RIVALS[name]
    is_budget = rival.board.endswith(".yaml")
    board = reference_folder() / "rivals/budgets" / rival.board if is_budget else rival.board
    settings = rival.settings | {"board": board, "architecture": "dataflow"}
    sweep = ["sweep", rival.study(folder), *setting_flags(settings), "--out", name]
    front = checked_json(dse, folder, *sweep)["front"]
    fastest = min(front, key=itemgetter("interval_cycles", "lut"))
    design = Path(name, "designs", f"{fastest['design']}.yaml")
    cycles = checked_json(dse, folder, "simulate", design)["interval_cycles"]
    counted = checked_json(dse, folder, "synth", design)
    found, estimate = counted["resources"], counted["estimate"]
    is_right = (
        not rival.runs_in_verilator
        or dse.run(folder, "verify", design, "--hardware", "verilator").status == 0
    )
    table.add(
        name,
        f"{rival.published_cycles:,}" if rival.published_cycles else "",
        f"{cycles:,}",
        *(f"{found[key]:,} / {estimate[key]:,}" for key in RESOURCES),
        "yes" if counted["fits"] else "no",
        ("passes" if is_right else "fails") if rival.runs_in_verilator else "",
        verdict=f"{rival.target_cycles:,}",
        is_met=cycles <= rival.target_cycles and counted["fits"] and is_right,
    )


def compare_with_da4ml(dse: Dse, folder: Path) -> int:
    model = public_model("qonnx_jettagging_qkeras")
    theirs, their_cycles = da4ml_circuit(model, folder / "da4ml")
    design = [model, *setting_flags(JET_TAGGER)]
    checked_json(dse, folder, "emit", *design, "--to", "verilog", "--out", "jet")
    ours = count_flat(folder / "jet/rtl", "*.v", "dse_top")
    is_right = dse.run(folder, "verify", *design, "--hardware", "verilator").status == 0
    estimate = checked_json(dse, folder, "estimate", *design)
    # da4ml's circuit has no stream ports, so the register of each of ours is left out.
    cycles = estimate["latency_cycles"] - 2
    table = Table("The unrolled jet tagger", "what", "da4ml", "dse", "target")
    for what, peer, own in (
        ("LUTs", theirs.luts, ours.luts),
        ("cycles through the layers", their_cycles, cycles),
        ("logic delay, ns", theirs.logic_delay_ns, ours.logic_delay_ns),
    ):
        table.add(what, f"{peer:,}", f"{own:,}", verdict="no more", is_met=own <= peer)
    estimated_luts = estimate["resources"]["lut"]
    is_near = abs(estimated_luts / ours.luts - 1) <= WORST_LUT_ERROR
    verdict = f"within {WORST_LUT_ERROR:.0%}"
    table.add("estimated LUTs", "", f"{estimated_luts:,}", verdict=verdict, is_met=is_near)
    table.add("Verilator", "", "passes" if is_right else "fails", verdict="passes", is_met=is_right)
    return table.misses


def main() -> int:
    names = [*RIVALS, "jet"]
    parser = shared_parser(__doc__, f"of {', '.join(names)}; by default all")
    parser.set_defaults(time_limit=7200)
    arguments, dse = parse_arguments(parser)
    check_names(parser, arguments.names, names)
    wanted = arguments.names or names
    table = Table(
        "The fastest designs: cycles are SystemC's, and each count is Yosys's / the estimate",
        *("network", "published cycles", "cycles", "LUT", "FF", "DSP", "BRAM18", "URAM"),
        *("fits", "Verilator", "target"),
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in filter(RIVALS.__contains__, wanted):
            add_rival(table, dse, Path(folder), name)
        jet_misses = compare_with_da4ml(dse, Path(folder)) if "jet" in wanted else 0
    return 1 if table.misses + jet_misses else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RunFailed as failure:
        sys.exit(str(failure))
