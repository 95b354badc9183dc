#!/usr/bin/python3
"""Long runs against a private daemon on a local socket. The exit status is 1 if one fails.

kills:  many clients feed a model of each kind, while the daemon is killed at random moments.
        No acknowledged symbol may be lost, and none may be counted twice.
memory: each kind is fed from a fixed alphabet. Memory and the state folder must level off.
"""
import argparse
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgpack  # type: ignore
import zmq

Message = dict[str, Any]
PATIENCE_MS = 120_000
WINDOW = 2  # requests in flight for each client
PAIRS = 20  # in each request
WORDS = [first + second for first in ("re", "un", "de", "co") for second in
         ("load", "pack", "bind", "mount", "lock", "route", "sign", "code")]


class Kind(NamedTuple):
    settings: Message
    # The fields of an `observe` that has a symbol, or a number, for each word. It is given the
    # position of the first.
    fields: Callable[[list[str], int], Message]
    has_words: bool = False  # its symbols are the words themselves


def log_lines(words: list[str], position: int) -> Message:
    return dict(flush=True, text="".join(
        f'{{"time":{1_700_000_000 + at // 10},"msg":"{word} done","ms":{at * at % 97}}}\n'
        for at, word in enumerate(words, position)))


KINDS = {
    "symbols": Kind({}, lambda words, _: dict(symbols=words), True),
    "keyed": Kind({}, lambda words, _: dict(
        symbols=words, keys=[f"k{at // 2 % 100}" for at in range(len(words))]), True),
    "labelled": Kind(dict(labelled=True), lambda words, _: dict(
        symbols=words, labels=[word[0] for word in words]), True),
    "lines": Kind(dict(tokens="lines"), lambda words, position: dict(
        text="".join(f"{word}\n" for word in words), place=1 + position % 7), True),
    "numbers": Kind(dict(tokens="numbers", watch=True), lambda words, position: dict(
        values=[len(word) + at * at % 97 / 100 for at, word in enumerate(words, position)])),
    "log": Kind(dict(tokens="log"), log_lines),
}


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


def receive(socket: Any) -> Message:
    reply: Message = msgpack.unpackb(socket.recv())
    require(reply["ok"], str(reply))
    return reply


class Daemon:
    def __init__(self, build: Path, folder: Path) -> None:
        self.state, self.endpoint, self.log = folder / "state", f"ipc://{folder}/s", folder / "log"
        self.command = [f"{build}/bin/nextsymd", "--listen", self.endpoint,
                        "--state", str(self.state)]
        self.start()

    def start(self) -> None:
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(self.command, stderr=log)
        self.control = self.connect()
        self.control.send(msgpack.packb({"op": "ping"}))
        while not self.control.poll(20):
            require(self.process.poll() is None, f"no start: {self.log.read_text()}")
        receive(self.control)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.control.close()

    def connect(self) -> Any:
        socket = zmq.Context.instance().socket(zmq.DEALER)
        socket.linger, socket.rcvtimeo, socket.reconnect_ivl = 0, PATIENCE_MS, 2
        socket.connect(self.endpoint)
        return socket

    def call(self, op: str, **fields: Any) -> Message:
        self.control.send(msgpack.packb(dict(fields, op=op)))
        return receive(self.control)


