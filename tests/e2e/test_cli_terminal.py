"""What the command line shows in a real pseudo-terminal."""
import json
import os
import pty
import re
import select
import subprocess

from harness import NEXTSYM, PATIENCE

ENVIRONMENT = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}


def read_and_close(master, slave):
    os.write(slave, b"\0")
    screen = b""
    while not screen.endswith(b"\0"):
        screen += os.read(master, 4096)
    os.close(master), os.close(slave)
    return screen[:-1]


def shown(*arguments, stdin="", **variables):
    master, slave = pty.openpty()
    subprocess.run([NEXTSYM, *arguments], input=stdin.encode(), stdout=slave, stderr=slave,
                   env={**ENVIRONMENT, **variables}, timeout=PATIENCE)
    return read_and_close(master, slave).decode().replace("\r\n", "\n")


def test_rows_are_aligned_by_their_width_and_coloured():
    counts = ["counts", "--train", "-", "a"]
    text = "a 日本語の本\n" * 12 + "a b\n"
    plain = shown(*counts, stdin=text, NO_COLOR="1")
    assert plain == "symbol      count\n日本語の本     12\nb               1\n"
    coloured = shown(*counts, stdin=text)
    assert coloured != plain and re.sub(r"\x1b\[\d+m", "", coloured) == plain


def test_symbols_cannot_drive_the_terminal():
    for command in ("generate", "predict"):
        screen = shown(command, "--train", "-", "--using", "bigram", stdin="\x1b[2J \x1b[2J\n",
                       NO_COLOR="1")
        assert "\\x1b[2J" in screen and "\x1b" not in screen


def test_parameters_describes_each_state(tmp_path):
    hmm = {"states": ["dry", "wet"], "symbols": ["walk", "stay"], "start": [1, 0],
           "transition": [[0.9, 0.1], [0.3, 0.7]], "emission": [[0.8, 0.2], [0.1, 0.9]]}
    (tmp_path / "hmm").write_text(json.dumps(hmm))
    rows = shown("parameters", "--hmm", tmp_path / "hmm", NO_COLOR="1").splitlines()[1:]
    assert [row.split() for row in rows] == [["dry", "75.0%", "10.0", "walk", "(0.8)"],
                                             ["wet", "25.0%", "3.3", "stay", "(0.9)"]]


def test_a_binary_export_is_kept_off_the_screen():
    assert "redirect" in shown("export", "--train", "-", stdin="a b\n")


def test_progress_is_shown_and_then_cleared(tmp_path):
    master, slave = pty.openpty()
    command = [NEXTSYM, "learn", "-m", "m", "--state", tmp_path / "state"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=slave, bufsize=0,
                          env=ENVIRONMENT) as process:
        for _ in range(PATIENCE * 20):
            process.stdin.write(b"a b\n")
            if select.select([master], [], [], 0.05)[0]:
                break
    screen = read_and_close(master, slave)
    assert b" symbols" in screen and screen.endswith(b"\r\x1b[K")


def test_diff_shows_the_rate_and_the_lines_around_a_change():
    log = "".join(
        f"2026-05-04T08:{m:02}:{s:02}Z "
        f"{'ERROR disk is full' if m >= 30 and s else 'INFO order placed'}\n"
        for m in range(40) for s in range(0, 60, 2))
    screen = shown("diff", "--at", "2026-05-04 08:30", "--window", "10m", "-k", "1", stdin=log,
                   NO_COLOR="1")
    assert re.search("new +▁{24}│[▇█]{8}  290 times  -:902\n", screen)
    assert "  901   2026-05-04T08:30:00Z INFO order placed\n" in screen
    assert "  902 > 2026-05-04T08:30:02Z ERROR disk is full\n" in screen
    assert "the first 1 of 2 changes" in screen
