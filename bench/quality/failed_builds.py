#!/usr/bin/env python3
"""How high `nextsym diff` puts the cause of a failed build.

Each folder in FOLDER has pass.log, fail.log, and cause.json: the lines of the failure, from 1.
"""
import argparse
import json
import subprocess
from pathlib import Path

NEXTSYM = Path(__file__).resolve().parents[2] / "build/bin/nextsym"


def rank_of_cause(build: Path) -> int | None:
    """The place of the first row whose event has a line of the failure."""
    cause = set(json.loads((build / "cause.json").read_text()))
    done = subprocess.run([NEXTSYM, "diff", "--json", build / "pass.log", build / "fail.log"],
                          stdout=subprocess.PIPE)
    if done.returncode > 1:
        raise SystemExit(f"diff failed on {build}")
    for rank, row in enumerate(map(json.loads, done.stdout.splitlines()), 1):
        lines = range(row["line"], row["line"] + row["text"].count("\n") + 1)
        if row["change"] != "missing" and cause.intersection(lines):
            return rank
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    ranks = {
        cause.parent.name: rank_of_cause(cause.parent)
        for cause in sorted(parser.parse_args().folder.glob("*/cause.json"))
    }
    if not ranks:
        parser.error("the folder has no builds")
    print("build\trank")
    for name, rank in ranks.items():
        print(f"{name}\t{rank or 'none'}")
    for rows in 1, 5:
        hits = sum(rank is not None and rank <= rows for rank in ranks.values())
        print(f"in the first {rows}\t{hits} of {len(ranks)}")


if __name__ == "__main__":
    main()
