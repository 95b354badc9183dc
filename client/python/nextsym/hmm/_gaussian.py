from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._base import BaseHMM, Evidence
from ._checks import as_samples, as_shape
from ._engine import Array, Parts

# Beside a variance of 1, this one makes a column say nothing about a state.
UNINFORMATIVE = 1e40


class GaussianHMM(BaseHMM):
    """Each state emits a vector from a normal distribution, by `means_` and `covars_`."""

    means_: Any
    _attributes = {"s": "startprob_", "t": "transmat_", "m": "means_", "c": "covars_"}
    _settings = {"tokens": "numbers"}

    def __init__(self, n_components: int = 1, covariance_type: str = "diag",
                 min_covar: float = 1e-3, startprob_prior: Any = 1.0, transmat_prior: Any = 1.0,
                 means_prior: Any = 0, means_weight: Any = 0, covars_prior: Any = 1e-2,
                 covars_weight: float = 1, algorithm: str = "viterbi", random_state: Any = None,
                 n_iter: int = 10, tol: float = 1e-2, verbose: bool = False, params: str = "stmc",
                 init_params: str = "stmc", implementation: str = "log") -> None:
        super().__init__(n_components, startprob_prior, transmat_prior, algorithm, random_state,
                         n_iter, tol, verbose, params, init_params, implementation)
        self.covariance_type, self.min_covar = covariance_type, min_covar
        self.means_prior, self.means_weight = means_prior, means_weight
        self.covars_prior, self.covars_weight = covars_prior, covars_weight

    @property
    def covars_(self) -> Any:
        """A whole matrix for each state. It is set in the shape of the `covariance_type`."""
        covars, size = self._covars_, self.n_components
        if self._is_matrix():
            return np.broadcast_to(covars, (size, *covars.shape[-2:])).copy()
        width = np.shape(self.means_)[1] if hasattr(self, "means_") else covars.size // size
        return covars.reshape(size, -1, 1) * np.eye(width)

    @covars_.setter
    def covars_(self, value: Any) -> None:
        covars, size = np.array(value, float), self.n_components
        is_matrix = self._is_matrix()
        shapes = {"spherical": (size, None)[:max(covars.ndim, 1)], "diag": (size, None),
                  "tied": (None, None), "full": (size, None, None)}
        as_shape(f"covars_ of the type {self.covariance_type!r}", covars,
                 *shapes[self.covariance_type])
        if is_matrix and not (covars.shape[-1] == covars.shape[-2]
                              and np.allclose(covars, covars.swapaxes(-1, -2))):
            raise ValueError("covars_ must be symmetric")
        if not ((np.linalg.eigvalsh(covars) if is_matrix else covars) > 0).all():
            raise ValueError(f"covars_ must be positive{' definite' * is_matrix}")
        self._covars_ = covars

    def _is_matrix(self) -> bool:
        if self.covariance_type not in ("spherical", "diag", "tied", "full"):
            raise ValueError("covariance_type must be 'spherical', 'diag', 'tied' or 'full', not "
                             f"{self.covariance_type!r}")
        return self.covariance_type in ("tied", "full")

    def _means(self) -> Array:
        means = as_shape("means_", self._parameter("means_"), self.n_components, None)
        self.n_features = means.shape[1]
        return means

    def _matrices(self) -> Array:
        width = self._means().shape[1]
        return as_shape("covars_", self._parameter("covars_"), self.n_components, width, width)

    def _needs_posterior(self) -> bool:
        """The engine's Gaussians have independent columns."""
        return self._is_matrix() and self._means().shape[1] > 1

    def _samples(self, X: Any) -> Array:
        return as_samples(X, float)

    def _emissions(self) -> Parts:
        """With correlated columns, the standard normal noise that `_drawn` shapes."""
        means = self._means()
        if self._needs_posterior():
            return {"means": np.zeros_like(means), "variances": np.ones_like(means)}
        return {"means": means, "variances": np.diagonal(self._matrices(), axis1=1, axis2=2)}

    def _evidence(self, samples: Array) -> Evidence:
        if samples.shape[1] != self._means().shape[1]:
            raise ValueError(f"X has {samples.shape[1]} columns, but means_ has {self.n_features}")
        if not self._needs_posterior():
            return super()._evidence(samples)
        # Column k is then the distance at which a standard normal has the density of state k, but
        # for a constant, and every other state is blind to it.
        size, roots = self.n_components, self._roots()
        log_scales = 2 * np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        squares = np.empty((len(samples), size))
        for state, (mean, inverse) in enumerate(zip(self._means(), np.linalg.inv(roots))):
            standard = (samples - mean) @ inverse.T
            squares[:, state] = np.einsum("ij,ij->i", standard, standard)
        squares += log_scales - log_scales.min()
        lack = ((size - self.n_features) * math.log(2 * math.pi)
                + (size - 1) * math.log(UNINFORMATIVE) - log_scales.min())
        emissions = {"means": np.zeros((size, size)),
                     "variances": np.where(np.eye(size), 1, UNINFORMATIVE)}
        return Evidence(emissions, np.sqrt(squares, out=squares), len(samples) * lack / 2)

    def _roots(self) -> Array:
        """The Cholesky factors. A state whose samples lie in a plane is given a little depth."""
        matrices = self._matrices()
        try:
            return np.linalg.cholesky(matrices)
        except np.linalg.LinAlgError:
            return np.linalg.cholesky(matrices + 1e-7 * matrices * np.eye(self.n_features))

    def _guess(self, samples: Array, wanted: str, found: Parts, is_whole: bool) -> None:
        if "m" in wanted:
            self.means_ = found["means"]
        if "c" in wanted:
            overall = np.broadcast_to(samples.var(axis=0), found["means"].shape)
            variances = found["variances"] if is_whole else overall
            self._keep((variances + self.min_covar)[:, :, None] * np.eye(samples.shape[1]),
                       np.ones((self.n_components, 1, 1)))

    def _keep(self, scatter: Array, weights: Array) -> None:
        """Sets the covariances of the type that come nearest to `scatter / weights`."""
        if self._is_matrix():
            tied = self.covariance_type == "tied"
            self._covars_ = scatter.sum(axis=0) / weights.sum() if tied else scatter / weights
            return
        variances = np.diagonal(scatter / weights, axis1=1, axis2=2)
        self._covars_ = (variances.mean(axis=1) if self.covariance_type == "spherical"
                         else variances.copy())

    def _emission_counts(self, samples: Array, reply: dict[str, Any]) -> Parts:
        """For each state: its weight, its mean, and its scatter matrix around that."""
        size = self.n_components
        if "posterior" not in reply:
            return {"weights": reply["weights"].reshape(size, -1)[:, :1],
                    "means": reply["means"].reshape(size, -1),
                    "scatter": reply["squares"].reshape(size, -1, 1) * np.eye(self.n_features)}
        posterior = np.ascontiguousarray(reply["posterior"].reshape(-1, size).T)
        weights = posterior.sum(axis=1, keepdims=True)
        means = posterior @ samples / np.maximum(weights, 1e-300)
        deviations = (samples - mean for mean in means)
        scatter = [(each.T * shares) @ each for each, shares in zip(deviations, posterior)]
        return {"weights": weights, "means": means, "scatter": np.array(scatter)}

    def _pooled(self, old: Parts, old_weight: float, new: Parts, new_weight: float) -> Parts:
        pooled = super()._pooled(old, old_weight, new, new_weight)
        share = new_weight * new["weights"] / np.maximum(pooled["weights"], 1e-300)
        gap = new["means"] - old["means"]
        pooled["means"] = old["means"] + share * gap
        pooled["scatter"] += _outer(gap, share * old_weight * old["weights"])
        return pooled

    def _maximise_emissions(self, counts: Parts, unseen: float) -> None:
        weights, means = counts["weights"], self._means()
        visited = weights > 1e-100  # any other state stays as it was
        if "m" in self.params:
            pull = self.means_weight / np.maximum(self.means_weight + weights, 1e-300)
            found = counts["means"] + pull * (self.means_prior - counts["means"])
            self.means_ = means = np.where(visited, found, means)
        if "c" in self.params:
            scatter = (counts["scatter"] + _outer(counts["means"] - means, weights)
                       + _outer(means - self.means_prior, self.means_weight))
            self._maximise_covariances(scatter, weights[:, :, None], visited[:, :, None])

    def _maximise_covariances(self, scatter: Array, weights: Array, visited: Array) -> None:
        prior, is_matrix = np.asarray(self.covars_prior, float), self._is_matrix()
        extra = max(self.covars_weight - (self.n_features if is_matrix else 1), 0)
        if self.covariance_type == "tied":
            self._covars_ = (prior + scatter.sum(axis=0)) / (extra + weights.sum())
            return
        scatter = scatter + (prior if is_matrix else prior[..., None])
        self._keep(np.where(visited, scatter, self._matrices()),
                   np.where(visited, np.maximum(weights + extra, 1e-5), 1))

    def _emission_parameters(self) -> int:
        size, width = self.n_components, self.n_features
        triangle = width * (width + 1) // 2
        counts = dict(spherical=size, diag=size * width, tied=triangle, full=size * triangle)
        return int(size * width + counts[self.covariance_type])

    def _drawn(self, reply: dict[str, Any]) -> Array:
        values: Array = reply["values"].reshape(-1, self.n_features)
        if self._needs_posterior():
            for state, (mean, root) in enumerate(zip(self._means(), self._roots())):
                own = reply["states"] == state
                values[own] = mean + values[own] @ root.T
        return values


def _outer(rows: Array, weights: Any) -> Array:
    """For each row, its outer product with itself, weighted."""
    return np.asarray((weights * rows)[:, :, None] * rows[:, None, :])
