"""The commands of docs/tables.md, pasted into a shell, print what the page shows."""
import os
import re
import subprocess

from harness import BUILD, PATIENCE, ROOT
from pytest import approx


def cells(text):
    return [[float(cell) if re.fullmatch(r"[-\d.]+", cell) else cell for cell in line.split("\t")]
            for line in text.splitlines()]


def with_states_in_order(rows):
    """A fit may number its states in any order."""
    states = list(dict.fromkeys(row[-1] for row in rows))
    return [[*row[:-1], states.index(row[-1])] for row in rows]


def test_the_guide(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    page = (ROOT / "docs/tables.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```\n(?:```text\n(.*?)```)?", page, re.S)
    script = "echo ===\n".join(commands for commands, _ in blocks)
    printed = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, check=True, text=True,
                             stdout=subprocess.PIPE, timeout=PATIENCE,
                             env={**os.environ, "TMPDIR": str(tmp_path)}).stdout
    assert sum(bool(shown) for _, shown in blocks) >= 5
    for (commands, shown), output in zip(blocks, printed.split("===\n")):
        found, wanted = cells(output), cells(shown)
        if "--segments" in commands:
            found, wanted = with_states_in_order(found), with_states_in_order(wanted)
        assert found == [approx(row, rel=1e-6) for row in wanted], commands
    assert "card declined" in next(tmp_path.glob("tmp.*/map.svg")).read_text()
