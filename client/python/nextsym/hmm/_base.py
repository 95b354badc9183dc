"""What the three HMM classes share. The engine does the passes over the data; a step of a fit then
turns its expected counts into parameters here, where the priors and `params` are."""
from __future__ import annotations

import importlib
import inspect
import math
import warnings
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ._checks import NotFittedError, as_distributions, as_lengths, random_generator
from ._engine import Array, Parts, engine_of
from ._monitor import ConvergenceMonitor
from ._search import aligned, blurred, search

Self = TypeVar("Self", bound="BaseHMM")

MOST_DRAWS = 1 << 14  # in one request
# `partial_fit` gives its k-th batch the weight k^-STEP_DECAY (Liang and Klein, 2009).
STEP_DECAY = 0.6
# While `partial_fit` learns, what no batch has shown yet keeps this share of a count.
UNSEEN_COUNT = 1e-3


class Evidence(NamedTuple):
    """The data and the emissions as the engine takes them, and what its log probabilities lack."""
    emissions: Parts
    items: Array
    offset: float = 0


def reestimate(old: Array, counts: Array, prior: Any) -> Array:
    """The mode under a Dirichlet prior. A row with no counts stays as it was."""
    counts = np.maximum(counts + (np.asarray(prior) - 1), 0)
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(counts, totals, out=np.array(old, float), where=totals > 0))


