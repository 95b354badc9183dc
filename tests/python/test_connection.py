"""Connections and models, through each transport."""
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import nextsym
import numpy as np
import pytest
from harness import BUILD, PATIENCE, ROOT
from pytest import approx

COINS = dict(states=["fair", "bent"], symbols=[0, 1], start=[0.5, 0.5],
             transition=np.array([[0.9, 0.1], [0.2, 0.8]]), emission=[[0.5, 0.5], [0.1, 0.9]])


def successors(model, symbol):
    return {each["symbol"]: each["count"] for each in model.call("counts", symbol=symbol)["next"]}


def test_the_main_job(db):
    clicks = db.create("clicks", order=2)
    assert clicks.observe(["home", "cart"])["accepted"] == 2
    clicks.observe(text="home help\nhome cart")
    assert clicks.predict(["home"], k=1, using="bigram") == [("cart", approx(2 / 3))]
    assert clicks.predict("home") == db.model("clicks").predict(np.array(["home"]))
    assert clicks.generate(2, temperature=0) == ["home", "cart"]
    assert clicks.generate(2, temperature=0, packed=True).tolist() == ["home", "cart"]
    assert db.call("info", model="clicks")["observed"] == 6 and db.models() == ["clicks"]
    clicks.drop()
    with pytest.raises(nextsym.Error, match="clicks") as caught:
        clicks.score(["home"])
    assert pickle.loads(pickle.dumps(caught.value)).code == "not_found"


@pytest.mark.parametrize("data, lengths", [
    ([[1, 2], [3, 1]], None), (np.array([[1, 2], [3, 1]]), None), ([1, 2, 3, 1], (2, 2)),
    ([np.array([1, 2]), np.array([3, 1])], None), ([np.array([1, 2]), ("3", np.int8(1))], None),
    (np.array([[1], [2], [3], [1]], np.int16), np.array([2, 2])), ("1 2\n3 1", None),
    (np.array([1, 0, 2, 0, 3, 0, 1], ">u8")[::2], [2, 2]), (np.array(list("1231")), [2, 2])])
def test_every_form_of_many_sequences_is_the_same(data, lengths):
    model = nextsym.connect("embedded:").create("m")
    model.observe(data, lengths)
    assert [successors(model, symbol) for symbol in "123"] == [{"2": 1}, {}, {"1": 1}]


@pytest.mark.parametrize("number", [255, 256, 65536, 2**32, -1, -2**63, 2**64 - 1])
def test_an_integer_is_its_digits(number):
    model = nextsym.connect("embedded:").create("m")
    model.observe(np.array([7, number], np.uint64 if number > 2**63 else np.int64))
    model.observe([7, number])
    assert successors(model, "7") == {str(number): 2}


def test_many_sequences_in_a_call_are_as_one_by_one(db):
    model, rng = db.create("coins", hmm=COINS), np.random.RandomState(0)
    sequences = [rng.randint(2, size=size) for size in (5, 1, 9000, 300)]
    model.observe(sequences)
    for using in "hmm", "ngram":
        each = [model.score(sequence.tolist(), using=using) for sequence in sequences]
        assert model.score_each(sequences, using=using) == approx(each)
        assert model.score(sequences, using=using) == approx(sum(each))
    each = [model.call("decode", symbols=one.tolist(), posterior=True) for one in sequences]
    log_prob, states = model.decode(sequences)
    assert log_prob == approx(sum(one["log_prob"] for one in each))
    assert states.tolist() == [state for one in each for state in one["states"]]
    columns, posterior = model.posterior(sequences)
    assert columns == ["fair", "bent"]
    assert posterior == approx(np.concatenate([one["posterior"] for one in each]))
    assert model.fit(sequences, iterations=1)["log_probs"] == [
        approx(db.create("same", hmm=COINS).score(sequences))]


def test_numbers_keep_their_rows(db):
    pump, rows = db.create("pump", tokens="numbers", states=1), np.arange(4000).reshape(-1, 2) % 10
    assert pump.observe(rows)["accepted"] == 2000 and pump.info()["width"] == 2
    pump.fit(rows, [1500, 500])
    assert pump.forecast() == (approx([4, 5]), approx([8, 8]))
    assert pump.generate(7, packed=True, seed=1).tolist() == pump.generate(7, seed=1)
    assert pump.score(np.array([[1, np.nan]]), end=False) == pump.score([[1, None]], end=False)
    with pytest.raises(nextsym.Error, match="rows have 2 numbers, not 1"):
        pump.observe(np.arange(4.0))


