"""Runs nextsym and its peers in turn on the same work, and prints a Markdown table of ratios."""
import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import counting, footprint, hmm, latency, pauses, text
from .bench import Bench, Fault
from .table import HEADER, Row

ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "kernels": hmm.kernels,
    "inference": hmm.inference,
    "bigrams": counting.bigrams,
    "online": hmm.online,
    "trigrams": text.trigrams,
    "predictions": counting.predictions,
    "keystroke": latency.keystroke,
    "busy": latency.busy,
    "pauses": pauses.pauses,
    "round-trip": latency.round_trip,
    "completion": text.completion,
    "tagging": text.tagging,
    "watch": text.watch,
    "json": text.json_logs,
    "tables": text.tables,
    "footprint": footprint.footprint,
}


def existing(name: str) -> Path:
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).absolute()


def row_name(name: str) -> str:
    if name not in ROWS:
        raise argparse.ArgumentTypeError(f"no row is called {name}; choose from {', '.join(ROWS)}")
    return name


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="It needs python3-zmq, python3-msgpack and python3-numpy. "
               "GHMM (libghmm-dev, libatlas3-base), "
               "Redis (redis-server) and presage are used if installed. A corpus that is not given "
               "is made up, from a fixed seed. The exit status is 1 if a row fails or a peer "
               "gives other answers; a missed target does not change it.")
    add = parser.add_argument
    add("rows", nargs="*", type=row_name, metavar="ROW", help=f"any of {', '.join(ROWS)} (all)")
    add("--quick", action="store_true", help="a tenth of the work, and rougher figures")
    add("--cells", action="store_true", help="show every case of `kernels` and `pauses`")
    add("--build", type=existing, metavar="DIR", default=str(Path(__file__).parents[2] / "build"),
        help="a configured CMake build folder (build)")
    add("--text", type=existing, metavar="FILE", help="a sentence a line, words between spaces")
    add("--tags", type=existing, metavar="FILE", help="word<TAB>tag lines, and empty lines between")
    add("--logs", type=existing, metavar="FILE", nargs="+", help="raw log files")
    add("--hmmlearn", type=existing, metavar="PYTHON", help="a Python that has hmmlearn")
    add("--kenlm", type=existing, metavar="DIR", help="holds lmplz, build_binary and query")
    add("--drain3", type=existing, metavar="DIR", help="holds the drain3 package")
    return parser.parse_args()


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores"


def print_rows(bench: Bench, name: str) -> bool:
    try:
        for row in ROWS[name](bench):
            print(row.markdown(), flush=True)
        return True
    except Fault as fault:
        print(f"| `{name}` | failed | | | | |", flush=True)
        print(f"{name}: {fault}", file=sys.stderr)
        return False


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that its servers are stopped
    build = ["cmake", "--build", options.build, "--target", "all", "bench"]
    if subprocess.run(build, stdout=sys.stderr).returncode:
        return 2
    # Not /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="nextsym-bench-", dir="/var/tmp") as folder:
        bench = Bench(options, Path(folder))
        print(f"{hardware()}. A ratio over 1 favours nextsym.\n\n{HEADER}", flush=True)
        return 0 if all([print_rows(bench, name) for name in options.rows or ROWS]) else 1
