"""No command lets a control character of learned text through, to a terminal or to a pipe."""
import re

import pytest
from harness import run
from test_cli_terminal import shown

WORD = "a\x1b]0;title\x07\x08\x7f\x9b2J\u202eb"
TEXT = f"{WORD} {WORD}\n" * 3
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
COMMANDS = [
    "generate --seed 1 --length 50", "generate --json --seed 1 --length 50",
    "generate --with-states --using hmm --seed 1 --length 50", "predict -k 99",
    "predict -k 99 --json", "chain", "chain --dot", "parameters", "parameters --json",
]


def assert_harmless(*arguments):
    on_terminal = shown(*arguments, stdin=TEXT, NO_COLOR="1")
    assert not CONTROL.search(on_terminal)
    piped = run(*arguments, stdin=TEXT).stdout.decode()
    assert piped and on_terminal and not CONTROL.search(piped)
    return piped


@pytest.mark.parametrize("tokens", ["symbols", "lines", "chars"])
@pytest.mark.parametrize("command", COMMANDS)
def test_what_a_model_has_learned(command, tokens):
    assert_harmless(*command.split(), "--train", "-", "--tokens", tokens)


def test_generated_text_shows_what_it_escapes():
    assert "a\\x1b]0;title\\x07" in assert_harmless("generate", "--train", "-", "--seed", "1")


@pytest.mark.parametrize("command", ["tokenize", "templates"])
def test_what_is_read(command):
    assert_harmless(command)


@pytest.mark.parametrize("command", ["score", "decode", "watch"])
def test_what_is_judged(tmp_path, command):
    (tmp_path / "train").write_text(TEXT if command != "watch" else "all is well\n" * 3000)
    arguments = command, "--train", str(tmp_path / "train")
    on_terminal = shown(*arguments, stdin=TEXT, NO_COLOR="1")
    assert on_terminal and not CONTROL.search(on_terminal)


def test_bytes_are_escaped_on_a_terminal_and_whole_in_a_pipe():
    arguments = "generate", "--train", "-", "--tokens", "bytes", "--temperature", "0"
    assert not CONTROL.search(shown(*arguments, stdin=TEXT, NO_COLOR="1"))
    assert WORD.encode() in run(*arguments, stdin=TEXT).stdout


def test_an_arpa_file_on_a_terminal():
    screen = shown("export", "--format", "arpa", "--train", "-", stdin=TEXT, NO_COLOR="1")
    assert "%1B" in screen and not CONTROL.search(screen)
