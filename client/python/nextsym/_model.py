from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Iterable, NamedTuple, Union

from ._error import Error
from ._input import PART_BYTES, Fields, as_items, input_fields, is_array, parts, sequence_ends
from ._native import packed_size

if TYPE_CHECKING:
    from ._connection import Connection

Symbol = Union[str, bytes]
# Text; or a list or an array of symbols, of sequences of symbols, or of a model's numbers.
Input = Union[str, bytes, Iterable[Any]]

# The fields of `observe` that mean the same for each part of a large input.
_SHARED_FIELDS = {"sync", "learn", "train", "accept", "all", "ignore", "place", "skip_unknown"}


class Decoding(NamedTuple):
    """`states` has the name of each symbol's state: in a numpy array, if the input was one."""
    log_prob: float
    states: Any


class Model:
    """One model. The keyword arguments of each method are the fields of its op."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, name

    def __repr__(self) -> str:
        return f"<nextsym.Model {self.name!r}>"

    def call(self, op: str, /, **fields: Any) -> dict[str, Any]:
        """Any request about this model."""
        return self.connection.call(op, model=self.name, **fields)

    def observe(self, data: Input | None = None, lengths: Iterable[int] | None = None,
                **fields: Any) -> dict[str, Any]:
        """Learns whole sequences exactly once, or with `stream` carries one on."""
        fields = self._input(data, lengths, fields)
        try:
            return self.call("observe", **fields)
        except Error as error:
            own = {"text", "symbols", "labels", "lines", "lengths", "stream", "end"}
            if (error.code != "too_large" or fields.keys() - own - _SHARED_FIELDS
                    or packed_size(fields) <= 2 * PART_BYTES - 1024):
                raise
        return self._observe_in_parts(fields)

    def predict(self, context: Input | None = None, k: int = 5,
                **fields: Any) -> list[tuple[Symbol, float]]:
        """The `k` likeliest symbols after the context, with their probabilities."""
        reply = self.connection.call("predict", model=self.name, context=self._context(context),
                                     k=k, **fields)
        if "predictions" not in reply:
            raise Error("bad_request", "a model of numbers has no symbols to rank: use `forecast`")
        return [(each["symbol"], each["p"]) for each in reply["predictions"]]

    def forecast(self, context: Input | None = None, **fields: Any) -> tuple[Any, Any]:
        """The mean and the variance of what comes next, for a model of numbers."""
        reply = self.call("predict", context=self._context(context), **fields)
        if "mean" not in reply:
            raise Error("bad_request", "a model of symbols has no mean: use `predict`")
        return reply["mean"], reply["variance"]

    def score(self, data: Input | None = None, lengths: Iterable[int] | None = None,
              **fields: Any) -> float:
        """The natural logarithm of the probability of a sequence, or its sum over many."""
        return float(self.call("score", **self._input(data, lengths, fields))["log_prob"])

    def score_each(self, data: Input | None = None, lengths: Iterable[int] | None = None,
                   **fields: Any) -> Any:
        """That of each sequence: in a numpy array, if the input was one."""
        fields = self._input(data, lengths, fields)
        reply = self.call("score", packed=is_array(fields.get("symbols")), **fields)
        return reply.get("log_probs", [reply["log_prob"]])

    def decode(self, data: Input | None = None, lengths: Iterable[int] | None = None, *,
               end: bool = True, skip_unknown: bool = False, text: str | None = None) -> Decoding:
        """The Viterbi path, or those of many sequences end to end."""
        fields = self._input(data, lengths, {"text": text})
        packed = is_array(fields.get("symbols"))
        reply = self.call("decode", end=end, skip_unknown=skip_unknown, packed=packed, **fields)
        return Decoding(reply["log_prob"],
                        _named(reply["states"], reply["columns"]) if packed else reply["states"])

    def posterior(self, data: Input | None = None, lengths: Iterable[int] | None = None,
                  **fields: Any) -> tuple[list[Symbol], Any]:
        """The states, and a numpy array with a row of their probabilities for each symbol."""
        reply = self.call("expect", posterior=True, packed=True,
                          **self._input(data, lengths, fields))
        return reply["columns"], reply["posterior"].reshape(-1, len(reply["columns"]))

    def generate(self, length: int = 100, context: Input | None = None, *, packed: bool = False,
                 join: bool = False, **fields: Any) -> Any:
        """Draws at most `length` symbols or values: a list, a `packed` array, or `join`ed text."""
        reply = self.call("generate", length=length, context=self._context(context), packed=packed,
                          join=join, **fields)
        if join or "values" in reply:
            return reply["text" if join else "values"]
        return _named(reply["symbols"], reply["alphabet"]) if packed else reply["symbols"]

    def fit(self, data: Input | None = None, lengths: Iterable[int] | None = None,
            **fields: Any) -> dict[str, Any]:
        """Fits the HMM by Baum-Welch."""
        fields = self._input(data, lengths, fields)
        if "symbols" in fields:
            ends, symbols = sequence_ends(fields), fields.pop("symbols")
            fields.update(sequences=[symbols[a:b] for a, b in zip([0, *ends], ends)], lengths=None)
        return self.call("fit", **fields)

    def info(self) -> dict[str, Any]:
        return self.call("info")

    def parameters(self) -> dict[str, Any]:
        """The HMM, as `create` takes it."""
        return dict(self.call("parameters")["hmm"])

    def drop(self) -> None:
        self.call("drop")

    def _is_numeric(self) -> bool:
        return bool(self.info()["tokens"] == "numbers")

    def _input(self, data: Input | None, lengths: Iterable[int] | None, fields: Fields) -> Fields:
        given = [each for each in (data, fields.pop("symbols", None), fields.pop("values", None))
                 if each is not None]
        if len(given) + (fields.get("text") is not None) > 1:
            raise TypeError("give the input once: as the first argument, or by one keyword")
        if fields.get("labels") is not None:
            labels = input_fields(fields["labels"], None, lambda: False)
            fields["labels"] = labels.get("symbols", fields["labels"])
        if not given:
            return {**fields, "lengths": lengths}
        return {**fields, **input_fields(given[0], lengths, self._is_numeric)}

    def _context(self, context: Input | None) -> Any:
        is_plain = context is None or isinstance(context, (list, str, bytes))
        return context if is_plain else as_items(context)

    def _observe_in_parts(self, fields: Fields) -> dict[str, Any]:
        """The reply is the last one, with the sum of `accepted` and all the `alerts`."""
        stream = fields.get("stream") or f"python-{os.urandom(16).hex()}"
        shared = {name: fields[name] for name in fields.keys() & _SHARED_FIELDS}
        try:
            replies = [self.call("observe", stream=stream, **shared, **part)
                       for part in parts(fields)]
            if fields.get("end") or not fields.get("stream"):
                replies.append(self.call("observe", stream=stream, end=True, **shared))
        finally:
            if not fields.get("stream"):
                self.call("release", stream=stream)
        whole = {**replies[-1], "accepted": sum(each.get("accepted", 0) for each in replies)}
        for name in "alerts", "set_aside":
            if any(name in each for each in replies):
                whole[name] = [item for each in replies for item in each.get(name, ())]
        return whole


def _named(places: Any, names: list[Symbol]) -> Any:
    import numpy
    # numpy's own strings would lose a NUL at the end, and cannot mix text with bytes.
    is_text = all(isinstance(name, str) and not name.endswith("\0") for name in names)
    return numpy.array(names, dtype=str if is_text else object).take(places)
