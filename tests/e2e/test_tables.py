"""Event tables at the command line, against sequences that are grouped by hand."""
import collections
import csv
import io
import json
import random
import subprocess
from datetime import datetime, timedelta
from math import log

import pytest
from harness import NEXTSYM, json_lines, run, table
from pytest import approx

COLUMNS = ["--key-field", "user", "--symbol-field", "page", "--time-field", "when"]
PAGES = ["home", "add to cart", 'say "hi", then', "päy"]
STICKY = {"states": ["X", "Y"], "symbols": PAGES, "start": [.5, .5],
          "transition": [[.9, .1], [.1, .9]], "emission": [[.4, .3, .2, .1], [.1, .2, .3, .4]]}


def clicks(count=400, users=25):
    """(user, page, time), with the times out of order."""
    rng = random.Random(3)
    minutes = rng.sample(range(200_000), count)
    return [(f"u{rng.randrange(users)}", rng.choice(PAGES),
             datetime(2024, 1, 1) + timedelta(minutes=m)) for m in minutes]


def journeys(rows):
    found = collections.defaultdict(list)
    for user, page, _ in sorted(rows, key=lambda row: row[2]):
        found[user].append(page)
    return found


def saved(rows, stamp=str, head=("user", "page", "when"), **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([head, *((u, p, stamp(t)) for u, p, t in rows)])
    return out.getvalue()


def read_back(*arguments, **options):
    found = collections.defaultdict(list)
    for row in json_lines(run("tokenize", "--json", *arguments, **options)):
        found[row["key"]].append(row["symbol"])
    return found


@pytest.fixture
def file(tmp_path):
    def write(text, name="events"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name
    return write


def minute(time):
    return (time - datetime(2024, 1, 1)) // timedelta(minutes=1)


def spelled(form):
    return lambda rows: saved(rows, lambda time: time.strftime(form))


def as_json(rows):
    return "".join(json.dumps({"n": [1, {"page": 2}], "Page": p, "user": u, "when": t.isoformat()})
                   + "\n" for u, p, t in rows)


FORMS = {
    "plain": saved,
    "tabs": lambda rows: saved(rows, delimiter="\t", lineterminator="\n"),
    "bare quotes": lambda rows: "user\tpage\twhen\n" + "".join(
        f"{u}\t{p}\t{t}\n" for u, p, t in rows),
    "old Mac": lambda rows: saved(rows, lineterminator="\r"),
    "spreadsheet": lambda rows: "\ufeffsep=;\r\nClicks, by user;;\r\n;;\r\n" + saved(
        rows, head=("USER ", "Page", "When"), delimiter=";", quoting=csv.QUOTE_ALL) + ";;\r\n \r\n",
    "joined": lambda rows: saved(rows[:99]) + "\n\ufeff" + saved(rows[99:]),
    "json": as_json,
    "titled json": lambda rows: "# an export\n" + as_json(rows),
    "padded keys": lambda rows: saved([(u + "\xa0" * (t.day % 2), p, t) for u, p, t in rows]),
    "json array": lambda rows: "[\n" + ",\n".join(as_json(rows).splitlines()) + "\n]",
    "day first": spelled("%d/%m/%Y %H:%M"),
    "month first": spelled("%m/%d/%y %I:%M:%S %p"),
    "dots": spelled("%d.%m.%Y %H:%M"),
    "month name": spelled("%d %b %Y %H:%M"),
    "nanoseconds": lambda rows: saved(rows, lambda t: 1_700_000_000 * 10**9 + minute(t)),
    "microseconds": lambda rows: saved(rows, lambda t: f"2024-01-01T00:00:00.{minute(t):06}Z"),
    "serial": lambda rows: saved(
        rows, lambda t: f"{minute(t) / 1440:.6f}".replace(".", ","), delimiter=";"),
    "zones": lambda rows: saved(
        rows, lambda t: f"{t + timedelta(hours=t.minute % 13)}+{t.minute % 13:02}:00"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_it_was_saved(file, form):
    assert read_back(*COLUMNS, file(FORMS[form](clicks()))) == journeys(clicks())


def test_ties_stand_and_lines_are_the_files(file):
    path = file('user,page,note,when\na,z,"two\nlines",2024-01-02\n\n'
                'a,x,,2024-01-01\na,y,,2024-01-01\n')
    found = json_lines(run("tokenize", "--json", *COLUMNS, path))
    assert [(row["symbol"], row["line"]) for row in found] == [("x", 5), ("y", 6), ("z", 2)]


def test_a_key_runs_through_several_files(file):
    rows = clicks()
    assert read_back(*COLUMNS, file(saved(rows[:150])),
                     file(as_json(rows[150:]), "more")) == journeys(rows)


def test_a_nested_field_is_named_by_its_path():
    found = read_back("--key-field", "who.id", "--symbol-field", "e",
                      stdin='{"who": {"id": 7}, "e": "a\\u00e9"}')
    assert found == {"7": ["aé"]}


@pytest.mark.parametrize("text, cause", [
    ("user,pages,when\na,x,1\n", 'no column "page"; line 1 has "user", "pages", "when"'),
    ('{"user": 1, "when": 2}\n', 'no column "page"; line 1 has "user", "when"'),
    ("user,page,page,when\na,x,y,1\n", '2 columns named "page"'),
    ("user,page,when\na,x,1\na,x,y,2\n", "line 3 has 4 cells"),
    ('user,page,when\na,"x,1\na,y,2\n', "line 2 has a quote that is not closed"),
    ("user,page,when\na,x,1\na,y,soon\n", 'line 3: "soon" is not a time'),
    ("user,page,when\na,x,1\na,y,2024-01-01\n", "another kind of time"),
    ("user,page,when\na,x,01/02/2024\na,y,02/01/2024\n", "the day or the month first"),
    ("user,page,when\na,x,13/02/2024\na,y,02/13/2024\n", "line 2 has the day first"),
    ("user,page,when\na,,1\n", '"page" is empty'),
    ('{"user": 1, "page": 2, "when": 3}\n{"user": 1, "page": "cut',
     "line 2 is not one whole JSON object"),
])
def test_a_fault_is_named_and_nothing_is_learned(file, tmp_path, text, cause):
    state = ["--state", tmp_path / "state"]
    assert cause in run("learn", "-m", "m", *state, *COLUMNS, file(text), status=2).stderr.decode()
    assert not run("list", *state).stdout


def test_rows_without_a_key_or_a_symbol_are_counted(file):
    done = run("tokenize", *COLUMNS, file("user,page,when\na,x,1\n,y,2\na,,3\n"))
    assert table(done) == [["a", "x"]] and b"skipped 2 of 3 rows" in done.stderr
    with subprocess.Popen([NEXTSYM, "tokenize", *COLUMNS], bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as live:
        live.stdin.write(b"user,page,when\na,x,1\n,y,2\n")
        assert b'line 3 has no "user"' in live.stderr.readline()
        assert b"skipped 1 of 2 rows" in live.communicate()[1]


@pytest.mark.parametrize("count, users", [(400, 25), (12000, 2), (12000, 5000)])
@pytest.mark.parametrize("piped", [False, True])
def test_each_key_is_scored_and_decoded_apart(client, file, count, users, piped):
    rows = sorted(clicks(count, users), key=lambda row: row[2])
    client.create(model="m", hmm=STICKY)
    reading = ["--hmm", file(json.dumps(STICKY), "hmm"), *COLUMNS,
               "-" if piped else file(saved(rows))]
    scores = {row[0]: float(row[1]) for row in table(run("score", *reading, stdin=saved(rows)))}
    paths = [collections.defaultdict(list) for _ in range(2)]
    for path, more in zip(paths, [[], ["--posterior"]]):
        for key, _, state, *_ in table(run("decode", *more, *reading, stdin=saved(rows))):
            path[key].append(state)
    assert paths[0].keys() == scores.keys() == journeys(rows).keys()
    for user, pages in list(journeys(rows).items())[::1 + users // 50]:
        best = client.decode(model="m", symbols=pages)
        assert scores[user] == approx(client.score(model="m", symbols=pages)["log_prob"])
        for path in paths:  # equally likely paths may differ
            assert path_log_prob(pages, path[user]) == approx(best["log_prob"])


def path_log_prob(pages, states):
    numbers = [STICKY["states"].index(state) for state in states]
    assert len(numbers) == len(pages)
    return (log(.5)
            + sum(log(STICKY["emission"][n][PAGES.index(p)]) for n, p in zip(numbers, pages))
            + sum(log(STICKY["transition"][a][b]) for a, b in zip(numbers, numbers[1:])))


@pytest.mark.parametrize("piped", [False, True])
def test_a_lasting_model_learns_each_key_apart(client, service, file, piped):
    rows = sorted(clicks(9000, 3), key=lambda row: row[2])
    run("learn", "-m", "m", "--connect", service.endpoint, *COLUMNS,
        "-" if piped else file(saved(rows)), stdin=saved(rows))
    client.create(model="by hand")
    for pages in journeys(rows).values():
        client.observe(model="by hand", symbols=pages)
    for context in [], *([page] for page in PAGES):
        wanted = client.ranking("by hand", context=context)
        assert client.ranking("m", context=context) == approx(wanted)


def test_a_pipe_is_decoded_as_it_comes(file):
    sure = dict(STICKY, emission=[[.5, .5, 0, 0], [0, 0, .5, .5]])
    with subprocess.Popen([NEXTSYM, "decode", "--hmm", file(json.dumps(sure)), *COLUMNS], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, row in ("user,page,when\na,home,1\n",
                          "a\thome\tX\n"), ("b,päy,2\n", "b\tpäy\tY\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == row
    assert process.returncode == 0


@pytest.mark.parametrize("ends", [False, True])
def test_a_burst_of_rows_is_answered_whether_or_not_the_pipe_ends(file, ends):
    sure = dict(STICKY, emission=[[.5, .5, 0, 0], [0, 0, .5, .5]])
    rng = random.Random(5)
    rows = [(f"u{rng.randrange(900)}", rng.choice(["home", "päy"]), at) for at in range(70_000)]
    with subprocess.Popen(["cat", file(saved(rows), "rows"), "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as source, \
        subprocess.Popen([NEXTSYM, "decode", "--hmm", file(json.dumps(sure)), *COLUMNS], text=True,
                         stdin=source.stdout, stdout=subprocess.PIPE) as process:
        if ends:
            source.stdin.close()
        found = [process.stdout.readline().rstrip("\n").split("\t") for _ in rows]
        source.stdin.close()
        assert process.stdout.read() == ""
    assert process.returncode == 0
    assert journeys((user, page, 0) for user, page, _ in found) == journeys(rows)
    assert {(page, state) for _, page, state in found} == {("home", "X"), ("päy", "Y")}


def test_a_pipe_that_is_out_of_order_says_so():
    done = run("tokenize", *COLUMNS, stdin="user,page,when\na,x,2\na,y,1\n")
    assert table(done) == [["a", "x"], ["a", "y"]] and b"not in the order" in done.stderr


def test_a_labelled_table(file):
    path = file("s,word,tag\n1,the,D\n2,a,D\n1,dog,N\n2,cat,N\n")
    reading = ["--labelled", "--train", path, "--key-field", "s", "--symbol-field", "word"]
    assert b"--label-field" in run("parameters", *reading, status=2).stderr
    assert table(run("score", *reading, "--label-field", "tag", path))[0] == ["accuracy", "1"]


def test_a_log_is_decoded_and_fitted_by_key(file):
    hmm = file(json.dumps(dict(STICKY, symbols=["view", "buy"], emission=[[.7, .3], [.3, .7]])))
    pairs = [(user, what) for both in zip(["view"] + ["buy"] * 4, ["view"] * 5)
             for user, what in zip("ab", both)]
    text = "".join(json.dumps({"user": user, "msg": what}) + "\n" for user, what in pairs)
    reading = ["--hmm", hmm, "--tokens", "log", "--key-field", "user"]
    assert table(run("decode", *reading, stdin=text)
                 ) == [[what, "YX"[user == "b"]] for user, what in pairs]
    scores = json_lines(run("score", "--json", *reading, stdin=text))
    assert [row["key"] for row in scores] == ["a", "b"]
    apart = "view buy buy buy buy\nview view view view view\n"
    fitted = [json.loads(run("fit", "--iterations", 2, *options, stdin=given).stdout)
              for options, given in ((reading, text), (["--hmm", hmm], apart))]
    assert sum(fitted[0]["transition"], []) == approx(sum(fitted[1]["transition"], []))


def test_the_op_fits_a_log_by_key(client):
    hmm = dict(STICKY, symbols=["view", "buy"], emission=[[.7, .3], [.3, .7]])
    client.create(model="log", hmm=hmm, tokens="log", key_field="user")
    client.create(model="plain", hmm=hmm)
    text = '{"user": "a", "msg": "view"}\n{"user": "b", "msg": "buy"}\n' * 3
    wanted = client.fit(model="plain", sequences=[["view"] * 3, ["buy"] * 3], iterations=2)
    assert client.fit(model="log", text=text, iterations=2)["log_probs"] == wanted["log_probs"]


def test_labelled_numbers(file):
    path = file("v;s\n0,5;low\n1,5;low\n9;high\n11;high\n")
    done = run("parameters", "--labelled", "--train", path, "--value-field", "v",
               "--label-field", "s")
    assert json.loads(done.stdout)["means"] == [approx([1], abs=.5), approx([10], abs=.5)]


def values_of(text, *more):
    found = json_lines(run("tokenize", "--json", "--value-field", "v", *more, stdin=text))
    return [row["value"] for row in found]


@pytest.mark.parametrize("text, wanted", [
    ("t,v\n1,1.234\n2,\n3,NA\n4,-2e3\n", [1.234, None, None, -2000]),
    ("t;v\n1;1.234\n2;1,234\n3;0,5\n4;1.234,5\n", [1234, 1.234, .5, 1234.5]),
    ('t,v\n1,"1,234"\n2,"1,234.5"\n3,1 000\n', [1234, 1234.5, 1000]),
    ("t;v\n1;\u22121\xa0234,5\n2;1\u2019000\n", [-1234.5, 1000]),
    ("v\n1,5\n2\n", [1.5, 2]),
    ('v\n1\n""\n\n \n3\n', [1, None, 3]),
    ('{"v": 1.125}\n{"v": null}\n{"v": "3"}\n', [1.125, None, 3]),
])
def test_numbers_as_they_were_saved(text, wanted):
    assert values_of(text) == wanted


@pytest.mark.parametrize("text, cause", [
    ("t;v\n1;1,234\n", "decimals or thousands"),
    ("t;v\n1;1,5\n2;1.5\n", "line 2 has a decimal comma"),
    ("t,v\n1,3 kg\n", 'line 2: "3 kg" is not a number'), ("t,v\n1,1,5\n", "3 cells")])
def test_a_doubtful_number_is_refused(text, cause):
    assert cause in run("tokenize", "--value-field", "v", stdin=text, status=2).stderr.decode()


@pytest.mark.parametrize("more", [[], ["--posterior"]])
def test_vectors_are_decoded_by_key(file, more):
    hmm = {"states": ["low", "high"], "start": [.5, .5], "transition": [[.9, .1], [.1, .9]],
           "means": [[0, 0], [9, 90]], "variances": [[1, 1], [1, 1]]}
    path = file("id,b,a\nx,0,1\ny,91,\nx,,\ny,1,0.5\n")
    done = run("decode", "--hmm", file(json.dumps(hmm), "hmm"), "--key-field", "id", *more,
               "--value-field", "a", "--value-field", "b", path)
    assert [row[0] + " " + row[-1 - 2 * len(more)] for row in table(done)] == [
        "x low", "x low", "y high", "y low"]
    assert [row[1:3] for row in table(done)] == [["1", "0"], ["", ""], ["", "91"], ["0.5", "1"]]


def test_the_end_is_ranked_for_a_table(file):
    reading = ["--train", file("u,e\n" + "".join(f"{u},a b\n{u},c\n" for u in range(9)) + "0,d\n"),
               "--key-field", "u", "--symbol-field", "e"]
    found = table(run("predict", *reading, "-k", 2, "a b", "c"))
    assert [row[0] for row in found] == ["<end>", "d"]
    assert b'never seen "cc"' in run("predict", *reading, "cc").stderr
    assert table(run("predict", *reading, "--no-with-end", "a b", "c"))[0][0] == "d"


@pytest.mark.parametrize("piped", [False, True])
def test_a_key_stays_open_in_a_stream(client, service, file, piped):
    rows = sorted(clicks(), key=lambda row: row[2])
    model = ["-m", "m", "--connect", service.endpoint]
    for part in rows[:390], rows[390:]:
        run("learn", *model, "--stream", "web", *COLUMNS, "-" if piped else file(saved(part)),
            stdin=saved(part))
    ask = ["predict", *model, "--with-end"]
    for user, pages in list(journeys(rows).items())[:6]:
        found = table(run(*ask, "--stream", "web", "--sequence", user))
        assert found == table(run(*ask, *pages))
    assert client.predict(model="m", context=["home"])["end"] < .05
    assert b'no stream "wbe"' in run(*ask, "--stream", "wbe", status=2).stderr
    run("learn", *model, "--stream", "web", "--end")
    assert b"no open sequence" in run(*ask, "--stream", "web", "--sequence", "u1", status=2).stderr
