"""What a caller gives as input, as the fields of requests."""
from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, chain
from typing import Any

from ._native import packed_size

Fields = dict[str, Any]

PART_BYTES = 4 << 20  # half of what a request may hold


def is_array(data: Any) -> bool:
    """Whether it is numpy's, or can pass for that, as a pandas Series can."""
    return bool(getattr(data, "ndim", 0))


def as_items(data: Any) -> Any:
    """A list, a tuple or a numpy array."""
    if isinstance(data, (list, tuple)):
        return data
    if isinstance(data, (set, frozenset, dict)):
        raise TypeError(f"the input must be a sequence, not a {type(data).__name__}")
    if not is_array(data):
        return list(data)
    import numpy
    return numpy.asanyarray(data)


def _is_nested(items: Any) -> bool:
    return len(items) > 0 and (isinstance(items[0], (list, tuple)) or is_array(items[0]))


def _join(sequences: Any) -> Any:
    if any(isinstance(sequence, (str, bytes)) for sequence in sequences):
        raise TypeError("the input must hold either symbols or sequences, not both")
    if not all(map(is_array, sequences)) or len({each.dtype for each in sequences}) > 1:
        return list(chain.from_iterable(sequences))
    import numpy
    return numpy.concatenate(sequences)


def input_fields(data: Any, lengths: Any, is_numeric: Callable[[], bool]) -> Fields:
    """`text`, or `symbols` with any `lengths`. A model of numbers takes `symbols` as its values."""
    if isinstance(data, (str, bytes)):
        return {"text": data, "lengths": lengths}
    items = as_items(data)
    if lengths is not None:
        lengths = as_items(lengths)
    if not _is_nested(items):
        return {"symbols": items, "lengths": lengths}
    if is_numeric():
        return {"symbols": items.astype(float, copy=False) if is_array(items) else items,
                "lengths": lengths}
    if is_array(items) and items.shape[1:] == (1,):
        return {"symbols": items[:, 0], "lengths": lengths}
    if lengths is not None:
        raise ValueError("give either a sequence of sequences, or `lengths`")
    if is_array(items) and items.ndim == 2:
        return {"symbols": items.ravel(), "lengths": [items.shape[1]] * len(items)}
    return {"symbols": _join(items), "lengths": list(map(len, items))}


def sequence_ends(fields: Fields) -> list[int]:
    """Where each sequence stops."""
    count, lengths = len(fields["symbols"]), fields["lengths"]
    if lengths is None:
        return [count]
    lengths = lengths.tolist() if is_array(lengths) else lengths
    if sum(lengths) != count or min(lengths, default=0) < 0:
        raise ValueError(f"`lengths` must be counts that add up to the input's {count}")
    return list(accumulate(lengths))


def _text_parts(fields: Fields) -> Iterator[Fields]:
    text = fields["text"]
    data = text.encode() if isinstance(text, str) else text
    for at in range(0, len(data), PART_BYTES):
        yield {"text": data[at:at + PART_BYTES], "end": False}


def _symbol_parts(fields: Fields, ends: list[int], start: int, stop: int) -> Iterator[Fields]:
    inner = ends[bisect_right(ends, start):bisect_right(ends, stop - 1)]
    part = {name: fields[name][start:stop] for name in ("symbols", "labels", "lines")
            if fields.get(name) is not None}
    part["lengths"] = [b - a for a, b in zip([start, *inner], [*inner, stop])]
    if stop - start > 1 and packed_size(part) > PART_BYTES:
        yield from _symbol_parts(fields, ends, start, (start + stop) // 2)
        yield from _symbol_parts(fields, ends, (start + stop) // 2, stop)
    else:
        yield {**part, "end": ends[bisect_right(ends, stop - 1)] == stop}


def parts(fields: Fields) -> Iterator[Fields]:
    """The input of an `observe`, in parts that each fit in a request on one stream."""
    if fields.get("text") is not None:
        if any(fields.get(name) is not None for name in ("lengths", "labels", "lines")):
            raise ValueError("with `lengths`, `labels` or `lines`, long input must be symbols")
        return _text_parts(fields)
    count = len(fields["symbols"])
    for name in "labels", "lines":
        if fields.get(name) is not None and len(fields[name]) != count:
            raise ValueError(f"there are {count} symbols, but {len(fields[name])} `{name}`")
    ends = sequence_ends(fields)
    ends[bisect_right(ends, count - 1):] = [count + 1]  # the caller closes the last
    step = PART_BYTES // 4
    return chain.from_iterable(_symbol_parts(fields, ends, start, min(start + step, count))
                               for start in range(0, count, step))
