#!/usr/bin/env python3
"""How well raw log lines are grouped, and how well abnormal sequences are found.

grouping FOLDER: each NAME.log there has a NAME.events, with the true type of each of its lines.
anomalies FOLDER: train.txt, normal.txt and abnormal.txt there have one HDFS block's events a line.
"""
import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

NEXTSYM = Path(__file__).resolve().parents[2] / "build/bin/nextsym"
# The whole HDFS log has this many of each, beside the training set. Samples are weighted up to it.
NORMAL_BLOCKS, ABNORMAL_BLOCKS = 553_366, 16_838


def nextsym(*arguments: str | Path, text: str = "") -> list[dict[str, Any]]:
    done = subprocess.run([NEXTSYM, *arguments, "--json"], input=text.encode(),
                          capture_output=True, check=True)
    return [json.loads(row) for row in done.stdout.splitlines()]


def found_types(log: Path, lines: int) -> list[int]:
    firsts = {row["line"]: row["id"] for row in nextsym("tokenize", "--tokens", "log", log)}
    found = [firsts[1]]
    for line in range(2, lines + 1):
        found.append(firsts.get(line, found[-1]))
    return found


def first_lines(types: list[Any]) -> set[int]:
    return set({kind: line for line, kind in reversed(list(enumerate(types)))}.values())


def report_grouping(folder: Path) -> None:
    """A line is right if its group has exactly the lines of its true type."""
    print("log\taccuracy\ttypes\tfresh\talerts\tcollapsed")
    accuracies, all_types, all_fresh = [], 0, 0
    for log in sorted(folder.glob("*.log")):
        truth = log.with_suffix(".events").read_text().split()
        found = found_types(log, len(truth))
        found_sizes, true_sizes = Counter(found), Counter(truth)
        right = sum(size for (ours, true), size in Counter(zip(found, truth)).items()
                    if size == found_sizes[ours] == true_sizes[true])
        fresh = len(first_lines(found) & first_lines(truth))
        shown, every = (sum(alert["line"] > len(truth) / 2 for alert in alerts)
                        for alerts in (nextsym("watch", log), nextsym("watch", "--all", log)))
        accuracies.append(right / len(truth))
        all_types, all_fresh = all_types + len(true_sizes), all_fresh + fresh
        print(log.stem, f"{accuracies[-1]:.3f}", len(true_sizes), fresh, shown, every - shown,
              sep="\t")
    print(f"all\t{statistics.mean(accuracies):.3f}\t{all_types}\t{all_fresh}")


def f1_score(train: list[str], normal: list[str], abnormal: list[str], mode: str,
             rng: random.Random) -> float:
    """A model that goes on learning meets abnormal blocks at their true rate. An
    `untrained` one gets the training set as ordinary input, which it may flag and not learn."""
    if mode != "frozen":
        abnormal = rng.sample(abnormal, round(len(normal) * ABNORMAL_BLOCKS / NORMAL_BLOCKS))
    blocks = [(block, False) for block in normal] + [(block, True) for block in abnormal]
    rng.shuffle(blocks)
    history = train if mode == "untrained" else []
    with tempfile.NamedTemporaryFile("w") as file:
        print(*train, sep="\n", file=file, flush=True)
        options = {"frozen": ["--train", file.name, "--frozen"], "learning": ["--train", file.name]}
        alerts = nextsym("watch", "--tokens", "symbols", "--all", *options.get(mode, []),
                         text="\n".join(history + [block for block, _ in blocks]))
    lines = {alert["line"] - len(history) for alert in alerts}
    flagged = Counter(blocks[line - 1][1] for line in lines if line > 0)
    hits = flagged[True] / len(abnormal) * ABNORMAL_BLOCKS
    false_alarms = flagged[False] / len(normal) * NORMAL_BLOCKS
    return 2 * hits / (hits + false_alarms + ABNORMAL_BLOCKS)


def report_anomalies(folder: Path, resamples: int) -> None:
    train, normal, abnormal = ((folder / f"{name}.txt").read_text().splitlines()
                               for name in ("train", "normal", "abnormal"))
    rng = random.Random(0)
    splits = [rng.sample(train + normal, len(train + normal)) for _ in range(resamples)]
    cases = {
        "as given": [(train, normal)] * resamples,
        "resampled": [(split[:len(train)], split[len(train):]) for split in splits],
        "first 1,000": [(train[:1000], normal)] * resamples,
        "first 500": [(train[:500], normal)] * resamples,
    }
    for share in 0.001, 0.01, 0.03:
        added = round(len(train) * share / (1 - share))
        mixed = (train + rng.sample(abnormal, added) for _ in range(resamples))
        cases[f"{share:.1%} abnormal"] = [(rng.sample(each, len(each)), normal) for each in mixed]
    print("training\tmode\tmean F1\tleast F1")
    for name, runs in cases.items():
        for mode in "frozen", "learning", "untrained":
            scores = [f1_score(taught, rest, abnormal, mode, rng) for taught, rest in runs]
            print(f"{name}\t{mode}\t{statistics.mean(scores):.3f}\t{min(scores):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["grouping", "anomalies"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--resamples", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.measure == "grouping":
        report_grouping(arguments.folder)
    else:
        report_anomalies(arguments.folder, arguments.resamples)


if __name__ == "__main__":
    main()
