"""No client or model can starve, stall or outgrow the others."""
import os
import random
import re
import subprocess
import threading
from pathlib import Path

import msgpack
import pytest
import zmq
from harness import BUILD, NEXTSYM, Refusal
from probes import wait_until

MIB = 1 << 20
ALLOWANCE = 128 * MIB
SANITIZED = not re.search("NEXTSYM_SANITIZE:STRING=\n", (BUILD / "CMakeCache.txt").read_text())
measures_memory = pytest.mark.skipif(SANITIZED, reason="a sanitizer has memory of its own")


def words(count, seed=0):
    chance = random.Random(seed)
    return "".join(f"{chance.getrandbits(40):x}" + " \n"[n % 10 == 9] for n in range(count))


def peak_bytes(service):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10


def fill(client, model, fields):
    """Sends `fields(n)` until the model is refused, and gives how many were taken."""
    for number in range(100_000):
        try:
            client.observe(model=model, sync=False, **fields(number))
        except Refusal as refusal:
            assert refusal.code == "no_memory"
            return number
    raise AssertionError("it was never refused")


def fetch(client, reply):
    whole = b""
    while len(whole) < reply["size"]:
        whole += client.download(transfer=reply["transfer"], offset=len(whole))["data"]
    return msgpack.unpackb(whole)["data"]


def pusher(service):
    socket = zmq.Context.instance().socket(zmq.PUSH)
    socket.linger = 60_000
    socket.connect(f"ipc://{service.folder}/pull")
    return socket


@pytest.mark.parametrize("fields", [lambda n: dict(stream=f"s{n}", text="a b "),
                                    lambda n: dict(text=words(20, n))], ids=["streams", "symbols"])
def test_the_model_that_grows_is_the_one_that_is_refused(service, fields):
    client = service.start("--max-memory", "4M")
    client.create(model="keys", tokens="words", states=0)
    client.create(model="hog", states=0)
    assert fill(client, "hog", fields) > 100
    for key in "the quick brown fox ":
        client.observe(model="keys", stream="typist", text=key, predict=3, sync=False)
    client.create(model="late", states=0)


def test_a_full_daemon_is_backed_up_and_waiting_exports_take_no_memory(service):
    client = service.start("--max-memory", "48M")
    client.create(model="m", states=0)
    fill(client, "m", lambda n: dict(symbols=[f"{n}-{i}-" + "x" * 500 for i in range(200)]))
    before = client.stats()["memory_bytes"]
    replies = [client.export(model="m") for _ in range(2)]
    assert replies[0]["size"] > 8 * MIB and client.stats()["memory_bytes"] < before + MIB
    observed, data = client.info(model="m")["observed"], fetch(client, replies[1])
    service.stop()
    copy = subprocess.run([NEXTSYM, "import", "--state", service.state, "-m", "copy"], input=data)
    assert copy.returncode == 0 and service.start().info(model="copy")["observed"] == observed


@measures_memory
def test_requests_are_refused_before_they_are_unpacked(service):
    service.start("--max-memory", "32M").create(model="m", states=0)
    senders = [service.connect() for _ in range(6)]
    for number, sender in enumerate(senders):
        sender.post("score", model="m", symbols=[1] * 6_000_000, id=number)
    for number, sender in enumerate(senders):
        reply = sender.collect()
        assert (reply["id"], reply["error"]["code"]) == (number, "no_memory")
    assert peak_bytes(service) < 32 * MIB + ALLOWANCE


@pytest.mark.parametrize("model, op, fields", [
    ("text", "observe", dict(text="a\n" * 2_000_000, learn=False, score=True, totals=True)),
    ("rows", "score", dict(values=[None] * 60_000)),
    ("rows", "observe", dict(values=[None] * 60_000, learn=False)),
    ("rows", "fit", dict(sequences=[[None] * 60_000], iterations=1)),
    ("rows", "generate", dict(length=30_000))], ids=["lists", "score", "observe", "fit", "draws"])
