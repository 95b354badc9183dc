"""nextsym-bridge, between real NATS servers and real daemons."""
import collections
import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from cluster import Cluster, free_ports
from harness import BUILD, PATIENCE, Refusal, Service, run
from probes import next_line, running, wait_until
from relay import Relay

BRIDGE = BUILD / "bin/nextsym-bridge"
pytestmark = pytest.mark.skipif(
    not (BRIDGE.exists() and Path("/usr/sbin/nats-server").exists() or os.environ.get("CI")),
    reason="it needs libnats-dev and nats-server")


@pytest.fixture
def nats(tmp_path):
    with Cluster(tmp_path, 1) as single:
        single.create("s")
        yield single


def command(urls, service, subject, *options):
    return [BRIDGE, "--nats", urls, "--connect", service.endpoint, "-m", "m", *options, subject]


def drain(urls, service, *options, subject="s.>", status=0):
    done = subprocess.run(command(urls, service, subject, "--drain", *options),
                          capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == status, done.stderr
    return done.stderr


def observed(client):
    with contextlib.suppress(Refusal):
        return client.info(model="m")["observed"]
    return 0


class Bridge:
    """Started again if it finds the cluster down, as its unit would be."""

    def __init__(self, arguments):
        self.arguments = arguments
        self.process = subprocess.Popen(arguments)

    def revive(self):
        if self.process.poll() is not None:
            assert self.process.returncode in (1, -9)
            self.process = subprocess.Popen(self.arguments)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Partition:
    def __init__(self, cluster, folder, number, stack):
        folder.mkdir()
        self.subject, self.symbols, self.service = f"s.{number}", 0, Service(folder)
        self.client = self.service.start()
        stack.callback(self.service.stop)
        self.bridge = Bridge(command(cluster.urls, self.service, self.subject))
        stack.callback(self.bridge.kill)

    def reach(self, symbols):
        wait_until(lambda: self.bridge.revive() or observed(self.client) >= symbols)


def test_merged_counts_survive_the_loss_of_a_node_a_bridge_and_a_daemon(service, client, tmp_path):
    rng, pairs = random.Random(1), collections.Counter()

    def publish():
        """Returns while the bridges are still at work on the first of these messages."""
        messages = []
        for _ in range(2000):
            part, words = rng.choice(parts), rng.choices("abcdefghij", k=rng.randint(1, 40))
            pairs.update(zip(words, words[1:]))
            part.symbols += len(words)
            messages.append((part.subject, " ".join(words).encode()))
        cluster.publish(messages)

    with Cluster(tmp_path, 3) as cluster, contextlib.ExitStack() as stack:
        cluster.create("s")
        parts = [Partition(cluster, service.folder / str(n), n, stack) for n in range(2)]
        publish()
        for part in parts:
            part.reach(1)

        leader = cluster.leader("s")
        publish()
        cluster.kill(leader)
        publish()
        for part in parts:
            part.reach(part.symbols)
        cluster.start(leader)

        publish()
        parts[0].bridge.kill()
        publish()
        parts[1].service.kill()
        parts[0].bridge.revive()
        publish()
        parts[1].client = parts[1].service.start()
        for part in parts:
            part.reach(part.symbols)
            exported = run("export", "--connect", part.service.endpoint, "-m", "m").stdout
            run("merge", "--connect", service.endpoint, "-m", "m", stdin=exported)

    assert observed(client) == sum(part.symbols for part in parts)
    assert pairs == {(x, y): n for x in "abcdefghij" for y, n in client.successors("m", x).items()}


def test_two_bridges_on_one_subject_count_nothing_twice(nats, service, client):
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            stack.callback(Bridge(command(nats.urls, service, "s.>")).kill)
        for _ in range(20):
            nats.publish([("s.0", b"a b")] * 200)
        drain(nats.urls, service)
    assert client.successors("m", "a") == {"b": 4000}


@pytest.mark.parametrize("tokens, between", [("symbols", " "), ("words", " "), ("lines", "\n"),
                                             ("chars", "")])
def test_a_message_is_whole_sequences(nats, service, client, tokens, between):
    text = f"a{between}b".encode()
    nats.publish([("s.0", payload) for payload in (text, b"", b"\xef\xbb\xbf" + text, text)])
    with contextlib.ExitStack() as stack:
        bridge = Bridge(command(nats.urls, service, "s.>", "--tokens", tokens))
        stack.callback(bridge.kill)
        wait_until(lambda: bridge.revive() or observed(client) >= 6)
    assert client.successors("m", "a") == {"b": 3} and client.successors("m", "b") == {}


def test_a_logs_sequence_runs_across_messages(nats, service, client):
    nats.publish([("s.0", b"door opened\n"), ("s.0", b"light on")])
    drain(nats.urls, service, "--tokens", "log")
    nats.publish([("s.0", b"door opened")])
    drain(nats.urls, service)
    assert client.successors("m", "door opened") == {"light on": 1}
    assert client.successors("m", "light on") == {"door opened": 1}


def test_a_bad_message_is_named_and_the_rest_learned(nats, service, client):
    nats.publish([("s.0", b"a \xff" if seq in (7, 50) else b"a b") for seq in range(1, 51)])
    notes = drain(nats.urls, service).splitlines()
    assert len(notes) == 2 and "message 7:" in notes[0] and "message 50:" in notes[1]
    assert client.successors("m", "a") == {"b": 48}


def test_a_stream_that_lost_messages_is_noticed(nats, service, client):
    nats.publish([("s.0", b"a b")] * 2)
    drain(nats.urls, service)
    nats.publish([("s.0", b"a b")] * 3)
    nats.ask("STREAM.PURGE.s")
    assert "dropped messages 3 to 5" in drain(nats.urls, service)
    nats.ask("STREAM.DELETE.s")
    nats.create("s")
    for _ in range(2):  # shorter than the old stream, and then longer
        assert "--producer" in drain(nats.urls, service, status=2)
        nats.publish([("s.0", b"a c")] * 3)
    assert client.successors("m", "a") == {"b": 2}


@pytest.mark.parametrize("kept, status, words", [(-1, 2, "made anew"), (10, 0, "messages 1 to 60")])
def test_a_partitioned_stream_that_was_made_anew_is_noticed(nats, service, client, kept, status,
                                                            words):
    nats.publish([("s.0", b"a b")] * 50)
    drain(nats.urls, service, subject="s.0")
    nats.ask("STREAM.DELETE.s")
    nats.create("s", max_msgs=kept)
    nats.publish([("s.0", b"a c")] * 49 + [("s.1", b"x")] + [("s.0", b"a c")] * 20)
    assert words in drain(nats.urls, service, subject="s.0", status=status)


@pytest.mark.parametrize("later", [0, 3])
def test_a_purge_of_the_subject_is_reported(nats, service, client, later):
    nats.publish([("s.1", b"x"), ("s.0", b"a b"), ("s.1", b"x")])
    assert drain(nats.urls, service, subject="s.0") == ""
    nats.publish([("s.0", b"a b"), ("s.1", b"x")] * 5)
    nats.ask("STREAM.PURGE.s", filter="s.0")
    nats.publish([("s.0", b"a b")] * later)
    assert "messages 4 to 12 (5 of them)" in drain(nats.urls, service, subject="s.0")
    assert client.successors("m", "a") == {"b": 1 + later}


def test_messages_dropped_ahead_of_a_running_bridge_are_reported(nats, service, client):
    payload = b"a b" + b" " * 100_000
    nats.publish([("s.0", payload)])
    with running(*command(nats.urls, service, "s.>"), stderr=subprocess.PIPE) as bridge:
        wait_until(lambda: observed(client))
        bridge.send_signal(signal.SIGSTOP)
        nats.publish([("s.0", payload)] * 300)  # more than flow control lets through
        nats.ask("STREAM.PURGE.s", seq=300)
        bridge.send_signal(signal.SIGCONT)
        lost = wait_until(lambda: re.search(rb"to 299 \((\d+) of", next_line(bridge.stderr)))
        wait_until(lambda: observed(client) == 2 * (301 - int(lost[1])))


@pytest.mark.parametrize("retention", ["interest", "workqueue"])
def test_a_stream_that_drops_unread_messages_is_refused(nats, service, client, retention):
    nats.create("t", retention=retention)
    assert "retention by limits" in drain(nats.urls, service, subject="t.>", status=2)


def test_a_cut_tls_handshake_is_tried_again(service, client, tmp_path):
    certificate, key = tmp_path / "certificate", tmp_path / "key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key,
                    "-out", certificate, "-subj", "/CN=localhost",
                    "-addext", "subjectAltName=DNS:localhost"], check=True, capture_output=True)
    with Cluster(tmp_path, 1) as plain:
        plain.create("s")
        plain.publish([("s.0", b"a b")])
    with Cluster(tmp_path, 1, "--tls", f"--tlscert={certificate}", f"--tlskey={key}") as secure, \
            Relay(secure.ports[0]) as relay:
        url, trust = f"tls://localhost:{relay.port}", ("--ca", certificate)
        assert "--ca" in drain(url, service, "--ca", tmp_path / "missing", status=2)
        relay.cutting = True
        wait_until(lambda: "SSL" in drain(url, service, *trust, status=1))
        relay.cutting = False
        with running(*command(url, service, "s.>", *trust), stderr=subprocess.PIPE) as bridge:
            wait_until(lambda: observed(client))
            relay.cutting = True
            wait_until(lambda: b"SSL" in next_line(bridge.stderr) or bridge.poll())
            relay.cutting = False
            wait_until(lambda: b"going again" in next_line(bridge.stderr) or bridge.poll())
            assert bridge.poll() is None


def test_a_full_daemon_is_waited_for_and_a_new_one_learns_it_all(nats, service):
    config = service.folder / "conf"
    config.write_text("max-memory = 1M")
    client = service.start("--config", config)
    nats.publish([("s.0", " ".join(f"w{n}.{i}" for i in range(100)).encode()) for n in range(500)])
    with running(*command(nats.urls, service, "s.>"), stderr=subprocess.PIPE) as bridge:
        assert b"trying again" in next_line(bridge.stderr) and observed(client) < 50_000
        config.write_text("max-memory = 1G")
        service.process.send_signal(signal.SIGHUP)
        wait_until(lambda: observed(client) == 50_000)
    service.stop()
    shutil.rmtree(service.state)
    client = service.start()
    drain(nats.urls, service)
    assert observed(client) == 50_000


def test_mistakes_end_it_at_once(nats, service, client):
    nowhere = f"nats://127.0.0.1:{free_ports(1)[0]}"
    assert "--nats" in drain(nowhere, service, status=1)
    assert "stream" in drain(nats.urls, service, subject="other", status=1)
    assert "--tokens symbols" in drain(nats.urls, service, "--tokens", "words", status=2)
    assert "--help" in drain(nats.urls, service, "--wrong", status=2)
