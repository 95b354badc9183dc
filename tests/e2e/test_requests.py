"""The protocol's envelope, its refusals, and models as wholes."""
import math
import random

import msgpack
import pytest
from harness import Refusal

COIN = {"states": ["fair", "bent"], "symbols": ["H", "T"], "start": [1, 0],
        "transition": [[.75, .25], [.5, .5]], "emission": [[.5, .5], [1, 0]]}


def refusal(call, **fields):
    with pytest.raises(Refusal) as caught:
        call(**fields)
    return caught.value


@pytest.mark.parametrize("ident", [0, -5, "text", b"\xff", [1, {"a": None}]])
def test_any_id_comes_back_even_with_an_error(client, ident):
    for op in ("ping", "pong"):
        client.post(op, id=ident)
        assert client.collect()["id"] == ident


@pytest.mark.parametrize("op, fields, code, named", [
    ("tick", {"stream": "s"}, "bad_request", "tick"),
    ("observe", {"txt": "a"}, "bad_request", "txt"),
    ("observe", {"text": "a", "symbols": ["a"]}, "bad_request", "either"),
    ("observe", {"symbols": ["a", 1.5]}, "bad_request", "item 1"),
    ("observe", {"symbols": ["a", None]}, "bad_request", "nil"),
    ("observe", {"symbols": ["a", "x" * 70_000]}, "too_large", "item 1"),
    ("observe", {"text": b"a\nb \xff"}, "bad_request", "line 2"),
    ("observe", {"symbols": ["a"], "labels": ["x"]}, "bad_request", "labelled"),
    ("observe", {"text": "a", "seq": 1}, "bad_request", "producer"),
    ("observe", {"text": "a", "stream": "tab\there"}, "bad_request", "stream"),
    ("observe", {"text": "a", "decode": True}, "bad_request", "no HMM"),
    ("predict", {"k": "5"}, "bad_request", "integer"),
    ("predict", {"using": "magic"}, "bad_request", "bigram, ngram, hmm"),
    ("predict", {"steps": 2, "using": "ngram"}, "bad_request", "steps"),
    ("create", {"order": 99}, "too_large", "order"),
    ("create", {"states": 2, "labelled": True}, "bad_request", "only one"),
    ("create", {"states": 0, "order": 3}, "exists", "order"),
    ("create", {"hmm": dict(COIN, start=[.5, .4])}, "bad_request", "sums to 0.9"),
    ("create", {"hmm": dict(COIN, start=[math.nan, 1])}, "bad_request", "start"),
    ("create", {"hmm": dict(COIN, symbols=["H", "H"])}, "bad_request", "twice"),
    ("create", {"hmm": dict(COIN, emission=[[1], [1]])}, "bad_request", "emission"),
    ("create", {"hmm": dict(COIN, ending=[0, 0])}, "bad_request", "ending"),
    ("merge", {"data": b"hello"}, "bad_request", "export"),
])
def test_a_refusal_names_its_cause_and_changes_nothing(client, op, fields, code, named):
    client.create(model="m", states=0)
    before = client.info(model="m")
    error = refusal(getattr(client, op), model="m", **fields)
    assert error.code == code and named in error.message
    assert client.info(model="m") == before


def test_a_refused_request_uses_up_no_seq(client):
    client.create(model="m")
    refusal(client.observe, model="m", text=b"\xff", producer="p", seq=1, checkpoint="lost")
    assert client.producer(model="m", producer="p") == {"ok": True, "seq": 0, "checkpoint": None}
    client.observe(model="m", text="a", producer="p", seq=1, checkpoint=b"\x00\xff")
    assert client.producer(model="m", producer="p")["checkpoint"] == b"\x00\xff"
    client.release(model="m", producer="p")
    assert refusal(client.observe, model="m", producer="p", seq=2).code == "unknown_producer"


def test_every_spelling_of_a_symbol_is_the_same(client):
    client.create(model="m")
    client.observe(model="m", symbols=[7, "café", "7", "cafe\u0301".encode(), b"7", b"\xff"])
    assert client.successors("m", 7) == {"café": 2, b"\xff": 1}


def test_echo_gives_symbols_ends_numbers_and_lines(client):
    client.create(model="m")
    reply = client.observe(model="m", stream="s", text="a b\n\n\nb c\nd e", echo=True, numbers=True)
    assert (reply["symbols"], reply["ends"]) == (["a", "b", "b", "c", "d"], [2, 4])
    assert (reply["ids"], reply["lines"]) == ([0, 1, 1, 2, 3], [1, 1, 4, 4, 5])


