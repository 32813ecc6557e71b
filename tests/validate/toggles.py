"""Holds the toggles that SystemC counts against those of the Verilog, in Verilator."""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from command_line import Table, check_names, parse_arguments, shared_parser
from dse_program import Dse

ROOT = Path(__file__).resolve().parents[2]
FRAMES = 2
# The designs of one network at one width do the same work, so it takes several widths to rank them.
WIDTHS = (3, 4, 6, 8, 12)
DIGITS = "--input=digits.npy"
PARTS = ("designs", "example")
BUILD_BENCH = (
    "verilator --cc --exe --build -j 0 --unroll-count 1024 -Wno-fatal --Mdir build --trace "
    "--no-trace-params --trace-max-width 1000000 -MAKEFLAGS OPT_FAST=-O1 --top-module dse_harness "
    "-y rtl -y tb tb/dse_harness.v"
)
# A FIFO's `newest` is the last beat that it was sent.
NETS = {
    "stream": ("fifo0", "newest"),
    "windows": ("windows0", "windows_o"),
    "weights": ("weights", "weights_o"),
}


def toggles_in_verilator(project: Path) -> int:
    """Of all nets, in a frame. It also writes the project's activity.saif."""
    shutil.rmtree(project / "build", ignore_errors=True)
    main = ROOT / "dse/emit/tb/activity_main.cc"
    subprocess.run([*BUILD_BENCH.split(), main], cwd=project, check=True, capture_output=True)
    command = ["../build/Vdse_harness", "../activity.saif", "10000", f"+frames={FRAMES}"]
    run = subprocess.run(command, cwd=project / "rtl", check=True, capture_output=True, text=True)
    return int(run.stdout.split()[-1]) // FRAMES


def toggles_by_kind(saif: Path) -> Counter[str]:
    """Of the nets that SystemC counts too, in a frame."""
    counts: Counter[str] = Counter()
    instance = ""
    for line in saif.read_text().splitlines():
        if line.startswith("(INSTANCE"):
            instance = line.split()[1]
        elif net := re.match(r"\((\w+).*\(TC (\d+)", line):
            for kind, (suffix, name) in NETS.items():
                counts[kind] += (
                    int(net[2]) / FRAMES if instance.endswith(suffix) and net[1] == name else 0
                )
    return counts


def emit(dse: Dse, folder: Path, design: Path, images: str) -> Path:
    project = folder / design.stem
    dse.run(folder, "emit", design, "--to=verilog", images, "--out", project).checked()
    return project


def toggles_in_systemc(dse: Dse, folder: Path, design: Path) -> tuple[Counter[str], float]:
    """Those of NETS, and all."""
    report = dse.run(folder, "simulate", design, DIGITS).checked().json
    nodes = [*report["layers"], *report["ports"]]
    counts: Counter[str] = Counter()
    for node in nodes:
        counts.update(node["toggles"])
    total = counts.total()
    # A stream on a direct link has no FIFO to watch.
    queued = {fifo["from"] for node in nodes for fifo in node["fifos"] if fifo["depth_pixels"] > 0}
    counts["stream"] = sum(node["toggles"]["stream"] for node in nodes if node["name"] in queued)
    return counts, total


def slow_and_fast_designs(dse: Dse, folder: Path, bits: int) -> list[Path]:
    """The ends of the part of LeNet's front that Verilator traces in seconds."""
    settings = [
        "architecture=dataflow",
        f"precision.weights={bits}",
        f"precision.activations={bits}",
    ]
    options = [f"--set={setting}" for setting in settings]
    front = dse.run(folder, "sweep", "lenet.yaml", *options, "--out=front").checked().json["front"]
    rows = [row for row in front if row["lut"] < 9000 and row["interval_cycles"] < 60_000]
    return [
        (folder / f"front/designs/{row['design']}.yaml").rename(
            folder / f"front/designs/{name}.yaml"
        )
        for row, name in ((rows[-1], f"slow{bits}"), (rows[0], f"fast{bits}"))
    ]


def compare_designs(dse: Dse, folder: Path) -> int:
    pixels = gzip.decompress((ROOT / "configs/data/mnist-sample-images-idx3-ubyte.gz").read_bytes())
    np.save(
        folder / "digits.npy",
        np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28)[:FRAMES],
    )
    table = Table(
        "SystemC's toggles in a frame, over Verilator's",
        "design",
        *NETS,
        "all in SystemC",
        "all in Verilator",
    )
    totals = []
    for design in (each for bits in WIDTHS for each in slow_and_fast_designs(dse, folder, bits)):
        project = emit(dse, folder, design, DIGITS)
        ours, our_total = toggles_in_systemc(dse, folder, design)
        totals.append((our_total, toggles_in_verilator(project)))
        theirs = toggles_by_kind(project / "activity.saif")
        ratios = [ours[kind] / theirs[kind] for kind in NETS]
        cells = [design.stem, *(f"{ratio:.3f}" for ratio in ratios), f"{our_total:,.0f}"]
        table.add(
            *cells,
            verdict=f"{totals[-1][1]:,}",
            is_met=all(abs(ratio - 1) <= 0.1 for ratio in ratios),
        )
    correlation = np.corrcoef(np.argsort(np.argsort(totals, axis=0), axis=0).T)[0, 1]
    table.add(
        "the rank correlation of all toggles",
        verdict=f"{correlation:.2f}",
        is_met=correlation >= 0.9,
    )
    return table.misses


def measure_example(dse: Dse, folder: Path) -> int:
    dse.run(folder, "sweep", "cifar10.yaml", "--out=example").checked()
    project = emit(dse, folder, folder / "example/recommended/design.yaml", f"--images={FRAMES}")
    held = toggles_in_verilator(project)
    top = project / "rtl/dse_top.v"
    top.write_text(top.read_text().replace(".HOLDS_WEIGHTS(1'b1)", ".HOLDS_WEIGHTS(1'b0)"))
    passed = toggles_in_verilator(project)
    table = Table("The example's recommended design", "weights beside a zero", "toggles in a frame")
    table.add("are passed on", verdict=f"{passed:,}", is_met=True)
    table.add("are held", verdict=f"{held:,}, {1 - held / passed:.1%} fewer", is_met=held < passed)
    return table.misses


def main() -> int:
    parser = shared_parser(__doc__, f"any of: {', '.join(PARTS)}")
    arguments, dse = parse_arguments(parser)
    check_names(parser, arguments.names, PARTS)
    wanted = arguments.names or PARTS
    with tempfile.TemporaryDirectory() as scratch:
        misses = compare_designs(dse, Path(scratch)) if "designs" in wanted else 0
        misses += measure_example(dse, Path(scratch)) if "example" in wanted else 0
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
