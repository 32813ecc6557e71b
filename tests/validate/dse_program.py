"""Runs dse as a user would, with a time limit."""

import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from peer_int8 import Outputs
from reference_models import Model

STATUS_FAILED_CHECK = 1
STATUS_BAD_INPUT = 2


class RunFailed(Exception):
    """dse ended in a way that no target allows."""


@dataclass
class Run:
    command: str
    status: int
    output: str
    messages: str

    @cached_property
    def json(self) -> dict:
        return json.loads(self.output)

    def last_message(self) -> str:
        return self.messages.strip().rpartition("\n")[2].strip()

    def checked(self) -> "Run":
        if self.status != 0:
            raise RunFailed(f"{self.command} has status {self.status}: {self.last_message()}")
        return self


def setting_flags(settings: dict[str, object]) -> list[str]:
    pairs = (f"{key}={json.dumps(value, default=str)}" for key, value in settings.items())
    return [word for pair in pairs for word in ("--set", pair)]


def model_arguments(model: Model) -> list[str | Path]:
    return [model.file, *(["--weights", model.weights] if model.weights else [])]


@dataclass
class Dse:
    program: Path
    threads: int | None
    time_limit: float

    def run(self, folder: Path, command: str, *arguments: str | Path) -> Run:
        threads = ["--threads", str(self.threads)] if self.threads else []
        with subprocess.Popen(
            [self.program, command, *arguments, "--json", *threads],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        ) as process:
            try:
                output, messages = process.communicate(timeout=self.time_limit)
            except subprocess.TimeoutExpired:
                raise RunFailed(f"{command} took over {self.time_limit:g} s") from None
            finally:
                # A sweep has workers, which must end with it.
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        return Run(command, process.returncode, output, messages)

    def refusal(self, folder: Path, model: Model) -> str | None:
        """The operators or layers by whose names dse refuses the bare model, if it does."""
        run = self.run(folder, "init", *model_arguments(model), "--out", "bare.yaml")
        if run.status == STATUS_BAD_INPUT:
            names = {node.op_type for node in model.graph.graph.node}
            named = names & set(re.findall(r"\w+", run.messages.replace(str(model.file), "")))
            if named:
                return ", ".join(sorted(named))
        run.checked()
        return None

    def infer(self, folder: Path, study: Path, inputs: Path, expected: Outputs) -> Outputs:
        """The study's outputs, under the names and in the shapes of `expected`."""
        self.run(folder, "infer", study, "--input", inputs, "--output", "outputs.npy").checked()
        outputs = {}
        for index, (name, values) in enumerate(expected.items()):
            suffix = "_" + re.sub(r"\W", "_", name) if index else ""
            file = folder / f"outputs{suffix}.npy"
            if not file.exists() or np.load(file).size != values.size:
                raise RunFailed(f"infer did not write the {values.size} values of {name}")
            outputs[name] = np.load(file).reshape(values.shape)
        return outputs
