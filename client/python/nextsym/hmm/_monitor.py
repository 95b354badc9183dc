from __future__ import annotations

import math
import sys
from collections import deque


class ConvergenceMonitor:
    """The log likelihood before each step of a fit, and when to stop."""

    def __init__(self, tol: float, n_iter: int, verbose: bool) -> None:
        self.tol, self.n_iter, self.verbose = tol, n_iter, verbose
        self.history: deque[float] = deque()
        self.iter = 0

    def __repr__(self) -> str:
        return (f"{type(self).__name__}(history={list(self.history)}, iter={self.iter}, "
                f"n_iter={self.n_iter}, tol={self.tol}, verbose={self.verbose})")

    @property
    def _gain(self) -> float:
        return self.history[-1] - self.history[-2] if len(self.history) > 1 else math.nan

    def report(self, log_prob: float) -> None:
        self.iter += 1
        self.history.append(log_prob)
        if self.verbose:
            print(f"{self.iter:10} {log_prob:16.8f} {self._gain:+16.8f}", file=sys.stderr)

    @property
    def converged(self) -> bool:
        """As in hmmlearn, running out of steps counts too."""
        return self.iter >= self.n_iter or self._gain < self.tol
