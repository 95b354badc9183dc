"""The command line and the examples, against a real daemon."""
import itertools
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from harness import BUILD, NEXTSYM, PATIENCE, ROOT, json_lines, run, table
from probes import wait_until
from pytest import approx


@pytest.fixture(autouse=True)
def endpoint(service, monkeypatch):
    monkeypatch.setenv("NEXTSYM_ENDPOINT", service.endpoint)


def spawn(*arguments):
    return subprocess.Popen([NEXTSYM, *arguments], bufsize=0, stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize("options", ["--budget 0.01", "--no-smooth", "--certificate laptop"])
def test_an_option_without_effect_is_reported(client, options):
    done = run("create", "-m", "m", *options.split())
    assert options.split()[0] in done.stderr.decode() and b"no effect" in done.stderr


def await_symbols(client, count):
    give_up = time.monotonic() + PATIENCE
    while client.info(model="m")["observed"] < count:
        assert time.monotonic() < give_up
        time.sleep(0.005)


def test_an_absent_daemon_is_named(service):
    message = run("ping", "--timeout", 0.1, status=2).stderr.decode()
    assert service.endpoint in message and "start one" in message


def test_models_are_made_described_and_dropped(client):
    run("create", "-m", "m", "--tokens", "words", "--persist", "false", "--max-lag=7")
    info = json_lines(run("info", "-m", "m", "--json"))[0]
    assert (info["tokens"], info["persist"], info["max_lag"]) == ("words", False, 7)
    run("learn", "-m", "m", "--no-persist", stdin="Hello there.")
    assert b"--order" in run("learn", "-m", "m", "--order", 3, stdin="Hi you.", status=2).stderr
    run("create", "-m", "m", status=2)
    assert client.info(model="m")["observed"] == 3 and table(run("list")) == [["m"]]
    run("drop", "-m", "m")
    assert b'"m"' in run("predict", "-m", "m", status=2).stderr and not run("list").stdout


def test_filters_leave_a_shared_model_as_it_was(client):
    run("learn", "-m", "m", stdin="a b a c\n")
    before = client.export(model="m")["data"]
    for command in ("score", "decode", "tokenize"):
        assert run(command, "-m", "m", stdin="a new b\n").stdout
    assert client.export(model="m")["data"] == before and client.info(model="m")["streams"] == 0


def test_a_named_stream_goes_on_from_run_to_run(client):
    for line in ("make\n", "test\n", "make\n"):
        run("learn", "-m", "m", "--tokens", "lines", "--stream", "shell", stdin=line)
    done = run("predict", "-m", "m", "--stream", "shell", "--using", "bigram")
    assert table(done) == [["test", "1"]]


def test_forget_reads_standard_input(service, client):
    run("learn", "-m", "m", "--tokens", "lines", stdin="ls\nlogin swordfish\nls\n")
    run("forget", "-m", "m", stdin="login swordfish\n")
    assert b"swordfish" not in service.stored() and client.info(model="m")["vocabulary"] == 1


def test_learning_rides_out_crashes(service, client):
    client.create(model="m", states=0)
    with spawn("learn", "-m", "m") as process:
        for _ in range(3):
            process.stdin.write(b"a b c\n" * 100_000)
            service.kill()
            client = service.start()
        assert process.communicate() == (b"", b"") and process.returncode == 0
    assert client.successors("m", "b") == {"c": 300_000} and client.info(model="m")["streams"] == 0


def small_files(folder, count):
    paths = [folder / f"{number}.txt" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(f"a b\n\nb {number}")
    return paths


def test_many_files_each_keep_their_own_lines_and_sequences(client, tmp_path):
    paths = small_files(tmp_path, 700)
    run("learn", "-m", "m", *paths)
    assert client.successors("m", "a") == {"b": 700} and not client.successors("m", "5")
    assert [row[-1] for row in table(run("score", "-m", "m", *paths))] == ["1", "3"] * 700
    assert client.info(model="m")["streams"] == 0


@pytest.mark.parametrize("in_daemon", [True, False])
def test_no_file_after_a_refused_one_is_learned(client, tmp_path, in_daemon):
    model = ("-m", "m") if in_daemon else ("-m", "m", "--state", tmp_path / "folder")
    paths = small_files(tmp_path, 40)
    paths[20].write_text("x" * 70_000)
    assert b"20.txt: line 1 " in run("learn", *model, *paths, status=2).stderr
    assert table(run("counts", *model, "a")) == [["b", "20"]]
    info = json_lines(run("info", *model, "--json"))[0]
    assert (info["streams"], info["observed"]) == (0, 4 * 20)


def test_a_sequence_too_long_for_its_best_paths_is_refused_before_its_end(client):
    run("learn", "-m", "m", stdin="a b\n")
    with spawn("decode", "-m", "m", "--best", "1000") as process:
        process.stdin.write(b"a " * 17_000)
        assert process.wait(PATIENCE) == 2 and b"16777 symbols" in process.stderr.read()


def test_a_signal_leaves_what_was_read_learned(client):
    client.create(model="m")
    with spawn("learn", "-m", "m") as process:
        process.stdin.write(b"a b c")
        await_symbols(client, 2)
        process.terminate()
        assert process.wait(PATIENCE) < 0
    assert client.successors("m", "b") == {"c": 1} and client.info(model="m")["streams"] == 0


def write_and_await_request(client, process, text):
    requests = client.stats()["requests"]
    process.stdin.write(text)
    polls = itertools.count(1)
    wait_until(lambda: client.stats()["requests"] > requests + next(polls))


@pytest.mark.parametrize("unfinished, status", [(b"", 0), (b"a ", 2)])
def test_a_filter_names_the_lines_that_a_crash_cost(service, client, unfinished, status):
    run("learn", "-m", "m", stdin="a b\n")
    with spawn("score", "-m", "m") as process:
        process.stdin.write(b"a b\n")
        assert process.stdout.readline().endswith(b"\t1\n")
        if unfinished:  # a request that is still unanswered would be resent, and nothing lost
            write_and_await_request(client, process, unfinished)
        service.kill()
        service.start()
        rows, notes = process.communicate(b"b\nb a\n")
    assert process.returncode == status and (b"lines 2 to 2" in notes) == bool(status)
    assert [row.split()[-1] for row in rows.splitlines()] == [b"2", b"3"]


def test_models_larger_than_a_message_move_in_chunks(client, tmp_path):
    long = [f"{n:04}" * 10_000 for n in range(250)]
    run("learn", "-m", "m", "--states", 0, stdin=" ".join(long))
    exported = tmp_path / "exported"
    exported.write_bytes(run("export", "-m", "m").stdout)
    assert exported.stat().st_size > 8 << 20
    run("merge", "-m", "sum", exported, exported)
    assert client.successors("sum", long[7]) == {long[8]: 2}


def test_fit_keeps_its_result(client):
    hmm = {"states": ["only"], "symbols": ["a", "b"], "start": [1], "transition": [[1]],
           "emission": [[0.5, 0.5]]}
    client.create(model="m", hmm=hmm)
    steps = table(run("fit", "-m", "m", "--iterations", 2, stdin="a a a b\n"))
    assert [math.exp(float(row[1])) for row in steps] == approx([1 / 16, 27 / 256])
    assert client.parameters(model="m")["hmm"]["emission"][0] == approx([0.75, 0.25])


def test_stats_have_one_form_at_a_time(client, service):
    done = run("stats", "--prometheus", "--json", "--connect", service.endpoint, status=2)
    assert b"only one of" in done.stderr


def test_model_names_are_escaped_for_prometheus(client):
    run("learn", "-m", 'a"b\\', stdin="x y z\n")
    metrics = run("stats", "--prometheus").stdout
    assert b'nextsym_model_observed_total{model="a\\"b\\\\"} 3\n' in metrics


@pytest.mark.skipif(not shutil.which("promtool") and not os.environ.get("CI"),
                    reason="promtool is missing")
def test_prometheus_accepts_the_counters(client):
    client.create(model='a"b\\')
    metrics = run("stats", "--prometheus").stdout
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)


@pytest.mark.parametrize("program", [[BUILD / "examples/example-client"],
                                     [sys.executable, ROOT / "examples/client.py"]])
def test_the_example_clients(service, client, program):
    printed = subprocess.check_output([*program, service.endpoint], text=True, timeout=PATIENCE)
    expected = client.ranking("pets", k=2, context=["The"])
    assert list(expected) == ["cat", "dog"]
    assert printed == "".join(f"{symbol}\t{p:.2f}\n" for symbol, p in expected.items())


def test_the_pipelining_example_resumes_at_its_checkpoint(client):
    def learn(text):
        return subprocess.run([BUILD / "examples/example-pipeline", "m"], input=text,
                              timeout=PATIENCE).returncode

    assert learn(b"a b\n" * 100 + b"\xff b\n" + b"a b\n" * 100) == 1
    assert client.successors("m", "a") == {"b": 100}
    assert learn(b"a b\n" * 201) == 0
    assert client.successors("m", "a") == {"b": 201}


def test_a_daemon_that_hangs_is_given_up_at_the_deadline(service, client):
    service.process.send_signal(signal.SIGSTOP)
    try:
        assert b"no reply" in run("ping", "--timeout", 0.1, status=2).stderr
    finally:
        service.process.send_signal(signal.SIGCONT)


def test_tcp_takes_the_right_keys(service):
    server, allowed, stranger = (service.folder / name for name in ("server", "ours", "stranger"))
    for path in (server, allowed, stranger):
        run("keygen", path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        tcp = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    service.start("--listen", tcp, "--certificate", server, "--allow", allowed)
    ping = ["ping", "--connect", tcp, "--server-key", server]
    assert run(*ping, "--certificate", allowed).stdout
    assert b"--allow" in run(*ping, "--certificate", stranger, status=2).stderr
    assert b"needs keys" in run(*ping, status=2).stderr
