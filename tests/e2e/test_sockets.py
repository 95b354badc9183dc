"""Who may reach the daemon, and the sockets for lines in and alerts out."""
import contextlib
import ctypes
import grp
import os
import signal
import socket
import stat
import subprocess

import msgpack
import pytest
import zmq
import zmq.auth
import zmq.utils.monitor
from harness import NEXTSYMD, PATIENCE, run
from probes import failed_start, wait_until


@contextlib.contextmanager
def peer(kind, endpoint, **options):
    with zmq.Context.instance().socket(kind) as opened:
        opened.linger, opened.rcvtimeo = 0, PATIENCE * 1000
        for name, value in options.items():
            setattr(opened, name, value)
        opened.connect(endpoint)
        yield opened


def test_a_second_daemon_takes_nothing(service, client):
    other = service.folder / "other"
    assert "in use" in failed_start([NEXTSYMD, "--listen", service.endpoint, "--state", other])
    assert "in use" in failed_start([NEXTSYMD, "--listen", f"ipc://{other}", "--state",
                                     service.state])
    assert not other.exists() and service.connect().ping()["ok"]


def test_a_file_or_another_programs_socket_is_left_alone(service):
    path = service.folder / "socket"
    path.write_text("mine")
    assert "not a socket" in failed_start(service.arguments()) and path.read_text() == "mine"
    path.unlink()
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(path))
        other.listen()
        assert "in use" in failed_start(service.arguments())
    service.start()
    service.stop()
    assert os.listdir(service.folder) == ["state"]


@pytest.mark.parametrize("option, prefix", [("--listen", ""), ("--events", ""), ("--pull", "m=")])
@pytest.mark.parametrize("endpoint, words", [
    ("tcp://127.0.0.1:*", "nextsym keygen"), ("ipc://@name", "abstract"),
    ("ipc:///" + "x" * 107, "107 bytes"), ("udp://127.0.0.1:1", "not an endpoint")])
def test_an_unsafe_endpoint_is_refused(service, option, prefix, endpoint, words):
    assert words in failed_start(service.arguments(option, prefix + endpoint, "--check-config"))


def test_a_named_group_may_use_the_socket_but_not_the_state(service):
    service.start("--group", grp.getgrgid(os.getgid()).gr_name)
    assert stat.S_IMODE((service.folder / "socket").stat().st_mode) == 0o660
    assert stat.S_IMODE(service.state.stat().st_mode) == 0o700


def test_czmq_reads_our_certificates_and_we_read_its(service):
    czmq = ctypes.CDLL("libczmq.so.4")
    czmq.zcert_load.restype = czmq.zcert_new.restype = ctypes.c_void_p
    czmq.zcert_secret_txt.restype = ctypes.c_char_p
    ours, theirs = service.folder / "ours", service.folder / "theirs"
    run("keygen", ours)
    assert stat.S_IMODE(os.stat(f"{ours}_secret").st_mode) == 0o600
    secret = czmq.zcert_secret_txt(ctypes.c_void_p(czmq.zcert_load(bytes(ours))))
    assert zmq.auth.load_certificate(ours) == (zmq.curve_public(secret), None)
    assert b"exists" in run("keygen", ours, status=2).stderr
    czmq.zcert_save(ctypes.c_void_p(czmq.zcert_new()), bytes(theirs))
    service.start("--certificate", theirs, "--allow", ours)


def free_endpoint():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def curve_options(folder, name):
    public, secret = zmq.auth.load_certificate(folder / f"{name}_secret")
    return dict(curve_publickey=public, curve_secretkey=secret,
                curve_serverkey=zmq.auth.load_certificate(folder / "server")[0])


def admitted(kind, endpoint, **options):
    with zmq.Context.instance().socket(kind) as opened, opened.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED) as monitor:
        opened.linger, monitor.rcvtimeo = 0, PATIENCE * 1000
        for name, value in options.items():
            setattr(opened, name, value)
        opened.connect(endpoint)
        event = zmq.utils.monitor.recv_monitor_message(monitor)["event"]
        opened.disable_monitor()
        return event == zmq.EVENT_HANDSHAKE_SUCCEEDED


def test_every_tcp_socket_admits_only_allowed_keys(service):
    folder = service.folder
    (folder / "clients").mkdir()
    for name in "server", "clients/friend", "stranger":
        run("keygen", folder / name)
    friend, stranger = curve_options(folder, "clients/friend"), curve_options(folder, "stranger")
    endpoints = {kind: free_endpoint() for kind in (zmq.DEALER, zmq.SUB, zmq.PUSH)}
    service.start("--listen", endpoints[zmq.DEALER], "--listen", f"ipc://{folder}/later",
                  "--events", endpoints[zmq.SUB], "--pull", f"m={endpoints[zmq.PUSH]}",
                  "--certificate", folder / "server", "--allow", folder / "clients")
    for kind, endpoint in endpoints.items():
        assert admitted(kind, endpoint, **friend)
        assert not admitted(kind, endpoint, **stranger) and not admitted(kind, endpoint)
    assert admitted(zmq.DEALER, f"ipc://{folder}/later")
    with peer(zmq.REQ, endpoints[zmq.DEALER], **friend) as remote:
        remote.send(msgpack.packb({"op": "list"}))
        assert msgpack.unpackb(remote.recv())["models"] == ["m"]

    (folder / "clients/friend").unlink()
    (folder / "stranger").rename(folder / "clients/stranger")
    service.process.send_signal(signal.SIGHUP)
    wait_until(lambda: admitted(zmq.DEALER, endpoints[zmq.DEALER], **stranger))
    assert not admitted(zmq.DEALER, endpoints[zmq.DEALER], **friend)


