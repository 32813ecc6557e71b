"""The report, the Python package, and how costs grow. They follow the example's sweep."""

import importlib
import shutil
import subprocess
import sys
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import Row, run_dse, sample_images
from playwright.sync_api import sync_playwright

DESIGN = "results/cifar10/recommended/design.yaml"


def report_rows(scratch: Path) -> Iterator[Row]:
    report = scratch / "results/cifar10/report.html"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.wait_for_timeout(2000)  # until the browser has started
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        seconds = time.perf_counter() - start
    measured = f"{report.stat().st_size / 1e6:.2f} MB, drawn in {seconds:.2f} s"
    yield Row("its report, in a running headless Chromium", measured, target="3 MB, 1 s")


def python_rows(build: Path, scratch: Path) -> Iterator[Row]:
    install = ["--install", str(build), "--component", "python", "--prefix", str(scratch / "site")]
    subprocess.run(["cmake", *install], check=True, stdout=subprocess.DEVNULL)
    sys.path.insert(0, str(scratch / "site"))
    model = importlib.import_module("fpga_dse").load(scratch / DESIGN)
    images = np.tile(sample_images(500), (10, 1, 1, 1))
    np.save(scratch / "many.npy", images)
    pairs = [
        (
            timeit.timeit(lambda: model.infer(images), number=1),
            run_dse(build, scratch, "infer", DESIGN, "--input=many.npy")[0]["seconds"],
        )
        for _ in range(7)
    ]
    ours, theirs = len(images) / np.min(pairs, axis=0)
    peer = f"`dse infer`, without reading its input: {theirs:,.0f} images/s"
    yield Row(
        "its recommended design from Python, two threads",
        f"{ours:,.0f} images/s",
        peer,
        f"{ours / theirs:.2f}x",
        "0.9x",
    )


def growth_row(
    what: str, small: tuple[object, float, float], large: tuple[object, float, float]
) -> Row:
    measured, peer = (
        f"{seconds:.2f} s, {megabytes:.0f} MB" for _, seconds, megabytes in (large, small)
    )
    ratio = f"{large[1] / small[1]:.1f}x, {large[2] / small[2]:.1f}x"
    return Row(what, measured, f"a tenth: {peer}", ratio, "12x")


def scaling_rows(build: Path, scratch: Path) -> Iterator[Row]:
    for depth in (10, 100, 1000):
        layers = "- conv: {filters: 8, kernel: 3, padding: same, activation: relu}\n" * depth
        (scratch / f"deep{depth}.yaml").write_text(f"input: [16, 16, 8]\nlayers:\n{layers}")
    for command, architecture, depths in [
        ("sweep", "dataflow", (100, 1000)),
        ("sweep", "array", (10, 100)),
        ("simulate", "dataflow", (100, 1000)),
    ]:
        flags = ["--set=board=alveo-u250", f"--set=architecture={architecture}"]
        small, large = (
            run_dse(build, scratch, command, f"deep{depth}.yaml", *flags) for depth in depths
        )
        yield growth_row(f"`dse {command}` of {depths[1]:,} layers, {architecture}", small, large)
