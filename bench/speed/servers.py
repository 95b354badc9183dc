"""Private servers on sockets in the scratch folder, each for the length of a `with`."""
import contextlib
import csv
import re
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgpack  # type: ignore
import zmq

from .bench import Argument, Bench, Fault

Message = dict[str, Any]
PATIENCE = 120  # seconds
CHUNK_BYTES = 256 << 10


class Server:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.folder = Path(tempfile.mkdtemp(dir=bench.folder))
        self.socket = self.folder / "socket"
        self.endpoint = f"ipc://{self.socket}"
        self.direct = f"unix://{self.folder}/direct"  # of a daemon
        self.pid = 0

    @contextlib.contextmanager
    def running(self, *arguments: Argument) -> Iterator[None]:
        log = self.folder / "log"
        with log.open("wb") as sink:
            process = subprocess.Popen(list(map(str, arguments)), stdout=sink, stderr=sink,
                                       env=self.bench.environment)
        try:
            self.pid, give_up = process.pid, time.monotonic() + PATIENCE
            while not self.socket.exists():
                if process.poll() is not None or time.monotonic() > give_up:
                    raise Fault(f"{arguments[0]} did not start: {log.read_text()}")
                time.sleep(0.01)
            yield
        finally:
            process.terminate()
            process.wait()
            shutil.rmtree(self.folder)

    def status(self, name: str) -> int:
        """A figure from /proc, summed over the threads unless it is one of memory."""
        pattern = "status" if name.startswith("Vm") else "task/*/status"
        texts = "".join(path.read_text() for path in Path(f"/proc/{self.pid}").glob(pattern))
        return sum(map(int, re.findall(rf"^{name}:\s*(\d+)", texts, re.MULTILINE)))

    def send(self, requests: Iterable[Message], clients: int = 1, window: int = 1,
             pause_us: int = 0, direct: bool = False) -> dict[str, float]:
        """Times the requests from a C client: see drivers/requests.c."""
        frames = (msgpack.packb(request) for request in requests)
        path = self.bench.write("requests", b"".join(struct.pack("I", len(f)) + f for f in frames))
        times: dict[str, float] = self.bench.report(
            self.bench.drivers / "requests", self.direct if direct else self.endpoint, path,
            clients, window, pause_us)
        return times


class Daemon(Server):
    def call(self, op: str, **fields: Any) -> Message:
        """On a connection of its own, so from any thread. Not for timing."""
        with zmq.Context.instance().socket(zmq.DEALER) as socket:
            socket.linger = 0
            socket.connect(self.endpoint)
            socket.send(msgpack.packb(dict(fields, op=op)))
            if not socket.poll(PATIENCE * 1000):
                raise Fault(f"no reply to {op}")
            reply: Message = msgpack.unpackb(socket.recv())
        if not reply["ok"]:
            raise Fault(f"{op} was refused: {reply['error']['message']}")
        return reply

    def renew(self, model: str, **settings: Any) -> None:
        if model in self.call("list")["models"]:
            self.call("drop", model=model)
        self.call("create", model=model, **settings)

    def learn(self, model: str, text: bytes, **settings: Any) -> float:
        """Teaches a new model durably, in pipelined pieces, and gives the time."""
        self.renew(model, **settings)
        pieces = ({"op": "observe", "model": model, "stream": "bulk",
                   "text": text[at:at + CHUNK_BYTES], "end": at + CHUNK_BYTES >= len(text)}
                  for at in range(0, len(text), CHUNK_BYTES))
        return self.send(pieces, window=16)["seconds"]

    def command(self, name: str, model: str, *arguments: Argument) -> float:
        """Times the command line."""
        return self.bench.timed(self.bench.programs / "nextsym", name, "--connect", self.direct,
                                "-m", model, *arguments)


class Redis(Server):
    def call(self, *arguments: Argument) -> list[bytes]:
        self.bench.timed("redis-cli", "-s", self.socket, "--no-raw", *arguments)
        return self.bench.output().splitlines()

    def pipe(self, commands: Iterable[tuple[bytes, ...]]) -> float:
        """Times the commands, encoded beforehand and pipelined."""
        encoded = b"".join(
            b"*%d\r\n" % len(command) + b"".join(b"$%d\r\n%b\r\n" % (len(a), a) for a in command)
            for command in commands)
        return self.bench.timed("redis-cli", "-s", self.socket, "--pipe",
                                stdin=self.bench.write("commands", encoded))

    def rate(self, *arguments: Argument) -> float:
        """Requests a second, by redis-benchmark."""
        self.bench.timed("redis-benchmark", "-s", self.socket, "--csv", *arguments)
        return float(next(csv.DictReader(self.bench.output().decode().splitlines()))["rps"])


@contextlib.contextmanager
def daemon(bench: Bench) -> Iterator[Daemon]:
    server = Daemon(bench)
    with server.running(bench.programs / "nextsymd", "--listen", server.direct,
                        "--listen", server.endpoint, "--state", server.folder / "state",
                        "--config", "/dev/null"):
        yield server


@contextlib.contextmanager
def echo(bench: Bench) -> Iterator[Server]:
    server = Server(bench)
    with server.running(bench.drivers / "echo", server.endpoint):
        yield server


@contextlib.contextmanager
def redis(bench: Bench) -> Iterator[Redis | None]:
    """None if Redis is missing. It keeps nothing on disk, and has no TCP port."""
    if not all(map(shutil.which, ("redis-server", "redis-cli", "redis-benchmark"))):
        yield None
        return
    server = Redis(bench)
    with server.running("redis-server", "--port", 0, "--unixsocket", server.socket,
                        "--save", "", "--dir", server.folder):
        yield server
