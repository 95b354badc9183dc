"""The embedded engine behind the HMM classes."""
from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from .._connection import connect
from .._error import Error

Array = NDArray[Any]
# By the protocol's names: `start`, `transition`, and `emission`, `means` and so on.
Parts = dict[str, Array]

_local = threading.local()


class Engine:
    """Holds the last HMM that it was asked about, so that asking again loads nothing."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.connection = connect("embedded:")
        self.loaded: list[tuple[str, tuple[int, ...], bytes]] = []

    def load(self, hmm: Parts) -> None:
        wanted = [(name, part.shape, part.tobytes()) for name, part in hmm.items()]
        if wanted == self.loaded:
            return
        names = {"states": range(len(hmm["start"]))}
        if "emission" in hmm:
            names["symbols"] = range(hmm["emission"].shape[1])
        self.loaded = []
        self.connection.call("drop", model="hmm", missing_ok=True)
        self.connection.create("hmm", hmm={**names, **hmm})
        self.loaded = wanted

    def ask(self, op: str, hmm: Parts, **fields: Any) -> dict[str, Any]:
        with refusals_as_builtins():
            self.load(hmm)
            return self.connection.call(op, model="hmm", packed=True, **fields)


@contextmanager
def refusals_as_builtins() -> Iterator[None]:
    """A program written for hmmlearn catches these."""
    try:
        yield
    except Error as error:
        raise (MemoryError if error.code == "no_memory" else ValueError)(error.message) from None


def engine_of(owner: object) -> Engine:
    """One for each owner and thread, so threads work at once, and owners can be pickled."""
    engines: WeakKeyDictionary[object, Engine] = vars(_local).setdefault(
        "engines", WeakKeyDictionary())
    engine = engines.get(owner)
    if engine is None or engine.process != os.getpid():
        engine = engines[owner] = Engine()
    return engine
