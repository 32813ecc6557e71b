"""Inference beside onnxruntime and LiteRT, and as a share of the core's peak."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import peer_litert
import peer_onnxruntime
from measuring import Row, benchmark, rate, rate_row

BATCH_SIZES = (1, 4, 16, 64)


def at_best_batch(measure: Callable[[int], float], sizes: tuple[int, ...]) -> tuple[float, int]:
    return max((measure(batch), batch) for batch in sizes)


def peak_row(build: Path, what: str, macs_per_second: float, peak_benchmark: str) -> Row:
    peak = rate(build, peak_benchmark)
    return Row(
        what,
        f"{macs_per_second / 1e9:.0f} GMAC/s",
        f"the core's peak: {peak / 1e9:.0f} GMAC/s",
        f"{macs_per_second / peak:.0%}",
    )


def model_rows(build: Path, model: Path, scratch: Path, ratios: list[float]) -> Iterator[Row]:
    """Appends the ratio to onnxruntime's int8 to `ratios`."""
    name = model.name
    sizes = (1,) if peer_onnxruntime.has_fixed_batch(model) else BATCH_SIZES
    in_int8 = partial(peer_onnxruntime.images_per_second, peer_onnxruntime.in_int8(model, scratch))

    theirs, batch = at_best_batch(in_int8, sizes)
    best = benchmark(build, "infer_8_bits/one_thread", model)
    ours = best["items_per_second"]
    ratios.append(ours / theirs)
    yield rate_row(f"{name}, 8 bits", ours, f"onnxruntime int8, batch {batch}", theirs, "1x")
    theirs, batch = at_best_batch(partial(peer_litert.images_per_second, model), sizes)
    yield rate_row("the same", ours, f"LiteRT int8, batch {batch}", theirs)
    yield peak_row(build, "the same", ours * best["macs"], "peak_8_bits")
    alone = rate(build, "infer_8_bits_alone", model)
    yield rate_row("one image at a time", alone, "onnxruntime int8, batch 1", in_int8(1))
    two = rate(build, "infer_8_bits/two_threads", model)
    yield rate_row("two threads", two, "one thread", ours, "1.7x")

    theirs, batch = at_best_batch(partial(peer_onnxruntime.images_per_second, model), sizes)
    ours = rate(build, "infer_uniform/float32", model)
    yield rate_row(f"{name}, float32", ours, f"onnxruntime float32, batch {batch}", theirs, "1x")
    yield peak_row(build, "the same", ours * best["macs"], "peak_float32")


def all_rows(build: Path, models: list[Path], scratch: Path) -> Iterator[Row]:
    ratios: list[float] = []
    for model in models:
        yield from model_rows(build, model, scratch, ratios)
    mean = f"{statistics.geometric_mean(ratios):.2f}x"
    yield Row("8 bits, in the geometric mean", "", "onnxruntime int8", mean, "1.25x")
