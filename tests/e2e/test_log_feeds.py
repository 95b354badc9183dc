"""Real senders of logs, each on files and sockets of its own, and `nextsym subscribe`."""
import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import BUILD, NEXTSYM, PATIENCE, ROOT, Refusal, run
from probes import next_line, running, wait_until
from relay import Relay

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
        yield lambda message, priority=14: sender.send(
            f"<{priority}>Mar  5 08:00:00 cron[9]: {message}".encode())


@needs_rsyslog
def test_rsyslog_feeds_the_daemon_and_a_subscriber_hears_the_alert(service):
    events = f"ipc://{service.folder}/events"
    client = service.start("--pull", f"m=ipc://{service.folder}/syslog", "--events", events)
    subscribe = [NEXTSYM, "subscribe", "--json", "-m", "m", events]
    with running(*subscribe, stdout=PIPE, stderr=PIPE) as ear, rsyslog(service.folder) as log:
        assert b"subscribed" in next_line(ear.stderr)
        for message in STEPS * 1000:
            log(message)
        log("disk on fire", priority=10)
        alert = json.loads(next_line(ear.stdout))
    assert (alert["model"], alert["reason"], alert["seq"]) == ("m", "new_template", 1)
    assert alert["severity"] == "high"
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


def write_journal(folder, first, messages, boot=1, clock=2 * 10**15, program=b"cron", priority=6):
    """Adds a file of entries, numbered from `first`."""
    def field(name, value):
        return name + b"\n" + len(value).to_bytes(8, "little") + value + b"\n"

    entries = b"".join(
        b"__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n" % (clock + n, n)
        + b"_BOOT_ID=%032d\n_HOSTNAME=web\n_PID=9\n" % boot
        + b"SYSLOG_IDENTIFIER=%b\nPRIORITY=%d\n" % (program, priority)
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


def drain_journal(service, folder):
    return subprocess.run([FEEDER, "--connect", service.endpoint, "--directory", folder, "--drain"],
                          check=True, capture_output=True).stderr


@needs_journal
def test_two_feeds_of_one_journal_learn_each_entry_once(service, client):
    folder = service.folder / "journal"
    write_journal(folder, 1, STEPS)
    with running(FEEDER, "--connect", service.endpoint, "--directory", folder) as feed:
        wait_until(lambda: counts(client, "journal"))
        feed.send_signal(signal.SIGSTOP)
        write_journal(folder, 100, STEPS)
        drain_journal(service, folder)
        write_journal(folder, 200, STEPS + ["the end", "of it all"])
        feed.send_signal(signal.SIGCONT)
        wait_until(lambda: "the end" in counts(client, "journal"))
    assert [counts(client, "journal")[step] for step in STEPS] == [3] * 3


@needs_journal
def test_the_journal_goes_on_after_a_lost_file_with_the_clock_behind(service, client):
    folder = service.folder / "journal"
    lost = write_journal(folder, 1, STEPS)
    assert drain_journal(service, folder) == b""
    lost.unlink()
    write_journal(folder, 100, STEPS * 2, boot=2, clock=10**15)
    assert b"lost the last entry read" in drain_journal(service, folder)
    assert drain_journal(service, folder) == b""
    client.release(model="journal", stream="journal")
    assert counts(client, "journal") == dict.fromkeys(STEPS, 3)


@needs_journal
def test_an_entrys_priority_counts_and_our_own_alerts_do_not(service, client):
    folder = service.folder / "journal"
    write_journal(folder, 1, STEPS * 500)
    write_journal(folder, 2000, ["HIGH: roof on fire"], program=b"nextsym-alerts", priority=2)
    write_journal(folder, 3000, ["the kettle is humming"])
    write_journal(folder, 4000, ["pump makes a noise now"], priority=2)
    drain_journal(service, folder)
    client.release(model="journal", stream="journal")
    found = client.alerts(model="journal")["alerts"]
    assert [(alert["text"].split("]: ")[1], alert["severity"]) for alert in found] == [
        ("the kettle is humming", "low"), ("pump makes a noise now", "high")]


@needs_journal
def test_older_journal_files_are_not_read_again_when_the_newest_is_lost(service, client):
    folder = service.folder / "journal"
    write_journal(folder, 1, STEPS)
    lost = write_journal(folder, 100, STEPS)
    drain_journal(service, folder)
    lost.unlink()
    write_journal(folder, 200, STEPS)
    drain_journal(service, folder)
    client.release(model="journal", stream="journal")
    assert counts(client, "journal") == dict.fromkeys(STEPS, 3)


@needs_journal
def test_a_vacuum_ahead_of_a_running_feed_is_reported(service, client):
    folder = service.folder / "journal"
    read = write_journal(folder, 1, STEPS)
    with running(FEEDER, "--connect", service.endpoint, "--directory", folder, stderr=PIPE) as feed:
        wait_until(lambda: counts(client, "journal") == dict.fromkeys(STEPS, 1))
        feed.send_signal(signal.SIGSTOP)
        for path in read, write_journal(folder, 100, STEPS):
            path.unlink()
        write_journal(folder, 200, STEPS)
        feed.send_signal(signal.SIGCONT)
        assert b"vacuumed" in next_line(feed.stderr)
        wait_until(lambda: counts(client, "journal") == dict.fromkeys(STEPS, 2))


@pytest.mark.parametrize("name", ["nextsym-journal.service", "nextsym-alerts@.service"])
def test_a_feeds_unit_is_sound(tmp_path, name):
    unit = (ROOT / f"systemd/{name}.in").read_text()
    path = tmp_path / name.replace("@", "@m")
    path.write_text(unit.replace("@CMAKE_INSTALL_FULL_BINDIR@", str(FEEDER.parent)))
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", "--recursive-errors=no", path],
                          capture_output=True)
    assert done.returncode == 0, done.stderr