@pytest.mark.parametrize("kind", [zmq.DEALER, zmq.SUB, zmq.PUSH])
def test_a_removed_key_loses_its_connections_and_no_other_does(service, kind):
    folder, endpoint = service.folder, free_endpoint()
    (folder / "clients").mkdir()
    for name in "server", "clients/kept", "clients/removed":
        run("keygen", folder / name)
    option = {zmq.DEALER: "--listen=", zmq.SUB: "--events=", zmq.PUSH: "--pull=m="}[kind]
    client = service.start(option + endpoint, "--certificate", folder / "server",
                           "--allow", folder / "clients")
    client.create(model="m", tokens="log")
    client.observe(model="m", text="all is well", accept=True)

    def speak(remote):
        if kind == zmq.SUB:
            remote.subscribe(b"")
        else:
            remote.send(msgpack.packb({"op": "ping"}) if kind == zmq.DEALER else b"all is well")

    def use(remote):
        before = client.info(model="m")["observed"]
        speak(remote)
        wait_until(lambda: client.observe(model="m", text="fire", all=True, learn=False) and (
            client.info(model="m")["observed"] > before if kind == zmq.PUSH else remote.poll(50)))

    with contextlib.ExitStack() as stack:
        def connect(name):
            remote = stack.enter_context(zmq.Context.instance().socket(kind))
            monitor = stack.enter_context(remote.get_monitor_socket(
                zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED))
            stack.callback(remote.disable_monitor)
            for setting, value in dict(curve_options(folder, name), linger=0).items():
                setattr(remote, setting, value)
            remote.connect(endpoint)
            assert monitor.poll(PATIENCE * 1000) and monitor.recv_multipart()
            return remote, monitor

        kept, kept_monitor = connect("clients/kept")
        removed, removed_monitor = connect("clients/removed")
        silent, silent_monitor = connect("clients/removed")
        use(kept)
        use(removed)
        (folder / "clients/removed").unlink()
        service.process.send_signal(signal.SIGHUP)
        assert removed_monitor.poll(PATIENCE * 1000)
        before = client.info(model="m")["observed"]
        speak(silent)
        assert silent_monitor.poll(PATIENCE * 1000)
        assert client.info(model="m")["observed"] == before
        use(kept)
        assert not kept_monitor.poll(0) and (kind == zmq.PUSH or not silent.poll(0))


def test_a_bad_pulled_line_is_counted_and_costs_no_other(service):
    service.start().create(model="m", states=0)
    service.stop()
    endpoint = f"ipc://{service.folder}/pull"
    client = service.start("--pull", f"m={endpoint}", stderr=subprocess.PIPE)
    with peer(zmq.PUSH, endpoint) as pusher:
        for number in range(3000):
            pusher.send(b"private \xff" if number % 1000 == 500 else b"a b" + b"\n" * (number % 2))
        wait_until(lambda: client.info(model="m")["observed"] == 2 * 2997)
        assert client.stats()["refused_lines"] == 3
        client.drop(model="m")
        pusher.send(b"the model comes back")
        wait_until(lambda: client.list()["models"])
    assert client.info(model="m")["tokens"] == "log"
    service.stop()
    log = service.process.stderr.read()
    assert b"refused 1 line" in log and b"bad_request" in log and b"private" not in log


def test_alerts_are_published_in_numbered_order(service):
    endpoint = f"ipc://{service.folder}/events"
    client = service.start("--events", endpoint)
    client.create(model="m", tokens="log")
    client.observe(model="m", text="job started\njob finished\n" * 1000)
    novelties = (f"disk {'very ' * n}broken\n" for n in range(200))
    with peer(zmq.SUB, endpoint, subscribe=b"m") as subscriber:
        while not subscriber.poll(50):
            client.observe(model="m", text=next(novelties), all=True)
        client.observe(model="m", text="the kernel has panicked\n")
        alerts = []
        while not alerts or "panicked" not in alerts[-1]["text"]:
            model, alert = subscriber.recv_multipart()
            alerts.append(msgpack.unpackb(alert))
    assert model == b"m"
    assert [alert["seq"] - alerts[0]["seq"] for alert in alerts] == list(range(len(alerts)))
