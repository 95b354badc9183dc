"""HMMs: the kernels alone, inference through the socket and from Python, and online learning."""
import random
import statistics
import struct
import sys
from array import array
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgpack import ExtType  # type: ignore

from .bench import Argument, Bench, agree, repeated
from .servers import Daemon, Message, daemon
from .table import Row

SIZES = (2, 3, 4, 8, 16, 17, 32, 64, 67, 256)
ALGORITHMS = {"forward": "Forward", "viterbi": "Viterbi", "step": "Baum-Welch step"}
TARGETS = {"avx512": 10, "avx2": 7}
FIT_ITERATIONS = 5


class Problem:
    """A dense random HMM, and one sequence."""

    def __init__(self, states: int, sequence: list[int], symbols: int) -> None:
        rng = random.Random(states)

        def distribution(size: int) -> list[float]:
            weights = [rng.expovariate(1) for _ in range(size)]
            total = sum(weights)
            return [weight / total for weight in weights]

        self.states, self.symbols, self.sequence = states, symbols, sequence
        self.start = distribution(states)
        self.transition = [distribution(states) for _ in range(states)]
        self.emission = [distribution(symbols) for _ in range(states)]

    @staticmethod
    def of_length(states: int, length: int) -> "Problem":
        return Problem(states, random.Random(0).choices(range(32), k=length), 32)

    def save(self, bench: Bench) -> Path:
        """As drivers/hmm_main.c reads it."""
        sizes = array("Q", [self.states, self.symbols, len(self.sequence)])
        rows = (array("d", row) for row in [self.start, *self.transition, *self.emission])
        return bench.write("problem", b"".join([sizes, *rows, array("I", self.sequence)]))

    def given(self) -> Message:
        return {"states": list(map(str, range(self.states))),
                "symbols": list(map(str, range(self.symbols))),
                "start": self.start, "transition": self.transition, "emission": self.emission}

    def fields(self) -> tuple[str, Any, int]:
        """The name, the value and the length of the input in a request, as a packed array."""
        return "symbols", ExtType(1, bytes(self.sequence)), len(self.sequence)


class Series(Problem):
    """The same chain with Gaussian states, whose means are three deviations apart."""

    def __init__(self, states: int, length: int) -> None:
        super().__init__(states, [], 2)
        rng = random.Random(0)
        self.emission = [[3.0 * state, rng.uniform(0.5, 2)] for state in range(states)]
        self.values = [rng.gauss(3 * rng.randrange(states), 1) for _ in range(length)]

    def save(self, bench: Bench) -> Path:
        """With 0 symbols, a mean and a variance for each state, and doubles for the sequence."""
        rows = [self.start, *self.transition, *self.emission, self.values]
        sizes = array("Q", [self.states, 0, len(self.values)])
        return bench.write("problem", b"".join([sizes, *(array("d", row) for row in rows)]))

    def given(self) -> Message:
        means, variances = zip(*self.emission)
        return {"states": list(map(str, range(self.states))), "start": self.start,
                "transition": self.transition, "means": means, "variances": variances}

    def fields(self) -> tuple[str, Any, int]:
        rows = struct.pack("<I", 1) + array("d", self.values).tobytes()
        return "values", ExtType(9, rows), len(self.values)


def budget(bench: Bench) -> float:
    """The seconds for which each subject repeats each algorithm."""
    return 0.02 if bench.options.quick else 0.2


def classes(bench: Bench, python: Argument, package: str, problem: Path) -> Any:
    """Times one program with the HMM classes of either package."""
    return bench.report(python, bench.peers / "time_hmm_classes.py", package, problem,
                        budget(bench), PYTHONPATH=str(bench.options.build / "python"))


def hmmlearn(bench: Bench, problem: Path) -> Any:
    """None if it is missing."""
    return bench.options.hmmlearn and classes(bench, bench.options.hmmlearn, "hmmlearn", problem)


