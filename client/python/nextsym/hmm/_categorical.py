from __future__ import annotations

from typing import Any

import numpy as np

from ._base import BaseHMM, Evidence, reestimate
from ._checks import as_distributions, as_samples
from ._engine import Array, Parts
from ._search import blurred


class CategoricalHMM(BaseHMM):
    """Each state emits one of the symbols from 0 to `n_features - 1`, by `emissionprob_`."""

    emissionprob_: Any
    _attributes = {"s": "startprob_", "t": "transmat_", "e": "emissionprob_"}

    def __init__(self, n_components: int = 1, startprob_prior: Any = 1.0,
                 transmat_prior: Any = 1.0, *, emissionprob_prior: Any = 1.0,
                 n_features: int | None = None, algorithm: str = "viterbi",
                 random_state: Any = None, n_iter: int = 10, tol: float = 1e-2,
                 verbose: bool = False, params: str = "ste", init_params: str = "ste",
                 implementation: str = "log") -> None:
        super().__init__(n_components, startprob_prior, transmat_prior, algorithm, random_state,
                         n_iter, tol, verbose, params, init_params, implementation)
        self.emissionprob_prior, self.n_features = emissionprob_prior, n_features

    def _samples(self, X: Any) -> Array:
        samples = as_samples(X, None)
        if samples.dtype.kind not in "iu" or samples.min() < 0:
            raise ValueError("X must hold symbols, which are integers from 0")
        if 1 not in samples.shape:
            raise ValueError(f"X must be one column, not {samples.shape}: lay the sequences end to "
                             "end, and give their lengths")
        return samples.ravel()

    def _emissions(self) -> Parts:
        given = np.atleast_2d(self._parameter("emissionprob_"))
        emission = as_distributions("emissionprob_", given, self.n_components, self.n_features)
        self.n_features = emission.shape[1]
        return {"emission": emission}

    def _evidence(self, samples: Array) -> Evidence:
        evidence = super()._evidence(samples)
        self._check_range(samples)
        return evidence

    def _check_range(self, samples: Array) -> None:
        if samples.max() >= self.n_features:
            raise ValueError(f"X has symbol {samples.max()}, but n_features is {self.n_features}")

    def _guess(self, samples: Array, wanted: str, found: Parts, is_whole: bool) -> None:
        self.n_features = self.n_features or int(samples.max()) + 1
        self._check_range(samples)
        emission = np.zeros((self.n_components, self.n_features))
        emission[:, found["symbols"].astype(int)] = found["emission"]
        frequencies = np.bincount(samples.astype(int, copy=False), minlength=self.n_features) + 0.1
        self.emissionprob_ = blurred(emission, 0.02 if is_whole else 0.7,
                                     frequencies / frequencies.sum())

    def _emission_counts(self, samples: Array, reply: dict[str, Any]) -> Parts:
        counts = np.zeros((self.n_features, self.n_components))
        counts[list(map(int, reply["symbols"]))] = reply["emission"].reshape(-1, self.n_components)
        return {"emission": counts.T}

    def _maximise_emissions(self, counts: Parts, unseen: float) -> None:
        if "e" in self.params:
            old = self._emissions()["emission"]
            self.emissionprob_ = reestimate(old, counts["emission"] + unseen * (old > 0),
                                            self.emissionprob_prior)

    def _emission_parameters(self) -> int:
        return int(self.n_components * (self.n_features - 1))

    def _drawn(self, reply: dict[str, Any]) -> Array:
        alphabet: Array = np.array(reply["alphabet"]).astype(int)
        return np.reshape(alphabet[reply["symbols"]], (-1, 1))
