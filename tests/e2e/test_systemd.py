"""The units, and the daemon's side of systemd's protocols, with no running systemd."""
import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess

import pytest
import zmq
from harness import NEXTSYMD, PATIENCE, ROOT, run
from probes import sanitized, wait_until


def install_units(source, folder):
    service = (ROOT / source / "nextsym.service.in").read_text()
    (folder / "nextsym.service").write_text(
        service.replace("@CMAKE_INSTALL_FULL_BINDIR@", str(NEXTSYMD.parent)))
    (folder / "nextsym.socket").write_text((ROOT / source / "nextsym.socket").read_text())
    return [folder / "nextsym.service", folder / "nextsym.socket"]


def analyze(*arguments, env=None):
    done = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source, scope", [("systemd", "--system"), ("systemd/user", "--user")])
def test_the_units_are_sound(tmp_path, source, scope):
    units = install_units(source, tmp_path)
    if scope == "--system":
        (tmp_path / "nextsym.service.d").mkdir()
        (tmp_path / "nextsym.service.d/tcp.conf").symlink_to(ROOT / "systemd/tcp.conf")
    analyze("verify", scope, "--man=no", "--recursive-errors=no", *units,
            env=dict(os.environ, XDG_RUNTIME_DIR=str(tmp_path)))


def test_the_system_unit_is_confined(tmp_path):
    unit, _ = install_units("systemd", tmp_path)
    verdict = analyze("security", "--offline=true", unit)
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", verdict)[1]) <= 0.5


@contextlib.contextmanager
def manager(service):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(service.folder / "notify"))
        listener.settimeout(PATIENCE)
        yield listener, dict(os.environ, NOTIFY_SOCKET=listener.getsockname())


def hear(listener, line):
    """Gives all the lines up to this one."""
    heard = []
    while line not in heard:
        heard += listener.recv(4096).decode().split("\n")
    return heard


def test_the_manager_hears_of_each_stage(service):
    with manager(service) as (listener, environment), open(service.folder / "log", "w+") as log:
        about = os.fstat(log.fileno())
        environment.update(WATCHDOG_USEC="900000", JOURNAL_STREAM=f"{about.st_dev}:{about.st_ino}")
        service.start(env=environment, stderr=log)
        assert hear(listener, "READY=1") == ["STATUS=Recovering", "READY=1", "STATUS=Serving"]
        hear(listener, "WATCHDOG=1")
        hear(listener, "WATCHDOG=1")
        service.process.send_signal(signal.SIGHUP)
        assert "RELOADING=1" in hear(listener, "READY=1")
        service.stop()
        hear(listener, "STOPPING=1")
    assert (service.folder / "log").read_text().startswith("<6>listening on")


def activate(service, paths, *options):
    listen = [f"--listen={path}" for path in paths]
    service.process = subprocess.Popen(
        ["systemd-socket-activate", *listen, NEXTSYMD, "--state", service.state, *options],
        stderr=subprocess.PIPE)
    for _ in paths:
        assert b"Listening" in service.process.stderr.readline()


def test_a_request_activates_the_daemon_and_the_sockets_outlive_it(service):
    main, pull, own = (service.folder / name for name in ("socket", "pull", "own"))
    activate(service, [main, pull], "--pull", f"m=ipc://{pull}", "--listen", f"ipc://{own}")
    client = service.connect()
    assert client.list()["models"] == ["m"] and own.exists()
    with zmq.Context.instance().socket(zmq.PUSH) as pusher:
        pusher.connect(f"ipc://{pull}")
        pusher.send(b"one line")
        wait_until(lambda: client.info(model="m")["observed"])
    service.stop()
    assert main.exists() and pull.exists() and not own.exists()


@pytest.mark.parametrize("mode", [0o600, 0o660])
def test_the_daemons_sockets_are_as_open_as_the_one_from_systemd(service, mode):
    main, events = service.folder / "socket", service.folder / "events"
    activate(service, [main], "--events", f"ipc://{events}")
    main.chmod(mode)
    service.connect().ping()
    assert events.stat().st_mode & 0o777 == mode


@pytest.mark.skipif(os.geteuid() != 0, reason="it acts as other users")
def test_a_group_that_the_daemon_is_not_in_gets_its_sockets(service):
    def may_write(group):
        return subprocess.run(["test", "-w", service.folder / "socket"], user=1, group=group,
                              extra_groups=[]).returncode == 0

    service.folder.chmod(0o777)
    service.start("--group", "adm", user="nobody", group="nogroup", extra_groups=[],
                  executable=shutil.copy(NEXTSYMD, service.folder))
    assert may_write("adm") and not may_write("nogroup") and not may_write("daemon")


@pytest.mark.parametrize("family, words", [
    (socket.AF_UNIX, b"abstract"), (socket.AF_INET, b"CURVE")])
def test_an_unsafe_socket_from_systemd_is_refused(service, family, words):
    with socket.socket(family) as spare:
        spare.bind(f"\0{service.folder}" if family == socket.AF_UNIX else ("127.0.0.1", 0))
        address = spare.getsockname()
    name = f"@{service.folder}" if family == socket.AF_UNIX else "%s:%d" % address
    activate(service, [name])
    with socket.socket(family) as visitor:
        visitor.connect(address)
        assert service.process.wait(PATIENCE) == 1 and words in service.process.stderr.read()


def expand(name):
    if not name.startswith("@"):
        return {name}
    members = [line.strip() for line in analyze("syscall-filter", name).splitlines()[1:]]
    return set().union(*(expand(each) for each in members if each and not each.startswith("#")))


def allowed_calls(unit):
    allowed = set()
    for denied, names in re.findall(r"^SystemCallFilter=(~?)(.*)", unit, re.M):
        calls = set().union(*map(expand, names.split()))
        allowed = allowed - calls if denied else allowed | calls
    return allowed


@pytest.mark.skipif(sanitized(), reason="a sanitizer makes system calls of its own")
def test_the_filter_allows_every_system_call_that_the_daemon_makes(service):
    folder, trace = service.folder, service.folder / "trace"
    run("keygen", folder / "key")
    command = service.arguments(
        "--listen", "tcp://127.0.0.1:*", "--certificate", folder / "key", "--allow", folder / "key",
        "--pull", f"log=ipc://{folder}/pull", "--events", f"ipc://{folder}/events")
    client = service.start()
    client.create(model="m")
    client.observe(model="m", text="a b", sync=False)
    service.kill()
    with manager(service) as (listener, environment):
        service.process = subprocess.Popen(["strace", "-fo", trace, *command], env=environment)
        client = service.connect()
        client.observe(model="m", symbols=list(range(50_000)))
        client.fit(model="m", sequences=[["a", "b"] * 10_000])
        client.chain(model="m")
        client.forget(model="m", symbols=["a"])
        daemon = int(trace.read_text().split(maxsplit=1)[0])
        os.kill(daemon, signal.SIGHUP)
        hear(listener, "RELOADING=1")
        os.kill(daemon, signal.SIGTERM)
        assert service.process.wait(PATIENCE) == 0
    made = set(re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.M))
    assert {"fdatasync", "close_range", "accept4", "wait4"} <= made
    for unit in ROOT.glob("systemd/**/nextsym.service.in"):
        assert made - allowed_calls(unit.read_text()) == set(), unit
