from __future__ import annotations

import math
import os
import threading
from typing import Any

from ._model import Model
from ._native import Link


class Connection:
    """A daemon, or an engine in this process. Threads may share it, and take turns."""

    def __init__(self, link: Link) -> None:
        self._link, self._lock = link, threading.RLock()

    def call(self, op: str, /, **fields: Any) -> dict[str, Any]:
        """Any request of the protocol. A field that is None is left out."""
        with self._lock:
            reply = self._link.call(op, fields)
        reply.pop("id", None)
        del reply["ok"]
        return reply

    def create(self, name: str, **settings: Any) -> Model:
        """Succeeds too if the model exists with the same settings."""
        if isinstance(settings.get("hmm"), dict):
            settings["hmm"] = {key: _plain(part) for key, part in settings["hmm"].items()}
        self.call("create", model=name, **settings)
        return Model(self, name)

    def model(self, name: str) -> Model:
        """Sends nothing, so a model that does not exist shows at its first use."""
        return Model(self, name)

    def models(self) -> list[str]:
        return list(self.call("list")["models"])

    def close(self) -> None:
        with self._lock:
            self._link.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _plain(part: Any) -> Any:
    """The parts of an HMM cannot be packed arrays."""
    if hasattr(part, "tolist"):
        return part.tolist()
    is_nested = isinstance(part, (list, tuple)) and part and hasattr(part[0], "tolist")
    return [_plain(row) for row in part] if is_nested else part


def connect(endpoint: str | None = None, *, timeout: float | None = None,
            certificate: str | os.PathLike[str] | None = None,
            server_key: str | os.PathLike[str] | None = None) -> Connection:
    """Opens `endpoint`, or else $NEXTSYM_ENDPOINT, or else the user's daemon.

    "embedded:" is an engine in this process, and "embedded:DIR" one on a state folder. `timeout`
    is how many seconds to go without a reply, as while a daemon restarts: 60, or for an embedded
    engine `math.inf`. A tcp endpoint needs the two keys.
    """
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be more than 0 seconds, not {timeout}")
    milliseconds = 0 if timeout is None else -1 if timeout > 2e6 else math.ceil(timeout * 1000)
    secret_file, server_file = (None if path is None else os.fspath(path)
                                for path in (certificate, server_key))
    return Connection(Link(endpoint, secret_file, server_file, milliseconds))
