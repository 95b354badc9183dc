"""Logs as they lie on a disk: several at once, limited by time, and rotated while followed."""
import datetime
import gzip
import json
import os
import random
import select
import shutil
import signal
import subprocess
import zlib

import pytest
from harness import NEXTSYM, PATIENCE, json_lines, run, table

START = datetime.datetime(2026, 5, 4, 8, tzinfo=datetime.timezone.utc)


def stamp(seconds, hours_east=0):
    zone = datetime.timezone(datetime.timedelta(hours=hours_east))
    return (START + datetime.timedelta(seconds=seconds)).astimezone(zone).isoformat()


def usual(program, seconds, hours_east=0):
    return [f"{stamp(t, hours_east)} web {program}[7]: order {t} placed" for t in seconds]


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines))
    return path


def novelties(*arguments, **options):
    return [
        alert for alert in json_lines(run("watch", "--json", *arguments, **options))
        if alert["reason"] == "new_template"
    ]


def test_events_are_merged_whole_and_keep_their_lines(tmp_path):
    """The order is checked against a sort, in logs of three zones, with traces and blank lines."""
    rng, expected = random.Random(2), []
    seconds = rng.sample(range(30_000), 18_000)
    for index, name in enumerate("abc"):
        lines = []
        for t in sorted(seconds[index::3]):
            expected.append((t, str(tmp_path / name), len(lines) + 1))
            lines += usual(name, [t], 5 * index - 5)
            lines += rng.choice([[]] * 8 + [[""], ["\tat a.B.c(B.java:1)", "\tat a.B.d(B.java:9)"]])
        write(tmp_path / name, lines)
    events = [
        row for row in json_lines(run("watch", "--phases", "--json", tmp_path)) if "state" in row
    ]
    assert [(row["file"], row["line"]) for row in events] == [(file, line)
                                                              for _, file, line in sorted(expected)]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_phases_show_each_event_after_a_progress_bar(end):
    lines = ["INFO start", "get 10%\rget 90%", "", "INFO unpacked", "INFO done"]
    rows = json_lines(run("watch", "--phases", "--json", stdin=end.join(lines)))
    assert [(row["line"], row["text"]) for row in rows if "state" in row] == [
        (1, lines[0]), (2, "get 10%"), (2, "get 90%"), (4, lines[3]), (5, lines[4])]


def test_a_late_alert_names_the_file_and_line_of_its_event(tmp_path):
    def step(t, job, what):
        return f"{stamp(t)} web app[7]: id=r{job} request {what}"

    jobs = range(30_000)
    write(tmp_path / "front", [step(2 * job, job, "accepted") for job in jobs])
    write(tmp_path / "back", [step(2 * job + 1, job, "done") for job in jobs if job != 2000])
    found = json_lines(
        run("watch", "--json", "--key", r"id=(r\d+)", "--end-pattern", "request done", "--idle",
            40_000, tmp_path / "back", tmp_path / "front"))
    assert [(alert["reason"], alert["file"], alert["line"])
            for alert in found] == [("early_end", str(tmp_path / "front"), 2001)]


def test_a_folder_of_rotated_logs_is_read_oldest_first(tmp_path):
    odd = f"{stamp(3000)} web shop[7]: ERROR the disk is read-only"
    write(tmp_path / "shop.log", [odd] + usual("shop", range(3001, 3100)))
    (tmp_path / "shop.log.1.gz").write_bytes(
        gzip.compress("\n".join(usual("shop", range(3000))).encode()))
    write(tmp_path / ".shop.log.swp", [f"{stamp(3050)} web vim[1]: FATAL hidden"])
    (tmp_path / "wtmp").write_bytes(b"\7\0\0\0pts/0\0\0" * 50)
    (tmp_path / "empty").touch()
    done = run("watch", tmp_path)
    assert [row[:2] for row in table(done)] == [[str(tmp_path / "shop.log"), "1"]]
    assert b"wtmp is left out" in done.stderr
    assert [row[0] for row in table(run("templates", tmp_path))] == ["3099", "1"]


def test_a_folder_without_logs_is_an_error(tmp_path):
    assert b"holds no logs" in run("watch", tmp_path, status=2).stderr


