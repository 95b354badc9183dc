#!/usr/bin/python3
"""Long runs against a private daemon on a local socket. The exit status is 1 if one fails.

kills:  many clients feed one model, while the daemon is killed again and again at random moments.
        No acknowledged symbol may be lost, and none may be counted twice.
memory: symbols from a fixed alphabet. The daemon's memory and its state folder must level off.
"""
import argparse
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import msgpack  # type: ignore
import zmq

Message = dict[str, Any]
PATIENCE_MS = 120_000
WINDOW = 2  # requests in flight for each client
PAIRS = 20  # in each request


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
        self.acknowledged = self.sent = self.duplicates = 0

    def send(self, socket: Any, seq: int) -> None:
        self.sent = max(self.sent, seq)
        socket.send(msgpack.packb({
            "op": "observe", "id": seq, "model": "m", "stream": self.name, "sync": self.sync,
            "symbols": [self.name, "x"] * PAIRS, "producer": self.name, "seq": seq}))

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


def audit(daemon: Daemon, producers: list[Producer]) -> None:
    for producer in producers:
        applied = daemon.call("producer", model="m", producer=producer.name)["seq"]
        require(producer.acknowledged <= applied <= producer.sent, f"{producer.name} lost input")
        row = daemon.call("counts", model="m", symbol=producer.name)["next"]
        require(row == ([{"symbol": "x", "count": applied * PAIRS}] if applied else []),
                f"{producer.name} sent {applied * PAIRS} pairs, but has the counts {row}")


def kills(daemon: Daemon, options: argparse.Namespace) -> None:
    chance = random.Random(options.seed)
    producers = [Producer(number) for number in range(options.clients)]
    daemon.call("create", model="m")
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
          f"{daemon.call('info', model='m')['observed']:,} symbols, "
          f"{sum(each.duplicates for each in producers):,} repeats recognised: "
          "none lost or doubled")


def memory(daemon: Daemon, options: argparse.Namespace) -> None:
    chance, size, parts = random.Random(options.seed), 250_000, 10
    alphabet = bytes(48 + byte % 32 for byte in range(256))
    daemon.call("create", model="m", tokens="bytes", order=2)
    resident = []
    print("symbols\tresident MiB\tstate folder MiB")
    for _ in range(parts):
        for _ in range(options.symbols // parts // size):
            daemon.call("observe", model="m", stream="s",
                        text=chance.randbytes(size).translate(alphabet))
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        resident.append(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024)
        sizes = subprocess.run(["du", "-sk", daemon.state], capture_output=True).stdout
        stored = int(sizes.split()[0]) / 1024
        print(f"{daemon.call('info', model='m')['observed']}\t{resident[-1]:.1f}\t{stored:.1f}")
        require(stored < 40, "the state folder is not compacted")
    require(max(resident[parts // 2:]) <= 1.1 * max(resident[:parts // 2]), "memory still grows")


def main() -> None:
    runs = {"kills": kills, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    for name, default in dict(clients=256, kills=1000, symbols=100_000_000, seed=1).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default:,}")
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # Not /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="nextsym-soak-", dir="/var/tmp") as folder:
        daemon = Daemon(options.build, Path(folder))
        try:
            runs[options.run](daemon, options)
        finally:
            daemon.kill()


if __name__ == "__main__":
    main()
