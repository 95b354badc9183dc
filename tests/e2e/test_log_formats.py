"""Today's log formats: what tells two events apart is noticed, and nothing else is."""
import datetime
import json
import random
import subprocess
import sys
import zoneinfo

import pytest
from harness import json_lines, run, table

UTC = datetime.timezone.utc


def flagged(folder, history, live, *options):
    (folder / "history").write_text("".join(line + "\n" for line in history))
    done = run("watch", "--train", folder / "history", "--frozen", "--all", "--json", *options,
               stdin="".join(line + "\n" for line in live))
    return [alert["line"] for alert in json_lines(done)]


def cri(line):
    return f"2027-01-02T08:00:00.123456789Z stderr F {line}"


def docker(line):
    return json.dumps(dict(log=line + "\n", stream="stdout", time="2027-01-02T08:00:00.1Z"))


def journal(line):
    return json.dumps(dict(_PID="7", _COMM="till", PRIORITY="6", MESSAGE=line))


# $T is a time, $N a number that varies, and $W what happened.
FORMATS = {
    "japanese": ("2027/01/02 $T [INFO] $W", "ジョブ$Nを開始しました", "ノード$Nが応答しません"),
    "greek": ("2027-01-02 $T INFO $W $N αρχεία", "Σώθηκαν", "Χάθηκαν"),
    "cloud": ('{"timestamp":"2027-01-02T$TZ","jsonPayload":{"message":"$W"},"insertId":"a$N"}',
              "cache warmed", "quota reached"),
    "unnamed": ('{"when":"2027-01-02T$TZ","what":"$W","n":$N}', "tick sent", "lease lost"),
    "windows": ('{"Event":{"System":{"EventID":$W,"EventRecordID":$N}}}', "4624", "1102"),
    "pino": ('{"level":50,"msg":"retry","err":{"message":"$W"},"n":$N}', "busy", "no space"),
    "mongodb": ('{"t":{"$date":"2027-01-02T$TZ"},"s":"$W","msg":"Checkpoint","n":$N}', "I", "F"),
    "serilog": ("[$T $W] Drawer $N opened", "INF", "ERR"),
    "dotnet": ("info: Till.Drawer[$N]\n      $W", "Counted", "Left open"),
    "csv": ("02/Jan/2027 $T,till,$W,$N", "drawer counted", "drawer forced"),
    "iis": ("2027-01-02 $T 10.0.0.1 GET /a - 443 - 10.0.0.$N curl/8 - $W 0 0 $N", "200", "500"),
    "balancer": ('http 2027-01-02T$T.1Z lb 10.0.0.$N:7 10.0.0.1:80 0.0 0.$N 0.0 $W 200 0 $N '
                 '"GET http://a.example/ HTTP/1.1" "curl/8" - -', "200", "504"),
}


@pytest.mark.parametrize("wrap", [str, cri, docker, journal, "till-1  | {}".format],
                         ids=["bare", "cri", "docker", "journal", "compose"])
@pytest.mark.parametrize("name", FORMATS)
def test_the_odd_event_is_flagged_in_any_wrapper(tmp_path, name, wrap):
    form, usual, odd = FORMATS[name]

    def event(n, what):
        text = form.replace("$W", what).replace("$T", f"08:{n // 60:02}:{n % 60:02}")
        return [wrap(line) for line in text.replace("$N", str(10 + n * 7 % 90)).split("\n")]

    history = [line for n in range(120) for line in event(n, usual)]
    normal = event(120, usual)
    assert flagged(tmp_path, history, normal + event(121, odd)) == [len(normal) + 1]


def test_the_last_record_of_a_long_batch_is_seen():
    names = ["GetObject"] * 3000 + ["DeleteBucket"]
    batch = dict(Records=[dict(eventName=name, requestID=n) for n, name in enumerate(names)])
    (alert,) = json_lines(run("watch", "--json", stdin=json.dumps(batch)))
    assert (alert["line"], alert["symbol"]) == (1, "eventName=DeleteBucket")


