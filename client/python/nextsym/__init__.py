"""Online n-gram and hidden Markov models, in a daemon or in this process.

    with nextsym.connect("embedded:") as db:
        clicks = db.create("clicks")
        clicks.observe(["home", "cart"])
        clicks.predict(["home"])

CategoricalHMM, GaussianHMM and PoissonHMM stand in for those of hmmlearn.
"""
import importlib
from typing import TYPE_CHECKING, Any

from ._connection import Connection, connect
from ._error import Error
from ._model import Decoding, Model
from ._native import VERSION as __version__

if TYPE_CHECKING:
    from .hmm import CategoricalHMM, GaussianHMM, PoissonHMM

__all__ = ["CategoricalHMM", "Connection", "Decoding", "Error", "GaussianHMM", "Model",
           "PoissonHMM", "__version__", "connect"]


def __getattr__(name: str) -> Any:
    # These import numpy, which takes longer than most programs' requests.
    if name not in ("hmm", "CategoricalHMM", "GaussianHMM", "PoissonHMM"):
        raise AttributeError(f"module 'nextsym' has no attribute {name!r}")
    hmm = importlib.import_module(".hmm", __name__)
    return hmm if name == "hmm" else getattr(hmm, name)
