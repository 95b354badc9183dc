"""Stand-ins for hmmlearn's HMMs: `from nextsym import hmm` replaces `from hmmlearn import hmm`."""
from ._categorical import CategoricalHMM
from ._gaussian import GaussianHMM
from ._monitor import ConvergenceMonitor
from ._poisson import PoissonHMM

__all__ = ["CategoricalHMM", "ConvergenceMonitor", "GaussianHMM", "PoissonHMM"]


def __getattr__(name: str) -> object:
    raise AttributeError(f"nextsym.hmm has no {name}, only {', '.join(__all__)}")
