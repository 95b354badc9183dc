"""The start of a fit, from the engine's own search among many starts on a part of the data."""
from __future__ import annotations

from typing import Any

import numpy as np

from ._engine import Array, Engine, Parts, refusals_as_builtins

# The search takes some 250 steps, so on this share of the data it costs about 8 steps of the fit.
SHARE, LEAST_SAMPLES, WINDOWS, STEPS = 32, 4096, 16, 16


def _windows(samples: Array, lengths: Array | None) -> list[Array]:
    """Evenly spaced runs of the samples, cut where sequences end."""
    ends = np.cumsum([len(samples)] if lengths is None else lengths)
    size = max(len(samples) // SHARE, LEAST_SAMPLES) // WINDOWS
    if size * WINDOWS >= len(samples):
        return np.split(samples, ends[:-1])
    return [piece for start in np.linspace(0, len(samples) - size, WINDOWS, dtype=int)
            for piece in np.split(samples[start:start + size],
                                  ends[(ends > start) & (ends < start + size)] - start)]


def blurred(rows: Array, share: float, typical: Any = None) -> Array:
    """Distributions, with this share of the typical one, or of the uniform one, mixed in."""
    rows = rows + 1e-300
    typical = 1 / rows.shape[-1] if typical is None else typical
    return np.asarray((1 - share) * rows / rows.sum(axis=-1, keepdims=True) + share * typical)


def search(engine: Engine, samples: Array, lengths: Array | None, **settings: Any) -> Parts:
    """The HMM that it finds, by the protocol's names."""
    with refusals_as_builtins():
        engine.connection.call("drop", model="search", missing_ok=True)
        model = engine.connection.create("search", **settings)
        model.call("fit", sequences=_windows(samples, lengths), iterations=STEPS, tolerance=1e-2)
        found = model.parameters()
        model.drop()
    return {name: np.array(part, float) for name, part in found.items()}


def _by_time(hmm: Parts, steps: int) -> Array:
    """The states, by how late they are expected within so many steps."""
    shares = [hmm["start"]]
    for _ in range(steps):
        shares.append(shares[-1] @ hmm["transition"])
    visits = np.array(shares) + 1e-300
    return np.argsort(np.arange(steps + 1) @ visits / visits.sum(axis=0))


def aligned(found: Parts, chain: Parts, length: int) -> Parts:
    """The emissions that were found, in the order that suits a chain such as a left-right one."""
    steps = min(length, 200)
    order = _by_time(found, steps)[np.argsort(_by_time(chain, steps))]
    return {name: part if name == "symbols" else part[order] for name, part in found.items()
            if name in ("symbols", "emission", "means", "variances", "rates")}
