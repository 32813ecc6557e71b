"""The cache, retries and --confirm."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    COUNT_RUNS,
    KILL_FIRST,
    dse,
    files_in,
    json_of,
    rows_of,
    run,
    runs,
    stand_in,
    train_on_noise,
    wait_until,
    with_worker,
)
from onnx import TensorProto, helper, numpy_helper, save


def test_an_interrupted_sweep_goes_on_from_its_finished_jobs(tiny):
    program = with_worker(f'{COUNT_RUNS}\n[ $(wc -l <"$here/runs") = 4 ] && sleep 600')
    sweep = ["sweep", tiny, "--threads", "1", "--out"]
    with subprocess.Popen([program, *sweep, "resumed"]) as interrupted:
        wait_until(lambda: runs() == 4)
        interrupted.kill()
    run(program, *sweep, "resumed")
    resumed = runs()
    run(program, *sweep, "cached")
    assert runs() == resumed
    for entry in Path("XDG_CACHE_HOME").rglob("simulate/*"):
        entry.write_text(entry.read_text().replace('"latency":', '"latency":1'))
    run(program, *sweep, "afresh")
    assert runs() - resumed == resumed - 1
    assert files_in("resumed") == files_in("cached") == files_in("afresh")


def test_the_cache_goes_by_content(tiny):
    program = with_worker(COUNT_RUNS)
    run("cp", "-r", tiny.parent, "moved")
    board = "family: {}\nlut: 9000\nff: 9000\ndsp: 90\nram_blocks: 50"

    def new_runs(study, family):
        before = runs()
        Path("board.yaml").write_text(board.format(family))
        run(program, "sweep", study, "--simulate", "1", "--set", "board=board.yaml")
        return runs() - before

    assert new_runs(tiny, "series7") > 0
    assert new_runs("moved/tiny.yaml", "series7") == 0
    assert new_runs(tiny, "ultrascale+") > 0
    dse("train", "moved/train.yaml", "--out", "moved", "--set", "train.epochs=3")
    assert new_runs("moved/tiny.yaml", "series7") > 0


@pytest.fixture
def wide_study():
    """A network with enough work for its ranges, tuning and outputs to be kept."""
    layers = "input: [6, 6, 1]\n"
    layers += "layers: [conv: {filters: 32, kernel: 3}, relu, dense: 32, relu, dense: 3]"
    data = train_on_noise(Path(), layers, (6, 6, 1), epochs=300)
    keys = "architecture: dataflow\ndataflow: {parallel: 1, convolution: im2col}\n"
    Path("wide.yaml").write_text(f"model: model.onnx\n{data}{keys}")
    return "wide.yaml"


def kept(kind):
    return {entry: entry.stat().st_mtime_ns for entry in Path("XDG_CACHE_HOME/dse", kind).glob("*")}


def test_another_board_repeats_no_work_on_the_data(wide_study):
    sweep = ["sweep", wide_study, "--simulate", "0", "--out"]
    dse(*sweep, "first")
    before = [kept(kind) for kind in ("tuning", "outputs")]
    dse(*sweep, "warm", "--set", "board=kv260")
    assert all(before) and before == [kept(kind) for kind in ("tuning", "outputs")]
    shutil.rmtree("XDG_CACHE_HOME/dse")
    dse(*sweep, "cold", "--set", "board=kv260")
    assert files_in("warm") == files_in("cold")


@pytest.mark.parametrize("change", ["images", "labels", "model", "precision"])
def test_the_cache_hides_no_change_to_what_is_measured(wide_study, change):
    sweep = ["sweep", wide_study, "--simulate", "0"]
    dse(*sweep, "--out", "before")
    if change == "images":
        np.save("images.npy", 1.1 * np.load("images.npy"))
    elif change == "labels":
        np.save("labels.npy", (np.load("labels.npy") + (np.arange(20) < 2)) % 3)
    elif change == "model":
        dse("train", "train.yaml", "--out", ".", "--set", "train.epochs=320")
    else:
        sweep += ["--set", "precision.weights=7"]
    dse(*sweep, "--out", "warm")
    shutil.rmtree("XDG_CACHE_HOME/dse")
    dse(*sweep, "--out", "cold")
    assert files_in("warm") == files_in("cold") != files_in("before")


def test_the_cache_tells_apart_two_orders_of_one_output():
    random = np.random.default_rng(1)
    np.save("images.npy", random.random((8, 2, 6, 6), np.float32))
    weights = numpy_helper.from_array(random.normal(size=(64, 2, 3, 3)).astype(np.float32), "w")
    for name, order in (("first", [0, 1, 2, 3]), ("last", [0, 2, 3, 1])):
        nodes = [
            helper.make_node("Conv", ["x", "w"], ["c"], pads=[1] * 4),
            helper.make_node("Transpose", ["c"], ["y"], perm=order),
        ]
        ports = [
            [helper.make_tensor_value_info(port, TensorProto.FLOAT, shape)]
            for port, shape in (("x", [1, 2, 6, 6]), ("y", None))
        ]
        save(helper.make_model(helper.make_graph(nodes, name, *ports, [weights])), f"{name}.onnx")

    def sweep(name, bits, out):
        keys = ["data.images=images.npy", "dataflow.parallel=1", f"precision.weights={bits}"]
        dse("sweep", f"{name}.onnx", "--simulate=0", "--out", out, *(f"--set={k}" for k in keys))

    sweep("first", 8, "before")
    assert kept("outputs")
    sweep("last", 7, "warm")
    shutil.rmtree("XDG_CACHE_HOME/dse")
    sweep("last", 7, "cold")
    assert files_in("warm") == files_in("cold")


def test_the_oldest_large_entries_make_room(wide_study):
    folder = Path("XDG_CACHE_HOME/dse/adders")
    folder.mkdir(parents=True)
    for age, name in enumerate(["newer", "older"], 1):
        with open(folder / name, "wb") as entry:
            entry.truncate(300 << 20)
        os.utime(folder / name, (0, time.time() - age * 60))
    dse("sweep", wide_study, "--simulate", "0", "--set", "board=zcu104")
    assert (folder / "newer").exists() and not (folder / "older").exists()


def test_a_killed_worker_is_tried_again(tiny):
    run(with_worker(KILL_FIRST), "sweep", tiny, "--out", "retried")
    dse("sweep", tiny, "--out", "plain")
    assert Path("killed").exists() and files_in("retried") == files_in("plain")


def test_a_worker_that_always_crashes_is_reported(tiny):
    dse("sweep", tiny, "--out", "out")
    earlier = files_in("out")
    complaint = run(with_worker("kill -SEGV $$"), "sweep", tiny, "--out", "out", status=3).stderr
    assert "failed twice" in complaint and "signal 11" in complaint
    assert files_in("out") == earlier


def test_confirm_marks_what_verify_and_synth_find(tiny):
    recommended = json_of("sweep", tiny, "--confirm", "1", "--out", "out")["recommended"]
    [row] = [row for row in rows_of("out") if row["confirmed"]]
    assert (row["design"], row["confirmed"]) == (recommended, "passed")
    assert row["rtl_latency_cycles"] == row["latency_cycles"]
    synthesised = json_of("synth", "out/recommended/design.yaml")
    assert all(int(row["yosys_" + name]) == n for name, n in synthesised["resources"].items())
    assert [layer["name"] for layer in synthesised["layers"]] == ["conv1", "dense1"]
    parts = synthesised["ports"] + synthesised["layers"]
    assert sum(part["resources"]["lut"] for part in parts) == int(row["yosys_lut"])
    assert '"confirmed":"passed"' in Path("out/report.html").read_text()


def spoil_first_verilog():
    spoil = "for f in rtl/*weights*; do sed -i 's/[0-9a-f]/1/g' $f; done"
    is_first = f"[ -d rtl ] && mkdir {Path.cwd()}/spoilt"
    return stand_in("verilator", f'{is_first} && {spoil}\nexec {shutil.which("verilator")} "$@"')


def test_a_design_that_passed_is_recommended_in_place_of_one_that_failed(tiny):
    usual = json_of("sweep", tiny)["recommended"]
    found = json_of(
        "sweep", tiny, "--confirm=2", "--threads=1", env=spoil_first_verilog(), status=1
    )
    verdicts = {row["design"]: row["confirmed"] for row in found["front"]}
    assert (verdicts[usual], verdicts[found["recommended"]]) == ("failed", "passed")


def test_confirm_fails_on_wrong_verilog_and_reports_a_broken_tool(tiny):
    spoil_first_verilog()
    env = stand_in("yosys", '[ "$1" = -V ] && exec echo Yosys 0.1; echo out of memory; exit 1')
    # With this reuse, conv1 has its weights in a memory.
    flags = ("--set=dataflow.reuse=18", "--confirm", "1", "--out", "out")
    complaint = dse("sweep", tiny, *flags, env=env, status=1).stderr
    assert "bits differ from the reference at conv1" in complaint and "out of memory" in complaint
    assert [row["confirmed"] for row in rows_of("out") if row["confirmed"]] == ["failed"]
    assert "left out" in dse("pick", "out").stderr
    assert not Path("out/recommended/design.yaml").exists()


def test_what_cannot_run_is_refused_at_once(tiny):
    for flags, message in [("--executor=slurm", "login node"), ("--confirm=1", "apt-get install")]:
        assert message in dse("sweep", tiny, flags, env={"PATH": "/nowhere"}, status=2).stderr
    assert "TMPDIR" in dse("sweep", tiny, env={"TMPDIR": "/nowhere"}, status=2).stderr
    assert "no weights" in dse("sweep", "small-resnet-study", "--confirm=1", status=2).stderr
