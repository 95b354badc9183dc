"""Moves an HMM from nextsym to hmmlearn, fits it there, and moves it back.

Usage: python with_hmmlearn.py HMM.json SEQUENCES.txt ITERATIONS > FITTED.json
"""
import json
import sys
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM  # type: ignore


def to_hmmlearn(hmm: dict[str, Any]) -> Any:
    """Symbol k of `hmm["symbols"]` becomes the number k. hmmlearn has no end state."""
    model = CategoricalHMM(len(hmm["states"]), n_features=len(hmm["symbols"]), init_params="")
    transition = np.array(hmm["transition"], dtype=float)
    transition[transition.sum(axis=1) == 0] = hmm["start"]  # a state that always ends
    model.startprob_ = np.array(hmm["start"], dtype=float)
    model.transmat_ = transition / transition.sum(axis=1, keepdims=True)
    model.emissionprob_ = np.array(hmm["emission"], dtype=float)
    return model


def from_hmmlearn(model: Any, states: list[str], symbols: list[str]) -> dict[str, Any]:
    return {"states": states, "symbols": symbols, "start": model.startprob_.tolist(),
            "transition": model.transmat_.tolist(), "emission": model.emissionprob_.tolist()}


def main(hmm_path: str, sequences_path: str, iterations: str) -> None:
    with open(hmm_path, encoding="utf-8") as file:
        hmm = json.load(file)
    number = {symbol: k for k, symbol in enumerate(hmm["symbols"])}
    with open(sequences_path, encoding="utf-8-sig") as file:
        sequences = [line.split() for line in file if line.strip()]

    model = to_hmmlearn(hmm)
    model.n_iter, model.tol = int(iterations), -np.inf
    model.fit([[number[symbol]] for sequence in sequences for symbol in sequence],
              [len(sequence) for sequence in sequences])
    print(json.dumps(from_hmmlearn(model, hmm["states"], hmm["symbols"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