def kernel_cells(bench: Bench, states: int) -> Iterator[tuple[str, Row]]:
    """A row for each algorithm and each of our variants, against the faster peer."""
    length = bench.scaled(max(2000, min(200_000, 30_000_000 // states**2)))
    problem = Problem.of_length(states, length).save(bench)
    ghmm = bench.drivers / "hmm_ghmm"
    reports = {"GHMM": ghmm.exists() and bench.report(ghmm, problem, budget(bench)),
               "hmmlearn": hmmlearn(bench, problem)}
    peers = {name: report for name, report in reports.items() if report}
    runs = [bench.report(bench.drivers / "hmm_nextsym", problem, budget(bench), NEXTSYM_KERNEL=name)
            for name in TARGETS]
    for variant, ours in {run["variant"]: run for run in runs}.items():
        for algorithm, title in ALGORITHMS.items():
            row = Row(f"{title}, {states} states, {variant}", length / ours[algorithm]["seconds"],
                      "symbols/s", "GHMM and hmmlearn", times=3)
            for name, report in peers.items():
                agree(f"{row.work}: the log probability", ours[algorithm]["log_prob"],
                      report[algorithm]["log_prob"])
                if (rate := length / report[algorithm]["seconds"]) > (row.theirs or 0):
                    row.peer, row.theirs = name, rate
            yield variant, row


def kernels(bench: Bench) -> Iterator[Row]:
    variants: dict[str, list[Row]] = {}
    for states in SIZES:
        for variant, row in kernel_cells(bench, states):
            variants.setdefault(variant, []).append(row)
    present = {"GHMM": (bench.drivers / "hmm_ghmm").exists(), "hmmlearn": bench.options.hmmlearn}
    names = [name if there else f"{name} (missing)" for name, there in present.items()]
    for variant, cells in variants.items():
        if bench.options.cells:
            yield from cells
        theirs = [cell.theirs for cell in cells if cell.theirs]
        yield Row(f"Forward, Viterbi and a Baum-Welch step, {SIZES[0]} to {SIZES[-1]} states, "
                  f"{variant}: geometric mean",
                  statistics.geometric_mean(cell.ours for cell in cells), "symbols/s",
                  f"the faster of {' and '.join(names)}" if theirs else " and ".join(present),
                  statistics.geometric_mean(theirs) if theirs else None, TARGETS.get(variant))
        if theirs:
            worst = min(cells, key=lambda cell: cell.ratio or 0)
            yield replace(worst, work=f"Its worst cell: {worst.work}")


def served(server: Daemon, problem: Problem, op: str) -> tuple[float, float]:
    """The time of a request, or of one step of a fit, and the log probability to check."""
    name, sequence, _ = problem.fields()
    fields: Message = {name: sequence, "packed": True}
    if op == "fit":
        fields = {"sequences": [sequence], "iterations": FIT_ITERATIONS}

    def once() -> float:
        server.renew("m", hmm=problem.given())
        return server.send([dict(fields, op=op, model="m")], direct=True)["seconds"]

    seconds = server.bench.best(once)
    server.renew("m", hmm=problem.given())
    reply = server.call(op, model="m", **fields)
    if op == "fit":
        return seconds / FIT_ITERATIONS, reply["log_probs"][1]
    return seconds, reply["log_prob"]


def inference(bench: Bench) -> Iterator[Row]:
    for problem in (Problem.of_length(16, bench.scaled(500_000)),
                    Problem.of_length(64, bench.scaled(100_000)),
                    Series(4, bench.scaled(500_000)), Series(16, bench.scaled(500_000))):
        unit, _, length = problem.fields()
        states = f"{problem.states}{' Gaussian' * (unit == 'values')}"
        path = problem.save(bench)
        peer, python = hmmlearn(bench, path), classes(bench, sys.executable, "nextsym", path)
        with daemon(bench) as server:
            for op, algorithm in zip(("score", "decode", "fit"), ALGORITHMS):
                ways = {"through the socket": served(server, problem, op),
                        "from Python": itemgetter("seconds", "log_prob")(python[algorithm])}
                for way, (seconds, log_prob) in ways.items():
                    if peer:
                        agree(f"the log probability of {op}", log_prob, peer[algorithm]["log_prob"])
                    yield Row(f"`{op}` {way}, {states} states{', each step' * (op == 'fit')}",
                              length / seconds, f"{unit}/s", "hmmlearn",
                              peer and length / peer[algorithm]["seconds"], 5)


def online(bench: Bench) -> Iterator[Row]:
    text = repeated(bench.training, bench.scaled(5_000_000))
    sample = list(text[:bench.scaled(500_000)])
    peer = hmmlearn(bench, Problem(8, sample, 256).save(bench))
    with daemon(bench) as server:
        seconds = bench.best(lambda: server.learn("m", text, tokens="bytes", order=1, states=8))
    yield Row("Learning byte bigrams and an 8-state HMM, durably", len(text) / seconds, "bytes/s",
              "one iteration of hmmlearn", peer and len(sample) / peer["step"]["seconds"], 2)
