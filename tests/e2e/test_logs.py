"""`watch`, `templates` and `log` models, on logs made up here."""
import json
import os
import pty
import random
import re
import select
import subprocess
from subprocess import PIPE

import pytest
from harness import NEXTSYM, PATIENCE, Refusal, json_lines, run, table
from probes import sanitized

ORDER = ["cart opened", "item added", "card charged", "parcel sent"]
BY_PID = r"shop\[(\d+)\]"


def line(message, second=0, pid=7, source="web shop"):
    clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
    return f"Mar  5 {clock} {source}[{pid}]: {message}\n"


def log(messages, **fields):
    return "".join(line(message, **fields) for message in messages)


def alerts_of(text, *options):
    return json_lines(run("watch", "--json", *options, stdin=text))


def reasons(alerts):
    return [(alert["line"], alert["reason"]) for alert in alerts]


def jobs(sequences):
    """One a second, each by a process of its own."""
    return "".join(log(steps, second=n, pid=n) for n, steps in enumerate(sequences))


HISTORY = log(ORDER * 2000)


def test_an_alert_says_what_was_expected():
    odd = ["cart opened", "card charged", "parcel sent", "disk 3 on fire"]
    done = run("watch", "--json", stdin=HISTORY + log(odd))
    skipped, novel = json_lines(done)
    assert reasons([skipped, novel]) == [(8002, "transition"), (8004, "new_template")]
    assert skipped["text"] + "\n" == line("card charged") and skipped["bits"] > 10
    assert skipped["expected"][0]["symbol"] == "item added" and skipped["expected"][0]["p"] > 0.99
    assert (novel["symbol"], novel["sequence"]) == ("disk <*> on fire", "web shop")
    assert b"warming up" in done.stderr and b"8004 lines, 2 alerts" in done.stderr


def test_programs_and_hosts_are_untangled():
    rng, places, lines = random.Random(1), {"a shop": 0, "b shop": 0, "a till": 0}, []
    for _ in range(9000):
        source = rng.choice(list(places))
        places[source] += 1 + (len(lines) == 8000)
        lines.append(line(ORDER[places[source] % 4], source=source))
    assert reasons(alerts_of("".join(lines))) == [(8001, "transition")]


def test_repeats_collapse_and_are_not_learned():
    text = HISTORY + log((["out of paper"] + ORDER * 10) * 10)
    done = run("watch", stdin=text)
    assert [row[:2] for row in table(done)] == [["8001", "new_template"]]
    assert b"9 more collapsed" in done.stderr
    assert len(alerts_of(text, "--all")) == 10


@pytest.mark.parametrize("options", [[], ["--key", BY_PID, "--end-pattern", "sent"]])
def test_a_new_release_stops_alerting(options):
    rng = random.Random(2)
    release = [["cart opened", "coupon checked", "card charged", *["stock counted"] * n,
                "item added", "parcel sent"] for n in rng.choices([1, 2, 3], k=1500)]
    text = jobs([ORDER] * 2500 + release)
    lines = [alert["line"] for alert in alerts_of(text, "--all", *options)]
    assert lines and 10_000 < min(lines) and max(lines) < 13_000


def test_frozen_learns_nothing(tmp_path):
    (tmp_path / "old.log").write_text(HISTORY)
    text = log(["out of paper"] * 200)
    assert len(alerts_of(text, "--train", tmp_path / "old.log", "--frozen", "--all")) == 200
    assert len(alerts_of(text, "--train", tmp_path / "old.log", "--all")) < 50
    assert b"--train" in run("watch", "--frozen", status=2).stderr


def test_idleness_by_the_logs_clock_ends_a_job_and_the_end_of_input_does_not():
    text = jobs([ORDER] * 3000 + [ORDER[:2]] + [ORDER] * 20 + [ORDER[:1]])
    (alert,) = alerts_of(text, "--key", BY_PID, "--idle", 5)
    assert (alert["line"], alert["reason"], alert["sequence"]) == (12002, "early_end", "3000")
    assert "item added" in alert["text"] and alert["expected"][0]["symbol"] == "card charged"