class Producer:
    """Sends its own name and `x` in turn on one stream, so its counts tell what was applied."""

    def __init__(self, number: int) -> None:
        self.name, self.sync = f"client-{number}", number % 2 == 0
        self.model = list(KINDS)[number // 2 % len(KINDS)]
        self.acknowledged = self.sent = self.duplicates = 0

    def send(self, socket: Any, seq: int) -> None:
        self.sent = max(self.sent, seq)
        fields = KINDS[self.model].fields([self.name, "x"] * PAIRS, 2 * PAIRS * seq)
        socket.send(msgpack.packb(dict(fields, op="observe", id=seq, model=self.model, seq=seq,
                                       stream=self.name, producer=self.name, sync=self.sync)))

    def hear(self, reply: Message) -> None:
        self.acknowledged = max(self.acknowledged, reply["id"])
        self.duplicates += reply.get("duplicate", False)


def load(daemon: Daemon, producers: list[Producer], replies: int) -> list[Any]:
    """Resends all that is unacknowledged, and goes on until so many replies have come."""
    owners = {daemon.connect(): producer for producer in producers}
    poller = zmq.Poller()
    for socket, producer in owners.items():
        poller.register(socket, zmq.POLLIN)
        for seq in range(producer.acknowledged + 1, producer.acknowledged + WINDOW + 1):
            producer.send(socket, seq)
    while replies > 0:
        ready = poller.poll(PATIENCE_MS)
        require(ready, "no reply came")
        for socket, _ in ready[:replies]:
            owners[socket].hear(receive(socket))
            owners[socket].send(socket, owners[socket].sent + 1)
        replies -= len(ready)
    return list(owners)


def observed(daemon: Daemon) -> dict[str, int]:
    return {model: daemon.call("info", model=model)["observed"] for model in KINDS}


def audit(daemon: Daemon, producers: list[Producer]) -> None:
    totals = dict.fromkeys(KINDS, 0)
    for producer in producers:
        applied = daemon.call("producer", model=producer.model, producer=producer.name)["seq"]
        require(producer.acknowledged <= applied <= producer.sent, f"{producer.name} lost input")
        totals[producer.model] += 2 * PAIRS * applied
        if KINDS[producer.model].has_words:
            row = daemon.call("counts", model=producer.model, symbol=producer.name)["next"]
            require(row == ([{"symbol": "x", "count": applied * PAIRS}] if applied else []),
                    f"{producer.name} sent {applied * PAIRS} pairs, but has the counts {row}")
    found = observed(daemon)
    require(found == totals, f"the models were sent {totals}, but have {found}")


def kills(daemon: Daemon, options: argparse.Namespace) -> None:
    chance = random.Random(options.seed)
    producers = [Producer(number) for number in range(options.clients)]
    for _ in range(options.kills):
        daemon.call("create", model="brief", states=0)
        sockets = load(daemon, producers, chance.randrange(4 * options.clients))
        if chance.random() < 0.5:  # dropping a model starts a snapshot
            daemon.control.send(msgpack.packb({"op": "drop", "model": "brief"}))
            time.sleep(chance.uniform(0, 0.02))
        daemon.kill()
        for socket in sockets:
            socket.close()
        daemon.start()
        audit(daemon, producers)
    print(f"{options.clients} clients, {options.kills} kills, "
          f"{sum(observed(daemon).values()):,} symbols, "
          f"{sum(each.duplicates for each in producers):,} repeats recognised: "
          "none lost or doubled")


def memory(daemon: Daemon, options: argparse.Namespace) -> None:
    chance, size, parts = random.Random(options.seed), 10_000, 10
    positions = range(0, options.symbols // len(KINDS), size)
    resident = []
    print("symbols\tresident MiB\tstate folder MiB")
    for part in range(parts):
        for position in positions[part * len(positions) // parts:][:len(positions) // parts]:
            words = chance.choices(WORDS, k=size)
            for model, kind in KINDS.items():
                daemon.call("observe", model=model, stream="s", **kind.fields(words, position))
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        resident.append(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024)
        sizes = subprocess.run(["du", "-sk", daemon.state], capture_output=True).stdout
        stored = int(sizes.split()[0]) / 1024
        print(f"{sum(observed(daemon).values())}\t{resident[-1]:.1f}\t{stored:.1f}")
        require(stored < 40, "the state folder is not compacted")
    require(max(resident[parts // 2:]) <= 1.1 * max(resident[:parts // 2]), "memory still grows")


def main() -> None:
    runs = {"kills": kills, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    for name, default in dict(clients=256, kills=1000, symbols=60_000_000, seed=1).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default:,}")
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # Not /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="nextsym-soak-", dir="/var/tmp") as folder:
        daemon = Daemon(options.build, Path(folder))
        try:
            for model, kind in KINDS.items():
                daemon.call("create", model=model, **kind.settings)
            runs[options.run](daemon, options)
        finally:
            daemon.kill()


if __name__ == "__main__":
    main()
