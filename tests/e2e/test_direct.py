"""The direct socket: framing, back-pressure, and the library's use of it."""
import os
import socket
import stat
import subprocess
import threading

import msgpack
import pytest
from harness import NEXTSYM, NEXTSYMD, PATIENCE, run, table
from probes import wait_until


def framed(op, **fields):
    packed = msgpack.packb(dict(fields, op=op))
    return len(packed).to_bytes(4, "big") + packed


class Direct:
    def __init__(self, service):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(service.folder / "direct"))
        self.replies = self.socket.makefile("rb")

    def collect(self):
        return msgpack.unpackb(self.replies.read(int.from_bytes(self.replies.read(4), "big")))

    def close(self):
        self.replies.close()
        self.socket.close()


def start(service, *options):
    return service.start("--listen", f"unix://{service.folder}/direct", *options)


@pytest.fixture
def client(service):
    client = start(service)
    client.create(model="m", states=0)
    return client


@pytest.mark.parametrize("piece", [1, 97, 1 << 20])
def test_requests_may_be_cut_anywhere(service, client, piece):
    direct = Direct(service)
    stream = b"".join(framed("observe", id=n, model="m", text="a b", sync=False)
                      for n in range(200))
    for at in range(0, len(stream), piece):
        direct.socket.sendall(stream[at:at + piece])
    assert [direct.collect()["id"] for _ in range(200)] == list(range(200))
    assert client.successors("m", "a") == {"b": 200}
    assert stat.S_IMODE((service.folder / "direct").stat().st_mode) == 0o600


def test_large_and_small_replies_come_whole_and_in_order(service, client):
    client.observe(model="m", text="a a a")
    lengths = [1, 300_000, 2, 100_000, 100_000, 1_000_000, 1_000_000, 3]
    direct = Direct(service)
    direct.socket.sendall(b"".join(framed("generate", model="m", using="bigram", length=length)
                                   for length in lengths))
    for length in lengths:
        assert direct.collect()["symbols"] == ["a"] * length


def test_bad_frames_are_refused_and_the_connection_goes_on(service, client):
    direct, size = Direct(service), (8 << 20) + 1
    direct.socket.sendall(size.to_bytes(4, "big"))
    assert direct.collect()["error"]["code"] == "too_large"
    direct.socket.sendall(bytes(size) + bytes(4) + b"\0\0\0\1\xc1" + framed("ping", id=1))
    assert [direct.collect()["error"]["code"] for _ in range(2)] == ["bad_request"] * 2
    assert direct.collect()["id"] == 1


def test_a_client_may_close_its_side_and_wait_or_just_leave(service, client):
    waits, leaves = Direct(service), Direct(service)
    for each in waits, leaves:
        each.socket.sendall(framed("observe", model="m", text="a b") * 50 + b"\0\0\0\x09cut")
    waits.socket.shutdown(socket.SHUT_WR)
    leaves.close()
    assert all(waits.collect()["ok"] for _ in range(50)) and waits.replies.read() == b""
    wait_until(lambda: client.successors("m", "a") == {"b": 100})
    wait_until(lambda: client.stats()["connections"] == 1)


def test_a_client_that_reads_late_is_slowed_and_loses_nothing(service, client):
    direct, request = Direct(service), framed("observe", id=bytes(1 << 20), model="m", text="a")
    sender = threading.Thread(target=lambda: [direct.socket.sendall(request) for _ in range(100)])
    sender.start()
    wait_until(lambda: client.info(model="m")["observed"] >= 15)
    sender.join(0.3)
    assert sender.is_alive() and client.info(model="m")["observed"] < 25
    assert all(direct.collect()["ok"] for _ in range(100))
    sender.join()
    assert client.info(model="m")["observed"] == 100 and client.stats()["dropped_requests"] == 0


def test_the_work_of_a_client_that_has_gone_ends(service, client):
    client.create(model="slow", states=64)
    client.observe(model="slow", text="a b c d")
    direct, before = Direct(service), client.stats()
    direct.socket.sendall(framed("fit", model="slow", sequences=[list("abcd") * 50_000],
                                 iterations=10_000))
    wait_until(lambda: client.stats()["memory_bytes"] > before["memory_bytes"])
    direct.close()
    wait_until(lambda: client.stats()["errors"] > before["errors"])
    wait_until(lambda: client.stats()["connections"] == 1)


def test_the_command_line_counts_exactly_once_across_kills(service, client):
    endpoint, line = f"unix://{service.folder}/direct", b"a b c d e f g h\n" * 20_000
    command = subprocess.Popen([NEXTSYM, "learn", "-m", "m", "--connect", endpoint],
                               stdin=subprocess.PIPE)
    for round in range(1, 5):
        command.stdin.write(line * 3)
        command.stdin.flush()
        wait_until(lambda: client.info(model="m")["observed"] > (3 * round - 3) * 160_000)
        service.kill()
        client = start(service)
    command.stdin.close()
    assert command.wait(PATIENCE) == 0
    assert table(run("counts", "-m", "m", "--connect", endpoint, "a")) == [["b", "240000"]]


def test_by_default_both_sockets_are_served_and_the_direct_one_is_used(service):
    environment = dict(os.environ, XDG_RUNTIME_DIR=str(service.folder), HOME=str(service.folder))
    environment.pop("NEXTSYM_ENDPOINT", None)
    sockets = service.folder / "nextsym"
    service.process = subprocess.Popen([NEXTSYMD, "--state", service.state], env=environment)
    wait_until((sockets / "direct").exists)
    (sockets / "socket").rename(sockets / "aside")
    run("create", "-m", "m", env=environment)
    (sockets / "aside").rename(sockets / "socket")
    (sockets / "direct").unlink()
    assert table(run("list", env=environment)) == [["m"]]


def test_only_requests_are_served_on_it(service):
    done = subprocess.run(service.arguments("--events", f"unix://{service.folder}/events"),
                          capture_output=True)
    assert done.returncode == 2 and b"serves only requests" in done.stderr
