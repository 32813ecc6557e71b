"""Measures dse and its peers in one run, and prints a Markdown table."""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import inference_rows
import memory_rows
import numpy as np
import peer_hls4ml
import peer_pytorch
import peer_scalesim
import product_rows
import sweep_rows
from measuring import EXAMPLE, Row, rate, rate_row, run_dse, sample_images
from onnx_chain import Floats
from seeded_models import with_seeded_weights

HLS4ML_IMAGES = 10
LARGE_NETWORKS = ("mobilenetv2", "resnet18")


def outputs_in_hls4ml_format(build: Path, images: Floats, scratch: Path) -> Floats:
    keys = ("input", "weights", "bias", "activations", "accumulator")
    design = {"version": 1, "model": str(EXAMPLE)}
    design["precision"] = dict.fromkeys(keys, peer_hls4ml.FORMAT)
    (scratch / "design.yaml").write_text(json.dumps(design))
    np.save(scratch / "x.npy", images)
    arguments = ["infer", "design.yaml", "--input", "x.npy", "--output", "y.npy"]
    subprocess.run([build / "bin/dse", *arguments], cwd=scratch, check=True, stdout=subprocess.PIPE)
    outputs: Floats = np.load(scratch / "y.npy")
    return outputs


def hls4ml_rows(build: Path, scratch: Path) -> Iterator[Row]:
    images = sample_images(HLS4ML_IMAGES)
    expected, theirs = peer_hls4ml.simulate(EXAMPLE, images, scratch / "hls4ml")
    ours = rate(build, "infer_uniform/hls4ml_default")
    peer = "hls4ml C simulation"
    what = f"{EXAMPLE.name}, `{peer_hls4ml.FORMAT}` throughout, one thread"
    yield rate_row(what, ours, peer, theirs, "250x")
    differing = np.count_nonzero(outputs_in_hls4ml_format(build, images, scratch) != expected)
    measured = f"{differing} of {expected.size} outputs differ"
    yield Row(f"its bits, on {len(images)} images", measured, peer, target="none")


def precision_rows(build: Path, scratch: Path, reference: Path) -> Iterator[Row]:
    keys = {
        "data.folder": reference / "data/cifar-10",
        "limits.accuracy_drop": 0.01,
        "precision.weights": [4, 5, 6, 7, 8],
    }
    flags = [f"--set={key}={value}" for key, value in keys.items()]
    result, seconds, megabytes = run_dse(
        build, scratch, "sweep", "cifar10.yaml", "--out=mixed", *flags
    )
    what = "the example's sweep with the precision search, on 10,000 images"
    yield Row(what, f"{seconds:.0f} s, {megabytes:.0f} MB", target="120 s")
    passed = {name: score for name, score in result["accuracy"].items() if score["meets_limit"]}
    mixed, uniform = (
        min(score["weight_bits"] for name, score in passed.items() if name.startswith(kind))
        for kind in ("mixed", "w")
    )
    what = "its fewest weight bits within a point of float"
    yield Row(what, f"{mixed:,}", f"one width: {uniform:,}", f"{mixed / uniform:.2f}x", "below 1")


def large_array_rows(build: Path, scratch: Path, reference: Path) -> Iterator[Row]:
    model = str(reference / "models/graph_resnet18_onnx/resnet18.onnx")
    flags = ["--set=architecture=array", "--set=array.rows=16", "--set=array.columns=16"]
    seconds = run_dse(build, scratch, "simulate", model, *flags)[1]
    what = "`dse simulate` of resnet18.onnx on a 16x16 array, without values"
    yield Row(what, f"{seconds:.2f} s", target="5 s")
    result, seconds, megabytes = run_dse(build, scratch, "sweep", model, flags[0])
    measured = f"{seconds:.1f} s, {megabytes:.0f} MB, {len(result['front'])} designs"
    yield Row("a sweep of its arrays for a PYNQ-Z1", measured, target="60 s, 2 GB")