def test_subscribe_over_tcp_outlasts_a_silent_host_but_not_its_key(service):
    folder = service.folder
    (folder / "allowed").mkdir()
    for name in "server", "ear":
        run("keygen", folder / name)
    shutil.copy(folder / "ear", folder / "allowed")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    client = service.start("--events", f"tcp://127.0.0.1:{port}",
                           "--certificate", folder / "server", "--allow", folder / "allowed")
    assert b"--certificate" in run("subscribe", f"tcp://127.0.0.1:{port}", status=2).stderr
    client.create(model="m", tokens="log")
    client.observe(model="m", text="all is well", accept=True)

    def hears(text):
        # The subscription itself follows the handshake, so the first alerts may pass it.
        wait_until(lambda: client.observe(model="m", text=text, all=True, learn=False)
                   and select.select([ear.stdout], [], [], 0.1)[0]
                   and next_line(ear.stdout).startswith(b"m\t1\tnew_template\t"))

    with Relay(port) as relay, \
            running(NEXTSYM, "subscribe", "--server-key", folder / "server",
                    f"tcp://127.0.0.1:{relay.port}", stdout=PIPE, stderr=PIPE,
                    env=dict(os.environ, NEXTSYM_CERTIFICATE=folder / "ear")) as ear:
        assert b"subscribed" in next_line(ear.stderr)
        hears("fire")
        relay.fall_silent()
        client.observe(model="m", text="smoke", learn=False)
        for words in b"lost", b"again":
            assert words in next_line(ear.stderr)
        while select.select([ear.stdout], [], [], 0)[0]:
            next_line(ear.stdout)
        hears("flood")
        assert b"missed" in next_line(ear.stderr)
        (folder / "allowed/ear").unlink()
        service.process.send_signal(signal.SIGHUP)
        assert ear.wait(PATIENCE) == 2 and b"now refuses" in ear.stderr.read()
