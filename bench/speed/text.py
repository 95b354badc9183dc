"""Files through the command line: trigrams, tags and logs. And completion inside the engine."""
import math
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import corpus
from .bench import Bench, Fault, agree, repeated
from .servers import daemon
from .table import Row


@dataclass
class Trigrams:
    learning: float  # seconds
    scoring: float
    log_prob: float
    bytes_each: float  # for an n-gram


def nextsym_trigrams(bench: Bench, train: Path, test: Path) -> Trigrams:
    def learn() -> float:
        server.renew("m", order=2, states=0)
        return server.command("learn", "m", train)

    with daemon(bench) as server:
        learning = bench.best(learn)
        info = server.call("info", model="m")
        scoring = bench.best(lambda: server.command("score", "m", test))
    log_prob = math.fsum(float(row.split()[0]) for row in bench.output().splitlines())
    return Trigrams(learning, scoring, log_prob, info["memory_bytes"] / info["ngrams"])


def kenlm_trigrams(bench: Bench, train: Path, test: Path) -> Trigrams:
    tools, arpa, tables = bench.options.kenlm, bench.folder / "arpa", bench.folder / "tables"
    # By default lmplz would take 80% of the machine's memory, and be slower for it.
    learning = bench.best(lambda: bench.timed(
        tools / "lmplz", "-o", 3, "-S", "300M", "-T", bench.folder, "--discount_fallback",
        "--text", train, "--arpa", arpa))
    ngrams = sum(map(int, re.findall(rb"ngram \d=(\d+)", arpa.read_bytes()[:200])))
    bench.timed(tools / "build_binary", "probing", arpa, tables)
    scoring = bench.best(lambda: bench.timed(tools / "query", "-v", "sentence", tables, stdin=test))
    log10_prob = math.fsum(map(float, re.findall(rb"Total: (\S+)", bench.output())))
    return Trigrams(learning, scoring, log10_prob * math.log(10), tables.stat().st_size / ngrams)


def trigrams(bench: Bench) -> Iterator[Row]:
    tested = repeated(bench.held_out, bench.scaled(10_000_000))
    train, test = bench.write("train", bench.training), bench.write("test", tested)
    learned, scored = len(bench.training.split()), len(tested.split())
    ours = nextsym_trigrams(bench, train, test)
    peer = kenlm_trigrams(bench, train, test) if bench.options.kenlm else None
    if peer:
        agree("the text's log probability", ours.log_prob, peer.log_prob, 1e-3)
    yield Row("Learning word trigrams from a file, durably", learned / ours.learning, "words/s",
              "KenLM's lmplz", learned / peer.learning if peer else None, 3)
    yield Row("Scoring text with them", scored / ours.scoring, "words/s",
              "KenLM's query", scored / peer.scoring if peer else None, 2)
    yield Row("Memory for that model, as `info` counts it", ours.bytes_each, "bytes an n-gram",
              "KenLM's read-only hash tables", peer.bytes_each if peer else None, bound=30)


def completion(bench: Bench) -> Iterator[Row]:
    report = bench.report(bench.drivers / "completion", bench.write("train", bench.training),
                          bench.write("typed", bench.held_out))
    yield Row(f"Top-5 completion inside the engine, {report['ngrams']:,} n-grams: mean",
              report["seconds"], "s", bound=5e-6)
    yield Row("The same with `loose`: mean", report["loose"], "s", bound=50e-6)
    yield Row("The same with a slip in every word: mean", report["mistyped"], "s", bound=50e-6)


def tagging(bench: Bench) -> Iterator[Row]:
    path = bench.options.tags
    sentences = (path.read_bytes() if path else corpus.tagged(12_000)).strip().split(b"\n\n")
    cut = len(sentences) * 9 // 10
    untagged = b"".join(b" ".join(pair.split(b"\t")[0] for pair in sentence.split(b"\n")) + b"\n"
                        for sentence in sentences[cut:])
    text = repeated(untagged, bench.scaled(8_000_000))
    train, test = bench.write("train", b"\n\n".join(sentences[:cut])), bench.write("test", text)
    with daemon(bench) as server:
        server.command("learn", "m", "--labelled", train)
        seconds = bench.best(lambda: server.command("decode", "m", test))
    if (tokens := bench.output().count(b"\t")) != len(text.split()):
        raise Fault(f"{tokens} of {len(text.split())} tokens were tagged")
    yield Row("Tagging through `nextsym decode`", tokens / seconds, "tokens/s", bound=1e6)


def watch(bench: Bench) -> Iterator[Row]:
    paths = bench.options.logs
    log = (b"".join(path.read_bytes().rstrip() + b"\n" for path in paths) if paths
           else corpus.log(bench.scaled(100_000)))

    def lines_of_size(size: int) -> tuple[Path, int]:
        data = repeated(log, bench.scaled(size))
        return bench.write("log", data), data.count(b"\n")

    path, lines = lines_of_size(100_000_000)
    ours = lines / bench.best(lambda: bench.timed(bench.programs / "nextsym", "watch", path))
    theirs = None
    if bench.options.drain3:
        path, lines = lines_of_size(10_000_000)
        theirs = lines / bench.best(lambda: float(bench.report(
            sys.executable, bench.peers / "time_drain3.py", path,
            PYTHONPATH=str(bench.options.drain3))["seconds"]))
    yield Row("Raw log lines through `nextsym watch`", ours, "lines/s", "Drain3", theirs, 20)


def json_logs(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(400_000)

    def rate(data: bytes) -> float:
        path = bench.write("log", data)
        return count / bench.best(lambda: bench.timed(bench.programs / "nextsym", "watch", path))

    yield Row("JSON logs through `nextsym watch`", rate(corpus.json_log(count)), "lines/s",
              "the same events as text", rate(corpus.log(count)), 0.5)


def tables(bench: Bench) -> Iterator[Row]:
    count, rng = bench.scaled(3_000_000), random.Random(0)
    columns = "--key-field", "user", "--symbol-field", "page"
    for keys in 5000, bench.scaled(1_000_000):
        path = bench.write("table.csv", b"user,page\n" + b"".join(
            b"u%d,p%d\n" % (rng.randrange(keys), rng.expovariate(0.1)) for _ in range(count)))
        seconds = bench.best(lambda: bench.timed(bench.programs / "nextsym", "predict", *columns,
                                                 "--train", path))
        yield Row(f"Learning a CSV file with {keys:,} interleaved keys", count / seconds, "rows/s",
                  bound=2e6)
