"""What callers give to the HMM classes, checked and made into arrays."""
from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._engine import Array


class NotFittedError(ValueError, AttributeError):
    """A parameter is neither set nor fitted. scikit-learn's has the same bases."""


def random_generator(seed: Any) -> Any:
    """None stands for numpy's global generator, as it does in scikit-learn."""
    if seed is None or seed is np.random:
        return np.random
    if isinstance(seed, np.random.RandomState):
        return seed
    if isinstance(seed, np.random.Generator):
        return np.random.RandomState(seed.bit_generator)
    return np.random.RandomState(seed)


def as_samples(X: Any, dtype: Any) -> Array:
    samples: Array = np.asarray(X, dtype)
    if samples.ndim != 2 or not samples.size:
        raise ValueError(f"X must have a row for each sample, but its shape is {samples.shape}; "
                         "X.reshape(-1, 1) makes a series one column")
    if samples.dtype.kind == "f" and not math.isfinite(samples.sum()):
        raise ValueError("X must not hold NaN or infinity")
    return samples


def as_lengths(lengths: Any, samples: int) -> Array | None:
    if lengths is None:
        return None
    given = np.asarray(lengths if hasattr(lengths, "__array__") else list(lengths))
    counts = given.astype(np.int64)
    if given.ndim != 1 or (counts != given).any() or (counts < 0).any() or counts.sum() != samples:
        raise ValueError(f"lengths must be counts that add up to the {samples} rows of X")
    return np.compress(counts > 0, counts)


def as_shape(name: str, value: Any, *shape: int | None) -> Array:
    """None in the shape is any size."""
    array = np.asarray(value, float)
    if array.ndim != len(shape) or any(b not in (a, None) for a, b in zip(array.shape, shape)):
        wanted = ", ".join("n_features" if size is None else str(size) for size in shape)
        raise ValueError(f"{name} must have the shape ({wanted}), not {array.shape}")
    return array


def as_distributions(name: str, value: Any, *shape: int | None) -> Array:
    array = as_shape(name, value, *shape)
    sums = array.sum(axis=-1, keepdims=True)
    if not (abs(sums - 1).max() <= 1.1e-5 and array.min() >= 0):
        raise ValueError(f"{name} must hold probabilities that sum to 1"
                         f"{' in each row' * (array.ndim > 1)}; the sums are {sums.ravel()}")
    return np.asarray(array / sums)