def test_symbols_and_text_continue_one_sequence(client):
    client.create(model="m")
    for fields in ({"text": "a b"}, {"symbols": ["c"]}, {"text": "\nd "}):
        client.observe(model="m", stream="s", **fields)
    assert [client.successors("m", s) for s in "abc"] == [{"b": 1}, {"c": 1}, {}]


@pytest.mark.parametrize("using", ["bigram", "ngram"])
def test_each_symbol_is_scored_just_before_it_is_learned(client, using):
    symbols = random.Random(1).choices("abc", k=60)
    for model in ("at once", "one by one"):
        client.create(model=model, states=0)
    expected = []
    for symbol in symbols:
        asked = client.predict(model="one by one", stream="s", using=using)
        known = {each["symbol"]: each["p"] for each in asked["predictions"]}
        expected.append(known.get(symbol, asked["unknown"] if using == "ngram" else 0))
        client.observe(model="one by one", stream="s", symbols=[symbol])
    bits = client.observe(model="at once", symbols=symbols, score=True, using=using)["bits"]
    assert [2 ** -b for b in bits] == pytest.approx(expected)


@pytest.mark.parametrize("using", ["bigram", "ngram", "hmm"])
def test_totals_equal_the_score_of_each_sequence(client, using):
    client.create(model="m")
    client.observe(model="m", text="a b c a b\nb c a\n" * 20)
    text, totals = "a b c\n\nb c new a b\nc a", []
    for at in range(0, len(text), 5):
        totals += client.observe(model="m", stream="s", text=text[at:at + 5], learn=False,
                                 totals=True, using=using, end=at + 5 >= len(text))["totals"]
    scores = [client.score(model="m", text=line, using=using) for line in text.split("\n") if line]
    assert [total[:3] for total in totals] == [[1, 3, 0], [3, 5, 1], [4, 2, 0]]
    assert [total[3] for total in totals] == pytest.approx([s["log_prob"] for s in scores])


def test_decoding_may_begin_in_the_middle_of_a_sequence(client):
    client.create(model="learned", states=2)
    client.observe(model="learned", text="H H H H T H T T H H H H H T T H T\n" * 40)
    client.create(model="given", hmm=COIN)
    for model in ("learned", "given"):
        client.observe(model=model, stream="s", symbols=list("HTHH"), learn=False)
        reply = client.observe(model=model, stream="s", symbols=["H"], learn=False, decode=True)
        whole = client.decode(model=model, symbols=list("HTHHH"), posterior=True, end=False)
        assert reply["states"] + reply["tentative"] == whole["states"][reply["from"]:]
        assert list(reply["belief"].values()) == pytest.approx(whole["posterior"][-1])


def test_a_stream_goes_on_after_an_impossible_symbol(client):
    client.create(model="m", hmm=COIN)
    client.observe(model="m", stream="s", text="H T\n", decode=True)
    reply = client.observe(model="m", stream="s", text="T edge T\n", decode=True)
    assert (reply["from"], reply["impossible"], reply["states"]) == (2, [3], ["fair"] * 3)
    assert "edge" in refusal(client.decode, model="m", text="T edge T").message
    skipped = client.score(model="m", text="T edge T", skip_unknown=True)
    assert skipped["log_prob"] == client.score(model="m", symbols=["T", None, "T"])["log_prob"]


def test_prediction_starts_from_any_distribution(client):
    client.create(model="chain", states=0)
    client.observe(model="chain", text="a a b a b b b a")  # a: 1/3, 2/3; b: 1/2, 1/2
    assert client.ranking("chain", start={"a": .25, "b": .75})["a"] == pytest.approx(11 / 24)
    assert client.ranking("chain", context=["a"], steps=2)["a"] == pytest.approx(4 / 9)
    client.create(model="coin", hmm=COIN)
    assert client.ranking("coin", start={"bent": 1}) == pytest.approx({"H": .75, "T": .25})


def test_a_learned_hmm_can_be_fitted_from_nothing(client):
    client.create(model="m", states=2)
    sequences = [list("abababab"), list("abab"), ["a", None, "a", "b"]] * 10
    before = client.fit(model="m", sequences=sequences, iterations=30)["log_probs"]
    assert all(b >= a - 1e-9 for a, b in zip(before, before[1:]))
    assert client.ranking("m", context=["a"], using="hmm")["b"] > .9


def download(client, reply):
    packed = b""
    while len(packed) < reply["size"]:
        packed += client.download(transfer=reply["transfer"], offset=len(packed))["data"]
    return msgpack.unpackb(packed)


