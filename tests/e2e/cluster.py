"""A private JetStream cluster of nats-server processes on loopback, and enough of a client."""
import contextlib
import json
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

PATIENCE = 120  # seconds
Reply = dict[str, Any]
Message = tuple[str, bytes, bytes]  # subject, headers, payload


def free_ports(count: int) -> list[int]:
    """Below the range that the kernel gives out, so that no connection takes one meanwhile."""
    ports = []
    for port in range(20_000 + time.time_ns() // 1000 % 10_000, 32_000):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.append(port)
        if len(ports) == count:
            break
    return ports


class Cluster:
    def __init__(self, folder: Path, size: int, *options: str) -> None:
        ports = free_ports(2 * size)
        self.folder, self.ports, self.routes = folder, ports[:size], ports[size:]
        self.urls = ",".join(f"nats://127.0.0.1:{port}" for port in self.ports)
        self.options = options
        self.nodes: dict[int, subprocess.Popen[bytes]] = {}
        for node in range(size):
            self.start(node)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        for node in list(self.nodes):
            self.kill(node)

    def start(self, node: int) -> None:
        routes = [f"nats://127.0.0.1:{port}" for port in self.routes]
        options = ["--cluster_name", "test", "--cluster", routes[node],
                   "--routes", ",".join(routes)] if len(routes) > 1 else []
        self.nodes[node] = subprocess.Popen(
            ["/usr/sbin/nats-server", "--name", str(node), "--addr", "127.0.0.1",
             "--port", str(self.ports[node]), "--jetstream", "--store_dir", self.folder / str(node),
             "--log", self.folder / f"{node}.log", *options, *self.options])

    def kill(self, node: int) -> None:
        process = self.nodes.pop(node)
        process.kill()
        process.wait()

    def exchange(self, messages: list[Message]) -> dict[int, Reply]:
        """Sends each, and gives the JSON replies that came in time."""
        inbox = time.time_ns()
        frames = [b'CONNECT {"verbose":false,"headers":true,"no_responders":true}\r\n',
                  b"SUB reply.%d.* 1\r\n" % inbox]
        for index, (subject, headers, payload) in enumerate(messages):
            head = b"NATS/1.0\r\n%b\r\n" % headers
            frames.append(b"HPUB %b reply.%d.%d %d %d\r\n%b%b\r\n" % (
                subject.encode(), inbox, index, len(head), len(head + payload), head, payload))
        replies: dict[int, Reply] = {}
        address = ("127.0.0.1", self.ports[min(self.nodes)])
        with contextlib.suppress(OSError), socket.create_connection(address, 3) as connection:
            connection.sendall(b"".join(frames))
            with connection.makefile("rb") as reader:
                while len(replies) < len(messages) and (words := reader.readline().split()):
                    if words[0] in (b"MSG", b"HMSG"):
                        body = reader.read(int(words[-1]) + 2)
                        reply = json.loads(body) if words[0] == b"MSG" else {"error": body}
                        replies[int(words[1].rsplit(b".", 1)[1])] = reply
        return replies

    def insist(self, messages: list[Message]) -> Reply:
        """Repeats each until it succeeds, as an election may be going on. Gives the last reply."""
        give_up = time.monotonic() + PATIENCE
        while True:
            replies = self.exchange(messages)
            failed = [i for i in range(len(messages)) if "error" in replies.get(i, ["error"])]
            if not failed:
                return replies[len(messages) - 1]
            assert time.monotonic() < give_up, replies.get(failed[0])
            messages = [messages[i] for i in failed]
            time.sleep(0.2)

    def ask(self, what: str, **fields: object) -> Reply:
        return self.insist([(f"$JS.API.{what}", b"", json.dumps(fields).encode())])

    def create(self, stream: str, **settings: object) -> None:
        self.ask(f"STREAM.CREATE.{stream}", name=stream, subjects=[f"{stream}.>"],
                 num_replicas=len(self.ports), duplicate_window=3600 * 10**9, **settings)

    def leader(self, stream: str) -> int:
        give_up = time.monotonic() + PATIENCE
        while not (name := self.ask(f"STREAM.INFO.{stream}")["cluster"].get("leader")):
            assert time.monotonic() < give_up
        return int(name)

    def publish(self, messages: list[tuple[str, bytes]]) -> None:
        """Stores each (subject, payload) once: an id lets the stream drop repeats."""
        batch = time.time_ns()
        stamped = [(subject, b"Nats-Msg-Id: %d.%d\r\n" % (batch, index), payload)
                   for index, (subject, payload) in enumerate(messages)]
        for at in range(0, len(stamped), 2000):
            self.insist(stamped[at:at + 2000])