def training_rows(build: Path, scratch: Path, reference: Path) -> Iterator[Row]:
    mnist = reference / "data/mnist"
    flags = [f"--set=data.folder={mnist}", "--set=train.epochs=1", "--threads=1", "--fresh"]
    runs = [run_dse(build, scratch, "train", "mnist-adam.yaml", *flags) for _ in range(3)]
    ours = min(result["seconds"] for result, _, _ in runs)
    steps, theirs, top1 = min(peer_pytorch.epoch(mnist) for _ in range(3))
    measured = f"{ours:.2f} s, top-1 {runs[0][0]['top1']:.1%}"
    peer = f"PyTorch: {theirs:.2f} s ({steps:.2f} s in its steps), top-1 {top1:.1%}"
    what = "an epoch of mnist-adam.yaml with its sharpening and test, one thread"
    yield Row(what, measured, peer, f"{theirs / ours:.1f}x", "1x")
    whole = min(seconds for _, seconds, _ in runs)
    yield Row("that whole command, with reading MNIST", f"{whole:.2f} s, {runs[0][2]:.0f} MB")


def simulation_rows(build: Path, scratch: Path) -> Iterator[Row]:
    theirs = peer_scalesim.seconds(EXAMPLE, scratch / "scalesim")
    peer = f"SCALE-Sim 3, 16x16 os: {theirs:.1f} s"
    one = 1 / rate(build, "simulate_one_image")
    what = "one SystemC run of the recommended design, with values"
    yield Row(what, f"{1e3 * one:.1f} ms", peer, f"{theirs / one:,.0f}x", "2,000x")
    one = 1 / rate(build, "simulate_one_image_on_array")
    what = "the same on a 16x16 output-stationary array, with its tiling"
    yield Row(what, f"{1e3 * one:.1f} ms", peer, f"{theirs / one:,.0f}x", "2,000x")
    design = "results/cifar10/designs/d001.yaml"
    whole = min(run_dse(build, scratch, "simulate", design)[1] for _ in range(5))
    what = "`dse simulate`: start-up, and the runs that size its FIFOs"
    yield Row(what, f"{1e3 * whole:.0f} ms", peer, f"{theirs / whole:,.0f}x")
    yield Row("one estimate", f"{1e6 / rate(build, 'estimate_one_design'):.0f} us")


def measure(build: Path, release: Path, models: list[Path], scratch: Path) -> Iterator[Row]:
    yield from sweep_rows.example_rows(build, release, scratch)
    run_dse(build, scratch, "sweep", "cifar10.yaml")
    yield from product_rows.report_rows(scratch)
    yield from product_rows.python_rows(build, scratch)
    yield from product_rows.scaling_rows(build, scratch)
    yield from memory_rows.all_rows(build, scratch)
    public = []
    if folder := os.environ.get("DSE_REFERENCE_DIR"):
        reference = Path(folder).resolve()
        graphs = [reference / f"models/graph_{name}_onnx/{name}.onnx" for name in LARGE_NETWORKS]
        yield from precision_rows(build, scratch, reference)
        yield from sweep_rows.large_rows(build, release, scratch, graphs)
        yield from large_array_rows(build, scratch, reference)
        yield from training_rows(build, scratch, reference)
        resnet8 = reference / "models/cifar10_resnet8_mlperf_tf2onnx/ic.onnx"
        public = [Path(shutil.copy(resnet8, scratch / "resnet8.onnx"))]
        public += [with_seeded_weights(graph, scratch) for graph in graphs]
    yield from inference_rows.all_rows(build, [EXAMPLE, *public, *models], scratch)
    yield from hls4ml_rows(build, scratch)
    yield from simulation_rows(build, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("release", type=Path, help="that of the last release")
    parser.add_argument("models", type=Path, nargs="*", help="more ONNX models to time")
    arguments = parser.parse_args()
    builds = (arguments.build.resolve(), arguments.release.resolve())
    table = sys.stdout
    print("|", " | ".join(Row._fields), "|\n" + "|---" * len(Row._fields) + "|", flush=True)
    # The peers print their progress, which must stay out of the table.
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        for row in measure(*builds, arguments.models, Path(scratch)):
            print("|", " | ".join(row), "|", file=table, flush=True)


if __name__ == "__main__":
    main()
