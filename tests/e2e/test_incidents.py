"""Rates, silence and values: what pages, what is resolved, and what is learned."""
import datetime
import math
import random

import pytest
from harness import Refusal, json_lines, run
from probes import wait_until

START = datetime.datetime(2026, 5, 4, tzinfo=datetime.timezone(datetime.timedelta(hours=-5)))
HOUR, DAY = 3600, 86400


def every(gap, message, until, since=0, source="web api"):
    """`message` may be a function of the time."""
    return [(time, source, message(time) if callable(message) else message)
            for time in range(since, until, gap)]


def log(*parts):
    return "".join(f"{(START + datetime.timedelta(seconds=time)).isoformat()} {source}[5]: {text}\n"
                   for time, source, text in sorted(event for part in parts for event in part))


def watch(text, *options):
    found = json_lines(run("watch", "--json", *options, stdin=text))
    for alert in found:
        alert["at"] = (datetime.datetime.fromisoformat(alert["time"]) - START).total_seconds()
    return found


def pages(found):
    return [alert for alert in found if alert["severity"] == "high"]


def traffic(until):
    return every(2, "INFO page served", until)


TRICKLE = every(200, "ERROR backend timed out", 4 * HOUR)


def outage(since):
    return every(1, "ERROR backend timed out", since + 300, since)


def test_a_rise_pages_each_time_and_is_resolved():
    found = [alert for alert in watch(log(traffic(4 * HOUR), TRICKLE, outage(7200), outage(10800)))
             if alert["reason"] in ("rate", "resolved")]
    assert [alert["severity"] for alert in found] == ["high", "low"] * 2
    assert 7200 < found[0]["at"] < 7215 and 7500 < found[1]["at"] < 7800
    assert found[1]["resolves"] == found[0]["number"] and found[0]["time"].endswith("-05:00")
    assert '"ERROR backend timed out" came' in found[0]["summary"]


def test_an_outage_in_the_history_is_set_aside(tmp_path):
    (tmp_path / "old").write_text(log(traffic(4 * HOUR), TRICKLE, outage(7200)))
    done = run("watch", "--json", "--train", tmp_path / "old", "--frozen",
               stdin=log(traffic(900), outage(500)))
    assert b'set aside: "ERROR backend timed out" came' in done.stderr
    assert [alert["reason"] for alert in pages(json_lines(done))] == ["rate"]


def test_rare_sequences_in_the_history_are_set_aside(tmp_path):
    history = ["open read close", "open read read close"] * 1500 + ["open read crash close"] * 30
    (tmp_path / "old").write_text("\n".join(history + ["open read"] * 25))
    done = run("watch", "--json", "--tokens", "symbols", "--train", tmp_path / "old", "--frozen",
               stdin="open read close\nopen read crash close\nopen read\n")
    assert [alert["line"] for alert in json_lines(done)] == [2, 3]
    assert b'30 of 3055 sequences, with the rare "crash"' in done.stderr
    assert b'25 of 3055 sequences, without the usual "close"' in done.stderr


def test_a_failure_with_several_new_symbols_hides_no_other():
    jobs = ["open read close"] * 2000 + ["open disk gone gave up close"] + ["open crash close"] * 3
    found = watch("\n".join(jobs), "--tokens", "symbols", "--all")
    assert [alert["line"] for alert in found] == [2001, 2002, 2003, 2004]