def test_a_large_model_moves_in_parts(service, client):
    client.create(model="m", states=0)
    for batch in range(3):
        client.observe(model="m", symbols=[f"{batch}-{n:0>4000}" for n in range(1000)])
    request = msgpack.packb({"op": "import", "model": "copy",
                             "data": download(client, client.export(model="m"))["data"]})
    assert len(request) > 8 << 20
    for at in range(0, len(request), 5 << 20):
        client.upload(transfer="t", size=len(request), offset=at, data=request[at:at + (5 << 20)])
    service.kill()
    assert service.start().successors("copy", f"2-{7:0>4000}") == {f"2-{8:0>4000}": 1}


def test_a_damaged_export_is_refused(client):
    client.create(model="m")
    client.observe(model="m", text="a b c")
    data = client.export(model="m")["data"]
    for size in (0, 14, 20, len(data) - 1):
        assert refusal(client.merge, model="m", data=data[:size]).code == "bad_request"
    newer = data[:14] + bytes([data[14] + 1]) + data[15:]
    assert "newer" in refusal(client.merge, model="m", data=newer).message


def test_the_learned_hmm_with_more_evidence_stays(client):
    for model, text in {"small": "x y " * 50, "large": "a b c " * 500}.items():
        client.create(model=model, states=3)
        client.observe(model=model, text=text)
    exported = {model: client.export(model=model)["data"] for model in ("small", "large")}
    expected = client.ranking("large", context=["a"], using="hmm")
    assert client.merge(model="large", data=exported["small"])["hmm"] == "kept"
    assert client.merge(model="small", data=exported["large"])["hmm"] == "replaced"
    assert client.ranking("small", context=["a"], using="hmm") == pytest.approx(expected)


def test_labelled_statistics_add(client):
    parts = {"left": ("ab", "XY"), "right": ("bca", "YZX")}
    for model in (*parts, "whole"):
        client.create(model=model, labelled=True)
    for part, (symbols, labels) in parts.items():
        for model in (part, "whole"):
            client.observe(model=model, symbols=list(symbols), labels=list(labels))
    assert client.merge(model="left", data=client.export(model="right")["data"])["hmm"] == "added"
    assert client.ranking("left", context="b") == \
        pytest.approx(client.ranking("whole", context="b"))


@pytest.mark.parametrize("tokens, secret", [
    ("chars", "Zq7xWk9J"), ("words", "xylem quorum zydeco"), ("symbols", "xylem quorum zydeco"),
])
@pytest.mark.parametrize("still_typing", [False, True])
def test_a_forgotten_secret_is_gone(service, client, tokens, secret, still_typing):
    client.create(model="m", tokens=tokens)
    client.observe(model="m", text="the password is kept in the drawer\n" * 5)
    for key in f"the password is {secret}" + ("" if still_typing else " and that is all\n"):
        client.observe(model="m", stream="s", text=key, sync=False)
    client.forget(model="m", text=secret + "\n")
    client.observe(model="m", stream="s", end=True)
    pieces = list(secret) if tokens == "chars" else secret.split()
    assert pieces[1] not in client.ranking("m", context=pieces[:1])
    assert client.ranking("m", context="the password is " + "k" * (tokens == "chars"))
    service.stop()
    assert not any(word.encode() in service.stored() for word in secret.split())


def test_fading_bounds_a_model_on_an_endless_vocabulary(client):
    client.create(model="m", half_life=2000)
    sizes = []
    for batch in range(60):
        client.observe(model="m", stream="s", sync=False,
                       symbols=[s for n in range(1000) for s in ("usual", f"{batch}-{n}")])
        sizes.append(client.info(model="m")["memory_bytes"])
    assert max(sizes[40:]) < 1.3 * max(sizes[10:20])
    assert not client.info(model="m")["exact"]
    assert next(iter(client.ranking("m", stream="s"))) == "usual"


