"""Sends every op to large models, while another client types into a small one."""
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgpack  # type: ignore
import zmq

from .bench import Bench, Fault
from .servers import Daemon, Message, daemon
from .table import Row

Work = tuple[str, Message]
PROTOCOL = Path(__file__).parents[2] / "docs/protocol.md"
KEY = msgpack.packb({"op": "observe", "model": "typing", "stream": "keys", "text": "a ",
                     "predict": 5, "sync": False})


def letters(count: int, seed: int) -> str:
    """Lines of ten words, nearly all of them different."""
    chance = random.Random(seed)
    return "".join("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) + " \n"[n % 10 == 9]
                   for n in range(count))


def requests_for(model: str, *requests: tuple[str, Message]) -> Iterator[Work]:
    for op, fields in requests:
        yield f"`{op}` on {model}", dict(fields, op=op, model=model)


def queries(model: str, text: str, word: str) -> Iterator[Work]:
    yield from requests_for(
        model, ("info", {}), ("predict", dict(context=[word])), ("predict", dict(prefix=word[0])),
        *(("predict", dict(prefix=prefix, loose=True, k=k))
          for prefix in ("W", "W12", "Abc") for k in (5, 10_000)),
        ("observe", dict(stream="s", text=f"{word} ", predict=200_000)),
        ("predict", dict(context=[word], steps=3)), ("counts", dict(symbol=word)),
        ("score", dict(text=text)), ("generate", dict(length=100_000)), ("chain", {}),
        ("export", dict(format="arpa")), ("forget", dict(symbols=[word])),
        ("predict", dict(context=[])), ("release", dict(stream="s")))


def hmm_queries(model: str, text: str, word: str) -> Iterator[Work]:
    yield from requests_for(
        model, ("predict", dict(context=[word], using="hmm")), ("decode", dict(text=text)),
        ("score", dict(text=text, using="hmm")), ("generate", dict(length=1000, using="hmm")),
        ("observe", dict(stream="s", text=text, decode=True, score=True, using="hmm")),
        ("expect", dict(text=text)), ("chain", dict(using="hmm")), ("parameters", {}))


