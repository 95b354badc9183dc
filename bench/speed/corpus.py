"""Made-up text, tagged text and logs, from fixed seeds, for when no real ones are given."""
import itertools
import json
import random
import time
from collections.abc import Iterator


class Language:
    """Words with Zipf's frequencies, half of them chosen by the word before."""

    def __init__(self, size: int) -> None:
        self.rng = rng = random.Random(size)
        self.words = ["".join(rng.choices("etaoinshrdlucmfwypvbg", k=2 + rank.bit_length() // 2))
                      for rank in range(size)]
        self.cumulative = list(itertools.accumulate(1 / (rank + 2) for rank in range(size)))

    def ranks(self) -> list[int]:
        """One sentence."""
        rng, size = self.rng, len(self.words)
        ranks = rng.choices(range(size), cum_weights=self.cumulative, k=rng.randint(3, 33))
        for at in range(1, len(ranks)):
            if rng.random() < 0.5:
                ranks[at] = (ranks[at - 1] * 7919 + rng.randrange(4)) % (20 + ranks[at - 1]) % size
        return ranks


def sentences(count: int) -> list[bytes]:
    language = Language(30_000)
    return [" ".join(language.words[rank] for rank in language.ranks()).encode()
            for _ in range(count)]


def tagged(count: int) -> bytes:
    """With 17 tags, of which a word has one or two."""
    language = Language(20_000)
    return "\n".join(
        "".join(f"{language.words[rank]}\tT{(rank + (language.rng.random() < 0.1)) % 17}\n"
                for rank in language.ranks())
        for _ in range(count)).encode()


def events(count: int) -> Iterator[dict[str, object]]:
    """From six programs with ten kinds of message each."""
    language = Language(400)
    rng = language.rng
    values = ["{number}", "10.0.{byte}.{byte}", "/srv/data/{number}.db", "id={number:x}"]
    kinds = [" ".join(rng.choice(values if rng.random() < 0.25 else language.words)
                      for _ in range(rng.randint(5, 14))) for _ in range(60)]
    for number in range(count):
        program = rng.randrange(6)
        kind = kinds[10 * program + min(9, int(rng.expovariate(0.4)))]
        yield {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + number // 10)),
               "host": "host", "app": language.words[program + 99], "pid": 700 + program,
               "msg": kind.format(number=rng.randrange(10**7), byte=rng.randrange(256))}


def log(count: int) -> bytes:
    """Those events in syslog's form."""
    return "".join("{time} {host} {app}[{pid}]: {msg}\n".format_map(event)
                   for event in events(count)).encode()


def json_log(count: int) -> bytes:
    return "".join(json.dumps(event) + "\n" for event in events(count)).encode()
