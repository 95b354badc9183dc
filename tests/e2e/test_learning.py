"""Learned and labelled HMMs as users meet them, and the examples that show them."""
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from harness import NEXTSYM, PATIENCE, ROOT, hmmlearn_python, run, table

CASINO = ROOT / "examples/casino/casino.json"


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, timeout=PATIENCE, **options)


def rolls(length, *options):
    return run("generate", "--hmm", CASINO, "--length", length, "--seed", 3, *options).stdout


def test_the_casino_example_finds_the_loaded_die():
    shown = output(ROOT / "examples/casino/run", env={**os.environ, "NEXTSYM": str(NEXTSYM)})
    hmm = json.loads(shown[shown.index("{"):shown.rindex("}") + 1])
    sixes = [row[hmm["symbols"].index("6")] for row in hmm["emission"]]
    assert sorted(sixes) == pytest.approx([1 / 6, 1 / 2], abs=0.03)
    assert sorted(np.diag(hmm["transition"])) == pytest.approx([0.9, 0.95], abs=0.02)
    truth, decoded = ("".join(re.findall(f"^{row} +(.*)", shown, re.M))
                      for row in ("truth", "decoded"))
    right = sum(a == b for a, b in zip(truth, decoded))
    assert f"{right} of 300 rolls" in shown and right > max(map(truth.count, "L."))


def test_the_learning_benchmark_runs():
    shown = output(sys.executable, ROOT / "bench/quality/learning.py", "--nextsym", NEXTSYM,
                   "--models", 1, "--case", "early")
    assert 0 < float(shown.splitlines()[1].split("\t")[1]) < 0.1


def test_a_decoding_client_sees_the_epoch_rise_when_the_source_changes(client):
    client.create(model="m", states=2)
    client.observe(model="m", stream="s", text=rolls(100_000).rstrip() + b" ")
    before = client.observe(model="m", stream="s", symbols=[6], decode=True)["epoch"]
    assert client.observe(model="m", stream="s", symbols=[6], decode=True)["epoch"] == before
    client.observe(model="m", stream="s", text="1 2 " * 20_000)
    assert client.observe(model="m", stream="s", symbols=[1], decode=True)["epoch"] > before
    assert client.ranking("m", stream="s", using="hmm")["2"] > 0.95


def test_labelled_dice_give_back_the_casino(tmp_path):
    (tmp_path / "train").write_bytes(rolls(100_000, "--with-states"))
    hmm = json.loads(run("parameters", "--labelled", "--train", tmp_path / "train").stdout)
    loaded = hmm["states"].index("loaded")
    assert hmm["emission"][loaded][hmm["symbols"].index("6")] == pytest.approx(0.5, abs=0.01)
    assert hmm["transition"][loaded][loaded] == pytest.approx(0.9, abs=0.01)


def test_a_tagger_guesses_new_words(tmp_path):
    pairs = [("Ann", "walked"), ("Bo", "jumped"), ("dogs", "barked"), ("cats", "purred")]
    (tmp_path / "train").write_text("".join(
        f"{who}\t{'NAME' if who.istitle() else 'NOUN'}\n{did}\tVERB\n\n" for who, did in pairs))
    done = run("decode", "--labelled", "--train", tmp_path / "train",
               stdin="Émile danced\nbirds chirped\n")
    assert [state for _, state in table(done)] == ["NAME", "VERB", "NOUN", "VERB"]


def test_a_model_moves_to_hmmlearn_and_back(tmp_path):
    data, learned, back = tmp_path / "rolls", tmp_path / "learned", tmp_path / "back"
    data.write_bytes(rolls(500, "--count", 10))
    learned.write_bytes(run("parameters", "--states", 2, "--train", data).stdout)
    recipe = [hmmlearn_python(), ROOT / "examples/with_hmmlearn.py"]
    back.write_text(output(*recipe, learned, data, 1))
    theirs = json.loads(output(*recipe, back, data, 5))
    ours = json.loads(run("fit", "--hmm", back, "--iterations", 5, data).stdout)
    for part in "start", "transition", "emission":
        assert np.array(ours[part]) == pytest.approx(np.array(theirs[part]), abs=1e-9)
