#!/usr/bin/python3
"""The share of keys that completion saves a typist who never overlooks a suggestion.

Before each key, six words are on offer that were not offered earlier for the same word. Taking
one costs a key, and types the space as well. The model learns each word once it is typed.
"""
import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import msgpack  # type: ignore
import zmq

OFFERS = 6
PATIENCE_MS = 60_000


class Typist:
    def __init__(self, endpoint: str, model: str) -> None:
        self.model = model
        self.socket = zmq.Context.instance().socket(zmq.REQ)
        self.socket.setsockopt(zmq.LINGER, 0)
        self.socket.setsockopt(zmq.RCVTIMEO, PATIENCE_MS)
        self.socket.connect(endpoint)

    def ask(self, op: str, **fields: Any) -> Any:
        self.socket.send(msgpack.packb(dict(fields, op=op, model=self.model)))
        reply = msgpack.unpackb(self.socket.recv())
        if not reply["ok"]:
            raise SystemExit(f"{op} was refused: {reply['error']['message']}")
        return reply

    def train(self, text: Path, recency: float | None) -> None:
        settings = {} if recency is None else {"recency": recency}
        self.ask("create", tokens="words", states=0, persist=False, **settings)
        lines = text.read_bytes().splitlines()
        for first in range(0, len(lines), 1000):
            self.ask("observe", text=b"\n\n".join(lines[first:first + 1000]))

    def letters_needed(self, word: str) -> int:
        passed_over: list[str] = []
        for letters in range(len(word)):
            reply = self.ask("predict", stream="keys", prefix=word[:letters],
                             k=len(passed_over) + OFFERS)
            ranked = (prediction["symbol"] for prediction in reply["predictions"])
            offers = [symbol for symbol in ranked if symbol not in passed_over][:OFFERS]
            if word in offers:
                return letters
            passed_over += offers
        return len(word)

    def saving(self, words: list[str]) -> float:
        saved = 0
        for word in words:
            saved += len(word) - self.letters_needed(word)
            self.ask("observe", stream="keys", symbols=[word])
        return saved / (len("".join(words)) + len(words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="text to learn first, a sentence on each line")
    parser.add_argument("typed", type=Path, nargs="+", help="words to type, each file afresh")
    parser.add_argument("--recency", type=float, help="in place of the default weight")
    parser.add_argument("--daemon", type=Path, default=Path("build/bin/nextsymd"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        endpoint = f"ipc://{folder}/socket"
        command = [options.daemon, "--listen", endpoint, "--state", f"{folder}/state"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
            try:
                for number, typed in enumerate(options.typed):
                    typist = Typist(endpoint, f"typist-{number}")
                    typist.train(options.train, options.recency)
                    print(f"{typed}\t{typist.saving(typed.read_text().split()):.2%}")
            finally:
                daemon.terminate()


if __name__ == "__main__":
    main()
