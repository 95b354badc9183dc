"""One request at a time: keystrokes, on a quiet daemon and on a busy one."""
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from .bench import Bench, Fault, repeated
from .hmm import Problem
from .servers import Daemon, Message, daemon, echo, redis
from .table import Row

PRESAGE_KEYS = 400
TYPING_PAUSE_US = 1000  # without one, a long stall would spoil a single keystroke only


def keystrokes(bench: Bench, count: int) -> list[Message]:
    return [{"op": "observe", "model": "typing", "stream": "keys", "text": key, "predict": 5,
             "sync": False} for key in repeated(bench.held_out, 4 * count).decode()[:count]]


def presage(bench: Bench) -> float | None:
    """Its median time for a key, with trigrams of the same text."""
    if not shutil.which("text2ngram"):
        return None
    database, text = bench.folder / "presage.db", bench.write("text", bench.training)
    database.unlink(missing_ok=True)
    for order in 1, 2, 3:
        bench.timed("text2ngram", "-a", "-l", "-n", order, "-f", "sqlite", "-o", database, text)
    typed = bench.write("typed", bench.held_out[:bench.scaled(PRESAGE_KEYS)])
    return float(
        bench.report(sys.executable, bench.peers / "time_presage.py", database, typed)["median"])


def keystroke(bench: Bench) -> Iterator[Row]:
    keys = keystrokes(bench, bench.scaled(50_000))
    with daemon(bench) as server, echo(bench) as mirror:
        server.learn("typing", bench.training, tokens="words")
        # In turns, so that both meet the same moods of the scheduler. No key is typed twice.
        parts = [keys[len(keys) * part // 10:len(keys) * (part + 1) // 10] for part in range(10)]
        turns = [[server.send(first, direct=True)["median"], server.send(second)["median"],
                  mirror.send(second)["median"]] for first, second in zip(parts[::2], parts[1::2])]
    ours, by_zmq, bare = (sorted(times)[2] for times in zip(*turns))
    work = "One keystroke, learned and answered in one round trip: median"
    yield Row(work, ours, "s", "a bare ZeroMQ echo", bare, 1 / 1.15)
    yield Row("The same", ours, "s", "presage", presage(bench), 20)
    yield Row("The same through ZeroMQ", by_zmq, "s", "a bare ZeroMQ echo", bare, 1 / 1.15)


def typing_during(server: Daemon, chore: Callable[[], object]) -> dict[str, float]:
    """Times keystrokes while another client repeats the chore."""
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            chore()

    keys = keystrokes(server.bench, server.bench.scaled(3000))
    with ThreadPoolExecutor(1) as pool:
        chores = pool.submit(repeat)
        try:
            times = server.send(keys, pause_us=TYPING_PAUSE_US)
        finally:
            done.set()
        chores.result()
    return times


def busy(bench: Bench) -> Iterator[Row]:
    problem = Problem.of_length(64, 100_000)
    bulk = b"".join(bench.sentences[:20_000])
    with daemon(bench) as server:
        server.learn("typing", bench.training, tokens="words")
        server.renew("fit", hmm=problem.given())
        server.renew("bulk")
        server.renew("secret")

        def snapshot() -> None:  # `forget` replies once a new one is on disk
            before = server.call("stats")["snapshots"]
            server.call("observe", model="secret", text="a hunter2")
            server.call("forget", model="secret", text="hunter2")
            if server.call("stats")["snapshots"] == before:
                raise Fault("`forget` took no snapshot")

        chores: dict[str, Callable[[], object]] = {
            "snapshots": snapshot,
            "fits": lambda: server.call("fit", model="fit", sequences=[problem.sequence],
                                        iterations=10),
            "a bulk load": lambda: server.call("observe", model="bulk", text=bulk),
        }
        for name, chore in chores.items():
            yield Row(f"One keystroke during {name}: 99th percentile",
                      typing_during(server, chore)["p99"], "s", bound=0.005)


def round_trip(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(20_000)
    pings = [{"op": "ping"}] * count
    with daemon(bench) as server, redis(bench) as peer:
        ours = bench.best(lambda: server.send(pings, direct=True)["seconds"]) / count
        rates = [peer.rate("-n", count, "-c", 1, "PING") for _ in range(3)] if peer else []
    yield Row("A lone round trip, `ping`: mean", ours, "s", "Redis PING",
              1 / max(rates) if rates else None)