def test_a_request_that_would_swell_past_the_limit_is_refused(service, model, op, fields):
    client = service.start("--max-memory", "32M")
    client.create(model="text", states=0)
    client.create(model="rows", tokens="numbers", states=2)
    client.observe(model="rows", stream="s", values=[[n % 3] * 256 for n in range(20)])
    with pytest.raises(Refusal, match="no_memory"):
        client.call(op, model=model, **fields)


def test_missing_rows_before_the_first_width_are_bounded(client):
    client.create(model="m", tokens="numbers", states=2)
    with pytest.raises(Refusal, match="too_large"):
        client.observe(model="m", values=[None] * 60_000 + [[1] * 256])


@measures_memory
def test_measuring_large_texts_takes_little_memory(service):
    client = service.start("--max-memory", "32M")
    text = " ".join(f"{number:x}" for number in range(1_200_000))
    senders = [service.connect() for _ in range(5)]
    for number in range(len(senders)):
        client.create(model=f"m{number}", states=0)
    for number, sender in enumerate(senders):
        sender.post("observe", model=f"m{number}", text=text)
    assert {sender.collect()["error"]["code"] for sender in senders} == {"no_memory"}
    assert peak_bytes(service) < 32 * MIB + ALLOWANCE


def test_mutes_count_toward_the_limit(service):
    client = service.start("--max-memory", "4M")
    client.create(model="m", tokens="log")
    with pytest.raises(Refusal, match="no_memory"):
        for number in range(100):
            client.alerts(model="m", mute=words(300, number))
    assert client.stats()["memory_bytes"] < 4 * MIB


@measures_memory
def test_a_fast_sender_of_lines_is_slowed_and_a_stop_learns_what_was_queued(service):
    service.start().create(model="m", states=0)
    service.stop()
    service.start("--max-memory", "32M", "--pull", f"m=ipc://{service.folder}/pull")
    block, sender = (b"a" + b" " * 998 + b"\n") * 2000, pusher(service)
    for _ in range(150):
        sender.send(block, copy=False)
    closing = threading.Thread(target=sender.close)
    closing.start()
    client = service.connect()
    wait_until(lambda: client.info(model="m")["observed"] > 140 * 2000)
    assert peak_bytes(service) < 32 * MIB + ALLOWANCE
    service.stop()
    closing.join()
    assert service.start().info(model="m")["observed"] == 150 * 2000


def test_pulled_lines_wait_for_memory(service):
    service.start().create(model="m", states=0)
    service.stop()
    client = service.start("--max-memory", "4M", "--pull", f"m=ipc://{service.folder}/pull")
    for number in range(8):
        try:
            client.create(model=f"hog{number}", states=0)
            fill(client, f"hog{number}", lambda n: dict(stream=f"s{n}", text="a b "))
        except Refusal:
            break
    errors = client.stats()["errors"]
    with pusher(service) as sender:
        sender.send(words(3000).encode())
        wait_until(lambda: client.stats()["errors"] > errors + 2)
        client.drop(model="hog0")
        wait_until(lambda: client.info(model="m")["observed"] == 3000)
    assert client.stats()["refused_lines"] == 0


def busy_threads(service):
    states = Path(f"/proc/{service.process.pid}/task").glob("*/stat")
    return sum(path.read_text().rpartition(") ")[2].startswith("R") for path in states)


def test_fits_hold_up_no_other_model_and_end_with_their_clients(service, client):
    client.create(model="slow", states=64)
    client.observe(model="slow", text="a b c d")
    client.create(model="keys")
    client.observe(model="keys", text="my secret")
    before = client.parameters(model="slow")
    fitters = [service.connect() for _ in range(20)]
    for fitter in fitters:
        fitter.post("fit", model="slow", sequences=[list("abcd") * 5000], iterations=10_000)
    wait_until(lambda: busy_threads(service) >= 16)
    assert client.forget(model="keys", text="secret")["found"]
    assert not any(fitter.socket.poll(0) for fitter in fitters)
    for fitter in fitters:
        fitter.socket.close()
    wait_until(lambda: busy_threads(service) == 0)
    assert client.parameters(model="slow") == before


