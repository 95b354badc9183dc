"""numpy arrays as the protocol's packed arrays. The extension calls these two."""
from __future__ import annotations

from typing import Any

UINT8, UINT16, UINT32, INT64, REALS = 1, 2, 4, 8, 9
DTYPES = {UINT8: "<u1", UINT16: "<u2", UINT32: "<u4", INT64: "<i8", REALS: "<f8"}


def packed_type(array: Any) -> int:
    """The smallest that holds it, or 0 if none does."""
    if array.dtype.kind == "f":
        return REALS if array.ndim == 1 or (array.ndim == 2 and array.shape[1]) else 0
    if array.dtype.kind not in "biu" or array.ndim != 1 or not array.size:
        return 0
    # The bits of all the items together are as many as those of the largest.
    import numpy
    bits = int(numpy.bitwise_or.reduce(array))
    if bits < 0:
        return INT64
    return next((size for size in (UINT8, UINT16, UINT32) if bits < 1 << 8 * size),
                INT64 if bits < 1 << 63 else 0)


def _is_masked(array: Any) -> bool:
    return hasattr(array, "filled") and bool(array.mask.any())


def to_packed(value: Any) -> tuple[Any, int, int, int, int]:
    """An array, with its packed type, width, address and size; or a plainer value, and zeros."""
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value), 0, 0, 0, 0
    if isinstance(value, range):
        return list(value), 0, 0, 0, 0
    if not hasattr(value, "__array__"):
        raise TypeError(f"a request cannot hold a {type(value).__name__}")
    import numpy
    array = numpy.asarray(value)
    if array.dtype.kind not in "biufUSO" or _is_masked(value):
        raise TypeError(f"a request cannot hold a masked array, or one of {array.dtype}")
    kind = packed_type(array)
    if not kind:
        return array.tolist(), 0, 0, 0, 0
    array = numpy.ascontiguousarray(array, DTYPES[kind])
    return array, kind, array.shape[1] if array.ndim == 2 else 1, array.ctypes.data, array.size


def from_packed(kind: int, width: int, data: memoryview) -> Any:
    """Copies the data, which lasts only for this call. Rows of one number come flat."""
    import numpy
    array = numpy.frombuffer(data, DTYPES[kind]).copy()
    return array.reshape(-1, width) if width > 1 else array
