"""Many sequences in one `observe`: `lengths`, `keys` and `lines`."""
import collections
import random

import pytest
from harness import Refusal
from pytest import approx

STICKY = {"states": ["X", "Y"], "symbols": ["a", "b"], "start": [.5, .5],
          "transition": [[.9, .1], [.1, .9]], "emission": [[.7, .3], [.3, .7]]}


def events(count, keys):
    rng = random.Random(1)
    return [(f"k{rng.randrange(keys)}", rng.choice("ab")) for _ in range(count)]


def grouped(pairs):
    found = collections.defaultdict(list)
    for key, symbol in pairs:
        found[key].append(symbol)
    return found


@pytest.mark.parametrize("form", ["lengths", "keys"])
def test_it_learns_what_separate_requests_do(client, form):
    pairs = events(9000, 40)  # several slices
    for name in "apart", "together":
        client.create(model=name, states=0)
    sequences = grouped(pairs).values()
    for symbols in sequences:
        client.observe(model="apart", symbols=symbols)
    if form == "keys":
        client.observe(model="together", keys=[k for k, _ in pairs], symbols=[s for _, s in pairs])
    else:
        client.observe(model="together", symbols=sum(sequences, []), lengths=[*map(len, sequences)])
    for context in [], ["a"], ["a", "b"]:
        wanted = client.predict(model="apart", context=context)
        assert client.predict(model="together", context=context) == wanted


def test_each_key_has_its_own_path_and_score(client):
    client.create(model="m", hmm=STICKY)
    pairs, paths = events(300, 7), collections.defaultdict(list)
    common = dict(model="m", stream="s", learn=False, decode=True, totals=True)

    def send(keys, **fields):
        reply = client.observe(keys=keys, **common, **fields)
        states = iter(reply["states"])
        for key, count in zip(keys, reply["settled"]):
            paths[key] += [next(states) for _ in range(count)]
        return reply

    for at in range(0, 300, 50):
        keys, symbols = zip(*pairs[at:at + 50])
        send(keys, symbols=symbols, lines=list(range(at + 1, at + 51)))
    wanted = grouped(pairs)
    totals = send(list(wanted), symbols=[], lengths=[0] * 7, end=True)["totals"]
    for (key, symbols), (line, _, _, log_prob) in zip(wanted.items(), totals):
        assert paths[key] == client.decode(model="m", symbols=symbols)["states"]
        assert log_prob == approx(client.score(model="m", symbols=symbols)["log_prob"])
        assert line == [k for k, _ in pairs].index(key) + 1


def test_an_open_key_outlasts_a_restart_but_not_a_forget(service):
    client = service.start()
    client.create(model="m")
    client.observe(model="m", stream="s", symbols=list("abcab"), keys=["ann"] * 3 + ["zed77"] * 2)
    service.stop()
    client = service.start()
    assert client.ranking("m", stream="s", sequence="zed77") == client.ranking("m", context="a b")
    client.forget(model="m", text="zed77")
    with pytest.raises(Refusal, match="no open sequence"):
        client.predict(model="m", stream="s", sequence="zed77")
    assert b"zed77" not in service.stored()
    service.stop()


@pytest.mark.parametrize("fields", [
    {"lengths": [1]}, {"lengths": [3, -1]}, {"keys": ["k"]}, {"keys": ["k", ""]},
    {"keys": [1.5, "k"]}, {"keys": ["k"], "lengths": [1, 1]},
    {"lines": [1]}, {"keys": ["k", "l"], "predict": 1}])
def test_runs_that_do_not_fit_are_refused(client, fields):
    client.create(model="m")
    with pytest.raises(Refusal, match="bad_request"):
        client.observe(model="m", symbols=["a", "b"], **fields)
