#!/usr/bin/python3
"""Times one nextsym-bridge draining a backlog from a three-node NATS cluster on loopback."""
import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))
from tests.e2e.cluster import Cluster  # noqa: E402


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--messages", type=int, default=200_000, help="in each backlog")
    parser.add_argument("--lengths", type=int, nargs="+", default=[1, 20],
                        help="symbols in a message, for each run")
    return parser.parse_args()


def make_messages(count: int, length: int) -> list[bytes]:
    """Symbols from 1,000 kinds of event, with Zipf's frequencies."""
    rng, kinds = random.Random(1), [b"event%d" % kind for kind in range(1000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(kinds) + 1)))
    return [b" ".join(rng.choices(kinds, cum_weights=weights, k=length)) for _ in range(count)]


def time_bridge(programs: Path, folder: Path, urls: str, subject: str, symbols: int) -> float:
    """Seconds until a fresh daemon has learned all the symbols."""
    endpoint = f"ipc://{folder}/socket"
    model = ["--connect", endpoint, "-m", subject]
    processes = [subprocess.Popen([programs / "nextsymd", "--listen", endpoint, "--config",
                                   "/dev/null", "--state", folder / subject],
                                  stderr=subprocess.DEVNULL)]
    try:
        subprocess.run([programs / "nextsym", "create", *model], check=True)
        began = time.monotonic()
        processes.append(subprocess.Popen([programs / "nextsym-bridge", "--nats", urls, *model,
                                           subject]))
        while all(process.poll() is None for process in processes):
            info = subprocess.check_output([programs / "nextsym", "info", "--json", *model])
            if json.loads(info)["observed"] == symbols:
                return time.monotonic() - began
            time.sleep(0.02)
        sys.exit("the daemon or the bridge has failed")
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def main() -> None:
    options = parse_options()
    # Not /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, Cluster(Path(name), 3) as cluster:
        cluster.create("bench")
        print("| Symbols in a message | Messages/s | Symbols/s |\n|---|---|---|")
        for run, length in enumerate(options.lengths):
            subject, symbols = f"bench.{run}", options.messages * length
            cluster.publish([(subject, text) for text in make_messages(options.messages, length)])
            seconds = time_bridge(options.build / "bin", Path(name), cluster.urls, subject, symbols)
            print(f"| {length} | {options.messages / seconds:,.0f} | {symbols / seconds:,.0f} |",
                  flush=True)


if __name__ == "__main__":
    main()