class BaseHMM(ABC):
    startprob_: Any
    transmat_: Any
    n_features: Any
    # The letters of `params`, and the attributes that they stand for.
    _attributes: dict[str, str]
    _settings: dict[str, str] = {}  # of a model that learns such emissions

    def __init__(self, n_components: int, startprob_prior: Any, transmat_prior: Any,
                 algorithm: str, random_state: Any, n_iter: int, tol: float, verbose: bool,
                 params: str, init_params: str, implementation: str) -> None:
        self.n_components = n_components
        self.startprob_prior, self.transmat_prior = startprob_prior, transmat_prior
        self.algorithm, self.implementation = algorithm, implementation
        self.random_state = random_state
        self.n_iter, self.tol, self.verbose = n_iter, tol, verbose
        self.params, self.init_params = params, init_params
        self.monitor_ = ConvergenceMonitor(tol, n_iter, verbose)
        self._running: Parts = {}  # the counts of `partial_fit`
        self._batches = 0

    def score(self, X: Any, lengths: Any = None) -> float:
        """The log likelihood, summed over the sequences."""
        return float(self._ask("score", *self._data(X, lengths))["log_prob"])

    def score_samples(self, X: Any, lengths: Any = None) -> tuple[float, Array]:
        """The log likelihood, and a row of state probabilities for each sample."""
        reply = self._ask("expect", *self._data(X, lengths), posterior=True)
        return reply["log_prob"], reply["posterior"].reshape(-1, self.n_components)

    def decode(self, X: Any, lengths: Any = None,
               algorithm: str | None = None) -> tuple[float, Array]:
        """The log probability of the Viterbi path, and the path.

        Under "map", each sample's likeliest state, after the expected number that are right.
        """
        algorithm = algorithm or self.algorithm
        if algorithm == "map":
            posterior = self.predict_proba(X, lengths)
            return float(posterior.max(axis=1).sum()), posterior.argmax(axis=1)
        if algorithm != "viterbi":
            raise ValueError(f"algorithm must be 'viterbi' or 'map', not {algorithm!r}")
        reply = self._ask("decode", *self._data(X, lengths))
        return reply["log_prob"], reply["states"].astype(int)

    def predict(self, X: Any, lengths: Any = None) -> Array:
        return self.decode(X, lengths)[1]

    def predict_proba(self, X: Any, lengths: Any = None) -> Array:
        return self.score_samples(X, lengths)[1]

    def aic(self, X: Any, lengths: Any = None) -> float:
        return -2 * self.score(X, lengths) + 2 * self._free_parameters()

    def bic(self, X: Any, lengths: Any = None) -> float:
        return -2 * self.score(X, lengths) + math.log(len(X)) * self._free_parameters()

    def get_stationary_distribution(self) -> Array:
        size = self.n_components
        equations = np.vstack([self._chain()["transition"].T - np.eye(size), np.ones(size)])
        return np.asarray(np.linalg.lstsq(equations, np.eye(size + 1)[-1], rcond=None)[0].clip(0))

    def sample(self, n_samples: int = 1, random_state: Any = None,
               currstate: int | None = None) -> tuple[Array, Array]:
        """Draws samples and their states, the first of which may be given."""
        if n_samples < 1 or currstate not in (None, *range(self.n_components)):
            raise ValueError("n_samples must be at least 1, and currstate one of the states")
        rng = random_generator(self.random_state if random_state is None else random_state)
        hmm = {**self._chain(), **self._emissions()}
        samples, states = [], []
        if currstate is not None:
            hmm["start"] = np.eye(self.n_components)[currstate]
        for done in range(0, n_samples, MOST_DRAWS):
            reply = engine_of(self).ask("generate", hmm, length=min(MOST_DRAWS, n_samples - done),
                                        seed=int(rng.randint(1 << 62)))
            samples.append(self._drawn(reply))
            states.append(reply["states"])
            hmm["start"] = hmm["transition"][reply["states"][-1]]
        return np.concatenate(samples), np.concatenate(states).astype(int)

    def fit(self: Self, X: Any, lengths: Any = None) -> Self:
        """Baum-Welch, from the attributes that are set and are not in `init_params`."""
        samples, counts = self._data(X, lengths)
        self._initialise(samples, counts, self.init_params)
        monitor = self.monitor_
        monitor.history.clear()
        monitor.iter = 0
        self._running, self._batches = {}, 0
        for _ in range(self.n_iter):
            log_prob, self._running = self._expect(samples, counts)
            self._batches = 1
            self._maximise(self._running)
            monitor.report(log_prob)
            if monitor.converged:
                break
        return self

    def partial_fit(self: Self, X: Any, lengths: Any = None) -> Self:
        """Learns one more batch by stepwise EM, going on from any attributes that are set."""
        samples, counts = self._data(X, lengths)
        if not all(hasattr(self, name) for name in self._attributes.values()):
            self._initialise(samples, counts, "")
        log_prob, batch = self._expect(samples, counts)
        if self._running:
            # The counts stay in units of samples, so a larger batch weighs more.
            step = (self._batches + 1) ** -STEP_DECAY
            batch = self._pooled(self._running, 1 - step, batch, step)
        self._running = batch
        self._batches += 1
        self._maximise(batch, UNSEEN_COUNT)
        self.monitor_.report(log_prob)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, as scikit-learn asks for them."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: Self, **params: Any) -> Self:
        for name in params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        """For scikit-learn's searches and cross-validation, which alone call it."""
        utils = importlib.import_module("sklearn.utils")
        return utils.Tags(estimator_type=None, target_tags=utils.TargetTags(required=False))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("tol", "n_iter", "verbose") and hasattr(self, "monitor_"):
            setattr(self.monitor_, name, value)
        super().__setattr__(name, value)

    def __init_subclass__(cls) -> None:
        hooks = {"_init", "_check", "_compute_likelihood", "_compute_log_likelihood", "_do_estep",
                 "_do_mstep", "_generate_sample_from_state", "_initialize_sufficient_statistics",
                 "_accumulate_sufficient_statistics"}
        for name in sorted(hooks & vars(cls).keys()):
            raise TypeError(f"{cls.__name__} overrides {name}, which nextsym never calls")

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (f"{name}={value!r}" for name, value in self.get_params().items()
                   if repr(value) != repr(defaults[name].default))
        return f"{type(self).__name__}({', '.join(changed)})"

    def _parameter(self, name: str) -> Any:
        if not hasattr(self, name):
            raise NotFittedError(f"this {type(self).__name__} has no {name}: set it, or call fit")
        return getattr(self, name)

    def _chain(self) -> Parts:
        size, start, moves = self.n_components, *map(self._parameter, ("startprob_", "transmat_"))
        return {"start": as_distributions("startprob_", start, size),
                "transition": as_distributions("transmat_", moves, size, size)}

    def _data(self, X: Any, lengths: Any) -> tuple[Array, Array | None]:
        if self.implementation not in ("log", "scaling"):  # both give the same results
            raise ValueError("implementation must be 'log' or 'scaling'")
        samples = self._samples(X)
        return samples, as_lengths(lengths, len(samples))

    def _ask(self, op: str, samples: Array, lengths: Array | None, **fields: Any) -> dict[str, Any]:
        chain, evidence = self._chain(), self._evidence(samples)
        reply = engine_of(self).ask(op, {**chain, **evidence.emissions}, symbols=evidence.items,
                                    lengths=lengths, **fields)
        reply["log_prob"] += evidence.offset
        return reply

    def _initialise(self, samples: Array, lengths: Array | None, letters: str) -> None:
        if self.n_components < 1:
            raise ValueError(f"n_components must be at least 1, not {self.n_components}")
        wanted = ""
        for letter, name in self._attributes.items():
            if letter in letters and hasattr(self, name) and not self._batches:
                warnings.warn(f"{name} is set, but fit replaces it, since init_params has "
                              f"{letter!r}", stacklevel=3)
            if letter in letters or not hasattr(self, name):
                wanted += letter
        size, found = self.n_components, {}
        if set(wanted) - set("st"):
            seed = int(random_generator(self.random_state).randint(1 << 31))
            found = search(engine_of(self), samples, lengths, states=size, seed=seed,
                           **self._settings)
        # The search knows nothing of the parameters that are given, so its chain may not suit them.
        is_whole = len(wanted) == len(self._attributes)
        if "s" in wanted:
            self.startprob_ = blurred(found["start"] if is_whole else np.ones(size), 0.5)
        if "t" in wanted:
            moves = found["transition"] if is_whole else np.ones((size, size))
            self.transmat_ = blurred(moves, 0.01)
        if found and not is_whole:
            length = len(samples) if lengths is None else int(lengths.mean())
            found = aligned(found, self._chain(), length)
        if found:
            self._guess(samples, wanted, found, is_whole)

    def _expect(self, samples: Array, lengths: Array | None) -> tuple[float, Parts]:
        reply = self._ask("expect", samples, lengths, posterior=self._needs_posterior())
        counts = {"start": reply["start"],
                  "transition": reply["transition"].reshape(-1, self.n_components)}
        return reply["log_prob"], {**counts, **self._emission_counts(samples, reply)}

    def _maximise(self, counts: Parts, unseen: float = 0) -> None:
        if set(self.params) - self._attributes.keys():
            raise ValueError(f"params takes the letters {''.join(self._attributes)!r}, not all of "
                             f"{self.params!r}")
        chain = self._chain()
        for letter, part, prior in (("s", "start", self.startprob_prior),
                                    ("t", "transition", self.transmat_prior)):
            if letter in self.params:
                allowed = chain[part] > 0  # a prior does not bring back a move that is ruled out
                setattr(self, self._attributes[letter],
                        reestimate(chain[part], counts[part], np.where(allowed, prior + unseen, 0)))
        self._maximise_emissions(counts, unseen)

    def _pooled(self, old: Parts, old_weight: float, new: Parts, new_weight: float) -> Parts:
        return {name: old_weight * old[name] + new_weight * new[name] for name in new}

    def _free_parameters(self) -> int:
        return self.n_components ** 2 - 1 + self._emission_parameters()

    def _evidence(self, samples: Array) -> Evidence:
        return Evidence(self._emissions(), samples)

    def _needs_posterior(self) -> bool:
        """Whether `_emission_counts` works from that, and not from the engine's counts."""
        return False

    @abstractmethod
    def _samples(self, X: Any) -> Array:
        """X, checked."""

    @abstractmethod
    def _emissions(self) -> Parts:
        """The attributes, checked and by the protocol's names."""

    @abstractmethod
    def _guess(self, samples: Array, wanted: str, found: Parts, is_whole: bool) -> None:
        """Sets the emissions that have these letters: as found, or unless `is_whole` vaguer."""

    @abstractmethod
    def _emission_counts(self, samples: Array, reply: dict[str, Any]) -> Parts:
        """From a reply to `expect`."""

    @abstractmethod
    def _maximise_emissions(self, counts: Parts, unseen: float) -> None:
        """`unseen` is to be added to each count that may not fall to 0."""

    @abstractmethod
    def _emission_parameters(self) -> int:
        """How many are free."""

    @abstractmethod
    def _drawn(self, reply: dict[str, Any]) -> Array:
        """The samples in a reply to `generate`."""
