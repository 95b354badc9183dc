"""Runs the examples in the README and in docs/, as a reader would paste them into a terminal.

The `sh` blocks of a page run in order in one shell, in the root of a clone, with a daemon running.

- A `text` block right after one is all that it prints. Without one, it only has to succeed.
- After a line `<!-- not run: REASON -->`, only its syntax and the options of `nextsym` are checked.
- A line `<!-- output of: COMMAND -->` before a `text` block stands for a block that is not shown.
"""
import os
import re
import select
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, PATIENCE, ROOT, Service

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^(?:(?:<!-- not run: (?P<reason>[^\n]+) -->\n)?"
                     r"```sh\n(?P<commands>.*?)^```\n"
                     r"|<!-- output of: (?P<hidden>[^\n]+) -->\n)"
                     r"(?:```text\n(?P<shown>.*?)^```\n)?", re.M | re.S)
MARK = "\x1e"
# Any failure ends the page, but for `diff` having found changes and for a pipe that `head` closed.
PRELUDE = """set -o pipefail
trap 'case $?,$BASH_COMMAND in 1,"nextsym diff"* | 141,*) ;; *) exit 1 ;; esac' ERR
"""


class Example(NamedTuple):
    commands: str
    runs: bool
    shown: str | None
    place: tuple[int, int]  # of `shown` in the page


def examples_of(page):
    return [Example(found["commands"] or found["hidden"], not found["reason"], found["shown"],
                    found.span("shown")) for found in EXAMPLE.finditer((ROOT / page).read_text())]


@contextmanager
def clone():
    """Gives a folder that looks like a built clone, and an environment with a private daemon."""
    with tempfile.TemporaryDirectory(prefix="nextsym-") as name:
        folder = Path(name)
        (folder / "build").symlink_to(BUILD)
        (folder / "examples").symlink_to(ROOT / "examples")
        (folder / "daemon").mkdir()
        service = Service(folder / "daemon")
        service.start("--config", os.devnull, stderr=subprocess.DEVNULL)
        inherited = {key: value for key, value in os.environ.items()
                     if key.endswith("SAN_OPTIONS") or key in ("PATH", "NEXTSYM_KERNEL")}
        try:
            yield folder, {**inherited, "HOME": name, "TMPDIR": name, "TZ": "UTC",
                           "LANG": "C.UTF-8", "NEXTSYM_ENDPOINT": service.endpoint}
        finally:
            service.stop()


def path_setting():
    """The README's line that puts the programs on the PATH, which the guides rely on."""
    return re.search(r"^export PATH=.*\n", (ROOT / "README.md").read_text(), re.M)[0]


def in_terminal(script, folder, environment):
    """What it prints. A dumb terminal gets neither colour nor progress."""
    master, slave = os.openpty()
    printed = b""
    with subprocess.Popen(["bash", "-c", script], cwd=folder, env={**environment, "TERM": "dumb"},
                          stdin=subprocess.DEVNULL, stdout=slave, stderr=slave,
                          start_new_session=True) as process:
        os.close(slave)
        with suppress(OSError):  # how a terminal says that its last writer has gone
            while select.select([master], [], [], PATIENCE)[0]:
                printed += os.read(master, 1 << 16)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    os.close(master)
    return printed.decode().replace("\r\n", "\n")


def run_page(page):
    """Pairs each example that runs with what it printed."""
    examples = [example for example in examples_of(page) if example.runs]
    if not examples:
        return []
    script = "".join(f"{example.commands}\nprintf '{MARK}'\n" for example in examples)
    with clone() as (folder, environment):
        *outputs, rest = in_terminal(PRELUDE + path_setting() + script, folder,
                                     environment).split(MARK)
    assert len(outputs) == len(examples), \
        f"This example in {page} failed:\n{examples[len(outputs)].commands}\n{rest}"
    return [(example, re.sub(r" +$", "", output, flags=re.M).strip("\n") + "\n")
            for example, output in zip(examples, outputs)]


def refresh(page):
    text = (ROOT / page).read_text()
    for example, output in reversed(run_page(page)):
        if example.shown is not None:
            text = text[:example.place[0]] + output + text[example.place[1]:]
    (ROOT / page).write_text(text)


if __name__ == "__main__":
    for each in PAGES:
        refresh(each)