def test_a_stamp_without_a_zone_is_local_time(tmp_path):
    write(tmp_path / "utc", usual("a", [0, 20]))
    write(tmp_path / "local", ["2026-05-04 10:00:10 INFO basket saved"])
    rows = json_lines(
        run("watch", "--phases", "--json", tmp_path, env={
            **os.environ, "TZ": "XXX-2"
        }))
    assert [os.path.basename(row["file"]) for row in rows
            if "state" in row] == ["utc", "local", "utc"]


def test_logs_without_stamps_are_read_one_by_one(tmp_path):
    steps = ["fetching sources", "compiling library", "linking program"] * 400
    paths = [
        write(tmp_path / "z", steps),
        write(tmp_path / "a", steps[:30] + ["fatal: the linker crashed"])
    ]
    assert [row[:3]
            for row in table(run("watch", *paths))] == [[str(paths[1]), "31", "new_template"]]


@pytest.fixture
def troubled(tmp_path):
    """A log in the zone +02:00, with new errors at 10:25, 10:40 and 10:55."""
    lines = usual("shop", range(3600), 2)
    for t, what in (1500, "the disk is read-only"), (2400, "payment refused by the bank"), (
            3300, "no route to the database"):
        lines[t] = f"{stamp(t, 2)} web shop[7]: ERROR {what}"
    return write(tmp_path / "shop.log", lines)


@pytest.mark.parametrize("options, lines", [
    (["--since", "10:40"], [2401, 3301]),
    (["--since", "10:40:01"], [3301]),
    (["--since", "2026-05-04T08:30:00Z", "--frozen"], [2401, 3301]),
    (["--since", "May 4 10:30", "--until", "10:55"], [2401]),
    (["--since", "10:30", "--until", "11:30"], [2401, 3301]),
    (["--until", "2026-05-04 10:40"], [1501]),
])
def test_since_and_until_limit_what_is_judged(troubled, options, lines):
    assert [alert["line"] for alert in novelties(troubled, *options)] == lines


def test_lines_before_since_teach_as_train_does(troubled):
    """A rare line becomes normal, but an error is set aside."""
    lines = troubled.read_text().splitlines()
    lines[2000] = f"{stamp(2000, 2)} web shop[7]: the index was rebuilt"
    lines += [f"{stamp(3600, 2)} web shop[7]: the index was rebuilt",
              f"{stamp(3601, 2)} web shop[7]: ERROR the disk is read-only"]
    found = novelties("--since", stamp(3000), stdin="\n".join(lines))
    assert [alert["line"] for alert in found] == [3301, 3602]


def test_a_frozen_lasting_model_learns_nothing_before_since(tmp_path, troubled):
    model = "-m", "m", "--state", tmp_path / "state"
    run("learn", *model, "--tokens", "log", stdin="\n".join(usual("shop", range(-1500, 0))))
    assert [alert["line"]
            for alert in novelties(*model, "--frozen", "--since", "10:50", troubled)] == [3301]
    assert len(table(run("templates", *model))) == 1


@pytest.mark.parametrize("options, message", [
    (["--since", "2027-01-01"], "no line is as late"),
    (["--until", "2020-01-01"], "no line is earlier"),
    (["--since", "2026-05-05", "--until", "2026-05-04"], "must be later"),
    (["--since", "teatime"], "takes a time such as"),
    (["--follow", "--until", "10:00"], "give one"),
    (["--since", "10:00", "--tokens", "words"], "--tokens log"),
])
def test_a_range_that_cannot_be_heeded_is_an_error(troubled, options, message):
    assert message in run("watch", troubled, *options, status=2).stderr.decode()


def test_since_needs_stamps():
    assert b"has no time stamps" in run("watch", "--since", "-1h", stdin="hello there\n",
                                        status=2).stderr