def test_a_fatal_error_never_becomes_normal():
    nightly = every(DAY, "FATAL the backup is corrupt", 6 * DAY, DAY // 2)
    assert len(pages(watch(log(every(30, "INFO tick", 6 * DAY), nightly)))) == 6


def test_a_fatal_error_is_called_so():
    (page,) = pages(watch(log(traffic(3000), [(2501, "web api", "FATAL the disk is gone")])))
    assert page["summary"] == 'New fatal error from web api: "FATAL the disk is gone"'


@pytest.mark.parametrize("gap, last_day", [(DAY, 19), (DAY // 2, 4)])
def test_a_complaint_becomes_normal_only_if_it_comes_more_than_daily(gap, last_day):
    found = watch(log(every(60, "INFO tick", 20 * DAY), every(gap, "sync failed", 20 * DAY, DAY)))
    assert found[-1]["at"] // DAY == last_day


def test_each_new_error_is_resolved_and_a_later_stop_pages_again():
    errors = [every(1, f"ERROR {what}", 3060, 3000) for what in ("no upstream", "bad gateway")]
    others = every(5, "INFO tick", 4000, source="web cron")
    found = watch(log(traffic(3280), others, *errors, [(3001, "web api", "ERROR peer reset")]))
    assert [alert["reason"] for alert in pages(found)] == ["new_template"] * 3 + ["silence"]
    assert {alert.get("resolves") for alert in found} >= {page["number"] for page in found[:2]}


def test_a_crash_pages_whatever_its_level():
    crash = "LOG:  server process (PID 812) was terminated by signal 11: Segmentation fault"
    (page,) = pages(watch(log(traffic(3000), [(2501, "db postgres", crash)])))
    assert "signal 11" in page["summary"]


def test_a_collapse_pages_once_and_not_again_after_its_recovery():
    busy = [event for event in every(1, "INFO page served", 6 * HOUR)
            if not 4 * HOUR <= event[0] < 4 * HOUR + 1200 or event[0] % 10 == 0]
    found = watch(log(busy))
    assert [alert["reason"] for alert in found] == ["rate", "resolved"]
    assert found[0]["summary"].startswith("Traffic from web api fell to 6 lines in 60 s; it was")


def test_a_silence_is_timed_from_its_start():
    beats = [every(10, "INFO beat", since + 3000, since, "web agent") for since in (0, 3590)]
    _, resolved = watch(log(traffic(6600), *beats))
    assert resolved["summary"].startswith("Over after 10 min: No line from web agent")


def test_a_rare_job_is_not_forgotten_between_its_runs():
    runs = [every(1, "INFO package unpacked", since + 1200, since)
            for since in (0, 100 * DAY, 200 * DAY)]
    assert watch(log(*runs)) == []


def test_guesses_at_passwords_page_less_than_daily():
    rng = random.Random(5)
    lines = ["Failed password for root", "pam_unix(sshd:auth): authentication failure",
             "error: maximum authentication attempts exceeded [preauth]"]
    guesses = [every(gap, line, since + length, since, "web sshd")
               for gap, since, length in [(900, 0, 10 * DAY)] + [
                   (rng.randint(1, 6), since, rng.randint(200, 900))
                   for since in range(DAY, 10 * DAY, 5 * HOUR)]
               for line in lines]
    found = pages(watch(log(*guesses)))
    assert DAY < found[0]["at"] < DAY + 300 and len(found) < 9


def test_a_host_that_stops_is_one_incident():
    gone = [every(gap, f"INFO {name} is alive", 3000, source=f"db {name}")
            for gap, name in ((5, "store"), (20, "replica"), (30, "agent"))]
    (page,) = pages(watch(log(traffic(4000), *gone)))
    assert page["summary"].startswith("No line from db for 15 s") and "is alive" in page["text"]


@pytest.mark.parametrize("more", ["    <created>2026-05-04 03:40:00</created>",
                                  "',name='disk',created=2026-05-04T08:40:00Z"])
def test_a_date_within_an_event_is_no_silence(more):
    odd = [(2001, "web api", "INFO page served\n" + more)]
    assert [alert["at"] for alert in watch(log(traffic(3000), odd))] == [2001]


def test_a_gap_between_logs_is_no_silence():
    beats = [every(10, "INFO beat", since + 3000, since, "web agent") for since in (0, 3 * DAY)]
    later = every(2, "INFO page served", 3 * DAY + 3000, 3 * DAY)
    assert watch(log(traffic(3000), later, *beats)) == []


def test_silence_is_found_by_the_wall_clock_and_survives_a_crash(service):
    client = service.start()
    client.create(model="m", tokens="log")
    client.observe(model="m", stream="s", flush=True, text=log(every(1, "INFO beat", 1200)))
    service.kill()
    client = service.start()
    wait_until(lambda: client.alerts(model="m")["alerts"])
    (silence,) = client.alerts(model="m")["alerts"]
    assert (silence["reason"], silence["line"]) == ("silence", 1200)


@pytest.mark.parametrize("usual, odd, severity", [
    (lambda n: f"INFO query took {40 + n % 17} ms", lambda n: "INFO query took 900 ms", "high"),
    (lambda n: "INFO batch done, Failures: 0", lambda n: "INFO batch done, Failures: 3", "high"),
    (lambda n: f"INFO region=eu{n % 3} ready", lambda n: "INFO region=us9 ready", "low"),
    (lambda n: f"INFO client port {2000 + n % 50}", lambda n: "INFO client port 61000", None),
    (lambda n: f"INFO uptime {n + 5000} s", lambda n: f"INFO uptime {n - 1500} s", None)])
def test_values(usual, odd, severity):
    found = watch(log(every(1, usual, 1500), every(1, odd, 1600, 1500)))
    assert {alert["reason"] for alert in found} <= {"value"}
    assert min((alert["severity"] for alert in found), default=None) == severity


@pytest.mark.parametrize("usual, odd, summary", [
    (lambda n: f"disk used_percent={40 + n // 60 % 6}", "disk used_percent=100",
     'used_percent in "disk used_percent=<*>" from web api is 100%; usually 40% to 45%'),
    (lambda n: f"copied in {2 + n // 60 % 2}s", "copied in 600s",
     'The time in "copied in <*>" from web api is 10 min; usually 2 s to 3 s')])
def test_a_value_is_described_with_its_name_and_unit(usual, odd, summary):
    (page,) = pages(watch(log(every(60, usual, DAY), [(DAY, "web api", odd)])))
    assert page["summary"] == summary


def test_an_accepted_incident_pages_no_more(service):
    client = service.start()
    client.create(model="m", tokens="log")
    first = client.observe(model="m", text=log(traffic(4 * HOUR), TRICKLE, outage(7200)))["alerts"]
    run("alerts", "-m", "m", "--connect", service.endpoint, "--accept", pages(first)[0]["number"])
    assert pages(client.observe(model="m", text=log(traffic(900), outage(500)))["alerts"]) == []


def test_a_short_log_shows_its_errors():
    (alert,) = watch(log(traffic(20), [(9, "web api", "ERROR disk is failing")]))
    assert "disk is failing" in alert["summary"]


def test_numbers_that_leave_their_cycle():
    rng = random.Random(1)
    values = [10 * math.sin(n * math.pi / 144) + rng.random() for n in range(3000)]
    values[2650:2700] = [0.5] * 50
    found = json_lines(run("watch", "--json", "--tokens", "numbers",
                           stdin="".join(f"{value}\n" for value in values)))
    late = [alert["line"] for alert in found if alert["line"] > 1000]
    assert late and 2650 < late[0] <= 2700


def test_a_low_value_hides_no_high_one():
    values = [{300: 48, 310: 95, 320: 96}.get(n, 40 + n % 7) for n in range(1, 400)]
    found = watch("".join(f"{value}\n" for value in values), "--tokens", "numbers")
    assert [(alert["line"], alert["severity"]) for alert in found] == [(300, "low"), (310, "high")]


def sensors(rows, odd=lambda pump, n: None):
    rng = random.Random(2)
    return "time,pump,heat\n" + "".join(
        f"{(START + datetime.timedelta(minutes=n)).isoformat()},{pump},"
        f"{odd(pump, n) or usual + rng.choice([0, .5, 1])}\n"
        for n in range(rows) for pump, usual in (("cold", 10), ("hot", 80)))


COLUMNS = "--time-field", "time", "--key-field", "pump", "--value-field", "heat"


@pytest.mark.parametrize("piped", [True, False])
def test_each_key_has_its_own_range(tmp_path, piped):
    text = sensors(500, lambda pump, n: (pump, n) == ("cold", 400) and 45)
    (tmp_path / "rows.csv").write_text(text)
    (page,) = pages(watch(text, *COLUMNS) if piped else watch("", *COLUMNS, tmp_path / "rows.csv"))
    assert page["summary"] == "heat of cold is 45; usually 10 to 11"
    assert (page["at"], page["line"], page["sequence"]) == (400 * 60, 802, "cold")


def test_training_teaches_each_key(tmp_path):
    (tmp_path / "old.csv").write_text(sensors(500))
    text = sensors(30, lambda pump, n: (pump, n) == ("hot", 2) and 45)
    (page,) = pages(watch(text, *COLUMNS, "--train", tmp_path / "old.csv", "--frozen"))
    assert page["summary"] == "heat of hot is 45; usually 80 to 81"


def test_short_sequences_are_judged_by_all_the_others():
    rows = [f"{n},{n // 3},{900 if n == 1000 else n % 7}\n" for n in range(1200)]
    (page,) = pages(watch("time,pump,heat\n" + "".join(rows), *COLUMNS))
    assert page["line"] == 1002


@pytest.mark.parametrize("spell", [datetime.datetime.isoformat,
                                   lambda time: round(1000 * time.timestamp())])
def test_alerts_on_a_table_of_symbols_have_its_times(spell):
    visits = [["open", "pay", "close"]] * 500 + [["open", "crash", "close"], ["open"]]
    rows = [f"{spell(START + datetime.timedelta(minutes=n, seconds=step))},{n},{page}\n"
            for n, visit in enumerate(visits) for step, page in enumerate(visit)]
    found = watch("time,visit,page\n" + "".join(rows),
                  "--time-field", "time", "--key-field", "visit", "--symbol-field", "page")
    assert [(alert["reason"], alert["at"]) for alert in found] == [
        ("new_symbol", 500 * 60 + 1), ("early_end", 501 * 60)]


@pytest.mark.parametrize("time, note", [("46083.5", b"get the present time"),
                                        ("01/02/2026", b"the month first")])
def test_a_time_that_alerts_cannot_trust_is_noted(time, note):
    assert note in run("watch", *COLUMNS, stdin=f"time,pump,heat\n{time},a,1\n").stderr


@pytest.mark.parametrize("fields", [{"times": [1]}, {"times": [1, "noon"]}, {"times": [1, 1e30]},
                                    {"names": [[]]}])
def test_bad_times_and_names_are_refused(service, fields):
    client = service.start()
    client.create(model="m", tokens="numbers", watch=True)
    with pytest.raises(Refusal, match=next(iter(fields))):
        client.observe(model="m", values=[1, 2], **fields)
