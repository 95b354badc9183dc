"""The README and the guides can be pasted, and show what the programs print. See guides.py."""
import itertools
import os
import re
import shlex
import subprocess

import pytest
from guides import PAGES, examples_of, run_page
from harness import NEXTSYM, PATIENCE, ROOT, run
from pictures import REPEATABLE, draw
from pytest import approx

STALE = "if the new output is right, run scripts/refresh-docs"
OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>"}
every_page = pytest.mark.parametrize("page", PAGES)


def cells(text):
    """The last digits of a fraction may depend on the processor."""
    return [[float(word) if re.fullmatch(r"-?\d+\.\d+", word) else word for word in line.split()]
            for line in text.splitlines()]


@every_page
def test_the_examples_print_what_is_shown(page):
    for example, output in run_page(page):
        if example.shown is not None:
            wanted = [approx(line, rel=1e-4) for line in cells(example.shown)]
            assert cells(output) == wanted, f"{example.commands}\n{output}\n{STALE}"


def nextsym_calls(commands):
    """The arguments of each call, up to a pipe or a redirection."""
    for line in commands.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        for _, call in itertools.groupby(words, lambda word: word in OPERATORS):
            program, *arguments = call
            if program == "nextsym":
                yield arguments


@every_page
def test_the_examples_that_cannot_run_are_well_formed(page):
    for example in examples_of(page):
        if not example.runs:
            assert example.shown is None, f"nothing checks the output of {example.commands}"
            subprocess.run(["bash", "-n", "-c", example.commands], check=True)
            for command, *arguments in nextsym_calls(example.commands):
                run(command, "--help", *arguments)  # which parses the options, and stops


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md", "examples/README.md"])
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`]*`", "", (ROOT / page).read_text(), flags=re.M | re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_the_readme_shows_output_and_lists_every_page():
    assert sum(example.shown is not None for example in examples_of("README.md")) >= 5
    linked = re.findall(r"^\|.*", (ROOT / "README.md").read_text(), re.M)
    assert [page for page in PAGES[1:] if f"({page})" not in "".join(linked)] == []


@pytest.mark.parametrize("scene", REPEATABLE)
def test_the_picture_is_current(scene):
    assert draw(scene) == (ROOT / f"docs/pictures/{scene.__name__}.svg").read_text(), STALE


def test_the_tour_shows_an_alert():
    tour = subprocess.run([ROOT / "scripts/demo"], capture_output=True, text=True, check=True,
                          env={**os.environ, "PATH": f"{NEXTSYM.parent}:{os.environ['PATH']}"},
                          timeout=PATIENCE)
    assert re.search(r"^\d+\trate\t.*payment gateway timed out\t.*\thigh\t", tour.stdout, re.M)