class Follower:
    """`watch`, and the new templates that it reports."""

    def __init__(self, *arguments, **popen):
        self.process = subprocess.Popen([NEXTSYM, "watch", "--json", "--all", *arguments],
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0,
                                        **popen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def expect(self, line, text):
        while True:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0]
            alert = json.loads(self.process.stdout.readline())
            if alert["reason"] == "new_template":
                assert (alert["line"], alert["text"]) == (line, text)
                return alert

    def lines_read(self):
        self.process.send_signal(signal.SIGINT)
        summary = self.process.communicate(timeout=PATIENCE)[1].splitlines()[-1]
        assert self.process.returncode == -signal.SIGINT
        return int(summary.split()[1])


ERRORS = [
    f"{stamp(1500 + n)} web shop[7]: ERROR {what}" for n, what in enumerate([
        "the disk is read-only", "payment refused by our bank", "no route to database",
        "certificate has expired", "queue overflowed"
    ])
]


@pytest.mark.skipif(not shutil.which("logrotate"), reason="logrotate is missing")
@pytest.mark.parametrize("method", ["create", "nocreate", "copytruncate"])
def test_following_loses_and_repeats_nothing_through_logrotate(tmp_path, method):
    log = write(tmp_path / "shop.log", usual("shop", range(1000, 1500)) + ERRORS[:1])
    older = write(tmp_path / "shop.log.1", usual("shop", range(1000)))
    (tmp_path / "conf").write_text(f"{log} {{\n rotate 3\n {method}\n}}\n")
    (tmp_path / "conf").chmod(0o644)
    with Follower("--follow", log, older) as follower, open(log, "a", 1) as old:
        assert follower.expect(501, ERRORS[0])["file"] == str(log)
        follower.process.send_signal(signal.SIGSTOP)  # so that it is behind at the rotation
        print(ERRORS[1], file=old)
        subprocess.run(["logrotate", "--force", "--state", tmp_path / "state", tmp_path / "conf"],
                       check=True)
        if method != "copytruncate":
            print(ERRORS[2], file=old)
        with open(log,
                  "a") as new:  # longer than it was, so that its size does not show a truncation
            print(*usual("shop", [1502] * 600), ERRORS[3], sep="\n", file=new)
        follower.process.send_signal(signal.SIGCONT)
        follower.expect(502, ERRORS[1])
        if method != "copytruncate":
            follower.expect(503, ERRORS[2])
        follower.expect(601, ERRORS[3])
        assert follower.lines_read() == 1000 + 502 + (method != "copytruncate") + 601


@pytest.mark.parametrize("mode", ["a", "r+"])
def test_following_survives_truncation(tmp_path, mode):
    """A writer that does not append leaves a hole of zeros."""
    log = write(tmp_path / "shop.log", usual("shop", range(1500)))
    with Follower("--follow", log) as follower, open(log, mode, 1) as writer:
        writer.seek(0, os.SEEK_END)
        print(ERRORS[0], file=writer)
        follower.expect(1501, ERRORS[0])
        os.truncate(log, 0)
        print(ERRORS[1], file=writer)
        follower.expect(1, ERRORS[1])
        os.truncate(log, 0)
        print(ERRORS[2], file=writer)
        follower.expect(1, ERRORS[2])
        assert follower.lines_read() == 1501 + 1 + 1


def test_a_followed_log_gets_the_alerts_of_a_daemons_timers(service, tmp_path):
    """The last event waits for more lines, until a timer gives it up."""
    service.start()
    log = write(tmp_path / "shop.log", usual("shop", range(1500)) + ERRORS[:1])
    with Follower("--follow", "-m", "m", "--connect", service.endpoint, log) as follower:
        follower.expect(1501, ERRORS[0])


def test_a_log_that_appears_in_a_folder_is_followed_and_a_rotated_one_is_not(tmp_path):
    first = write(tmp_path / "monday.log", usual("shop", range(1500)) + ERRORS[:1])
    with Follower("--follow", tmp_path) as follower:
        follower.expect(1501, ERRORS[0])
        (tmp_path / "monday.log.1").write_bytes(first.read_bytes())
        (tmp_path / "old.gz").write_bytes(gzip.compress(first.read_bytes()))
        first.rename(tmp_path / "last-week.log")
        (tmp_path / "pod").mkdir()
        later = write(tmp_path / "pod/tuesday.log", ERRORS[1:2])
        assert follower.expect(1, ERRORS[1])["file"] == str(later)
        with open(later, "a") as writer:
            print(ERRORS[2], file=writer)
        follower.expect(2, ERRORS[2])
        assert follower.lines_read() == 1501 + 2


