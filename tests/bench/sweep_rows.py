"""Sweeps, beside the last release."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import Row, run_dse

TRIES = 3


def time_row(what: str, ours: tuple[Any, float, float], theirs: float, target: str) -> Row:
    result, seconds, megabytes = ours
    measured = f"{seconds:.2f} s, {megabytes:.0f} MB, {len(result['front'])} designs"
    return Row(what, measured, f"the release: {theirs:.2f} s", f"{seconds / theirs:.2f}x", target)


def bound_rows(
    result: Any, kind: str, front_target: str = "", latency_target: str = ""
) -> Iterator[Row]:
    bounds = result["bounds"][kind]
    gap = f"{bounds['board_bound']:.1%} of the board"
    yield Row(f"its {kind} front, above the least that is possible", gap, target=front_target)
    least = min(point["latency_us"] for point in result["front"] if point["architecture"] == kind)
    yield Row(
        f"its least {kind} latency",
        f"{least:,.1f} us",
        f"proven bound: {bounds['latency_us']:,.1f} us",
        f"{least / bounds['latency_us']:.2f}x",
        latency_target,
    )


def example_rows(build: Path, release: Path, scratch: Path) -> Iterator[Row]:
    def best(program: Path, *flags: str, warms: bool = False) -> tuple[Any, float, float]:
        runs = []
        for _ in range(TRIES):
            folder = Path(tempfile.mkdtemp(dir=scratch))
            command = ["sweep", "cifar10.yaml", "--threads=2"]
            if warms:
                run_dse(program, folder, *command, "--out=first", cache=folder)
            runs.append(run_dse(program, folder, *command, *flags, cache=folder))
        return min(runs, key=lambda run: run[1])

    theirs = best(release)[1]
    cold = best(build)
    yield time_row("`dse sweep cifar10.yaml`, two threads", cold, theirs, "0.5x")
    yield from bound_rows(cold[0], "dataflow", "0", "1.05x")
    yield from bound_rows(cold[0], "array")
    warm = best(build, "--set=board=zedboard", warms=True)
    yield time_row("that sweep again, for a ZedBoard", warm, theirs, "0.2x")
    yield time_row(
        "its dataflow designs alone", best(build, "--set=architecture=dataflow"), theirs, ""
    )


def large_rows(build: Path, release: Path, scratch: Path, graphs: list[Path]) -> Iterator[Row]:
    for graph in graphs:
        command = ["sweep", str(graph), "--set=board=alveo-u250", "--threads=1"]
        theirs = run_dse(release, scratch, *command, f"--out=released-{graph.stem}")[1]
        ours = run_dse(build, scratch, *command)
        yield time_row(f"a sweep of {graph.name} for an Alveo U250", ours, theirs, "0.2x")
        yield from bound_rows(ours[0], "dataflow", "2%", "1.05x")
