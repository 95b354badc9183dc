"""A private daemon, and ways to reach it: by pyzmq, and by the command line."""
import json
import os
import subprocess
import time
from pathlib import Path

import msgpack
import zmq

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NEXTSYM_BUILD", ROOT / "build")).resolve()
NEXTSYM, NEXTSYMD = BUILD / "bin/nextsym", BUILD / "bin/nextsymd"
PATIENCE = 120  # seconds; only a hang should reach it, even under a sanitizer


class Refusal(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.error, self.code, self.message = error, error["code"], error["message"]


class Connection:
    """Each op is a method, as in `client.observe(model="m", text="a b")`. Errors raise Refusal."""

    def __init__(self, endpoint, kind=zmq.DEALER):
        self.socket = zmq.Context.instance().socket(kind)
        self.socket.setsockopt(zmq.LINGER, 0)
        self.socket.setsockopt(zmq.RCVTIMEO, PATIENCE * 1000)
        self.socket.setsockopt(zmq.RECONNECT_IVL, 5)
        self.socket.connect(endpoint)

    def post(self, op, **fields):
        self.socket.send(msgpack.packb(dict(fields, op=op)))

    def collect(self):
        return msgpack.unpackb(self.socket.recv(), strict_map_key=False)

    def call(self, op, **fields):
        self.post(op, **fields)
        reply = self.collect()
        if not reply["ok"]:
            raise Refusal(reply["error"])
        return reply

    def __getattr__(self, op):
        return lambda **fields: self.call(op, **fields)

    def ranking(self, model, k=10_000, **fields):
        """{symbol: p} from `predict`."""
        found = self.predict(model=model, k=k, **fields)["predictions"]
        return {each["symbol"]: each["p"] for each in found}

    def successors(self, model, symbol):
        """{symbol: count} from `counts`."""
        found = self.counts(model=model, symbol=symbol)["next"]
        return {each["symbol"]: each["count"] for each in found}


class Service:
    """One daemon at a time, on a socket and a state folder of its own."""

    def __init__(self, folder):
        self.folder, self.state = folder, folder / "state"
        self.endpoint = f"ipc://{folder}/socket"
        self.program = NEXTSYMD
        self.process, self.connections = None, []

    def arguments(self, *options):
        return [self.program, "--listen", self.endpoint, "--state", self.state, *options]

    def connect(self, kind=zmq.DEALER):
        connection = Connection(self.endpoint, kind)
        self.connections.append(connection)
        return connection

    def start(self, *options, **popen):
        """Gives a connection as soon as the daemon is up."""
        self.process = subprocess.Popen(self.arguments(*options), **popen)
        connection = self.connect()
        connection.post("ping")
        give_up = time.monotonic() + PATIENCE
        while not connection.socket.poll(20):
            if self.process.poll() is not None or time.monotonic() > give_up:
                raise RuntimeError(f"the daemon is not up; its status is {self.process.poll()}")
        connection.collect()
        return connection

    def disconnect(self):
        while self.connections:
            self.connections.pop().socket.close()

    def stop(self):
        """By SIGTERM. It must leave cleanly, which under a sanitizer also means with no leak."""
        self.disconnect()
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.disconnect()

    def stored(self):
        """All the bytes in the state folder."""
        return b"".join(path.read_bytes() for path in self.state.rglob("*") if path.is_file())


def run(*arguments, stdin=b"", status=0, **options):
    """Runs `nextsym`, checks its exit status, and gives the finished process."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([NEXTSYM, *map(str, arguments)], input=data, capture_output=True,
                          timeout=PATIENCE, **options)
    assert done.returncode == status, done.stderr
    return done


def table(done):
    """The cells of its tab-separated output, without the empty lines."""
    return [line.split("\t") for line in done.stdout.decode().split("\n") if line]


def json_lines(done):
    return list(map(json.loads, done.stdout.splitlines()))