def cpu_seconds(service):
    fields = Path(f"/proc/{service.process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def slow_ring(states):
    """An HMM whose chain goes round, and lingers."""
    rows = [[{i: 0.999, (i + 1) % states: 0.001}.get(j, 0) for j in range(states)]
            for i in range(states)]
    return dict(states=[f"s{i}" for i in range(states)], symbols=["a"], transition=rows,
                start=[1] + [0] * (states - 1), emission=[[1]] * states)


@pytest.mark.parametrize("op, fields", [
    ("decode", dict(symbols=["a"] * 100_000)), ("score", dict(symbols=["a"] * 500_000)),
    ("expect", dict(symbols=["a"] * 100_000)),
    ("predict", dict(using="bigram", context=["0"], steps=1_000_000))],
    ids=["decode", "score", "expect", "steps"])
def test_a_long_query_ends_with_its_client(service, client, op, fields):
    client.create(model="m", hmm=slow_ring(1024))
    client.observe(model="m", symbols=[n // 2 % 20_000 for n in range(40_001)])
    asker, began = service.connect(), cpu_seconds(service)
    asker.post(op, model="m", **fields)
    wait_until(lambda: cpu_seconds(service) > began + 0.5)
    assert not asker.socket.poll(0)
    asker.socket.close()
    closed = cpu_seconds(service)
    wait_until(lambda: busy_threads(service) == 0)
    assert cpu_seconds(service) < closed + (10 if SANITIZED else 1)


def test_a_large_import_that_is_sent_again_after_a_kill_is_a_duplicate(service, client):
    client.create(model="m", states=0)
    client.observe(model="m", text=words(150_000))  # which is journalled in pieces too
    data = client.export(model="m")["data"]
    assert len(data) > 2 * MIB
    requests = [("import", 1), ("merge", 2)]
    for op, seq in requests:
        client.call(op, model="all", data=data, producer="p", seq=seq)
    service.kill()
    client = service.start()
    for op, seq in requests:
        assert client.call(op, model="all", data=data, producer="p", seq=seq)["duplicate"]
    assert [client.info(model=name)["observed"] for name in ("m", "all")] == [150_000, 300_000]


def test_a_drop_whose_reply_was_lost_succeeds(service, client):
    client.create(model="m")
    service.stop()
    # This takes the request as a daemon would, and goes away without a reply.
    # It has its own context, because only the end of a context waits for its sockets to close.
    with zmq.Context() as context, context.socket(zmq.ROUTER) as mute:
        mute.bind(service.endpoint)
        command = subprocess.Popen([NEXTSYM, "drop", "-m", "m", "--connect", service.endpoint])
        while msgpack.unpackb((frames := mute.recv_multipart())[-1])["op"] != "drop":
            reply = dict(id=msgpack.unpackb(frames[-1])["id"], ok=True)
            mute.send_multipart([frames[0], msgpack.packb(reply)])
        subprocess.run([NEXTSYM, "drop", "-m", "m", "--state", service.state], check=True)
    service.start()
    assert command.wait(60) == 0


def test_a_fit_whose_reply_was_lost_is_not_done_again(service, client):
    fit = [NEXTSYM, "fit", "--iterations", "3", "--states", "2", service.folder / "rolls"]
    fit[-1].write_text("a a b a b b b a a a b b\n")
    subprocess.run([*fit, "-m", "once", "--connect", service.endpoint], check=True)
    relayed = f"ipc://{service.folder}/relay"
    command = subprocess.Popen([*fit, "-m", "m", "--connect", relayed], stderr=subprocess.PIPE)
    for loses_reply in True, False:
        with zmq.Context() as context, context.socket(zmq.ROUTER) as relay:
            relay.bind(relayed)
            while command.poll() is None:
                if relay.poll(20):
                    sender, request = relay.recv_multipart()
                    client.socket.send(request)
                    reply = client.socket.recv()
                    if loses_reply and msgpack.unpackb(request)["op"] == "fit":
                        break
                    relay.send_multipart([sender, reply])
    assert b"a reply was lost" in command.communicate()[1] and command.returncode == 0
    assert client.parameters(model="m")["hmm"] == client.parameters(model="once")["hmm"]
