"""What it costs to have the daemon about."""
import statistics
import time
from collections.abc import Iterator

from .bench import Bench, Fault
from .servers import Daemon, daemon
from .table import Row

STREAMS = 100_000
IDLE_SECONDS = 2


def megabytes(server: Daemon) -> float:
    return server.status("VmRSS") * 1024 / 1e6


def wake_ups(server: Daemon) -> int:
    before = server.status("voluntary_ctxt_switches")
    time.sleep(IDLE_SECONDS)
    return server.status("voluntary_ctxt_switches") - before


def footprint(bench: Bench) -> Iterator[Row]:
    with daemon(bench) as server:
        server.renew("m", tokens="words")
        time.sleep(1.5)  # for the work that follows a change
        yield Row("An idle daemon", megabytes(server), "MB resident", bound=16)
        yield Row(f"Its timers, over {IDLE_SECONDS} s", wake_ups(server), "wake-ups", bound=0)

        count, lines = bench.scaled(STREAMS), bench.sentences
        server.send(({"op": "observe", "model": "m", "stream": f"user{number}", "sync": False,
                      "text": lines[number % len(lines)].strip(), "decode": True, "predict": 5}
                     for number in range(count)), window=64)
        if (streams := server.call("info", model="m")["streams"]) != count:
            raise Fault(f"{streams} of {count} streams are open")
        yield Row(f"{count:,} open streams, each decoding a sentence", megabytes(server),
                  "MB resident", bound=300)

        word = lines[0].split()[0].decode()
        times = [server.command("predict", "m", word) for _ in range(bench.scaled(200))]
        yield Row("One `nextsym predict` process: median", statistics.median(times), "s",
                  bound=0.005)
