"""What the benchmarks share."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from onnx_chain import Floats

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
EXAMPLE = CONFIGS / "networks/cifar10.onnx"
REPETITIONS = 10
SECONDS_PER_REPETITION = 0.05


class Row(NamedTuple):
    what: str
    measured: str = ""
    peer: str = ""
    ratio: str = ""
    target: str = ""


def benchmark(build: Path, name: str, model: Path = EXAMPLE) -> dict[str, float]:
    """The best of a benchmark's many short runs, as for the peers."""
    flags = [f"filter=^{name}/real_time", f"repetitions={REPETITIONS}", "format=json"]
    flags.append(f"min_time={SECONDS_PER_REPETITION}")
    command = [str(build / "bin/bench"), *(f"--benchmark_{flag}" for flag in flags)]
    if model != EXAMPLE:
        command.append(str(model))
    runs = json.loads(subprocess.check_output(command))["benchmarks"]
    own: list[dict[str, float]] = [run for run in runs if run["run_type"] == "iteration"]
    return max(own, key=lambda run: run["items_per_second"])


def rate(build: Path, name: str, model: Path = EXAMPLE) -> float:
    return benchmark(build, name, model)["items_per_second"]


def per_second(images: float) -> str:
    return f"{images:,.0f} images/s" if images >= 100 else f"{images:.1f} images/s"


def rate_row(what: str, ours: float, peer: str, theirs: float, target: str = "") -> Row:
    ratio = ours / theirs
    shown = f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.2f}x"
    return Row(what, per_second(ours), f"{peer}: {per_second(theirs)}", shown, target)


def best_rate(run: Callable[[], object], items: int) -> float:
    """Items per second, in the best of many short runs."""

    def rate() -> float:
        done, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < SECONDS_PER_REPETITION:
            run()
            done += items
        return done / seconds

    run()
    return max(rate() for _ in range(REPETITIONS))


def run_dse(
    build: Path, scratch: Path, *arguments: str, cache: Path | None = None
) -> tuple[Any, float, float]:
    """A command's JSON, its seconds, and the peak megabytes of its largest process.

    Without `cache`, it finds nothing cached.
    """
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache or tempfile.mkdtemp(dir=scratch))}
    # A child of this process would start with its memory, PyTorch's included, so `time` measures.
    peak = scratch / "peak_kilobytes"
    command = ["time", "--format=%M", f"--output={peak}", str(build / "bin/dse"), *arguments]
    start = time.perf_counter()
    output = subprocess.check_output([*command, "--json"], cwd=scratch, env=environment)
    return json.loads(output), time.perf_counter() - start, int(peak.read_text()) / 1024


def sample_images(count: int) -> Floats:
    records = np.fromfile(CONFIGS / "data/cifar10-sample.bin", np.uint8).reshape(-1, 1 + 3 * 32**2)
    return (records[:count, 1:].reshape(-1, 3, 32, 32) / 255).astype(np.float32)
