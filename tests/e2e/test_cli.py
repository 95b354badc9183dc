"""The command line with no daemon: its answers, the files it reads, and its errors."""
import itertools
import json
import math
import os
import select
import signal
import subprocess

import pytest
from harness import NEXTSYM, PATIENCE, json_lines, run, table
from pytest import approx

WEATHER = {"states": ["dry", "wet"], "symbols": ["walk", "stay"], "start": [0.6, 0.4],
           "transition": [[0.9, 0.1], [0.3, 0.7]], "emission": [[0.8, 0.2], [0.1, 0.9]]}
TAGGED = "the\tDET\ncafé\tNOUN\nopens\tVERB\n\na\tDET\ndoor\tNOUN\nshuts\tVERB\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weather.json").write_text(json.dumps(WEATHER))
    (tmp_path / "text.txt").write_text("a b a c\na b\n")
    (tmp_path / "tagged.tsv").write_text(TAGGED)


def all_paths(symbols):
    """{path: probability} under WEATHER, by enumeration. A "?" is missing."""
    def probability(path):
        p = WEATHER["start"][path[0]]
        p *= math.prod(WEATHER["transition"][a][b] for a, b in zip(path, path[1:]))
        return p * math.prod(WEATHER["emission"][state][WEATHER["symbols"].index(symbol)]
                             for state, symbol in zip(path, symbols) if symbol != "?")
    return {tuple(WEATHER["states"][state] for state in path): probability(path)
            for path in itertools.product([0, 1], repeat=len(symbols))}


def numbers(done):
    return {row[0]: float(row[1]) for row in table(done)}


def test_predict():
    bigram = ["predict", "--train", "text.txt", "--using", "bigram"]
    assert numbers(run(*bigram, "a")) == approx({"b": 2 / 3, "c": 1 / 3})
    assert numbers(run(*bigram, "--prefix", "c", "a")) == approx({"c": 1 / 3})
    assert numbers(run(*bigram, "--steps", 2, "b")) == approx({"b": 2 / 3, "c": 1 / 3})
    assert numbers(run(*bigram, "--start", "a=0.25", "--start", "b=0.75")) == approx(
        {"a": 0.75, "b": 1 / 6, "c": 1 / 12})
    assert json_lines(run(*bigram, "-k", 1, "--json", "a")) == [{"symbol": "b", "p": 2 / 3}]


def test_generate_repeats_by_seed_and_keeps_the_prompt():
    draw = ["generate", "--hmm", "weather.json", "--length", 40, "-n", 3, "stay", "--seed"]
    lines = run(*draw, 1).stdout.splitlines()
    assert len(set(lines)) == 3 and all(len(line.split()) == 41 for line in lines)
    assert run(*draw, 1).stdout.splitlines() == lines
    assert not set(run(*draw, 2).stdout.splitlines()) & set(lines)


def test_score_gives_a_row_for_each_sequence():
    done = run("score", "--hmm", "weather.json", "--json", stdin="walk stay\n\nstay stay walk")
    first, second = json_lines(done)
    assert math.exp(first["log_prob"]) == approx(sum(all_paths(["walk", "stay"]).values()))
    assert second["perplexity"] == approx(math.exp(-second["log_prob"] / 3))
    assert (second["line"], second["symbols"]) == (3, 3) and b"perplexity" in done.stderr
    impossible = run("score", "--hmm", "weather.json", "--json", stdin="walk swim")
    assert json_lines(impossible)[0]["log_prob"] is None and b"1 of 2" in impossible.stderr
    missing = run("score", "--hmm", "weather.json", "--missing", "?", stdin="walk ? stay")
    assert math.exp(float(table(missing)[0][0])) == approx(
        sum(all_paths(["walk", "?", "stay"]).values()))


