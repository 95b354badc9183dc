#!/usr/bin/python3
"""Usage: make.py FOLDER

Saves a state folder of the current format, with every kind of model in both its snapshot and its
log, and the answers that the live daemon then gave. Run it once for each new format, into
tests/formats/N; unit/store/test_formats.c opens them all. The fuzzers' seeds come from it too.
"""
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import msgpack

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import Service  # noqa: E402

COINS = dict(states=["fair", "bent"], symbols=["h", "t"], start=[0.5, 0.5],
             transition=[[0.8, 0.1], [0.2, 0.7]], emission=[[0.5, 0.5], [0.9, 0.1]], end=[0.1, 0.1])
MODELS = {
    "symbols": dict(states=2),
    "words": dict(tokens="words", states=0),
    "chars": dict(tokens="chars", order=3, states=0, half_life=300),
    "bytes": dict(tokens="bytes", order=2, states=0),
    "lines": dict(tokens="lines", states=0, watch=True),
    "log": dict(tokens="log", states=2, key=r"job (\d+)", end_pattern="finished", idle=1e9),
    "given": dict(hmm=COINS),
    "labelled": dict(labelled=True),
    "regimes": dict(tokens="numbers", states=2),
    "measured": dict(tokens="numbers", emission="poisson", labelled=True),
    "gaussian": dict(hmm=dict(states=["low", "high"], start=[0.5, 0.5],
                              transition=[[0.9, 0.1], [0.2, 0.8]],
                              means=[[1], [8]], variances=[[2], [3]])),
    "fleeting": dict(persist=False, states=0),
}
WORDS = "the a café cat dog sat ran on under mat .".split()
STEPS = ["started", "read 12 blocks", "failed with status 3", "finished"]


def sample(model, chance):
    if model == "given":
        return dict(text=" ".join(chance.choices("ht", k=20)) + " ")
    if model == "labelled":
        words = chance.choices(WORDS, k=12)
        return dict(symbols=words, labels=["long" if len(word) > 2 else "short" for word in words])
    if model in ("regimes", "gaussian"):
        lines = "".join(f"{chance.gauss(n // 5 % 2 * 8, 1):.2f}\n" for n in range(20))
        return dict(text=f"5\n{lines}NA\n1.")
    if model == "measured":
        return dict(values=[chance.randrange(4), None, chance.randrange(9, 20)],
                    labels=["low", "low", "high"])
    if model == "log":
        return dict(text="".join(f"Jan  5 10:00:0{n} host worker[7]: job {chance.randrange(3)} "
                                 f"{chance.choice(STEPS)}\n" for n in range(8)))
    lines = (" ".join(chance.choices(WORDS, k=4)) for _ in range(5))
    return dict(text="\n".join(lines) + " ca")


def teach(chance, seq):
    for model in MODELS:
        yield dict(op="observe", model=model, **sample(model, chance))
        decode = dict(decode=True) if model in ("given", "symbols") else {}
        yield dict(op="observe", model=model, stream="open", producer="p", seq=seq,
                   checkpoint=f"after {seq}", **sample(model, chance), **decode)


def before_snapshot(chance):
    yield from (dict(op="create", model=model, **settings) for model, settings in MODELS.items())
    for seq in 1, 2, 3:
        yield from teach(chance, seq)
    yield dict(op="observe", model="words", text="the zebra sat")
    yield dict(op="forget", model="words", text="zebra")


def after_snapshot(chance, exported):
    yield from teach(chance, 4)
    yield dict(op="fit", model="given", sequences=[list("hhthhhht")], iterations=2)
    yield dict(op="import", model="copy", data=exported)
    yield dict(op="merge", model="copy", data=exported)
    yield dict(op="release", model="bytes", stream="open")


def questions(chance):
    """Requests, each with the fields of its reply that must never change."""
    yield dict(op="info", model="fleeting"), ["persist"]
    yield dict(op="score", model="copy", text="the cat sat"), ["log_prob"]
    for model in sorted(set(MODELS) - {"fleeting"}):
        text = {"given": "h t h", "log": sample("log", chance)["text"]}.get(model, "the cat")
        if model in ("regimes", "measured", "gaussian"):
            yield dict(op="score", model=model, values=[1, 9, None]), ["log_prob"]
            yield dict(op="predict", model=model, stream="open"), ["mean", "variance"]
            continue
        yield dict(op="info", model=model), ["tokens", "order", "observed", "vocabulary", "streams"]
        yield dict(op="producer", model=model, producer="p"), ["seq", "checkpoint"]
        yield dict(op="score", model=model, text=text), ["log_prob", "unknown"]
        more = sample(model, chance)
        yield dict(op="observe", model=model, stream="open", end=True, echo=True, score=True,
                   decode=model == "given", **more), ["symbols", "bits", "states", "from"]
    for model in "symbols", "log", "given", "labelled":
        yield dict(op="parameters", model=model), ["hmm"]


def make(folder):
    chance = random.Random(1)
    with tempfile.TemporaryDirectory(prefix="nextsym-") as scratch:
        service = Service(Path(scratch))
        client = service.start()
        try:
            for request in before_snapshot(chance):
                client.call(**request)
            for request in after_snapshot(chance, client.export(model="words")["data"]):
                client.call(**request)
            time.sleep(2)  # for the log's last event, which waits in case a stack trace follows
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(service.state, folder, ignore=shutil.ignore_patterns("lock"))
            answers = []
            for request, fields in questions(chance):
                reply = client.call(**request)
                answers.append([request, {name: reply[name] for name in fields if name in reply}])
        finally:
            service.kill()
    saved = dict(time=int(time.time() * 1000), answers=answers)
    (folder / "answers.msgpack").write_bytes(msgpack.packb(saved))


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).name.isdigit():
        sys.exit(__doc__)
    make(Path(sys.argv[1]))