def test_an_unusual_mix_in_structured_lines():
    tries = [1 + n % 3 for n in range(1000)] + [40, 2]
    text = "".join(json.dumps({"job": n, "msg": message}) + "\n" for n, count in enumerate(tries)
                   for message in ["begin", *["try again"] * count, "finish"])
    (alert,) = alerts_of(text, "--key-field", "job", "--end-pattern", "finish")
    assert (alert["reason"], alert["sequence"]) == ("mix", "1000")
    (usual,) = alert["expected"]
    assert (usual["symbol"], usual["count"], usual["found"]) == ("try again", 3, 40)


def test_evicted_sequences_are_no_anomaly():
    text = jobs([ORDER] * 2000) + "".join(line(ORDER[0], 2000, pid) for pid in range(5000, 60_000))
    found = alerts_of(text, "--key", BY_PID, "--end-pattern", "sent")
    assert [alert["reason"] for alert in found] == ["rate"]  # so many in one second are a flood


def test_a_budget_sets_the_threshold():
    rng = random.Random(3)
    skipping = [ORDER[0], *ORDER[2:]]
    text = log(step for job in rng.choices([ORDER, skipping], [199, 1], k=5000) for step in job)
    assert len(alerts_of(text, "--all")) == 0 < len(alerts_of(text, "--all", "--budget", 0.02))


def test_a_rare_line_breaks_no_order_where_one_line_dominates():
    text = log(random.Random(3).choices(["hit", "miss"], [199, 1], k=20_000))
    assert alerts_of(text, "--all", "--budget", 0.02) == []


@pytest.mark.skipif(sanitized(), reason="valgrind cannot run a sanitizer")
def test_work_is_linear_in_distinct_symbols(tmp_path):
    def instructions(lines):
        done = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                               f"--cachegrind-out-file={tmp_path / 'counts'}",
                               NEXTSYM, "watch", "--tokens", "symbols"],
                              input="".join(f"k{n} k{n + 1}\n" for n in range(lines)),
                              capture_output=True, text=True, check=True)
        return int(re.search(r"I\s+refs:\s+([\d,]+)", done.stderr)[1].replace(",", ""))

    first, second, fourth = map(instructions, (5000, 10_000, 20_000))
    assert fourth - second < 2.2 * (second - first)


def test_any_tokenizer_can_watch(tmp_path):
    (tmp_path / "train").write_text("a b c d\na b b c d\n" * 1500)
    found = alerts_of("a b c d\na c b d\na b\na b x c d", "--tokens", "symbols", "--all",
                      "--train", tmp_path / "train")
    assert reasons(found) == [(2, "transition"), (3, "early_end"), (4, "new_symbol")]
    assert found[0]["text"] == "a c b d"


def test_a_flagged_job_is_learned_only_when_accepted(service):
    client = service.start()
    client.create(model="m", tokens="log", key=BY_PID)
    client.observe(model="m", text=jobs([ORDER] * 3000))
    odd = log(["cart opened", "voucher used", "item added", "card charged", "parcel sent"])
    for _ in range(2):
        assert len(client.observe(model="m", text=odd, all=True)["alerts"]) == 1
        assert client.info(model="m")["observed"] == 12_000
    run("watch", "-m", "m", "--connect", service.endpoint, "--accept", stdin=odd)
    assert client.info(model="m")["observed"] == 12_005
    assert client.observe(model="m", text=odd, all=True)["alerts"] == []


def test_alerts_do_not_depend_on_cuts_or_crashes(service):
    rng = random.Random(4)
    noise = ["paper jam", "failed\n\tat a.B.c(B.java:1)", "card charged"]
    text = jobs(ORDER + rng.choices(noise, k=n > 500 and rng.random() < 0.05) for n in range(1500))
    client, found = service.start(), []
    for model in "whole", "cut":
        client.create(model=model, tokens="log")
    expected = client.observe(model="whole", text=text, all=True)["alerts"]
    for n, at in enumerate(range(0, len(text), 4999)):
        found += client.observe(model="cut", stream="s", text=text[at:at + 4999], all=True,
                                end=at + 4999 >= len(text))["alerts"]
        if n in (20, 40):
            service.stop() if n == 20 else service.kill()
            client = service.start()
    assert len(expected) > 20 and set(reasons(found)) == set(reasons(expected))
    assert client.templates(model="cut") == client.templates(model="whole")


