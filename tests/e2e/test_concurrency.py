"""All of the daemon's threads at work at once. CI also runs this under ThreadSanitizer."""
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import zmq
from probes import wait_until

ROUNDS = 4


def words(seed, count):
    return [f"w{number}" for number in random.Random(seed).choices(range(300), k=count)]


def learn(client, name):
    for seq in range(1, ROUNDS + 1):
        client.observe(model="m", stream=name, symbols=words(seq, 8000), producer=name, seq=seq)


def type_keys(client, name):
    for word in words(0, 20 * ROUNDS):
        client.observe(model="m", stream=name, text=word + " ", sync=False, predict=3)


def analyse(client, name):
    for seed in range(ROUNDS):
        client.chain(model="m")
        client.fit(model="m", sequences=[words(seed, 8000)], iterations=4)
        assert len(client.decode(model="m", symbols=words(seed, 30_000))["states"]) == 30_000


def copy_and_drop(client, name):
    for _ in range(ROUNDS):
        client.call("import", model=name, data=client.export(model="m")["data"])
        client.drop(model=name)


def test_many_clients_at_once(service, monkeypatch):
    # ThreadSanitizer cannot see the atomics by which an uninstrumented ZeroMQ passes messages.
    (service.folder / "suppressions").write_text("called_from_lib:libzmq.so\n")
    monkeypatch.setenv("TSAN_OPTIONS", f"suppressions={service.folder}/suppressions")
    pull = f"ipc://{service.folder}/pull"
    client = service.start("--pull", f"log={pull}", "--events", f"ipc://{service.folder}/events")
    client.create(model="m", states=8)
    client.observe(model="m", symbols=words(0, 2000))
    work = [learn, learn, type_keys, type_keys, analyse, analyse, copy_and_drop]
    with ThreadPoolExecutor(len(work)) as pool, zmq.Context.instance().socket(zmq.PUSH) as pusher:
        running = [pool.submit(job, service.connect(), f"c{n}") for n, job in enumerate(work)]
        pusher.connect(pull)
        for number in range(2000):
            pusher.send_string(f"job {number} done")
        service.process.send_signal(signal.SIGHUP)
        for each in running:
            each.result()
        wait_until(lambda: client.info(model="log")["observed"] == 2000)
    expected = 2000 + 2 * ROUNDS * (8000 + 20)
    assert client.info(model="m")["observed"] == expected
    service.stop()
    assert service.start().info(model="m")["observed"] == expected
