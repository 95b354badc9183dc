"""`diff`, between logs and around a time."""
import datetime
import gzip
import random
import subprocess
import sys

import pytest
from harness import json_lines, run, table

START = datetime.datetime(2026, 5, 4, 8, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
HOUR = 3600
STEPS = [
    "Fetching sources", "Compiling the library", "Tests run: 12, Failures: 0", "Uploading packages",
    "Cleaning up"
]


def write(path, lines):
    path.write_text("".join(line + "\n" for line in lines))
    return path


def changes(*arguments, **options):
    return json_lines(run("diff", "--json", *arguments, status=1, **options))


def between(folder, *logs):
    return changes(*(write(folder / f"{n}.log", lines) for n, lines in enumerate(logs)))


def test_a_row_has_its_cells_and_the_status_says_whether_there_are_any(tmp_path):
    good, bad = write(tmp_path / "good",
                      STEPS), write(tmp_path / "bad",
                                    STEPS[:3] + ["fatal: disk 3 is full"] * 2 + STEPS[4:])
    assert run("diff", good, good).stdout == b""
    new, missing = table(run("diff", good, bad, status=1))
    assert new[:4] + new[5:] == ["new", str(bad), "4", "fatal: disk 3 is full", "0", "2"
                                 ] and "disk <*> is full" in new[4]
    assert missing == [
        "missing", str(good), "4", "Uploading packages", "Uploading packages", "1", "0"
    ]
    assert table(run("diff", "-k", 1, good, "-", stdin=gzip.compress(bad.read_bytes()),
                     status=1)) == [["new", "-"] + new[2:]]


def test_what_any_good_log_has_is_not_new_and_what_any_lacks_is_not_missing(tmp_path):
    found = between(tmp_path, STEPS + ["Warming caches"], STEPS + ["Retrying after an error"],
                    STEPS[:-1] + ["Retrying after an error"])
    assert [(row["change"], row["text"]) for row in found] == [("missing", "Cleaning up")]


def test_a_count_of_failures_leaves_zero(tmp_path):
    first = between(tmp_path, STEPS,
                    ["Using another mirror"] + [step.replace(": 0", ": 3") for step in STEPS])[0]
    assert [first[key] for key in ("change", "line", "name", "before", "after")
            ] == ["value", 4, "Failures", 0, 3]


def test_a_version_changes_among_many_that_stay_but_ids_and_timings_do_not_count(tmp_path):
    def build(seed, last):
        rng = random.Random(seed)
        return [
            f"Installing pkg{n}-1.{n}.{last if n == 7 else 0} took {rng.uniform(1, 9):.1f}s "
            f"id {rng.getrandbits(64):x}"
            for n in range(20)
        ]

    run("diff", write(tmp_path / "a", build(1, 0)), write(tmp_path / "b", build(2, 0)))
    (row,) = between(tmp_path, build(1, 0), build(2, 5))
    assert (row["change"],
            row["line"]) == ("value",
                             8) and row["before"].endswith("7.0") and row["after"].endswith("7.5")


def test_an_error_that_the_run_survived_comes_after_one_that_ended_it(tmp_path):
    work = [f"Compiling unit {n}" for n in range(500)]
    found = between(tmp_path, work, ["ERROR mirror north is unreachable"] + work +
                    ["ERROR symbol table has overflowed"])
    assert [row["line"] for row in found] == [502, 1]


def tool_output(folder, name, command):
    (folder / name).write_bytes(
        subprocess.run(command, cwd=folder, stdout=subprocess.PIPE,
                       stderr=subprocess.STDOUT).stdout)
    return folder / name


@pytest.mark.parametrize("fault, cause", [("return y;", "undeclared"),
                                          ("return absent(x);", "undefined reference")])
def test_the_cause_of_a_real_failure_of_make(tmp_path, fault, cause):
    (tmp_path / "Makefile").write_text("app: app.c\n\tLC_ALL=C gcc -Wall -o app app.c\n\t./app\n")
    source = "int absent(int);\nint main(int x, char **unused)\n{\n    int spare;\n    %s\n}\n"
    logs = []
    for name, body in ("good", "return x - 1;"), ("bad", fault):
        (tmp_path / "app.c").write_text(source % body)
        logs.append(tool_output(tmp_path, name, ["make", "-B"]))
    assert any(cause in row["text"] for row in changes(*logs)[:5])


def test_the_cause_of_a_real_failure_of_pytest(tmp_path):
    logs = []
    for name, key in ("good", "price"), ("bad", "cost"):
        (tmp_path / "test_shop.py").write_text(
            "def test_price():\n    assert {'price': 1}[%r]\ndef test_errors():\n    pass\n" % key)
        logs.append(tool_output(tmp_path, name, [sys.executable, "-B", "-m", "pytest", "-v"]))
    assert any("KeyError: 'cost'" in row["text"] for row in changes(*logs)[:5])


def service(seed, hours, incident=None, at=4 * HOUR):
    rng, lines = random.Random(seed), []
    for t in range(int(hours * HOUR)):
        def log(message):
            lines.append(
                f"{(START + datetime.timedelta(seconds=t)).isoformat()} web shop[7]: {message}")

        now = incident if t >= at else None
        if rng.random() < (.1 if now == "fewer" else .5):
            took = rng.lognormvariate(3, .5) * (5 if now == "slow" else 1)
            log(f"INFO order placed id={rng.randrange(10 ** 6)} took_ms={took:.1f}")
        if rng.random() < (.1 if now == "more" else .002):
            log("ERROR upstream timed out")
        if t % 60 == 0 and now != "missing":
            log(f"INFO heartbeat sent beat={t // 60} region={'west' if now == 'region' else 'east'}"
                )
        if now == "new" and t % 600 == 0:
            log("WARN cache is cold")
    return lines


@pytest.mark.parametrize("incident, change, text, before, after", [
    ("new", "new", "cache is cold", 0, 3),
    ("missing", "missing", "heartbeat", 30, 0),
    ("more", "more", "timed out", pytest.approx(3.6, rel=.6), pytest.approx(180, rel=.2)),
    ("fewer", "fewer", "order placed", pytest.approx(900, rel=.1), pytest.approx(180, rel=.2)),
    ("slow", "value", "order placed", pytest.approx(20, rel=.25), pytest.approx(100, rel=.25)),
    ("region", "value", "region=west", "east", "west"),
])
def test_each_kind_of_change_at_a_time(tmp_path, incident, change, text, before, after):
    lines = service(1, 5, incident)
    (row,) = changes("--at", "12:00", write(tmp_path / "log", lines))
    assert (row["change"], row["before"], row["after"]) == (change, before, after)
    assert text in row["text"] and row["text"] == lines[row["line"] - 1]


@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_service_has_no_changes(tmp_path, seed):
    """Not even where the log ends within the window, or the two logs differ in length."""
    log = write(tmp_path / "log", service(seed, 4.2))
    for at in "08:20", "10:00", "12:00":
        run("diff", "--at", at, log)
    run("diff", log, write(tmp_path / "short", service(seed + 9, 1)))


def test_logs_of_different_lengths_are_compared_by_rate(tmp_path):
    (row,) = between(tmp_path, service(1, 6), service(2, 1, "more", 0))
    assert (row["change"], row["before"]) == ("more", pytest.approx(7.2, rel=.4))


def test_the_window_and_the_order_of_rotated_files(tmp_path):
    lines = service(1, 5, "new")
    write(tmp_path / "shop.log", lines[5000:])
    write(tmp_path / "shop.log.1", lines[:5000])
    (row,) = changes("--at", "2026-05-04T10:00Z", "--window", "1h", tmp_path)
    assert (row["change"], row["file"], row["after"]) == ("new", str(tmp_path / "shop.log"), 6)


@pytest.mark.parametrize("arguments, message", [
    (["log"], "good logs and then the bad one"),
    (["log", "absent"], "cannot read absent"),
    (["/dev/null", "log"], "/dev/null is empty"),
    (["-", "-"], "only once"),
    (["--window", "1h", "log", "log"], "needs --at"),
    (["--at", "08:30", "--window", "30", "log"], "takes a duration"),
    (["--at", "2026-05-05", "log"], "runs from 2026-05-04 08:00:00 +0200 to 2026-05-04 08:59"),
    (["--at", "08:30", "steps"], "no time stamps"),
])
def test_errors(tmp_path, arguments, message):
    write(tmp_path / "log", service(1, 1))
    write(tmp_path / "steps", STEPS)
    assert message in run("diff", *arguments, cwd=tmp_path, status=2).stderr.decode()