def test_an_empty_folder_can_be_followed(tmp_path):
    (tmp_path / "logs").mkdir()
    history = write(tmp_path / "history", usual("shop", range(1500)))
    with Follower("--train", history, "--follow", tmp_path / "logs") as follower:
        for number, error in enumerate(ERRORS[:2]):
            write(tmp_path / f"logs/{number}.log", [error])
            follower.expect(1, error)


def test_a_quiet_log_does_not_hold_up_another(tmp_path):
    busy, quiet = write(tmp_path / "busy", usual("shop",
                                                 range(1500))), write(tmp_path / "quiet", [])
    with Follower("--follow", busy, quiet) as follower:
        for path, line, error in (busy, 1501, ERRORS[0]), (quiet, 1, ERRORS[1]), (busy, 1502,
                                                                                  ERRORS[2]):
            with open(path, "a") as writer:
                print(error, file=writer)
            assert follower.expect(line, error)["file"] == str(path)


def test_the_whole_blocks_of_a_compressed_pipe_are_judged_while_it_stays_open():
    lines = usual("shop", range(1500)) + ERRORS[:1] + usual("shop", range(1501, 4500))
    packer = zlib.compressobj(wbits=31)
    with Follower(stdin=subprocess.PIPE) as follower:
        follower.process.stdin.write(packer.compress("\n".join(lines).encode()) +
                                     packer.flush(zlib.Z_SYNC_FLUSH))
        follower.expect(1501, ERRORS[0])


def test_since_does_not_hold_up_a_pipe():
    with Follower("--since", stamp(1400), stdin=subprocess.PIPE) as follower:
        follower.process.stdin.write("\n".join(usual("shop", range(1500)) +
                                               [ERRORS[0], ""]).encode())
        follower.expect(1501, ERRORS[0])


@pytest.mark.parametrize("count", [1, 3, 3000])
@pytest.mark.parametrize("option, right, wrong", [("--key", r'"(r\d+)', r'"(q\d+)'),
                                                  ("--key-field", "request", "reqest")])
def test_a_key_that_matches_no_line_is_reported_once(option, right, wrong, count):
    log = "".join('{"msg":"start","request":"r%d"}\n' % n for n in range(count))
    assert run("watch", option, wrong,
               stdin=log).stderr.decode().count(f"{option} '{wrong}' matches no line") == 1
    assert b"matches no line" not in run("watch", option, right, stdin=log).stderr


def test_learn_takes_a_log_as_train_does(tmp_path):
    rare = f"{stamp(1500)} web shop[7]: the index was rebuilt"
    history = write(tmp_path / "history",
                    usual("shop", range(1500)) + [rare] + usual("shop", range(1501, 2000)))
    model = "-m", "m", "--state", tmp_path / "state"
    run("learn", *model, "--tokens", "log", history)
    for source in model, ("--train", history):
        assert [
            alert["line"]
            for alert in novelties(*source, "--frozen", stdin=f"{rare}\n{ERRORS[1]}\n")
        ] == [2]


def test_merged_lines_are_numbered_and_counted_as_sed_does(tmp_path):
    bar = f"{stamp(1400)} web shop[7]: order 1 placed\r{stamp(1400)} web shop[7]: order 2 placed"
    error = f"{stamp(1401)} web shop[7]: ERROR the disk is read-only"
    first = write(tmp_path / "a", usual("shop", range(1400)) + [bar, "", "", error])
    done = run("watch", first, write(tmp_path / "b", usual("shop", [5])))
    assert [row[:2] for row in table(done)] == [[str(first), "1404"]]
    assert b"1405 lines" in done.stderr


def test_learn_says_what_it_set_aside(tmp_path, troubled):
    done = run("learn", "-m", "m", "--state", tmp_path / "state", "--tokens", "log", troubled)
    assert done.stderr.count(b"set aside") == 3 and b"the disk is read-only" in done.stderr
