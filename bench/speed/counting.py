"""Bigrams, against a sorted set of successors for each symbol in Redis."""
import random
from collections import Counter
from collections.abc import Iterator

from .bench import Bench, Fault, repeated
from .servers import Daemon, Redis, daemon, redis
from .table import Row

CLIENTS, WINDOW = 16, 16
CONTEXTS = 1000  # the commonest words, which the predictions follow


class Sample:
    """The part of a text that Redis is given too."""

    def __init__(self, bench: Bench, tokens: str) -> None:
        self.tokens = tokens
        if tokens == "bytes":
            self.text = bench.training[:bench.scaled(400_000)]
            self.sequences = [[bytes([byte]) for byte in self.text]]
        else:
            lines = bench.sentences[:bench.scaled(20_000)]
            self.text, self.sequences = b"".join(lines), [line.split() for line in lines]
        counts = Counter(symbol for sequence in self.sequences for symbol in sequence)
        self.symbols = [symbol for symbol, _ in counts.most_common()]
        # Keys are named by rank, as redis-benchmark's random numbers are written.
        self.keys = {symbol: b"next:%012d" % rank for rank, symbol in enumerate(self.symbols)}

    def teach_redis(self, peer: Redis) -> float:
        """Gives the updates a second."""
        pairs = [pair for sequence in self.sequences for pair in zip(sequence, sequence[1:])]
        peer.call("FLUSHALL")
        return len(pairs) / peer.pipe((b"ZINCRBY", self.keys[a], b"1", b) for a, b in pairs)

    def teach(self, server: Daemon, text: bytes) -> float:
        return server.learn("m", text, tokens=self.tokens, order=1, states=0)

    def compare(self, server: Daemon, peer: Redis) -> None:
        """Both must have learned the sample, and nothing else."""
        for symbol in self.symbols[:5]:
            ours = [row["count"] for row in server.call("counts", model="m", symbol=symbol)["next"]]
            top = peer.call("ZREVRANGE", self.keys[symbol].decode(), 0, 4, "WITHSCORES")
            if sorted(ours, reverse=True)[:5] != [int(line.split(b'"')[1]) for line in top[1::2]]:
                raise Fault(f"Redis counts other successors of {symbol!r}")


def bigrams(bench: Bench) -> Iterator[Row]:
    text = repeated(bench.training, bench.scaled(30_000_000))
    with daemon(bench) as server, redis(bench) as peer:
        for tokens, noun, target in ("bytes", "byte", 100), ("symbols", "word", 25):
            sample, theirs = Sample(bench, tokens), None
            seconds = bench.best(lambda: sample.teach(server, text))
            symbols = server.call("info", model="m")["observed"]
            if peer:
                theirs = max(sample.teach_redis(peer) for _ in range(2))
                sample.teach(server, sample.text)
                sample.compare(server, peer)
            yield Row(f"Learning {noun} bigrams through the socket, durably", symbols / seconds,
                      f"{noun}s/s", "Redis ZINCRBY, not durable", theirs, target)


def predictions(bench: Bench) -> Iterator[Row]:
    sample, count = Sample(bench, "symbols"), bench.scaled(400_000)
    contexts = sample.symbols[:CONTEXTS]
    asked = random.Random(0).choices(contexts, k=count)
    requests = [{"op": "predict", "model": "m", "context": [word], "k": 5, "using": "bigram"}
                for word in asked]
    with daemon(bench) as server, redis(bench) as peer:
        sample.teach(server, sample.text)
        if peer:
            sample.teach_redis(peer)
            sample.compare(server, peer)

        def rates(clients: int, window: int, direct: bool) -> tuple[float, float | None]:
            """The best of three for each, in turns."""
            some = requests if clients * window > 1 else requests[:count // 8]
            ours, theirs = [], []
            for _ in range(3):
                ours.append(len(some) / server.send(some, clients, window, 0, direct)["seconds"])
                if peer:
                    theirs.append(peer.rate(
                        "-n", len(some), "-c", clients, "-P", window, "-r", len(contexts),
                        "ZREVRANGE", "next:__rand_int__", 0, 4, "WITHSCORES"))
            return max(ours), max(theirs, default=None)

        for work, clients, window, direct, target in [
                (f"Top-5 predictions, {CLIENTS} clients with {WINDOW} in flight each", CLIENTS,
                 WINDOW, True, 2),
                ("The same through ZeroMQ", CLIENTS, WINDOW, False, 1),
                (f"{CLIENTS} clients with one in flight each", CLIENTS, 1, True, 2),
                ("One client, one request at a time", 1, 1, True, 1.1)]:
            ours, theirs = rates(clients, window, direct)
            yield Row(work, ours, "requests/s", "Redis ZREVRANGE", theirs, target)

    files = bench.write("text", sample.text), bench.write("contexts", b"\n".join(asked))
    seconds = bench.best(lambda: float(bench.report(bench.drivers / "embedded", *files)["seconds"]))
    yield Row("The same, embedded", count / seconds, "requests/s", "Redis ZREVRANGE", theirs, 20)
