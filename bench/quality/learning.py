#!/usr/bin/env python3
"""How close the online learner comes to random HMMs, after one pass over what they generate.

The gap is the source's log probability of new symbols less the learner's, in bits a symbol.
"""
import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Hmm = dict[str, Any]
HELD_OUT = 50_000
CLOSE = 0.02


class Case(NamedTuple):
    name: str
    states: int = 8
    symbols: int = 32
    length: int = 1_000_000
    stay: float | None = 0.9  # the rest goes to two other states; None draws dense rows
    end: float = 0  # the mean probability of ending a sequence
    zipf: bool = False
    before: int = 0  # symbols from another source that come first
    emission: str = ""  # for numbers, `gaussian` or `poisson`
    width: int = 1


CASES = [
    Case("sticky"),
    Case("restless", stay=0),
    Case("dense", stay=None),
    Case("slow", stay=0.995),
    Case("short", stay=0.5, end=0.15),
    Case("small", states=3, symbols=10),
    Case("large", states=16, symbols=64),
    Case("young", states=3, symbols=10, length=500),
    Case("early", length=30_000),
    Case("change", length=200_000, before=500_000),
    Case("words", symbols=50_000, zipf=True),
    Case("gaussian", states=4, length=200_000, emission="gaussian"),
    Case("vectors", length=200_000, emission="gaussian", width=3),
    Case("crowded", length=200_000, emission="gaussian"),
    Case("cycles", states=4, length=200_000, stay=0, emission="gaussian"),
    Case("poisson", states=4, length=200_000, emission="poisson"),
]


def scaled(weights: list[float], total: float = 1) -> list[float]:
    factor = total / sum(weights)
    return [weight * factor for weight in weights]


def dirichlet(rng: random.Random, size: int, concentration: float) -> list[float]:
    return scaled([rng.gammavariate(concentration, 1) for _ in range(size)])


def draw_moves(rng: random.Random, case: Case, state: int) -> list[float]:
    if case.stay is None:
        return dirichlet(rng, case.states, 1)
    row = [case.stay * (to == state) for to in range(case.states)]
    for step, share in zip([1, rng.randrange(2, case.states)], dirichlet(rng, 2, 2)):
        row[(state + step) % case.states] = (1 - case.stay) * share
    return row


def draw_emissions(rng: random.Random, case: Case) -> list[float]:
    if case.zipf:
        return scaled([1 / rank for rank in rng.sample(range(1, case.symbols + 1), case.symbols)])
    return dirichlet(rng, case.symbols, 0.2)


def draw_numbers(rng: random.Random, case: Case) -> Hmm:
    """Neighbouring means are about three deviations apart, at a random place and scale."""
    def rows(draw: Callable[[], float]) -> list[list[float]]:
        return [[draw() for _ in range(case.width)] for _ in range(case.states)]

    if case.emission == "poisson":
        return {"rates": rows(lambda: rng.uniform(0.5, 1.5 * case.states) ** 2)}
    scale, place = 10 ** rng.uniform(-6, 6), rng.uniform(-1000, 1000)
    return {"means": rows(lambda: scale * (place + rng.uniform(0, 3 * case.states))),
            "variances": rows(lambda: (scale * rng.uniform(0.4, 1.6)) ** 2)}


def draw_hmm(rng: random.Random, case: Case) -> Hmm:
    states = range(case.states)
    end = [case.end * rng.uniform(0.1, 1.9) for _ in states]
    hmm: Hmm
    hmm = {"states": [f"s{i}" for i in states],
           "start": dirichlet(rng, case.states, 1),
           "transition": [scaled(draw_moves(rng, case, i), 1 - end[i]) for i in states]}
    if case.emission:
        return hmm | draw_numbers(rng, case)
    hmm |= {"symbols": [f"k{k}" for k in range(case.symbols)],
            "emission": [draw_emissions(rng, case) for _ in states]}
    return hmm | {"end": end} if case.end else hmm


class Trial:
    """One source and one learner, with their files in a folder."""

    def __init__(self, program: Path, folder: Path, case: Case, seed: int) -> None:
        self.program, self.folder, self.case = program.resolve(), folder, case
        self.rng = random.Random(f"{case.name} {seed}")

    def run(self, *arguments: object) -> str:
        return subprocess.check_output([self.program, *map(str, arguments)], cwd=self.folder,
                                       text=True)

    def draw_source(self) -> None:
        (self.folder / "source").write_text(json.dumps(draw_hmm(self.rng, self.case)))

    def generate(self, length: int) -> str:
        count = max(round(length * self.case.end), 1)
        return self.run("generate", "--hmm", "source", "--length", length, "--count", count,
                        "--seed", self.rng.getrandbits(32))

    def score(self, *model: object) -> Any:
        return json.loads(self.run("score", "--using", "hmm", "--summary", "--json",
                                   "--end" if self.case.end else "--no-end", *model, "test"))

    def gap(self) -> float:
        train = ""
        for length in filter(None, [self.case.before, self.case.length]):
            self.draw_source()
            train += self.generate(length)
        (self.folder / "train").write_text(train)
        (self.folder / "test").write_text(self.generate(HELD_OUT))
        true = self.score("--hmm", "source")
        emission = self.case.emission
        kind = ["--tokens=numbers", f"--emission={emission}"] if emission else []
        learned = self.score(*kind, "--order", 1, "--states", self.case.states, "--train", "train")
        # The learner prices "some new symbol", so it must also pay for saying which.
        unseen = max(self.case.symbols - len(set(train.split())), 0)
        nats = true["log_prob"] - learned["log_prob"] + learned["unknown"] * math.log(unseen or 1)
        return float(nats / true["symbols"] / math.log(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nextsym", type=Path, default=Path("build/bin/nextsym"))
    parser.add_argument("--models", type=int, default=20, help="sources for each case")
    parser.add_argument("--seed", type=int, default=0, help="of the first source")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES],
                        help="run only this one; may be repeated")
    options = parser.parse_args()
    print("case", "median gap", "worst gap", f"within {CLOSE}", sep="\t")
    for case in CASES:
        if options.case and case.name not in options.case:
            continue
        with tempfile.TemporaryDirectory() as folder:
            gaps = [Trial(options.nextsym, Path(folder), case, options.seed + i).gap()
                    for i in range(options.models)]
        print(case.name, f"{statistics.median(gaps):.4f}", f"{max(gaps):.4f}",
              f"{sum(gap < CLOSE for gap in gaps)} of {len(gaps)}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