@pytest.mark.parametrize("form", ["array", "list", "text"])
def test_input_past_the_size_of_a_request_goes_in_parts(form):
    model = nextsym.connect("embedded:").create("m", order=1, states=0)
    first, second, repeats = (2**62, 2**62 + 1, 600_000 if form == "array" else 250_000)
    lengths = [2, 2 * repeats - 6, 4]
    pair = f"{first} {second} "
    data = {"array": lambda: np.tile([first, second], repeats),
            "list": lambda: [str(first), str(second)] * repeats,
            "text": lambda: "\n".join(pair * (size // 2) for size in lengths)}[form]()
    assert model.observe(data, None if form == "text" else lengths)["accepted"] == 2 * repeats
    assert successors(model, first) == {str(second): repeats}
    assert successors(model, second) == {str(first): repeats - 3}
    assert model.info()["streams"] == 0
    with pytest.raises(nextsym.Error, match="in pieces"):
        model.observe(data, echo=True)


def test_queries_and_replies_may_be_larger_than_a_request(db):
    size = 400_000
    hmm = dict(states=[0, 1], symbols=range(size), start=[1, 0], transition=np.eye(2),
               emission=np.full((2, size), 1 / size))
    model, data = db.create("m", hmm=hmm), np.arange(2_200_000) % size
    assert model.parameters()["emission"][1] == hmm["emission"][1].tolist()
    assert model.score(data) == approx(-len(data) * math.log(size))


def test_what_cannot_be_sent_is_refused_and_the_connection_goes_on(db):
    model, endless = db.create("m"), []
    endless.append(endless)
    for data, error in [([object()], TypeError), ({"a", "b"}, TypeError), ([2**70], OverflowError),
                        (np.array([1j]), TypeError), (np.array([0.5]), nextsym.Error),
                        (np.ma.array([1, 2], mask=[0, 1]), TypeError), (endless, RecursionError),
                        ([["a"], "bc"], TypeError), (["\ud800"], UnicodeError)]:
        with pytest.raises(error):
            model.observe(data)
    with pytest.raises(nextsym.Error, match="no field"):
        model.observe(["a"], colour="red")
    model.observe([b"\xff", "é"])
    assert model.generate(2, temperature=0) == [b"\xff", "é"] and model.info()["observed"] == 2


def test_a_signal_stops_a_fit_while_other_threads_run(db):
    model = db.create("m", states=100)
    data, main = np.random.RandomState(0).randint(50, size=200_000), threading.get_ident()
    model.observe(data[:1000])
    # The timer's thread needs the GIL to send the signal, and the fit would take many minutes.
    timer = threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGUSR1))
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.fit(data, iterations=10_000)
    assert model.observe([1, 2])["accepted"] == 2


def test_threads_share_a_connection(db):
    model = db.create("m")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.observe("a b", sync=False), range(800)))
    assert successors(model, "a") == {"b": 800}


def test_a_restart_of_the_daemon_is_only_a_delay(service):
    with nextsym.connect(service.direct, timeout=math.inf) as db:
        model = db.create("m")
        model.observe("a b")
        service.kill()
        service.start("--listen", service.direct)
        model.observe("a b")
        assert successors(model, "a") == {"b": 2}


def test_a_state_folder_lasts_and_a_closed_connection_says_so(tmp_path):
    with nextsym.connect(f"embedded:{tmp_path}") as db:
        db.create("m").observe("a b")
        with pytest.raises(nextsym.Error, match="in use"):
            nextsym.connect(f"embedded:{tmp_path}").models()
    with pytest.raises(RuntimeError, match="closed"):
        db.models()
    assert successors(nextsym.connect(f"embedded:{tmp_path}").model("m"), "a") == {"b": 1}


def test_a_fork_must_connect_again_and_numpy_loads_only_for_arrays():
    program = """if True:
        import os, sys, nextsym
        db = nextsym.connect("embedded:")
        db.create("m").observe(["a", "b"])
        if not os.fork():
            db.models()
        os.wait()
        print(db.model("m").predict(["a"], 1)[0][0], "numpy" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True,
                          env={**os.environ, "PYTHONPATH": str(BUILD / "python")}, timeout=PATIENCE)
    assert done.stdout == "b False\n" and "connect again after a fork" in done.stderr


def test_the_programs_of_the_guide_print_what_it_says(capsys):
    guide = (ROOT / "docs/python.md").read_text()
    programs = re.findall(r"```python\n(.*?)```", guide, re.S)
    for program in programs:
        exec(program, {})
        said = re.findall(r"^ *print.*# (.*)", program, re.M)
        assert capsys.readouterr().out.splitlines() == said
    assert len(programs) >= 2