@pytest.mark.parametrize("where", ["here", "daemon"])
@pytest.mark.parametrize("phases", [[], ["--phases"]])
def test_the_last_event_comes_out_while_input_stays_open(service, tmp_path, where, phases):
    (tmp_path / "old.log").write_text(HISTORY)
    command = [NEXTSYM, "watch", "--json", "--train", tmp_path / "old.log", *phases]
    if where == "daemon":
        service.start()
        command += ["-m", "m", "--connect", service.endpoint]
    trace = line("request failed") + "java.io.IOException: no\n\tat a.B.c(B.java:1)\n"
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0) as watch:
        watch.stdin.write(trace.encode())
        assert select.select([watch.stdout], [], [], PATIENCE)[0]
        watch.stdin.close()
        *states, alert = map(json.loads, watch.stdout.read().splitlines())
    assert alert["text"] + "\n" == trace and len(states) == len(phases)


def test_phases_show_each_regime():
    text = log((["read block"] * 300 + ["write block"] * 300) * 20).replace("\n", "\r\n")
    rows = [row for row in json_lines(run("watch", "--phases", "--states", 2, "--json", stdin=text))
            if "state" in row]
    assert [row["text"] for row in rows] == text.splitlines()
    reading, writing = ({row["state"] for row in rows[at:at + 250]} for at in (-570, -270))
    assert len(reading) == len(writing) == 1 and reading != writing


def test_a_terminal_gets_paragraphs_and_no_control_characters(tmp_path):
    (tmp_path / "a.log").write_text(HISTORY + line("\033[31mdisk\033[0m on fire \033]0;x"))
    ours, theirs = pty.openpty()
    subprocess.run([NEXTSYM, "watch", tmp_path / "a.log"], stdout=theirs, check=True,
                   env=dict(os.environ, NO_COLOR="1"))
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert shown.startswith(("HIGH: ", "low: ")) and "\033" not in shown
    assert "\n  alert 1 at " in shown and " in web shop, line 8001" in shown
    assert "]: disk on fire" in shown and "%) cart opened" in shown


def test_templates_widen_and_keep_their_names():
    text = log(["hello to user ann", "hello to user bob", "bye 1", "hello to user cy"])
    rows = table(run("templates", stdin=text))
    assert rows == [["3", "0", "hello to user <*>"], ["1", "1", "bye <*>"]]
    assert json_lines(run("templates", "--json", stdin=text))[0]["symbol"] == "hello to user ann"


def test_models_merge_by_matching_templates(client):
    logs = {"a": ["bye", "hello user ann", "bye"], "b": ["hello user bob", "bye", "hm"]}
    for model, messages in logs.items():
        client.create(model=model, tokens="log")
        client.observe(model=model, text=log(messages))
    client.merge(model="a", data=client.export(model="b")["data"])
    found = [(row["template"], row["count"]) for row in client.templates(model="a")["templates"]]
    assert found == [("bye", 3), ("hello user <*>", 2), ("hm", 1)]
    assert client.successors("a", "hello user ann") == {"bye": 2}


def test_forget_removes_a_template_from_the_disk(service):
    client = service.start()
    client.create(model="m", tokens="log")
    secret = line("my password is swordfish")
    client.observe(model="m", stream="s", text=log(ORDER) + secret * 2)
    client.forget(model="m", text=secret)
    assert b"swordfish" not in service.stored()
    assert [row["id"] for row in client.templates(model="m")["templates"]] == [0, 1, 2, 3]


def test_bad_settings_are_refused(service):
    client = service.start()
    with pytest.raises(Refusal, match="`key` is not a regular expression"):
        client.create(model="m", tokens="log", key="(")
    client.create(model="m")
    done = run("watch", "-m", "m", "--connect", service.endpoint, stdin="a b\n", status=2)
    assert b"--watch" in done.stderr and client.info(model="m")["observed"] == 0
