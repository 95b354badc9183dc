"""Packed arrays, many sequences in a query, and `expect`, as they are on the wire."""
import itertools

import msgpack
import numpy as np
import pytest
from harness import Refusal, packed_array
from pytest import approx

HMM = dict(states=["a", "b"], symbols=[7, 300], start=[0.6, 0.4], end=[0.1, 0.2],
           transition=[[0.7, 0.2], [0.3, 0.5]], emission=[[0.9, 0.1], [0.2, 0.8]])


def unpacked(ext):
    if ext.code != 9:
        return np.frombuffer(ext.data, f"<u{ext.code}")
    return np.frombuffer(ext.data[4:], "<f8").reshape(-1, int.from_bytes(ext.data[:4], "little"))


@pytest.mark.parametrize("dtype", ["<u1", "<u2", "<u4", "<i8"])
def test_packed_input_is_learned_and_recovered_like_any_other(service, dtype):
    client, rng = service.start(), np.random.RandomState(0)
    limits = np.iinfo(dtype)
    fields = dict(symbols=rng.choice(np.array([limits.min, 5, limits.max], dtype), 200),
                  labels=rng.randint(2, size=200).astype(dtype),
                  lengths=np.array([150, 50], dtype), lines=np.arange(200, dtype=dtype))
    for name, form in ("plain", np.ndarray.tolist), ("packed", packed_array):
        client.create(model=name, labelled=True)
        client.observe(model=name, **{key: form(array) for key, array in fields.items()})
    service.kill()
    client = service.start()
    assert client.export(model="plain")["data"] == client.export(model="packed")["data"]
    for context in fields["symbols"][:2], fields["symbols"]:
        assert (client.ranking("plain", context=context.tolist(), using="ngram")
                == client.ranking("packed", context=packed_array(context), using="ngram"))


def test_packed_replies_hold_what_plain_ones_do(client):
    client.create(model="m", hmm=HMM)
    asked = dict(model="m", symbols=[7, 300, 300, 7, 7], posterior=True)
    for more in dict(lengths=[2, 3]), dict(best=2):
        plain, packed = client.decode(**asked, **more), client.decode(**asked, **more, packed=True)
        for one, other in zip([plain, *plain.get("paths", [])], [packed, *packed.get("paths", [])]):
            assert [packed["columns"][at] for at in unpacked(other["states"])] == one["states"]
        assert unpacked(packed["posterior"]).tolist() == plain["posterior"]
    plain, packed = (client.generate(model="m", seed=3, packed=flag) for flag in (False, True))
    assert [packed["alphabet"][at] for at in unpacked(packed["symbols"])] == plain["symbols"]
    assert [packed["columns"][at] for at in unpacked(packed["states"])] == plain["states"]


def test_expected_counts_are_those_of_every_path(client):
    client.create(model="m", hmm=HMM)
    sequences, log_prob = [[1, 0, 0, 1], [0]], 0
    truth = {name: np.zeros_like(HMM[name]) for name in ("start", "transition", "end", "emission")}
    for sequence in sequences:
        uses = [[("start", path[:1]), ("end", path[-1:]),
                 *(("transition", move) for move in zip(path, path[1:])),
                 *(("emission", cell) for cell in zip(path, sequence))]
                for path in itertools.product((0, 1), repeat=len(sequence))]
        joint = np.array([np.prod([np.array(HMM[name])[at] for name, at in use]) for use in uses])
        log_prob += np.log(joint.sum())
        for use, share in zip(uses, joint / joint.sum()):
            for name, at in use:
                truth[name][at] += share
    reply = client.expect(model="m", symbols=[300, 7, 7, 300, 7], lengths=[4, 1])
    assert reply["log_prob"] == approx(log_prob) and reply["symbols"] == ["300", "7"]
    truth["emission"] = truth["emission"].T[::-1]
    for name, counts in truth.items():
        assert np.array(reply[name]) == approx(counts), name


@pytest.mark.parametrize("op", ["score", "decode", "expect"])
def test_bad_arrays_and_lengths_are_refused(client, op):
    client.create(model="m", hmm=HMM)
    for fields, message in [
            (dict(symbols=msgpack.ExtType(3, b"abc")), "a packed array of whole rows"),
            (dict(symbols=msgpack.ExtType(4, b"abc")), "a packed array of whole rows"),
            (dict(symbols=msgpack.ExtType(9, bytes(12))), "a packed array of whole rows"),
            (dict(symbols=msgpack.ExtType(9, b"\1")), "a packed array of whole rows"),
            (dict(symbols=packed_array(np.ones(2))), "a string or an integer"),
            (dict(symbols=[7, 7], lengths=[1]), "accounts for 1"),
            (dict(symbols=[7, 7], lengths=[2, 0]), "item 1"),
            (dict(symbols=[7, 7], lengths=packed_array(np.array([3, -1]))), "item 1")]:
        with pytest.raises(Refusal, match=message):
            client.call(op, model="m", **fields)
    assert client.call(op, model="m", symbols=msgpack.ExtType(1, b""), lengths=[])["log_prob"] == 0