def texts(size: int) -> Iterator[Work]:
    text, short = letters(size, 1), letters(size // 5, 1)
    pairs = "".join(f"the w{n}\n" for n in range(size))
    yield from requests_for("words", ("create", {}), ("observe", dict(text=pairs)),
                            ("observe", dict(text=text, producer="p", seq=1)),
                            ("producer", dict(producer="p")))
    yield from hmm_queries("words", short, "the")
    yield from requests_for("words", ("fit", dict(text="the w1\n", iterations=1)))
    yield from queries("words", text, "the")
    yield from requests_for("chars", ("create", dict(tokens="chars", half_life=2 * size, states=0)),
                            ("observe", dict(text=letters(size // 3, 2))))
    yield from queries("chars", short, "q")


def hidden_states(size: int) -> Iterator[Work]:
    yield from requests_for("states", ("create", dict(tokens="chars", states=200, order=1)),
                            ("observe", dict(text=letters(size // 200, 3))))
    yield from hmm_queries("states", letters(size // 500, 3), "q")
    text, labels = letters(size // 5, 1), [f"T{n % 40}" for n in range(size // 5)]
    yield from requests_for("tags", ("create", dict(labelled=True)),
                            ("observe", dict(text=text, labels=labels)))
    yield from hmm_queries("tags", text, text[:7])


def numbers(size: int) -> Iterator[Work]:
    chance = random.Random(5)
    for model, width, states in ("numbers", 1, 8), ("rows", 64, 32):
        rows = [[chance.gauss(n // 50 % states, 1) for _ in range(width)]
                for n in range(size // width)]
        text = "".join(" ".join(f"{x:.3f}" for x in row) + "\n" for row in rows)
        yield from requests_for(
            model, ("create", dict(tokens="numbers", states=states, watch=True)),
            ("observe", dict(values=rows)), ("fit", dict(sequences=[rows], iterations=1)),
            ("observe", dict(stream="s", text=text, decode=True, score=True, predict=1)),
            ("predict", dict(context=rows, steps=1000)), ("generate", dict(length=len(rows))),
            ("decode", dict(values=rows[:len(rows) // 8], posterior=True)),
            ("score", dict(text=text)), ("expect", dict(text=text)), ("chain", {}),
            ("parameters", {}), ("alerts", {}))


def keyed_events(size: int) -> Iterator[Work]:
    chance = random.Random(6)
    events = dict(stream="s", keys=[f"k{chance.randrange(size // 5)}" for _ in range(size)],
                  symbols=[f"e{chance.randrange(300)}" for _ in range(size)])
    yield from requests_for(
        "keyed", ("create", dict(watch=True)), ("observe", events),
        ("observe", dict(events, decode=True, score=True, totals=True)),
        ("predict", dict(stream="s", sequence=events["keys"][0])),
        ("forget", dict(symbols=["e1"])), ("observe", dict(events, end=True)),
        ("observe", events), ("release", dict(stream="s")))


def commands(size: int) -> Iterator[Work]:
    lines = "".join(f"git {line[:23]}\n" for line in letters(2 * size, 7).splitlines())
    yield from requests_for(
        "commands", ("create", dict(tokens="lines")),
        ("observe", dict(stream="s", text=lines, place=1)),
        *(("suggest", dict(stream="s", prefix=prefix, place=1, k=k))
          for prefix in ("", "git ", "git q", "x") for k in (10, 1000)))


def logs(size: int) -> Iterator[Work]:
    lines = letters(size, 4).splitlines()
    log = "".join(f"Jan  1 00:00:00 h app[1]: job {n} {line}\n" for n, line in enumerate(lines))
    yield from requests_for("log", ("create", dict(tokens="log", key=r"job (\d+)")),
                            ("observe", dict(stream="s", text=log)), ("templates", {}),
                            ("score", dict(text=log)), ("observe", dict(stream="s", end=True)))


def alerts(size: int) -> Iterator[Work]:
    """Many series of rates and values, which all fall silent at once, and then new templates."""
    lines = letters(25_000, 8).splitlines()
    timed = "".join(f'{{"time":{1_700_000_000 + n},"msg":"{lines[n % 500][:23]}","ms":{n % 97}}}\n'
                    for n in range(size // 5))
    news = "".join(f'{{"time":1800000000,"level":"error","msg":"{line}"}}\n'
                   for line in lines[-2000:])
    yield from requests_for(
        "alerts", ("create", dict(tokens="log")), ("observe", dict(stream="s", text=timed)),
        ("observe", dict(stream="s", text=news, all=True)), ("alerts", {}),
        ("alerts", dict(mute="|".join(line[:7] for line in lines[:400]))),
        ("configure", dict(budget=0.01)), ("observe", dict(stream="s", text=timed)),
        ("forget", dict(text=lines[0][:7])))


def workload(size: int) -> Iterator[Work]:
    for part in texts, hidden_states, numbers, keyed_events, commands, logs, alerts:
        yield from part(size)
    yield from requests_for("streams", ("create", dict(states=0)))
    yield from ((f"`{op}`", dict(op=op)) for op in ("ping", "list", "stats"))


class Typist:
    def __init__(self, server: Daemon) -> None:
        self.schedstat = Path(f"/proc/{server.pid}/schedstat")
        self.keys, self.work = (zmq.Context.instance().socket(zmq.DEALER) for _ in range(2))
        for socket in self.keys, self.work:
            socket.linger = 0
            socket.connect(server.endpoint)
        self.waits: dict[str, float] = {}
        self.turns: dict[str, float] = {}
        self.ops: set[str] = set()

    def loop_seconds(self) -> float:
        return int(self.schedstat.read_text().split()[0]) / 1e9

    def during(self, name: str, request: Message) -> Any:
        """Types until the reply comes, and notes the worst that a keystroke met."""
        self.ops.add(request["op"])
        self.work.send(msgpack.packb(request))
        done = False
        while not done:
            before, done = self.loop_seconds(), bool(self.work.poll(1))
            sent = time.monotonic()
            self.keys.send(KEY)
            self.keys.recv()
            self.waits[name] = max(self.waits.get(name, 0), time.monotonic() - sent)
            self.turns[name] = max(self.turns.get(name, 0), self.loop_seconds() - before)
        reply = msgpack.unpackb(self.work.recv(), strict_map_key=False)
        if not reply["ok"]:
            raise Fault(f"{name} was refused: {reply['error']['message']}")
        return reply

    def export(self, model: str) -> bytes:
        reply, whole = self.during(f"`export` on {model}", dict(op="export", model=model)), b""
        while "transfer" in reply and len(whole) < reply["size"]:
            whole += self.during("`download`", dict(op="download", transfer=reply["transfer"],
                                                    offset=len(whole)))["data"]
        data: bytes = (msgpack.unpackb(whole) if whole else reply)["data"]
        return data

    def upload(self, request: Message) -> None:
        self.ops.add(request["op"])
        whole, part = msgpack.packb(request), 4 << 20
        for at in range(0, len(whole), part):
            self.during(f"`{request['op']}`", dict(op="upload", transfer="t", size=len(whole),
                                                   offset=at, data=whole[at:at + part]))


def pauses(bench: Bench) -> Iterator[Row]:
    with daemon(bench) as server:
        server.renew("typing", tokens="words")
        typist = Typist(server)
        for name, request in workload(bench.scaled(500_000)):
            typist.during(name, request)
        server.send([{"op": "observe", "model": "streams", "stream": f"s{n}", "text": "a b",
                      "sync": False} for n in range(bench.scaled(100_000))], window=64)
        data = typist.export("words")
        for op in "import", "merge":
            typist.upload(dict(op=op, model="copy", data=data))
        for model in sorted(set(server.call("list")["models"]) - {"typing"}):
            typist.export(model)
            typist.during(f"`drop` on {model}", dict(op="drop", model=model))
        typist.keys.close()
        typist.work.close()
    unsent = set(re.findall(r"^### (\w+)$", PROTOCOL.read_text(), re.MULTILINE)) - typist.ops
    if unsent and not bench.options.quick:  # where no export is large enough for `download`
        raise Fault(f"the workload lacks {', '.join(sorted(unsent))}")
    for what, times, bound in [("The loop's processor time during", typist.turns, 0.01),
                               ("The time for", typist.waits, None)]:
        ranked = sorted(times, key=times.__getitem__, reverse=True)
        for name in ranked if bench.options.cells else ranked[:1]:
            yield Row(f"{what} one keystroke, beside every op on large models: the most, in {name}",
                      times[name], "s", bound=bound)
