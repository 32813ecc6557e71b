"""A recommended design computes the user's model, as onnxruntime runs it."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import dse, json_of, rows_of
from onnx import TensorProto
from small_models import error_of, random_layers, runtime_outputs, save_mlp

RECOMMENDED = Path("results/net/recommended/design.yaml")
MEANS, SPREADS = np.array([500, 0, 3, -100]), np.array([40, 0.002, 1, 10])
QUICK = ("--simulate", 0, "--set", "architecture=dataflow")


def pixels(count, seed):
    return np.float32(np.random.default_rng(seed).integers(256, size=(count, 16)))


def features(count, seed):
    return np.float32(np.random.default_rng(seed).normal(MEANS, SPREADS, (count, 4)))


@pytest.fixture
def classifier():
    """Of raw pixels, labelled by the model itself."""
    save_mlp("net.onnx", random_layers([16, 24, 5], means=128, spreads=4))
    np.save("x.npy", pixels(400, 1))
    np.save("y.npy", runtime_outputs("net.onnx", pixels(400, 1))[0].argmax(axis=1))


@pytest.fixture
def regression():
    """From features of unlike sizes to a value far from zero."""
    layers = random_layers([4, 16, 1], means=MEANS, spreads=SPREADS)
    layers[-1] = (layers[-1][0] * 30, layers[-1][1] + 2000)
    save_mlp("net.onnx", layers)
    np.save("x.npy", features(400, 1))
    noise = np.random.default_rng(3).normal(0, 5, (400, 1))
    np.save("y.npy", runtime_outputs("net.onnx", features(400, 1))[0] + noise)


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def init_and_sweep(*assignments, **options):
    dse("init", "net.onnx", *settings(*assignments))
    return json_of("sweep", "net.yaml", *QUICK, **options)


def design_error(inputs, design=RECOMMENDED):
    np.save("unseen.npy", inputs)
    dse("infer", design, "--input", "unseen.npy", "--output", "found.npy")
    return error_of(np.load("found.npy"), runtime_outputs("net.onnx", inputs)[0])


def recommended_row(result):
    return next(row for row in result["front"] if row["design"] == result["recommended"])


@pytest.mark.parametrize(
    "data",
    [
        ("data.images=x.npy", "data.labels=y.npy"),
        ("data.images=x.npy",),
        ("data.range=[-200, 700]",),
    ],
)
def test_the_defaults_keep_a_regression(regression, data):
    row = recommended_row(init_and_sweep(*data))
    assert (row["fidelity"], row["agreement"], row["source"]) == ("faithful", None, "simulated")
    assert design_error(features(2000, 2)) <= 0.05
    verified = json_of("verify", RECOMMENDED)
    assert verified["error"] == row["error"]
    assert verified["agreement"]["design_vs_software"] is None


def test_the_stated_error_is_that_against_the_runtime_and_the_targets(regression):
    result = init_and_sweep("data.images=x.npy", "data.labels=y.npy")
    stated = result["fidelity"][recommended_row(result)["precision"]]
    assert (stated["measured_on"], stated["images"]) == ("held-out data", 200)
    assert stated["error"] == pytest.approx(design_error(features(2000, 2)), rel=0.3)
    model = runtime_outputs("net.onnx", np.load("x.npy"))[0]
    assert stated["float_target_error"] == pytest.approx(
        error_of(model, np.load("y.npy")), rel=1e-3
    )


def test_targets_are_read_from_text_as_from_an_array():
    save_mlp("net.onnx", random_layers([4, 8, 2], means=MEANS, spreads=SPREADS))
    np.save("x.npy", features(12, 1))
    model = runtime_outputs("net.onnx", features(12, 1))[0]
    targets = np.round(model.astype(float) + 0.1, 3)
    rows = [f"{index};{east};{north};fine" for index, (east, north) in enumerate(targets)]
    verify = ("verify", "net.onnx", *settings("data.images=x.npy", "data.labels=y.csv"))
    Path("y.csv").write_text("\r\n".join(["id;east;north;remark", *rows]))
    stated = json_of(*verify)["fidelity"]["float_target_error"]
    assert stated == pytest.approx(
        np.sqrt(np.mean((model - targets) ** 2) / targets.var(0).mean()), rel=1e-3
    )
    Path("y.csv").write_text("\n".join([*rows[:-1], "11;0.5;n/a;lost"]))
    assert "y.csv:12" in dse(*verify, status=2).stderr


def test_a_limit_on_error_finds_the_bits(regression):
    bits = []
    for limit in (0.2, 0.002):
        result = json_of(
            "sweep", "net.onnx", *QUICK, *settings("data.images=x.npy", f"limits.error={limit}")
        )
        assert design_error(features(2000, 2)) <= limit
        bits.append(min(row["weight_bits"] for row in result["front"]))
    assert bits[0] < 8 * (4 * 16 + 16) < bits[1]


@pytest.mark.parametrize("data", ["data.images=x.npy", "data.range=[-200, 700]"])
def test_each_value_of_a_regression_keeps_its_own_spread(data):
    layers = random_layers([4, 16, 3], means=MEANS, spreads=SPREADS)
    layers[-1] = (layers[-1][0] * [5, 6, 0.1], np.array([17, 1010, 0.6]))
    save_mlp("net.onnx", layers)
    np.save("x.npy", features(400, 1))
    init_and_sweep(data)
    design_error(features(1000, 2))
    expected = runtime_outputs("net.onnx", features(1000, 2))[0]
    assert max(map(error_of, np.load("found.npy").T, expected.T)) <= 0.15


@pytest.mark.parametrize("rows", [np.arange(12), np.arange(300) % 9])
def test_a_few_distinct_inputs_keep_the_formats_wide(regression, rows):
    np.save("x.npy", np.load("x.npy")[rows])
    assert any("64 distinct" in note for note in init_and_sweep("data.images=x.npy")["notes"])
    assert design_error(features(2000, 2)) <= 0.05


def test_a_wide_input_format_that_wraps_gives_the_range():
    save_mlp("net.onnx", random_layers([16, 24, 5]))
    assert recommended_row(init_and_sweep("precision.input=fixed<32,6>"))["fidelity"] == "faithful"


def test_each_of_several_outputs_is_kept():
    layers = random_layers([16, 24, 5], means=128, spreads=4000)
    layers[-1] = (layers[-1][0], np.arange(5) * 100)
    save_mlp("net.onnx", layers, outputs=["relu0"])
    np.save("x.npy", pixels(400, 1))
    init_and_sweep("data.images=x.npy")
    assert design_error(pixels(1000, 2)) <= 0.05
    assert (
        error_of(np.load("found_relu0.npy"), runtime_outputs("net.onnx", pixels(1000, 2))[1])
        <= 0.05
    )


@pytest.mark.parametrize("architecture", ["dataflow", "array"])
def test_without_a_range_there_is_a_front_but_no_verilog(classifier, architecture):
    dse("init", "net.onnx")
    done = dse("sweep", "net.yaml", "--simulate", 0, "--set", f"architecture={architecture}")
    assert (
        sum(
            "data.images" in line and "data.range" in line
            for line in (done.stdout + done.stderr).splitlines()
        )
        == 1
    )
    assert len(rows_of("results/net")) > 5
    assert [path.name for path in RECOMMENDED.parent.glob("[!.]*")] == ["design.yaml"]
    for command, *flags in (
        ("emit", "--to", "verilog", "--out", "rtl"),
        ("build", "--out", "board"),
        ("synth",),
    ):
        assert "data.range" in dse(command, RECOMMENDED, *flags, status=2).stderr
    dse("emit", RECOMMENDED, "--to", "verilog", "--out", "rtl", "--set", "data.images=x.npy")


def test_an_integer_input_gives_its_own_range():
    save_mlp(
        "net.onnx", random_layers([16, 24, 5], means=128, spreads=4), input_type=TensorProto.UINT8
    )
    init_and_sweep()
    assert design_error(np.uint8(pixels(500, 2))) <= 0.05
    assert list(RECOMMENDED.parent.glob("rtl/*.v"))
    np.save("x.npy", pixels(50, 1) / 255)
    assert (
        "preprocessing" in dse("sweep", "net.yaml", "--set", "data.images=x.npy", status=2).stderr
    )


@pytest.mark.parametrize("labels", ["y.npy", "none"])
def test_a_faithful_precision_goes_before_a_smaller_one(classifier, labels):
    result = init_and_sweep(
        "data.images=x.npy",
        f"data.labels={labels}",
        "precision.weights=[2, 10]",
        "precision.activations=[2, 10]",
    )
    assert recommended_row(result)["precision"] == "w10 a10"
    assert {row["fidelity"] for row in result["front"]} >= {"faithful", "lost"}
    assert json_of("pick", "results/net", "--smallest")["precision"] == "w10 a10"
    assert (
        json_of("pick", "results/net", "--smallest", "--max", "error=9")["precision"] != "w10 a10"
    )
    assert result["warnings"][0] in Path("results/net/report.html").read_text()


def test_formats_that_lose_the_network_are_never_recommended_unless_the_limit_is_raised(classifier):
    result = init_and_sweep("data.images=x.npy", "precision.activations=fixed<16,6>", status=1)
    assert result["recommended"] is None
    assert not RECOMMENDED.exists()
    assert "Layer x loses the most" in result["failure"]
    assert "8 bits for its output" in result["failure"]
    design = "results/net/designs/d001.yaml"
    assert design_error(pixels(200, 2), design) > 0.25
    dse("pick", "results/net", status=1)
    assert json_of("verify", design, status=1)["failures"][0]["kind"] == "fidelity"
    dse("emit", design, "--to", "verilog", "--out", "rtl", status=1)
    assert not Path("rtl").exists()
    Path("x.npy").rename("away.npy")
    dse("verify", design, status=1)
    Path("away.npy").rename("x.npy")

    dse("sweep", "net.yaml", *QUICK, "--set", result["failure"].split()[-1])
    dse("verify", RECOMMENDED)


def test_formats_that_lose_a_little_are_recommended_with_their_loss(classifier):
    result = init_and_sweep(
        "data.images=x.npy", "precision.weights=8", "precision.activations=[4, 5]"
    )
    row = recommended_row(result)
    assert (row["precision"], row["fidelity"]) == ("w8 a5", "lossy")
    assert f"{row['error']:.3g}" in result["warnings"][-1]
    assert json_of("verify", RECOMMENDED)["warnings"]


def test_a_model_near_chance_points_to_the_preprocessing(classifier):
    np.save("y.npy", (np.load("y.npy") + 1) % 5)
    result = init_and_sweep("data.images=x.npy", "data.labels=y.npy", status=1)
    assert result["recommended"] is None
    assert "preprocessing" in result["failure"]


def test_a_design_keeps_its_bits_without_the_data_and_new_weights_are_checked(classifier):
    init_and_sweep("data.images=x.npy")
    before = design_error(pixels(100, 2))
    Path("x.npy").rename("away.npy")
    assert design_error(pixels(100, 2)) == before
    dse("emit", RECOMMENDED, "--to", "vectors", "--out", "golden")

    save_mlp("net.onnx", random_layers([16, 24, 5], seed=2, means=128, spreads=0.3))
    emit = ("emit", RECOMMENDED, "--to", "verilog", "--out", "rtl", "--set", "model_hash=null")
    assert "data.images" in dse(*emit, status=2).stderr
    Path("away.npy").rename("x.npy")
    assert "overflows" in dse(*emit, status=1).stderr


def test_the_ports_codes_give_the_models_values(regression):
    init_and_sweep("data.images=x.npy")
    inputs = features(6, 2)
    design_error(inputs)
    dse("emit", RECOMMENDED, "--to", "vectors", "--out", "golden", "--input", "unseen.npy")
    index = json.loads(Path("golden/vectors/vectors.json").read_text())

    def values_at(port):
        frames = np.fromfile(f"golden/vectors/{port['file']}", np.uint8).reshape(6, -1)
        codes = frames.view(f"<{'i' if port['signed'] else 'u'}{port['value_bytes']}")
        return codes[:, : np.prod(port["shape_hwc"])] * port["step"]

    host = index["input"]["host"]
    sent = inputs.astype(float) * host["scale"] + host["shift"]
    assert np.abs(values_at(index["input"]) - sent).max() <= index["input"]["step"] / 2
    assert np.array_equal(values_at(index["output"]), np.load("found.npy"))


def test_a_large_tuning_is_one_file_beside_the_designs():
    save_mlp("net.onnx", random_layers([16, 600, 600, 5], means=128, spreads=64))
    np.save("x.npy", pixels(400, 1))
    init_and_sweep("data.images=x.npy", "precision.weights=8", "board=zcu104")
    assert len(list(Path("results/net/designs").glob("*.tuning"))) == 1
    assert RECOMMENDED.stat().st_size < 5000
    assert design_error(pixels(200, 2)) <= 0.05
    next(RECOMMENDED.parent.glob("*.tuning")).write_bytes(b"cut")
    assert "damaged" in dse("estimate", RECOMMENDED, status=2).stderr


def test_a_limit_on_frames_counts_the_hosts_calls(classifier):
    row = recommended_row(init_and_sweep("data.images=x.npy", "limits.fps=100000"))
    frames = row["frames_per_transfer"]
    assert frames / (0.005 + frames / row["fps"]) >= 100_000
    assert f"frames_per_transfer: {frames}," in RECOMMENDED.read_text()
    pinned = ("sweep", "net.yaml", *QUICK, "--set", "dma.frames_per_transfer=1")
    assert "host" in dse(*pinned, status=1).stderr
    dse(*pinned, "--set", "dma.host_call_us=0")


def test_a_dropped_softmax_is_stated_and_the_most_frames_are_shown():
    save_mlp("net.onnx", random_layers([16, 24, 5]), softmax=True)
    result = init_and_sweep("data.range=[0, 1]")
    assert any("softmax" in note for note in result["notes"])
    table = dse("sweep", "net.yaml", *QUICK).stdout
    shown = next(line for line in table.splitlines() if "most frames/s" in line).split()[0]
    fps = {row["design"]: row["fps"] for row in result["front"]}
    assert fps[shown] == max(fps.values())


def test_an_array_is_offered_where_no_dataflow_design_fits():
    Path("wide.yaml").write_text("input: [1, 1, 2048]\nlayers:\n- dense: 2048\n- dense: 10\n")
    message = dse("sweep", "wide.yaml", "--simulate", 0, status=1).stderr
    assert "An array" in message
    dse("sweep", "wide.yaml", "--simulate", 0, "--set", message.split("'")[-2])


def test_a_missing_file_of_weights_is_named(classifier):
    onnx.save(
        onnx.load("net.onnx"),
        "net.onnx",
        save_as_external_data=True,
        location="net.data",
        size_threshold=0,
    )
    Path("net.data").unlink()
    assert "net.data" in dse("sweep", "net.onnx", "--set", "data.images=x.npy", status=2).stderr
    assert "net.data" in dse("infer", "net.onnx", "--input", "x.npy", status=2).stderr
    assert "net.data" in json_of("estimate", "net.onnx")["warnings"][0]
