"""The history of alerts, what is done about them, and their delivery."""
import datetime
import http.server
import itertools
import json
import os
import queue
import random
import shutil
import socket
import threading
import time
from subprocess import DEVNULL, PIPE

import pytest
from harness import NEXTSYM, PATIENCE, ROOT, Refusal, json_lines, run, table
from probes import next_line, running, wait_until

START = datetime.datetime(2026, 3, 5, 8, tzinfo=datetime.timezone.utc)


def line(message, second=1500):
    return f"{(START + datetime.timedelta(seconds=second)).isoformat()} web app[7]: {message}\n"


USUAL = "".join(line(f"order {n} placed", n) for n in range(1500))
FATAL, MILD = line("FATAL the disk is read-only"), line("cache warmed nicely")
ODD = [line(f"ERROR {words}") for words in
       ("cannot reach the database", "certificate has expired today", "queue overflowed",
        "worker lost its lease on a shard")]


def traffic(start, stop, share=0.002):
    """A line each second, of which this share are errors."""
    rng = random.Random(start)
    return "".join(line("ERROR upstream timed out" if rng.random() < share else f"order {n} placed",
                        n) for n in range(start, stop))


class Model:
    """A warm log model in a daemon."""

    def __init__(self, service):
        self.service, self.client = service, service.start()
        self.options = "-m", "m", "--connect", service.endpoint
        self.warm_up()

    def warm_up(self, **settings):
        self.client.create(model="m", tokens="log", **settings)
        self.feed(USUAL)

    def feed(self, text, **fields):
        fields = {"stream": "s", "flush": True, **fields}
        return self.client.observe(model="m", text=text, **fields)["alerts"]

    def kept(self, **fields):
        return self.client.alerts(model="m", **fields)["alerts"]

    def restart(self, kill=True):
        self.service.kill() if kill else self.service.stop()
        self.client = self.service.start()

    def command(self, *options, **checks):
        return run("alerts", *self.options, *options, **checks)

    def follow(self, *options, **popen):
        return running(NEXTSYM, "alerts", *self.options, "--follow", *options,
                       **{"stdout": DEVNULL, **popen})


@pytest.fixture
def model(service):
    return Model(service)


def numbers(path):
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(each)["number"] for each in whole_lines]


def test_the_history_outlasts_a_kill_and_a_stop(model):
    raised = model.feed(FATAL + MILD)
    assert [alert["severity"] for alert in raised] == ["high", "low"]
    for kill in True, False:
        model.restart(kill)
        assert model.kept() == raised == json_lines(model.command("--json"))
    assert model.feed(ODD[0])[0]["number"] == raised[-1]["number"] + 1


def test_unlearned_alerts_stay_off_the_disk_and_their_numbers_are_not_used_again(model):
    first = model.feed(FATAL)
    unlearned = model.feed(line("ERROR zebra escaped"), stream="u", learn=False)
    model.feed(line("ERROR zebra held back until learning resumes"), learn=False, flush=False)
    held, *second = model.feed(ODD[0])
    last = model.feed(line("ERROR giraffe has no leaves left"), stream="u", learn=False)
    assert model.kept() == first + unlearned + [held] + second + last
    assert [alert["number"] for alert in model.kept()] == [1, 2, 3, 4, 5]
    for kill in True, False:
        model.restart(kill)
        assert model.kept() == first + second
        assert b"zebra" not in model.service.stored() and b"giraffe" not in model.service.stored()
    assert model.feed(ODD[1])[0]["number"] == 6


