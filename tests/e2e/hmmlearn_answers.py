"""Reads {"hmm", "values", "lengths", "steps"} as JSON, and writes what hmmlearn makes of them."""
import json
import sys

import numpy as np
from hmmlearn.hmm import GaussianHMM, PoissonHMM  # type: ignore


def main():
    asked = json.load(sys.stdin)
    hmm, values, lengths = asked["hmm"], np.array(asked["values"]), asked["lengths"]
    common = dict(n_components=len(hmm["states"]), init_params="", n_iter=asked["steps"],
                  tol=-np.inf)
    if "rates" in hmm:
        model = PoissonHMM(**common)
        model.lambdas_ = np.array(hmm["rates"], float)
    else:
        model = GaussianHMM(covars_prior=0, **common)
        model.means_ = np.array(hmm["means"], float)
        model.covars_ = np.array(hmm["variances"], float)
    model.startprob_, model.transmat_ = np.array(hmm["start"]), np.array(hmm["transition"])
    best, path = model.decode(values)
    answers = {"score": model.score(values), "best": best, "path": path.tolist(),
               "posterior": model.predict_proba(values)[len(values) // 2].tolist()}
    model.fit(values, lengths)
    fitted = {"start": model.startprob_, "transition": model.transmat_}
    if "rates" in hmm:
        fitted["rates"] = model.lambdas_
    else:
        fitted |= {"means": model.means_, "variances": np.diagonal(model.covars_, axis1=1, axis2=2)}
    answers["fitted"] = {key: part.tolist() for key, part in fitted.items()}
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
