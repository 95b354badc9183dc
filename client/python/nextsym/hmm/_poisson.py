from __future__ import annotations

from typing import Any

import numpy as np

from ._base import BaseHMM
from ._checks import as_samples, as_shape
from ._engine import Array, Parts


class PoissonHMM(BaseHMM):
    """Each state emits `n_features` independent counts, whose means are its row of `lambdas_`."""

    lambdas_: Any
    _attributes = {"s": "startprob_", "t": "transmat_", "l": "lambdas_"}
    _settings = {"tokens": "numbers", "emission": "poisson"}

    def __init__(self, n_components: int = 1, startprob_prior: Any = 1.0,
                 transmat_prior: Any = 1.0, lambdas_prior: Any = 0.0, lambdas_weight: Any = 0.0,
                 algorithm: str = "viterbi", random_state: Any = None, n_iter: int = 10,
                 tol: float = 1e-2, verbose: bool = False, params: str = "stl",
                 init_params: str = "stl", implementation: str = "log") -> None:
        super().__init__(n_components, startprob_prior, transmat_prior, algorithm, random_state,
                         n_iter, tol, verbose, params, init_params, implementation)
        self.lambdas_prior, self.lambdas_weight = lambdas_prior, lambdas_weight

    def _samples(self, X: Any) -> Array:
        return as_samples(X, float)

    def _emissions(self) -> Parts:
        rates = as_shape("lambdas_", np.atleast_2d(self._parameter("lambdas_")), self.n_components,
                         None)
        self.n_features = rates.shape[1]
        return {"rates": rates}

    def _guess(self, samples: Array, wanted: str, found: Parts, is_whole: bool) -> None:
        share = 0.001 if is_whole else 0.5
        self.lambdas_ = (1 - share) * found["rates"] + share * samples.mean(axis=0)

    def _emission_counts(self, samples: Array, reply: dict[str, Any]) -> Parts:
        weights = reply["weights"].reshape(self.n_components, -1)
        return {"weights": weights, "sums": weights * reply["means"].reshape(weights.shape)}

    def _maximise_emissions(self, counts: Parts, unseen: float) -> None:
        if "l" not in self.params:
            return
        # hmmlearn weighs its prior against all the samples, not against those of the state.
        old, weights = self._emissions()["rates"], counts["weights"]
        total = weights.sum(axis=0)
        means = np.divide(counts["sums"], weights, out=old.copy(), where=weights > 0)
        self.lambdas_ = (self.lambdas_prior + total * means) / (self.lambdas_weight + total)

    def _emission_parameters(self) -> int:
        return int(self.n_components * self.n_features)

    def _drawn(self, reply: dict[str, Any]) -> Array:
        return np.asarray(reply["values"], int).reshape(-1, self.n_features)