@pytest.mark.parametrize("padding, count", [(0, 1100), (20_000, 150)])
def test_the_history_is_bounded_and_a_follower_is_told_what_it_missed(model, padding, count):
    model.feed(FATAL)
    model.command("--name", "slow")
    states = itertools.product(["up", "down", "opened", "closing", "started", "stopped"], repeat=4)
    raised = model.feed("".join(line(" ".join(words) + " z" * (padding // 2))
                                for words in itertools.islice(states, count)), all=True)
    kept = model.kept()
    assert len(raised) >= count > len(kept) > 20 and kept == raised[-len(kept):]
    assert len(kept) <= 1000 and sum(len(alert["text"]) for alert in kept) <= 2 << 20
    done = model.command("--name", "slow", "--severity", "high", status=2)
    assert f"between 2 and {kept[0]['number'] - 1} left".encode() in done.stderr


def test_forget_reaches_alerts_and_mutes(model):
    other = model.feed(FATAL)
    model.feed(line("ERROR login refused with token=hunter2x9"))
    model.feed(line("ERROR bad header hunter2x9 seen"), stream="u", learn=False)
    model.command("--mute", "key hunter2x9")
    model.feed(line("order 1 placed"), ignore="hunter2x9")
    model.client.forget(model="m", text="hunter2x9")
    assert model.kept() == other and model.command("--mutes").stdout == b""
    assert b"hunter2x9" not in model.service.stored()


def test_a_mute_lasts_until_it_is_removed(model):
    model.command("--mute", r"disk is read\W", "--mute", "cache")
    for kill in True, False:
        model.restart(kill)
        assert model.feed(FATAL + MILD) == []
    assert model.command("--mutes").stdout == b"disk is read\\W\ncache\n"
    model.command("--unmute", r"disk is read\W")
    model.restart()
    assert [alert["text"] + "\n" for alert in model.feed(FATAL + MILD)] == [FATAL]
    assert b"not muted" in model.command("--unmute", "disk", status=2).stderr
    assert b"not a regular expression" in model.command("--mute", "(", status=2).stderr
    assert b"does not go with" in model.command("--mute", "a", "--follow", status=2).stderr


def test_ignore_is_for_one_run(model):
    ignoring = "--ignore", "(?i)fatal", "--ignore", "QUEUE|cache"
    text = FATAL + MILD + ODD[2]
    assert [row[3] for row in table(run("watch", *ignoring, stdin=USUAL + text))] == [ODD[2][:-1]]
    assert len(table(run("watch", *model.options, *ignoring, stdin=text))) == 1
    model.restart()
    assert len(model.kept()) == 1
    assert len(table(run("watch", *model.options, stdin=FATAL))) == 1
    assert b"`ignore` is not" in run("watch", "--ignore", "(", stdin=MILD, status=2).stderr


@pytest.mark.parametrize("learn", [True, False])
def test_an_accepted_alert_does_not_come_back(model, learn):
    accepted, _ = model.feed(FATAL + ODD[0], learn=learn)
    model.command("--accept", accepted["number"])
    model.restart()
    again = model.feed(FATAL + ODD[0], all=True, learn=learn)
    assert [alert["text"] + "\n" for alert in again] == [ODD[0]]
    assert b"no alert 99" in model.command("--accept", 99, status=2).stderr


@pytest.mark.parametrize("remedy", [None, "mute", "ignore", "accept"])
def test_each_remedy_works_on_an_incident(model, remedy):
    def surge(start, **fields):
        found = model.feed(traffic(start, start + 600, 0.5) + traffic(start + 600, start + 10_000),
                           **fields)
        return [alert for alert in found if alert["reason"] in ("rate", "resolved")]

    model.feed(traffic(1500, 40_000))
    raised, resolved = surge(40_000)
    assert resolved["resolves"] == raised["number"]
    if remedy in ("mute", "accept"):
        model.command(f"--{remedy}", "timed out" if remedy == "mute" else raised["number"])
    model.restart()
    again = surge(50_000, ignore="timed out" if remedy == "ignore" else None)
    assert len(again) == (0 if remedy else 2)


@pytest.mark.parametrize("persist", [True, False])
def test_the_budget_can_be_changed(service, persist):
    client = service.start()
    client.create(model="m", watch=True, persist=persist)
    client.observe(model="m", text=("a b\n" * 99 + "a c\n") * 30, accept=True)
    assert client.observe(model="m", text="a c\n", learn=False)["alerts"] == []
    run("alerts", "-m", "m", "--connect", service.endpoint, "--budget", 0.2)
    assert len(client.observe(model="m", text="a c\n", learn=False)["alerts"]) == 1
    service.kill()
    client = service.start()
    assert client.info(model="m")["budget"] == 0.2
    assert not client.create(model="m", watch=True, persist=persist)["created"]


def test_a_model_that_does_not_watch_has_no_alerts(client):
    client.create(model="m")
    with pytest.raises(Refusal, match="without `watch`"):
        client.alerts(model="m")


def test_rows_and_filters(model):
    high, low = model.feed(FATAL + line("cache warmed nicely", 1510))
    rows = table(model.command())
    assert [row[6:] for row in rows] == [[alert["severity"], alert["time"], alert["summary"]]
                                         for alert in (high, low)]
    assert table(model.command("--severity", "high")) == rows[:1]
    assert table(model.command("--since", low["time"])) == rows[1:]
    assert b"--since" in model.command("--since", "teatime", status=2).stderr
    lines = model.command("--journal").stdout.decode().splitlines()
    assert lines[0].startswith(f"<2>HIGH: {high['summary']} (m, alert 1 at ")
    assert lines[1].startswith("<4>low: ") and len(lines) == 2


def test_a_piped_mix_keeps_its_counts(tmp_path):
    (tmp_path / "train").write_text("a b b c\na b b b c\n" * 500)
    options = "watch", "--tokens", "symbols", "--train", tmp_path / "train"
    (alert,) = json_lines(run(*options, "--json", stdin="a" + " b" * 17 + " c\n"))
    (row,) = table(run(*options, stdin="a" + " b" * 17 + " c\n"))
    assert alert["reason"] == "mix" and alert["expected"][0]["found"] == 17
    assert "17" in row[8] and str(alert["expected"][0]["count"]) in row[8]


def test_a_command_reads_the_alert_and_never_runs_it(tmp_path):
    hostile = line("FATAL '; touch a; `touch b` $(touch c)\" \\")
    done = run("watch", "--json", "--severity", "high", "--exec", "cat >> sent",
               stdin=USUAL + MILD + hostile, cwd=tmp_path)
    assert os.listdir(tmp_path) == ["sent"] and (tmp_path / "sent").read_bytes() == done.stdout
    assert json.loads(done.stdout)["text"] + "\n" == hostile


@pytest.mark.parametrize("command, cause", [
    ("exit 3", b"status was 3"), ("no-such-program", b"status was 127"),
    ("kill -9 $$", b"signal 9"), ("sleep 1000 | cat", b"in time")])
def test_a_failed_command_is_reported_and_the_rest_go_on(command, cause):
    done = run("watch", "--exec", command, "--timeout", 2 if "sleep" in command else 60,
               stdin=USUAL + FATAL + MILD, status=2)
    assert done.stderr.count(cause) == len(table(done)) == 2


def test_a_follower_resumes_after_its_own_restart_and_the_daemons(model, tmp_path):
    sent, command = tmp_path / "sent", ("--exec", f"cat >> {tmp_path}/sent", "--timeout", "1")
    model.feed(ODD[0])
    with model.follow(*command) as follower:
        wait_until(lambda: numbers(sent) == [1])
        follower.terminate()
        follower.wait(PATIENCE)
    model.feed(ODD[1])
    model.restart()
    with model.follow(*command, stderr=PIPE) as follower:
        wait_until(lambda: len(numbers(sent)) == 2)
        model.service.kill()
        assert b"trying again" in next_line(follower.stderr)
        model.client = model.service.start()
        model.feed(ODD[2])
        wait_until(lambda: len(numbers(sent)) == 3)
        model.client.drop(model="m")
        model.warm_up()
        model.feed(ODD[3])
        wait_until(lambda: len(numbers(sent)) == 4)
    assert numbers(sent) == [1, 2, 3, 1]


def test_a_follower_retries_in_order(model, tmp_path):
    model.feed(ODD[0] + MILD + ODD[1])
    command = "--severity", "high", "--exec", 'test -e "$NEXTSYM_MODEL" && cat >> sent'
    with model.follow(*command, cwd=tmp_path, stdout=PIPE, stderr=PIPE) as follower:
        for _ in range(2):
            assert b"failed on alert 1: its exit status was 1" in next_line(follower.stderr)
        (tmp_path / "m").touch()
        wait_until(lambda: numbers(tmp_path / "sent") == [1, 3])
        follower.stdout.close()
        assert follower.wait(PATIENCE) == 2 and b"no more alerts" in follower.stderr.read()


def test_a_named_run_stops_at_a_failure_and_the_next_starts_there(model, tmp_path):
    model.feed("".join(ODD[:3]))
    model.command("--name", "cron", "--exec", "! grep -q certificate", status=2)
    for _ in range(2):
        model.command("--name", "cron", "--exec", "cat >> sent", cwd=tmp_path)
    assert numbers(tmp_path / "sent") == [2, 3]


def test_subscribe_runs_a_command(service, tmp_path):
    client = service.start("--events", f"ipc://{service.folder}/events")
    client.create(model="m", tokens="log")
    client.observe(model="m", text=USUAL)
    with running(NEXTSYM, "subscribe", "--severity", "high",
                 "--exec", 'cat >> "$NEXTSYM_MODEL"', cwd=tmp_path, stdout=DEVNULL,
                 env=dict(os.environ, NEXTSYM_ENDPOINT=service.endpoint), stderr=PIPE) as ear:
        assert b"subscribed" in next_line(ear.stderr)
        # The subscription itself follows the handshake, so the first alerts may pass it.
        wait_until(lambda: client.observe(model="m", text=MILD + FATAL, all=True)
                   and (time.sleep(0.5) or numbers(tmp_path / "m")))
    assert json.loads((tmp_path / "m").read_text().split("\n")[0])["text"] + "\n" == FATAL


# ---- Alertmanager


@pytest.fixture
def webhook():
    """Gives its address, and a queue of the alerts that it is sent."""
    received = queue.Queue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            for alert in json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"]:
                received.put(alert)
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


@pytest.mark.skipif(not shutil.which("prometheus-alertmanager"), reason="needs Alertmanager")
def test_alertmanager_pages_and_resolves(model, webhook, tmp_path):
    def next_about(reason):
        alert = received.get(timeout=PATIENCE)
        return alert["labels"]["reason"] == reason and alert

    hook, received = webhook
    (tmp_path / "config").write_text(json.dumps({
        "route": {"receiver": "nobody", "group_by": ["..."], "group_wait": "0s",
                  "group_interval": "1s",
                  "routes": [{"matchers": ['severity="high"'], "receiver": "pager"}]},
        "receivers": [{"name": "nobody"}, {"name": "pager", "webhook_configs": [{"url": hook}]}]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = f"{ROOT}/examples/alertmanager.py http://{address}"
    env = dict(os.environ, no_proxy="127.0.0.1")
    model.feed(MILD.encode() + FATAL.encode().replace(b"disk", b"disk \xff"))
    with model.follow("--exec", command, stderr=PIPE, env=env) as follower:
        assert b"refused" in next_line(follower.stderr)
        with running("prometheus-alertmanager", f"--config.file={tmp_path}/config",
                     f"--storage.path={tmp_path}", f"--web.listen-address={address}",
                     "--cluster.listen-address=", env=env):
            page = received.get(timeout=PATIENCE)
            assert page["status"] == "firing" and page["labels"]["model"] == "m"
            assert "read-only" in page["annotations"]["text"]
            model.feed(traffic(1500, 40_000) + traffic(40_000, 40_600, 0.5))
            page = wait_until(lambda: next_about("rate"))
            assert page["status"] == "firing" and "timed out" in page["annotations"]["summary"]
            model.feed(traffic(40_600, 44_000))
            end = wait_until(lambda: next_about("rate"))
            assert (end["status"], end["labels"]) == ("resolved", page["labels"])
