"""Real senders of logs, each on files and sockets of its own, and `nextsym subscribe`."""
import contextlib
import json
import select
import shutil
import socket
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import BUILD, NEXTSYM, PATIENCE, ROOT, Refusal, run
from probes import next_line, running, wait_until

STEPS = ["job queued", "job started", "job done"]
RSYSLOGD = shutil.which("rsyslogd", path="/usr/sbin:/sbin")
JOURNAL_REMOTE = Path("/lib/systemd/systemd-journal-remote")
FEEDER = BUILD / "bin/nextsym-journal"

needs_rsyslog = pytest.mark.skipif(not list(Path("/usr/lib").glob("*/rsyslog/omczmq.so")),
                                   reason="needs rsyslog-czmq")
needs_journal = pytest.mark.skipif(not JOURNAL_REMOTE.exists(),
                                   reason="needs systemd-journal-remote")


def counts(client, model):
    with contextlib.suppress(Refusal):
        return {row["template"]: row["count"] for row in client.templates(model=model)["templates"]}


@contextlib.contextmanager
def rsyslog(folder):
    """Runs the example's settings, beside a file that gets every message. Gives a way to log."""
    example = (ROOT / "examples/rsyslog.conf").read_text().replace("/run/nextsym", str(folder))
    (folder / "rsyslog.conf").write_text(f"""
        module(load="imuxsock" SysSock.Use="off")
        input(type="imuxsock" Socket="{folder}/log" RateLimit.Interval="0")
        {example}
        action(type="omfile" file="{folder}/messages")""")
    with running(RSYSLOGD, "-n", "-f", folder / "rsyslog.conf", "-i", "NONE"), \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        wait_until(lambda: sender.connect_ex(str(folder / "log")) == 0)
        sender.settimeout(PATIENCE)
        yield lambda message: sender.send(f"<14>Mar  5 08:00:00 cron[9]: {message}".encode())


@needs_rsyslog
def test_rsyslog_feeds_the_daemon_and_a_subscriber_hears_the_alert(service):
    events = f"ipc://{service.folder}/events"
    client = service.start("--pull", f"m=ipc://{service.folder}/syslog", "--events", events)
    subscribe = [NEXTSYM, "subscribe", "--json", "-m", "m", events]
    with running(*subscribe, stdout=PIPE, stderr=PIPE) as ear, rsyslog(service.folder) as log:
        assert b"subscribed" in next_line(ear.stderr)
        for message in STEPS * 1000 + ["disk on fire"]:
            log(message)
        alert = json.loads(next_line(ear.stdout))
    assert (alert["model"], alert["reason"], alert["seq"]) == ("m", "new_template", 1)
    assert alert["text"].endswith(" cron[9]: disk on fire") and alert["sequence"].endswith(" cron")
    assert [counts(client, "m")[step] for step in STEPS] == [1000] * 3


@needs_rsyslog
def test_a_stopped_daemon_does_not_stall_rsyslog(service):
    messages = service.folder / "messages"
    with rsyslog(service.folder) as log:
        for number in range(30_000):
            log(f"job {number} done")
        wait_until(lambda: messages.exists() and messages.read_text().count("done") == 30_000)
        client = service.start("--pull", f"m=ipc://{service.folder}/syslog")
        wait_until(lambda: (counts(client, "m") or {}).get("job <*> done", 0) > 5000)


def test_subscribe_names_what_is_missing(service):
    assert b"--events" in run("subscribe", f"ipc://{service.folder}/nothing", status=2).stderr


def write_journal(folder, first, messages):
    """Adds a file of entries, numbered from `first`."""
    def field(name, value):
        return name + b"\n" + len(value).to_bytes(8, "little") + value + b"\n"

    entries = b"".join(
        b"__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n" % (2 * 10**15 + n, n)
        + b"_BOOT_ID=%032d\n_HOSTNAME=web\n_COMM=cron\n_PID=9\n" % 1
        + field(b"MESSAGE", message.encode()) + b"\n"
        for n, message in enumerate(messages, first))
    folder.mkdir(exist_ok=True)
    draft = folder.parent / f"{first}.journal"
    subprocess.run([JOURNAL_REMOTE, "--split-mode=none", "-o", draft, "-"], input=entries,
                   check=True, capture_output=True)
    return draft.rename(folder / draft.name)


@needs_journal
def test_the_journal_is_fed_exactly_once_through_crashes_and_rotation(service):
    folder = service.folder / "journal"
    feed = [FEEDER, "--connect", service.endpoint, "--directory", folder]
    oldest = write_journal(folder, 1, STEPS * 5000)
    client = service.start()
    with running(*feed):
        wait_until(lambda: counts(client, "journal"))
    with running(*feed):
        service.kill()
        client = service.start()
    subprocess.run([*feed, "--drain"], check=True)
    oldest.unlink()
    write_journal(folder, 20_000, STEPS)
    with running(*feed):
        wait_until(lambda: counts(client, "journal") == dict.fromkeys(STEPS, 5001))
        write_journal(folder, 30_000, ["it broke\nValueError: no\nagain"])
        wait_until(lambda: len(counts(client, "journal")) > 3)
    subprocess.run([*feed, "--drain"], check=True)
    client.release(model="journal", stream="journal")
    assert counts(client, "journal") == {**dict.fromkeys(STEPS, 5001), "it broke | ValueError": 1}


@pytest.mark.parametrize("name", ["nextsym-journal.service", "nextsym-alerts@.service"])
def test_a_feeds_unit_is_sound(tmp_path, name):
    unit = (ROOT / f"systemd/{name}.in").read_text()
    path = tmp_path / name.replace("@", "@m")
    path.write_text(unit.replace("@CMAKE_INSTALL_FULL_BINDIR@", str(FEEDER.parent)))
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", "--recursive-errors=no", path],
                          capture_output=True)
    assert done.returncode == 0, done.stderr


def test_subscribe_over_tcp_with_keys(service):
    folder = service.folder
    (folder / "allowed").mkdir()
    for name in "server", "ear":
        run("keygen", folder / name)
    shutil.copy(folder / "ear", folder / "allowed")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        events = f"tcp://127.0.0.1:{spare.getsockname()[1]}"
    client = service.start("--events", events, "--certificate", folder / "server",
                           "--allow", folder / "allowed")
    keys = ["--certificate", folder / "ear", "--server-key", folder / "server"]
    assert b"--certificate" in run("subscribe", events, status=2).stderr
    client.create(model="m", tokens="log")
    client.observe(model="m", text="all is well", accept=True)
    with running(NEXTSYM, "subscribe", *keys, events, stdout=PIPE, stderr=PIPE) as ear:
        assert b"subscribed" in next_line(ear.stderr)
        # The subscription itself follows the handshake, so the first alerts may pass it.
        wait_until(lambda: client.observe(model="m", text="fire", all=True)
                   and select.select([ear.stdout], [], [], 0.1)[0])
        assert next_line(ear.stdout).startswith(b"m\t1\tnew_template\t")