def test_score_reports_accuracy():
    done = run("score", "--labelled", "--train", "tagged.tsv", "--json",
               stdin="the\tDET\ndoor\tNOUN\nopens\tNOUN\n")
    whole, noun = json_lines(done)[:2]
    assert whole == {"accuracy": approx(2 / 3)}
    assert noun == {"state": "NOUN", "precision": 1, "recall": 0.5, "f1": approx(2 / 3), "count": 2}


def test_decode_matches_enumeration():
    symbols = ["walk", "stay", "?", "stay", "walk", "walk"]
    paths = all_paths(symbols)
    ranked = sorted(paths, key=paths.get, reverse=True)
    decode = ["decode", "--hmm", "weather.json"]
    live = run(*decode, "--skip-unknown", stdin=" ".join(symbols) + "\nstay\n")
    rows = "".join(f"{symbol}\t{state}\n" for symbol, state in zip(symbols, ranked[0]))
    assert live.stdout.decode() == rows + "\nstay\twet\n\n"
    best = table(run(*decode, "--missing", "?", "--best", 3, stdin=" ".join(symbols)))
    assert [tuple(row[1:]) for row in best] == ranked[:3]
    posterior = table(run(*decode, "--missing", "?", "--posterior", stdin=" ".join(symbols)))
    dry = sum(p for path, p in paths.items() if path[2] == "dry") / sum(paths.values())
    assert posterior[2][0] == "?" and float(posterior[2][2]) == approx(dry)


@pytest.mark.parametrize("options", [[], ["--posterior"]])
def test_decode_names_an_impossible_symbol_and_goes_on(options):
    done = run("decode", "--hmm", "weather.json", *options, status=2,
               stdin="walk walk\nwalk swim\nstay stay\n")
    assert b'"swim"' in done.stderr and b"line 2" in done.stderr
    assert table(done)[-1][:2] == ["stay", "wet"]


def test_decode_answers_while_input_is_open_and_stops_on_a_signal():
    with subprocess.Popen([NEXTSYM, "decode", "--hmm", "weather.json"], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"walk " * 20)
        assert select.select([process.stdout], [], [], PATIENCE)[0]
        assert process.stdout.readline() == b"walk\tdry\n"
        process.terminate()
        assert process.stdout.read() == b"walk\tdry\n" * 19 + b"\n"
        assert process.wait() == -signal.SIGTERM


def test_fit_and_parameters_write_what_hmm_reads(tmp_path):
    assert json.loads(run("parameters", "--hmm", "weather.json").stdout) == WEATHER
    text = "walk walk walk stay stay walk stay stay stay stay\n"
    (tmp_path / "fitted.json").write_bytes(run("fit", "--hmm", "weather.json", stdin=text).stdout)
    before, after = (float(table(run("score", "--hmm", name, stdin=text))[0][0])
                     for name in ("weather.json", "fitted.json"))
    assert after > before


def test_bytes_survive_the_round_trip_through_json(tmp_path):
    (tmp_path / "data").write_bytes(b"\xff\0a" * 50)
    (tmp_path / "hmm").write_bytes(run("parameters", "--tokens", "bytes", "--train", "data").stdout)
    done = run("score", "--tokens", "bytes", "--hmm", "hmm", "--json", "data")
    assert json_lines(done)[0]["unknown"] == 0


def test_symbols_are_escaped():
    line = b"a\tb\\\x1b[31m\xff\n"
    assert run("tokenize", "--tokens", "lines", stdin=line).stdout == b"a\\tb\\\\\\x1b[31m\\xff\n\n"
    assert json_lines(run("tokenize", "--tokens", "lines", "--json", stdin=line)) == [
        {"line": 1, "id": 0, "symbol": list(line[:-1])}]


