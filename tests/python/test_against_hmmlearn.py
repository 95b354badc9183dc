"""The same seeded cases through the three classes, and through the real hmmlearn."""
import math

import nextsym.hmm
import numpy as np
import pytest
from harness import hmmlearn_answers
from hmmlearn_answers import answers

LENGTHS = [400, 1, 250, 2, 147]


def case(kind, states, width, given=True, forward=False, **options):
    """Random parameters, and data from others near them. `forward` rules out going back."""
    rng, count = np.random.RandomState(states * 100 + width), sum(LENGTHS)
    moves = rng.dirichlet(np.ones(states), states) + 2 * np.eye(states)
    moves = np.triu(moves) if forward else moves
    attributes = dict(startprob_=rng.dirichlet(np.ones(states)),
                      transmat_=moves / moves.sum(axis=1, keepdims=True))
    path = rng.randint(states, size=count).repeat(8)[:count]
    centres = rng.uniform(1, 12, (states, width))
    if kind == "CategoricalHMM":
        attributes["emissionprob_"] = rng.dirichlet(np.ones(width), states)
        X = (path + rng.geometric(0.5, count)).reshape(-1, 1) % width
    elif kind == "PoissonHMM":
        attributes["lambdas_"], X = centres + 1, rng.poisson(centres[path])
    else:
        mixing = rng.normal(size=(states, width, width))
        X = centres[path] + np.einsum("tij,tj->ti", mixing[path], rng.normal(size=(count, width)))
        full = mixing @ mixing.transpose(0, 2, 1) + np.eye(width)
        shapes = dict(full=full, tied=full[0], diag=full.diagonal(0, 1, 2), spherical=full[:, 0, 0])
        attributes.update(means_=centres + 0.5,
                          covars_=shapes[options.get("covariance_type", "diag")])
    options = dict(dict(n_components=states, n_iter=6, tol=-math.inf), **options)
    if given:
        options["init_params"] = ""
    return dict(kind=kind, options=options, X=X.tolist(), lengths=LENGTHS,
                attributes={name: part.tolist() for name, part in attributes.items() if given})


CHAIN_PRIORS = dict(startprob_prior=2.0, transmat_prior=1.5)
GAUSSIAN_PRIORS = dict(CHAIN_PRIORS, means_prior=3.0, means_weight=2.0, covars_prior=0.5,
                       covars_weight=6)
CASES = {
    "symbols": case("CategoricalHMM", 3, 7),
    "symbols, 17 states": case("CategoricalHMM", 17, 300, implementation="scaling"),
    "symbols, one state": case("CategoricalHMM", 1, 4),
    "symbols, until it converges": case("CategoricalHMM", 2, 5, n_iter=200, tol=0.05),
    "symbols, with priors": case("CategoricalHMM", 3, 6, forward=True, emissionprob_prior=1.2,
                                 **CHAIN_PRIORS),
    "symbols, emissions alone": case("CategoricalHMM", 3, 6, params="e"),
    "symbols, chain alone": case("CategoricalHMM", 3, 6, params="st"),
    "counts": case("PoissonHMM", 3, 1),
    "counts, with priors": case("PoissonHMM", 4, 3, lambdas_prior=2.0, lambdas_weight=1.0),
    "counts, chain alone": case("PoissonHMM", 2, 2, params="t"),
    "forward only": case("GaussianHMM", 3, 2, forward=True, covariance_type="full"),
}
for shape in "diag", "spherical", "tied", "full":
    CASES.update({
        f"{shape}, a series": case("GaussianHMM", 4, 1, covariance_type=shape),
        f"{shape}, vectors": case("GaussianHMM", 3, 4, covariance_type=shape),
        f"{shape}, priors": case("GaussianHMM", 2, 3, covariance_type=shape, **GAUSSIAN_PRIORS),
        f"{shape}, means alone": case("GaussianHMM", 3, 2, covariance_type=shape, params="m")})


UNGUIDED = {f"{kind} from seed {seed}": case(kind, 3, width, given=False, random_state=seed,
                                             n_iter=30, tol=0.01)
            for kind, width in [("CategoricalHMM", 6), ("PoissonHMM", 2), ("GaussianHMM", 2)]
            for seed in (0, 1)}


@pytest.fixture(scope="module")
def theirs():
    cases = {**CASES, **UNGUIDED}
    return dict(zip(cases, hmmlearn_answers(list(cases.values()))))


def assert_same(ours, theirs, name):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), name
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{name}: {key}")
    else:
        assert np.shape(ours) == np.shape(theirs), name
        np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-8, err_msg=name)


@pytest.mark.parametrize("name", CASES)
def test_the_answers_are_those_of_hmmlearn(theirs, name):
    assert_same(answers(nextsym.hmm, CASES[name]), theirs[name], name)


@pytest.mark.parametrize("name", UNGUIDED)
def test_a_fit_from_nothing_is_as_good_as_that_of_hmmlearn(theirs, name):
    assert answers(nextsym.hmm, UNGUIDED[name])["after"] > theirs[name]["after"] - 3
