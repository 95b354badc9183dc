#!/usr/bin/env python3
"""Whether alerts come when they should, and only then.

simulated: the incidents of simulator.py, and its healthy days, in each of its formats.
rounds FOLDER: train.log there is healthy, and healthy/ and failed/ have a log for each test round.
series FOLDER: the CSV files that windows.json there names, as in the Numenta Anomaly Benchmark.
"""
import argparse
import json
import math
from datetime import datetime
from pathlib import Path
from typing import Any

import simulator
from logs import nextsym


def simulate(incident: str, seed: int, form: str) -> list[dict[str, Any]]:
    """Each alert gains `at`: the seconds since the log began."""
    found = nextsym("watch", text=simulator.text(incident, seed, form))
    start = simulator.start_of(form)
    return [{**alert, "at": (datetime.fromisoformat(alert["time"]) - start).total_seconds()}
            for alert in found]


def report_incident(incident: str, seed: int, form: str) -> bool:
    (reasons, limit), begins = simulator.INCIDENTS[incident], simulator.onset(seed)
    found = [alert for alert in simulate(incident, seed, form) if alert["at"] >= begins]
    high = [alert for alert in found if alert["severity"] == "high"]
    first = next((alert for alert in high if alert["reason"] in reasons), None)
    ends = [alert["at"] - begins - simulator.LENGTH for alert in found
            if first and alert.get("resolves") == first["number"]]
    print(incident, form, seed, f"{first['at'] - begins:.0f}" if first else "never", len(high),
          f"{ends[0]:.0f}" if ends else "", sep="\t")
    return bool(first and first["at"] <= begins + limit
                and len(ends) == (incident in simulator.PASSING))


def report_simulated(seeds: range) -> None:
    forms = list(simulator.FORMATS)
    print("incident\tformat\tseed\tseconds to the alert\thigh alerts\tseconds to resolved")
    caught = [report_incident(incident, seed, forms[(seed + n) % len(forms)])
              for seed in seeds for n, incident in enumerate(simulator.INCIDENTS)]
    print(f"caught in time: {sum(caught)} of {len(caught)}")
    print("healthy, after the first day\tseed\talerts\thigh")
    for seed in seeds:
        form = forms[seed % len(forms)]
        found = [alert for alert in simulate("none", seed, form) if alert["at"] >= simulator.DAY]
        print(form, seed, len(found), sum(alert["severity"] == "high" for alert in found), sep="\t")


def report_rounds(folder: Path) -> None:
    print("rounds\tall\twith a high alert")
    for kind in "failed", "healthy":
        paged = [bool(nextsym("watch", "--train", folder / "train.log", "--frozen",
                              "--severity", "high", log))
                 for log in sorted((folder / kind).iterdir())]
        print(kind, len(paged), sum(paged), sep="\t")


def worth(position: float) -> float:
    """Of an alert, from -1 at the start of a labelled window to 0 at its end, and on past it."""
    return -math.tanh(2.5 * position) if position <= 3 else -1


def series_score(path: Path, labelled: list[list[str]]) -> float:
    """The benchmark's standard profile: a miss costs 1, and a false alert up to 0.11."""
    rows = {row.split(",")[0]: n
            for n, row in reversed(list(enumerate(path.read_text().splitlines()[1:])))}
    windows = [(rows[first[:19]], rows[last[:19]]) for first, last in labelled]
    probation = min(int(.15 * (max(rows.values()) + 1)), 750)
    found = nextsym("watch", "--time-field", "timestamp", "--value-field", "value", path)
    best = {window: -1. for window in windows if window[1] >= probation}
    cost = 0.
    for row in (alert["line"] - 2 for alert in found if alert["line"] - 2 >= probation):
        first, last = max((window for window in windows if window[0] <= row), default=(-2, -1))
        if row <= last:
            gain = worth((row - last - 1) / (last - first + 1)) / worth(-1)
            best[first, last] = max(best[first, last], gain)
        else:
            cost += .11 * worth((row - last) / (last - first))
    return sum(best.values()) + cost


def report_series(folder: Path) -> None:
    labels = json.loads((folder / "windows.json").read_text())
    total = sum(series_score(folder / name, windows) for name, windows in labels.items())
    count = sum(map(len, labels.values()))
    print(f"{len(labels)} series, {count} anomalies: {50 * (total + count) / count:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["simulated", "rounds", "series"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    if arguments.measure == "simulated":
        report_simulated(range(arguments.first_seed, arguments.first_seed + arguments.seeds))
    else:
        {"rounds": report_rounds, "series": report_series}[arguments.measure](arguments.folder)


if __name__ == "__main__":
    main()