def test_lines_are_numbered_in_each_file_and_no_count_crosses_files(tmp_path):
    (tmp_path / "long").write_text("x y\r\n" * 30_000 + "z")
    rows = json_lines(run("tokenize", "--json", "long", "text.txt"))
    assert [row["line"] for row in rows[59_999:60_002]] == [30_000, 30_001, 1]
    assert not run("counts", "--train", "long", "--train", "text.txt", "z").stdout


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "decomposed": lambda text: text.replace("é", "e\u0301").encode(),
    "unended": lambda text: text.rstrip().encode(),
    "padded": lambda text: ("\n" + text.replace("\n", "\u00a0\t\n") + "\n\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_labelled_files_as_people_save_them(tmp_path, form):
    (tmp_path / "saved").write_bytes(SAVED[form](TAGGED))
    clean, saved = (run("parameters", "--labelled", "--train", name).stdout
                    for name in ("tagged.tsv", "saved"))
    assert saved == clean


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16LE", "CP1252"])
@pytest.mark.parametrize("command", [["tokenize"], ["score", "--labelled", "--train", "saved"]])
def test_other_encodings_are_named_and_not_guessed(tmp_path, encoding, command):
    (tmp_path / "saved").write_text(TAGGED)
    clean = run(*command, "saved").stdout
    (tmp_path / "saved").write_text(TAGGED, encoding)
    assert b"--encoding" in run(*command, "saved", status=2).stderr
    assert run(*command, "--encoding", encoding, "saved").stdout == clean


def test_a_fault_deep_in_a_file_leaves_nothing_learned(tmp_path):
    (tmp_path / "bad").write_bytes(b"a b\r\n" * 50_000 + b"\xe9 b\n")
    done = run("learn", "-m", "m", "--state", "state", "text.txt", "bad", status=2)
    assert b"bad: line 50001 " in done.stderr and not run("list", "--state", "state").stdout


def test_a_fault_in_a_pipe_says_how_far_learning_got():
    done = run("learn", "-m", "m", "--state", "state", status=2,
               stdin=b"a b\n" * 50_000 + b"\xe9 b\n" + b"a b\n" * 50_000)
    learned = int(done.stderr.split(b"as far as line ")[1].split()[0])
    assert b"line 50001 " in done.stderr and 0 < learned <= 50_000
    assert table(run("counts", "-m", "m", "--state", "state", "a")) == [["b", str(learned)]]


def test_a_column_of_symbols_creates_no_model():
    learn, column = ["learn", "-m", "m", "--state", "state"], "red\ngreen\n" * 5
    for _ in range(2):
        assert b"--tokens lines" in run(*learn, stdin=column, status=2).stderr
    run(*learn, "--tokens", "lines", stdin=column)
    run(*learn, stdin=column)
    assert table(run("counts", "-m", "m", "--state", "state", "red")) == [["green", "10"]]


@pytest.mark.parametrize("arguments, words", [
    ("frobnicate", "not a command"),
    ("predict --colour", '"--colour"'),
    ("predict -k", "needs a value"),
    ("predict --train text.txt -k 1.5", "whole number"),
    ("predict --train text.txt --using trigram", "bigram, ngram or hmm"),
    ("predict --train text.txt --start a", "rain=0.3"),
    ("predict a", "--train FILE"),
    ("predict --train absent.txt", "absent.txt"),
    ("predict --train /dev/null", "no symbols"),
    ("predict --train .", "is a folder"),
    ("predict --state . --train text.txt", "-m"),
    ("predict -m m --state absent", "no state folder"),
    ("predict -m m --connect /a/path", "ipc://PATH"),
    ("predict --hmm text.txt", "text.txt: line 1 is not valid JSON"),
    ("predict --labelled --train text.txt", "text.txt: line 1 must be"),
    ("tokenize --encoding klingon", "iconv -l"),
    ("forget -m m secret", "takes no argument"),
    ("import -m m --state state text.txt", "text.txt: this is not a model"),
])
def test_errors_name_their_cause(arguments, words):
    done = run(*arguments.split(), status=2)
    assert words in done.stderr.decode() and not done.stdout


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not():
    command = [NEXTSYM, "generate", "--hmm", "weather.json", "-n", "1000000000"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    with open("/dev/full", "wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=PATIENCE)
    assert done.returncode == 2 and b"No space left" in done.stderr