def test_a_real_python_trace_is_one_event_in_any_wrapper():
    program = "import logging\ntry: {}['k']\nexcept KeyError: logging.exception('no price')"
    lines = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True,
                           check=True).stderr.splitlines()
    for wrap in cri, docker, journal:
        rows = json_lines(run("templates", "--json", stdin="\n".join(map(wrap, lines))))
        assert [row["symbol"] for row in rows] == ["ERROR:root:no price | KeyError"]


@pytest.mark.parametrize("old, new", [("janv.", "févr."), ("Feb", "Mär"), ("tammi", "helmi")])
def test_a_new_month_is_no_news(tmp_path, old, new):
    history = [f"{old} 28 23:59:{n:02} web till[7]: drawer counted" for n in range(60)]
    live = [f"{new} 01 00:00:00 web till[7]: drawer {what}" for what in ("counted", "forced")]
    assert flagged(tmp_path, history, live) == [2]


def local(zone, form):
    return lambda moment, _: moment.astimezone(zoneinfo.ZoneInfo(zone)).strftime(form) + " web"


def by_host(moment, job):
    zone, host = [("Asia/Kolkata", "a"), ("UTC", "b"), ("America/Lima", "c")][job % 3]
    return f"{moment.astimezone(zoneinfo.ZoneInfo(zone)):%b %d %T} {host}"


@pytest.mark.parametrize("start, stamp", [
    ((2026, 3, 29, 0, 30), local("Europe/Berlin", "%b %d %T")),
    ((2026, 10, 25, 0, 30), local("Europe/Berlin", "%b %d %T")),
    ((2026, 3, 8, 6, 30), local("America/New_York", "%F %T %Z")),
    ((2026, 6, 1, 12, 30), local("UTC", "%m/%d/%Y %I:%M:%S %p")),
    ((2026, 6, 1, 23, 30), by_host),
], ids=["spring", "autumn", "named", "noon", "hosts"])
def test_only_the_job_that_stops_is_flagged_in_any_zone(start, stamp):
    steps = ["taken", "packed", "sent"]
    begin = datetime.datetime(*start, tzinfo=UTC)
    events = sorted((begin + datetime.timedelta(seconds=2 * job + 25 * step), job, what)
                    for job in range(2000) for step, what in enumerate(steps)
                    if (job, what) != (1500, "sent"))
    text = "".join(f"{stamp(at, job)} post[9]: parcel p{job} {what}\n" for at, job, what in events)
    done = run("watch", "--all", "--json", "--key", r"p\d+", "--end-pattern", "sent", stdin=text)
    assert [(a["reason"], a["sequence"]) for a in json_lines(done)] == [("early_end", "p1500")]


@pytest.mark.parametrize("form", ["2027-01-02 08:00:00.000 UTC [{}] LOG:  {}",
                                  '{{"request_id":"r{}","msg":"{}"}}'])
def test_interleaved_sessions_are_followed_unasked(form):
    steps = ["session opened", "user verified", "query answered", "session closed"]
    rng, active, lines = random.Random(1), {}, []
    for session in range(1000, 3500):
        active[session] = steps[::2] + steps[3:] if session == 3400 else list(steps)
        while len(active) > 6:
            chosen = rng.choice(list(active))
            lines.append(form.format(chosen, active[chosen].pop(0)))
            if not active[chosen]:
                del active[chosen]
    alerts = json_lines(run("watch", "--all", "--json", stdin="\n".join(lines)))
    assert [alert["text"] for alert in alerts] == [form.format(3400, "query answered")]


@pytest.mark.parametrize("key, expected", [(r"für (\w+)", "jürgen"), (r"r j(\xc3\xbc)", "ü")])
def test_a_pattern_matches_characters_unless_it_names_bytes(tmp_path, key, expected):
    (tmp_path / "old").write_text("Anmeldung für jürgen\n" * 50)
    done = run("watch", "--train", tmp_path / "old", "--key", key, "--json",
               stdin="Konto für jürgen gesperrt\n")
    assert [alert["sequence"] for alert in json_lines(done)] == [expected]


def test_latin_1_gives_the_templates_of_utf_8():
    text = "Gerät 7 geöffnet\nGerät 8 gelöscht\n"
    found = table(run("templates", stdin=text.encode("latin-1")))
    assert len(found) == 2 and found == table(run("templates", stdin=text))
