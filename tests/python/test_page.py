"""The programs in docs/python.md run. They are here, not in test_guides.py, to load the package."""
import doctest
import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs/python.md").read_text()


@pytest.mark.parametrize("program", re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S),
                         ids=lambda program: program.split("\n")[0])
def test_a_program_prints_what_its_comments_say(program, capsys):
    exec(program, {})
    printed = capsys.readouterr().out
    shown = re.findall(r"print\(.*# (.*\n)", program) or ["...\n"]
    assert doctest.OutputChecker().check_output("".join(shown), printed, doctest.ELLIPSIS), printed
