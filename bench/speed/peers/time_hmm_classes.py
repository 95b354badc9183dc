"""time_hmm_classes.py hmmlearn|nextsym PROBLEM SECONDS: as drivers/hmm_main.c, at its best."""
import importlib
import json
import logging
import sys
import time
from typing import Any

import numpy

ALGORITHMS = ("forward", "viterbi", "step")
MODES = ("scaling", "log")
TRIAL_LENGTH = 500  # enough to tell which mode is faster


class Problem:
    def __init__(self, package: str, path: str) -> None:
        self.hmm = importlib.import_module(f"{package}.hmm")
        with open(path, "rb") as file:
            states, symbols, length = map(int, numpy.fromfile(file, "uint64", 3))
            self.start, self.transition, self.emission = (
                numpy.fromfile(file, "float64", states * width).reshape(states, width)
                for width in (1, states, symbols or 2))
            self.gaussian = not symbols
            sequence = numpy.fromfile(file, "float64" if self.gaussian else "uint32", length)
            self.sequence = sequence.astype(float if self.gaussian else int).reshape(-1, 1)

    def run(self, algorithm: str, mode: str, length: int) -> tuple[float, Any, float]:
        """The CPU time, the model afterwards, and the log probability if there is one."""
        states, symbols = self.emission.shape
        common = {"n_iter": 1, "init_params": "", "implementation": mode}
        if self.gaussian:
            model = self.hmm.GaussianHMM(states, covars_prior=0, **common)
            model.means_, model.covars_ = self.emission[:, :1].copy(), self.emission[:, 1:].copy()
        else:
            model = self.hmm.CategoricalHMM(states, n_features=symbols, **common)
            model.emissionprob_ = self.emission.copy()
        model.startprob_ = self.start.flatten()
        model.transmat_ = self.transition.copy()
        sequence, log_prob = self.sequence[:length], 0.0
        began = time.process_time()
        if algorithm == "forward":
            log_prob = model.score(sequence)
        elif algorithm == "viterbi":
            log_prob = model.decode(sequence)[0]
        else:
            model.fit(sequence)
        return time.process_time() - began, model, log_prob

    def measure(self, algorithm: str, budget: float) -> dict[str, float]:
        length = len(self.sequence)
        trial = max(TRIAL_LENGTH, length // 10)
        mode = min(2 * MODES, key=lambda mode: self.run(algorithm, mode, trial)[0])
        until = time.monotonic() + budget
        least, model, log_prob = self.run(algorithm, mode, length)
        while True:
            least = min(least, self.run(algorithm, mode, length)[0])
            if time.monotonic() >= until:
                break
        if algorithm == "step":
            log_prob = model.score(self.sequence)
        return {"seconds": least, "log_prob": log_prob}


if __name__ == "__main__":
    logging.disable()  # it warns of models with more parameters than data
    problem, seconds = Problem(sys.argv[1], sys.argv[2]), float(sys.argv[3])
    print(json.dumps({name: problem.measure(name, seconds) for name in ALGORITHMS}))
