"""One program for both hmmlearn and its stand-ins. Run, it gives hmmlearn's answers to JSON cases.

A case has `kind`, a class; `options` for its constructor; `attributes` to set; `X` and `lengths`.
"""
import json
import sys

import numpy as np

FITTED = "startprob_", "transmat_", "emissionprob_", "means_", "covars_", "lambdas_"


def inference(model, X, lengths):
    best, path = model.decode(X, lengths)
    likelihood, posterior = model.score_samples(X, lengths)
    right, likeliest = model.decode(X, lengths, algorithm="map")
    return dict(score=model.score(X, lengths), best=best, path=path.tolist(), likelihood=likelihood,
                posterior=posterior.tolist(), right=right, likeliest=likeliest.tolist(),
                aic=model.aic(X, lengths), bic=model.bic(X, lengths),
                stationary=model.get_stationary_distribution().tolist())


def answers(hmm, case):
    """`hmm` is the module that has the classes."""
    model = getattr(hmm, case["kind"])(**case["options"])
    for name, value in case["attributes"].items():
        setattr(model, name, np.array(value, float))
    X, lengths, found = np.array(case["X"]), case["lengths"], {}
    if case["attributes"]:
        found.update(as_one_sequence=inference(model, X, None), before=inference(model, X, lengths))
    model.fit(X, lengths)
    fitted = {name: getattr(model, name).tolist() for name in FITTED if hasattr(model, name)}
    if getattr(model, "covariance_type", None) == "spherical":  # hmmlearn repeats each matrix
        fitted["covars_"] = fitted["covars_"][::len(fitted["covars_"]) // model.n_components]
    monitor = model.monitor_
    return dict(found, fitted=fitted, history=list(monitor.history), steps=monitor.iter,
                converged=bool(monitor.converged), after=model.score(X, lengths))


if __name__ == "__main__":
    from hmmlearn import hmm
    json.dump([answers(hmm, case) for case in json.load(sys.stdin)], sys.stdout)
