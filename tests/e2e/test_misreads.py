"""Input that needs an option is refused with its name, and ordinary text is not."""
import json

import pytest
from harness import run, table

ROWS = [["user", "page", "when"], ["ann", "home", "2024-01-31 10:00"],
        ["bo", "cart", "2024-01-31 10:05"], ["ann", "pay", "2024-01-31 10:07"]]


@pytest.mark.parametrize("text, more, option", [
    *(("".join(between.join(row) + "\n" for row in ROWS), [], "--symbol-field")
      for between in ",;\t|"),
    ("Export\n\n" + "".join(", ".join(row) + "\n" for row in ROWS * 2), [], "--symbol-field"),
    ('user,note\n' + 'ann,"a ""b""\nc"\nbo,5" disk\n' * 4, [], "--symbol-field"),
    ('{"user": "ann", "page": "home"}\n', [], "--symbol-field"),
    ("The\tDET\ndog\tNOUN\n\nA\tDET\ncat\tNOUN\n", [], "--labelled"),
    ("word\ttag\nThe\tDET\n", ["--labelled"], "header"),
    ("Token\tPOS\nThe\tDET\n", ["--labelled"], "header"),
    ("sun, rain, rain\nrain, sun\nfog\n", [], "commas"),
    ("sun,rain,rain,sun", [], "commas"),
    (">chr1 a test\nACGTnnAC\nGGA\n", [], "--fasta"),
    (">chr1 a test\nACGTnnAC\nGGA\n", ["--tokens", "chars"], "--fasta"),
    ("1.5\n2.25\n-3.0\n", [], "--tokens numbers"),
    ("15\n22\n30\n", [], "--tokens numbers"),
    ("1.5 2.25 -3.0 4\n", [], "--tokens numbers"),
    ("time,heat\n1,20.5\n2,21\n", ["--tokens", "numbers"], "--value-field"),
])
def test_it_is_refused_with_the_option(tmp_path, text, more, option):
    model = ["-m", "m", "--state", tmp_path]
    assert option in run("learn", *model, *more, stdin=text, status=2).stderr.decode()
    assert not run("list", "--state", tmp_path).stdout


def test_a_model_that_exists_is_guarded_too_unless_its_tokens_are_named(tmp_path):
    learn = ["learn", "-m", "m", "--state", tmp_path]
    run(*learn, stdin="a b\n")
    run(*learn, stdin="a,b,c\nd,e,f\n", status=2)
    run(*learn, "--tokens", "symbols", stdin="a,b,c\nd,e,f\n")
    assert table(run("counts", *learn[1:], "--total", "d,e,f")) == [["1"]]


@pytest.mark.parametrize("text", [
    "I came, I saw it all\nYou left, he stayed on\n", "a\tb\tc\nb\ta\tc\nc\tc\ta\n",
    "1 6 6 2\n3 3 1 5\n", "the day is done,\nand darkness,\nfalls from the wings,\n" * 4,
    "> quoted words here\nAnd a reply to them\n", "v 1.2 was 1.1 and then 1.0 again\n"])
def test_ordinary_text_is_read(text):
    assert table(run("counts", "--train", "-", "--total", text.split()[0], stdin=text)) != [["0"]]


@pytest.mark.parametrize("end", ["\n", "\r\n\r\n"])
def test_a_last_line_end_is_no_character_of_a_given_hmm(tmp_path, end):
    coin = {"states": ["s"], "symbols": ["H", "T"], "start": [1], "transition": [[1]],
            "emission": [[.5, .5]]}
    (tmp_path / "coin").write_text(json.dumps(coin))
    (tmp_path / "known").write_text(json.dumps(dict(coin, symbols=["H", "\n"])))
    reading = ["--tokens", "chars", "--hmm", tmp_path / "coin"]
    for command in ["score"], ["decode"], ["decode", "--posterior"]:
        wanted = run(*command, *reading, stdin="HTH").stdout
        assert run(*command, *reading, stdin="HTH" + end).stdout == wanted
    assert len(table(run("decode", *reading[:3], tmp_path / "known", stdin="HH\n"))) == 3
