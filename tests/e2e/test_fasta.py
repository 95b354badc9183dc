"""FASTA in, and segments out."""
import itertools
import json
import os
import random
import subprocess

import pytest
from harness import NEXTSYM, json_lines, run, table
from probes import sanitized
from pytest import approx
from test_cli_terminal import shown

GC = {"states": ["AT", "GC"], "symbols": list("ACGT"), "start": [.4, .6],
      "transition": [[.998, .002], [.001, .999]],
      "emission": [[.36, .15, .16, .33], [.13, .35, .38, .14]]}


def genome(seed, stretches):
    rng = random.Random(seed)
    return "".join("".join(rng.choices("ACGT", GC["emission"][i % 2], k=rng.randrange(200, 3000)))
                   + "N" * rng.choice([0, 0, 40]) for i in range(stretches))


@pytest.fixture
def hmm(tmp_path):
    (tmp_path / "gc.json").write_text(json.dumps(GC))
    return tmp_path / "gc.json"


@pytest.mark.parametrize("width, end", [(60, "\n"), (70, "\r\n"), (10**9, "\n"), (80, "\r")])
@pytest.mark.parametrize("more", [[], ["--no-end"]])
def test_segments_are_the_runs_of_the_best_path(client, hmm, width, end, more):
    records = {"one": genome(1, 60), "two": "NN" + genome(2, 2), "three": "A"}
    client.create(model="m", hmm=GC)
    wanted, lines = [], ["\ufeff;a comment"]
    for name, bases in records.items():
        masked = bases[:500].lower() + bases[500:]
        lines += [f">{name} of three", *(masked[at:at + width]
                                         for at in range(0, len(bases), width)), ""]
        at = 0
        best = client.decode(model="m", symbols=[None if b == "N" else b for b in bases])
        for state, run_of in itertools.groupby(best["states"]):
            start, at = at, at + len(list(run_of))
            wanted.append([name, str(start), str(at), state])
    assert table(run("decode", "--fasta", "--segments", "--hmm",
                 hmm, *more, stdin=end.join(lines))) == wanted


def test_no_count_crosses_a_gap_or_a_record():
    found = run("counts", "--fasta", "--train", "-", "C", stdin=">a\nACNNG\nTc\nc\n>b\nT\n")
    assert table(found) == [["C", "1"]]


def test_a_record_has_one_score(hmm, tmp_path):
    (tmp_path / "a.fa").write_text(">a\nNACNNGTN\n>b\nA\n")
    for model, symbols in (["--hmm", hmm], 8), (["--train", tmp_path / "a.fa"], 4):
        found = json_lines(run("score", "--json", "--fasta", *model, tmp_path / "a.fa"))
        assert [(row["key"], row["symbols"], row["line"])
                for row in found] == [("a", symbols, 1), ("b", 1, 3)]


def test_a_missing_base_has_a_posterior(hmm):
    [[symbol, _, *posterior]] = table(run("decode", "--fasta",
                                      "--posterior", "--hmm", hmm, stdin=">a\nn\n"))
    assert symbol == "N" and [*map(float, posterior)] == approx(GC["start"])


def test_n_is_a_letter_of_a_protein():
    assert table(run("counts", "--fasta", "--train", "-",
                 "N", stdin=">p\nMLNEXK\n")) == [["E", "1"]]


@pytest.mark.parametrize("text, cause",
                         [("ACGT\n", b"starts with a header"), (">a\nAC\n1 GT\n", b"line 3")])
def test_what_is_not_fasta_is_refused(text, cause):
    assert cause in run("tokenize", "--fasta", stdin=text, status=2).stderr


def test_a_terminal_gets_a_strip(hmm):
    screen = shown("decode", "--fasta", "--segments", "--hmm", str(hmm), NO_COLOR="1",
                   stdin=">r\x1b\n" + "AT" * 300 + "GC" * 100 + "\n")
    assert screen.endswith("r\\x1b, 0 to 800\n" + "█" * 60 + "░" * 20 + "\n\n█ AT   ░ GC\n")


@pytest.mark.parametrize("start", [{"hmm": GC}, {"states": 2}])
def test_letters_are_fitted_as_their_symbols_are(client, start):
    records = [genome(3, 90), "A", "", "NN" + genome(4, 2)]
    letters = [bases.replace("N", "\0") for bases in records]
    symbols = [[None if base == "N" else base for base in bases] for bases in records]
    found = []
    for name, sequences in enumerate([letters, symbols, letters[:2] + symbols[2:]]):
        client.create(model=str(name), **start)
        found.append(client.fit(model=str(name), sequences=sequences)["log_probs"])
    assert found[0] == found[1] == found[2]


@pytest.mark.skipif(sanitized(), reason="a sanitizer holds on to freed memory")
@pytest.mark.parametrize("command", [["fit", "--iterations", "1"],
                                     ["decode", "--no-end", "--segments"]])
def test_a_chromosome_takes_a_few_bytes_a_base(hmm, tmp_path, command):
    def peak(bases):
        with open(tmp_path / "a.fa", "w") as fasta:
            fasta.writelines([">a\n", *["ATATTAN" * 100 + "GCGGC" * 60 + "\n"] * (bases // 1000)])
        with subprocess.Popen([NEXTSYM, *command, "--fasta", "--hmm", hmm, tmp_path / "a.fa"],
                              stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss * 1024

    assert peak(18_000_000) - peak(9_000_000) < 3 * 9_000_000
