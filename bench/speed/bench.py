"""What every row needs: the options, a scratch folder, the corpora, and ways to run programs."""
import argparse
import json
import math
import os
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from . import corpus

Argument = str | int | float | Path


class Fault(Exception):
    """A program failed, or gave another answer than its peer."""


def agree(what: str, ours: float, theirs: float, tolerance: float = 1e-8) -> None:
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        raise Fault(f"{what} is {ours} by nextsym, but {theirs} by its peer")


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.programs: Path = options.build / "bin"
        self.drivers: Path = options.build / "bench"
        self.peers = Path(__file__).parent / "peers"
        # Peers get one thread for their mathematics, and no home but the scratch folder.
        self.environment = dict(os.environ, HOME=str(folder), OMP_NUM_THREADS="1",
                                OPENBLAS_NUM_THREADS="1", PYTHONDONTWRITEBYTECODE="1")

    def scaled(self, size: int) -> int:
        return size // 10 if self.options.quick else size

    def best(self, measure: Callable[[], float]) -> float:
        """The least of a few timings, which is the one least disturbed."""
        return min(measure() for _ in range(1 if self.options.quick else 3))

    def write(self, name: str, data: bytes) -> Path:
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def timed(self, *arguments: Argument, stdin: Path = Path(os.devnull),
              **variables: str) -> float:
        """Runs a program, and gives its time on the clock. Its output is left for `output`."""
        with stdin.open("rb") as source, (self.folder / "output").open("wb") as sink:
            began = time.monotonic()
            done = subprocess.run(list(map(str, arguments)), stdin=source, stdout=sink,
                                  stderr=subprocess.PIPE, env=self.environment | variables)
            seconds = time.monotonic() - began
        if done.returncode:
            message = done.stderr.decode(errors="replace")[-500:]
            raise Fault(f"{arguments[0]} ended with status {done.returncode}: {message}")
        return seconds

    def output(self) -> bytes:
        return (self.folder / "output").read_bytes()

    def report(self, *arguments: Argument, **variables: str) -> Any:
        """Runs a driver, and gives the JSON that it prints."""
        self.timed(*arguments, stdin=Path(os.devnull), **variables)
        return json.loads(self.output())

    @cached_property
    def sentences(self) -> list[bytes]:
        """Each has single spaces between its words, and a line end."""
        path = self.options.text
        lines = path.read_bytes().splitlines() if path else corpus.sentences(self.scaled(70_000))
        kept = lines[:self.scaled(len(lines))] if path else lines
        return [b" ".join(line.split()) + b"\n" for line in kept if line.strip()]

    @cached_property
    def training(self) -> bytes:
        return b"".join(self.sentences[:-len(self.sentences) // 20])

    @cached_property
    def held_out(self) -> bytes:
        return b"".join(self.sentences[-len(self.sentences) // 20:])


def repeated(data: bytes, size: int) -> bytes:
    """Whole copies, to at least that size."""
    return data * math.ceil(size / len(data))
