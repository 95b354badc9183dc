"""A private daemon, and ways to reach it: by pyzmq, and by the command line."""
import json
import os
import subprocess
import time
from pathlib import Path

import msgpack
import pytest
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


def packed_array(array):
    """A numpy array as the protocol packs it, by its dtype."""
    if array.dtype.kind != "f":
        return msgpack.ExtType(array.dtype.itemsize, array.tobytes())
    width = array.shape[1] if array.ndim > 1 else 1
    return msgpack.ExtType(9, width.to_bytes(4, "little") + array.astype("<f8").tobytes())


def hmmlearn_python():
    """A Python that has hmmlearn. Without one the test is skipped, but in CI it fails."""
    if not os.environ.get("HMMLEARN_PYTHON"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("HMMLEARN_PYTHON names no Python that has hmmlearn")
    return os.environ["HMMLEARN_PYTHON"]


def hmmlearn_answers(cases):
    """What hmmlearn makes of the cases that hmmlearn_answers.py describes."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    return json.loads(subprocess.check_output(
        [hmmlearn_python(), ROOT / "tests/e2e/hmmlearn_answers.py"], input=json.dumps(cases),
        text=True, timeout=PATIENCE, env=environment))