@pytest.mark.parametrize("size", [2000, 100_000])
def test_a_model_of_characters_fades_rather_than_stop(service, size):
    client = service.start("--max-memory", "16M")
    client.create(model="m", tokens="chars", states=0)
    rng = random.Random(2)
    for _ in range(200_000 // size):
        client.observe(model="m", stream="s", text=rng.randbytes(size).hex(), sync=False)
    before = client.info(model="m")
    assert not before["exact"] and before["memory_bytes"] < 16 << 20
    service.kill()
    assert service.start().info(model="m")["ngrams"] == before["ngrams"]


def test_a_checkpoint_may_be_an_offset(client):
    client.create(model="m")
    client.observe(model="m", text="a", producer="p", seq=1, checkpoint=1 << 40)
    assert client.producer(model="m", producer="p")["checkpoint"] == str(1 << 40)


def test_text_may_be_labelled(client):
    for model in ("text", "symbols"):
        client.create(model=model, labelled=True, smooth=False)
    assert "4 symbols" in refusal(client.observe, model="text", text="a b\nc a", labels=[1]).message
    client.observe(model="text", text="a b\n\nc\nb a c", labels=list("XYZYXX"))
    for symbols, labels in [("ab", "XY"), ("c", "Z"), ("bac", "YXX")]:
        client.observe(model="symbols", symbols=list(symbols), labels=list(labels))
    assert client.parameters(model="text")["hmm"] == client.parameters(model="symbols")["hmm"]


def test_the_first_labels_give_a_prediction(client):
    client.create(model="m", labelled=True, smooth=False)
    reply = client.observe(model="m", symbols=["a", "b"], labels=["X", "Y"], predict=5)
    assert reply["predictions"] == [{"symbol": "a", "p": 1}]


def test_an_empty_model_expects_a_new_symbol_at_any_step(client):
    client.create(model="m")
    assert client.predict(model="m", steps=3)["unknown"] == 1


def test_closing_unlearned_input_ends_its_path(client):
    client.create(model="m", hmm={
        "states": ["stay", "quit"], "symbols": ["a"], "start": [.9, .1], "end": [0, 1],
        "transition": [[.9, .1], [0, 0]], "emission": [[1], [1]]})
    first = client.observe(model="m", stream="s", text="a a ", learn=False, decode=True)
    last = client.observe(model="m", stream="s", end=True, decode=True)
    assert first["states"] + last["states"] == ["stay", "quit"]


def test_forgetting_leaves_unrelated_held_text(client):
    client.create(model="m")
    client.observe(model="m", stream="s", text="on t")
    client.forget(model="m", text="hunter2")
    assert client.observe(model="m", stream="s", text="op ", echo=True)["symbols"] == ["top"]


def test_a_fit_cannot_bring_back_a_forgotten_symbol(service, client):
    client.create(model="m")
    client.observe(model="m", text="a b hunter2 a b\n" * 50)
    fitter = service.connect()
    fitter.post("fit", model="m", sequences=[["a", "b"] * 2000], iterations=1000)
    client.observe(model="m", text="a b")
    client.forget(model="m", text="hunter2")
    fitter.collect()
    assert b"hunter2" not in service.stored()


@pytest.mark.parametrize("learn", [False, True])
def test_a_pause_cannot_split_a_character(client, learn):
    client.create(model="m")
    client.observe(model="m", stream="s", text=b"caf\xc3", learn=learn)
    error = refusal(client.observe, model="m", stream="s", text=b"\xa9 ", learn=not learn)
    assert "UTF-8" in error.message
    reply = client.observe(model="m", stream="s", text=b"\xa9 ", learn=learn, echo=True)
    assert reply["symbols"] == ["café"]


def test_a_large_vocabulary_is_ranked_whole(client):
    size = 50_000
    client.create(model="m", states=0)
    client.observe(model="m", symbols=[*range(size), 0])
    assert len(client.ranking("m", k=size, context=[7])) == size
    assert client.ranking("m", context=[7], steps=3) == {"10": 1}


def test_a_sequence_past_one_message_is_scored_by_upload(client):
    client.create(model="m", tokens="bytes", hmm=COIN)
    whole = msgpack.packb({"op": "score", "model": "m", "text": "HT" * 5_000_000})
    for offset in range(0, len(whole), 6_000_000):
        reply = client.upload(transfer="t", size=len(whole), offset=offset,
                              data=whole[offset:offset + 6_000_000])
    head = client.score(model="m", text="HT" * 50_000)["log_prob"]
    assert reply["log_prob"] == pytest.approx(100 * head, rel=1e-4)


@pytest.mark.parametrize("grow", [
    lambda n: {"stream": f"s{n % 500}", "text": "x" * (1 if n < 500 else 60_000)},
    lambda n: {"producer": f"p{n}", "seq": 1, "checkpoint": "x" * 4096},
], ids=["held text", "producers"])
def test_unlearned_input_cannot_outgrow_the_memory(service, grow):
    client = service.start("--max-memory", "8M")
    client.create(model="m", states=0, persist=False)
    with pytest.raises(Refusal) as caught:
        for n in range(4000):
            client.observe(model="m", learn=False, **grow(n))
    assert caught.value.code == "no_memory" and client.stats()["memory_bytes"] < 9 << 20
    assert client.observe(model="m", text="a", learn=False, score=True)["bits"]


def test_a_list_of_words_is_forgotten_at_once_but_a_book_is_refused(client):
    words = [f"w{n}" for n in range(30_000)]
    client.create(model="m", states=0)
    client.observe(model="m", symbols=words)
    assert refusal(client.forget, model="m", text="w1 w2\n" * 10_000).code == "too_large"
    client.forget(model="m", text="\n".join(words[2:]))
    assert client.ranking("m", using="bigram") == {"w0": .5, "w1": .5}
