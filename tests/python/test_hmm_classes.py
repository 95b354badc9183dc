"""What the three classes do beyond hmmlearn's arithmetic."""
import copy
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from nextsym import CategoricalHMM, GaussianHMM, PoissonHMM, hmm
from pytest import approx

MOVES = [[0.95, 0.05], [0.1, 0.9]]
EMISSIONS = {
    "symbols": (CategoricalHMM, {}, dict(emissionprob_=[[0.7, 0.25, 0.05], [0.05, 0.15, 0.8]])),
    "counts": (PoissonHMM, {}, dict(lambdas_=[[2, 1], [9, 30]])),
    "diag": (GaussianHMM, {}, dict(means_=[[0, 1], [4, 3]], covars_=[[1, 0.5], [2, 1]])),
    "full": (GaussianHMM, dict(covariance_type="full"),
             dict(means_=[[0, 1], [4, 3]], covars_=[[[1, 0.6], [0.6, 1]], [[2, -1], [-1, 1]]])),
}
every_kind = pytest.mark.parametrize("kind", EMISSIONS)


def blank(kind, **options):
    return EMISSIONS[kind][0](2, **EMISSIONS[kind][1], **options)


def given(kind, **options):
    model = blank(kind, **options)
    for name, value in dict(EMISSIONS[kind][2], startprob_=[0.5, 0.5], transmat_=MOVES).items():
        setattr(model, name, value)
    return model


def test_inference_is_that_of_every_path():
    model, X = given("symbols"), [[0], [2], [2], [1], [0]]
    joint = {path: 0.5 * np.prod([MOVES[a][b] for a, b in zip(path, path[1:])])
             * np.prod([model.emissionprob_[state][x] for state, [x] in zip(path, X)])
             for path in itertools.product((0, 1), repeat=len(X))}
    total, best = sum(joint.values()), max(joint, key=joint.get)
    assert model.score(X * 2, [5, 0, 5]) == approx(2 * np.log(total))
    log_prob, path = model.decode(X * 2, [5, 5])
    assert (log_prob, tuple(path)) == (approx(2 * np.log(joint[best])), best * 2)
    second = [sum(p for path, p in joint.items() if path[t]) / total for t in range(len(X))]
    assert model.predict_proba(X)[:, 1] == approx(second)


@every_kind
def test_samples_have_the_parameters_that_drew_them(kind):
    model = given(kind)
    X, states = model.sample(60_000, random_state=0, currstate=1)
    assert states[0] == 1 and (X == model.sample(60_000, random_state=0, currstate=1)[0]).all()
    for state in 0, 1:
        own = X[states == state]
        assert (states[1:][states[:-1] == state] == 1).mean() == approx(MOVES[state][1], abs=0.01)
        if kind == "symbols":
            assert np.bincount(own[:, 0]) / len(own) == approx(model.emissionprob_[state], abs=0.02)
        elif kind == "counts":
            assert own.dtype.kind == "i" and own.mean(0) == approx(model.lambdas_[state], rel=0.03)
        else:
            assert own.mean(0) == approx(model.means_[state], abs=0.05)
            assert np.cov(own.T) == approx(model.covars_[state], abs=0.07)


@every_kind
@pytest.mark.parametrize("in_batches", [False, True])
def test_learning_comes_near_the_truth(kind, in_batches):
    truth, model = given(kind), blank(kind, n_iter=300, tol=1e-4, random_state=2)
    X, held_out = (truth.sample(count, random_state=count)[0] for count in (40_000, 5000))
    if in_batches:
        for batch in np.split(X, 200):
            model = pickle.loads(pickle.dumps(model.partial_fit(batch)))
    else:
        assert model.fit(X).monitor_.converged and model.monitor_.iter < 300
    assert model.score(held_out) > truth.score(held_out) - 0.01 * len(held_out)


def test_a_batch_may_bring_a_symbol_that_earlier_ones_lacked():
    model = CategoricalHMM(2, n_features=3, random_state=0).partial_fit([[0], [1]] * 50)
    assert model.partial_fit([[2]] * 50).emissionprob_[:, 2].max() > 0.2
    with pytest.raises(ValueError, match="n_features is 3"):
        model.partial_fit([[3]])


@every_kind
def test_copies_and_threads_are_independent(kind):
    model = given(kind)
    X = model.sample(500, random_state=1)[0]
    score = model.score(X)
    for other in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        other.transmat_ = np.array(MOVES)
        assert other.score(X) == score
        other.transmat_[0] = 0.5, 0.5  # in place
        assert other.score(X) < score
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(model.score, [X] * 40)) == {score}
    assert type(model)(**model.get_params()).get_params() == model.get_params()


@pytest.mark.parametrize("shape", ["diag", "full"])
def test_covariances_are_fitted_around_means_that_are_held(shape):
    X = np.random.RandomState(0).normal(size=(100, 2))
    model = GaussianHMM(1, shape, covars_prior=0, params="c", init_params="stc")
    model.means_ = [[3, -1]]
    around = (X - [3, -1]).T @ (X - [3, -1]) / 100
    assert model.fit(X).covars_[0] == approx(around if shape == "full" else around * np.eye(2))
    assert model.means_ == [[3, -1]]


@pytest.mark.parametrize("kind", EMISSIONS)
@pytest.mark.parametrize("X", [[[3]], [[0]] * 50, [[1], [2]], [[10**5]] * 5 + [[0]] * 9000])
def test_odd_data_gives_a_usable_fit(kind, X):
    X = np.tile(X, 1 if kind == "symbols" else 2)
    model = blank(kind, random_state=0).set_params(n_components=3).fit(X)
    assert np.isfinite(model.score(X)) and model.sample(5)[0].shape == (5, X.shape[1])


@pytest.mark.parametrize("seed", range(3))
def test_a_left_right_chain_gets_its_emissions_in_order(seed):
    rng, means = np.random.RandomState(seed), np.array([[6], [-3], [12], [1]])
    paths = [np.repeat(range(4), rng.randint(5, 15, 4)) for _ in range(20)]
    model = GaussianHMM(4, n_iter=30, init_params="mc", random_state=seed)
    model.startprob_, model.transmat_ = np.eye(4)[0], np.diag([1, 1, 1, 2]) / 2 + np.eye(4, k=1) / 2
    model.fit(rng.normal(means[np.concatenate(paths)]), map(len, paths))
    assert model.means_ == approx(means, abs=0.3)


def test_a_later_change_of_n_iter_counts():
    model = blank("counts", n_iter=2, tol=-np.inf).set_params(n_iter=7)
    assert model.fit(given("counts").sample(100, random_state=0)[0]).monitor_.iter == 7


def test_what_is_impossible_scores_minus_infinity_and_has_no_path():
    model = given("symbols")
    model.emissionprob_ = [[1, 0, 0], [0, 1, 0]]
    assert model.score([[0], [2]]) == -np.inf
    with pytest.raises(ValueError, match='sequence 2: symbol 1, "2", is impossible'):
        model.decode([[0], [2]], [1, 1])


@pytest.mark.parametrize("kind, change, X, message", [
    ("symbols", {}, [0, 1], "reshape"),
    ("symbols", {}, [[0.5]], "integers from 0"),
    ("symbols", {}, [[-1]], "integers from 0"),
    ("symbols", {}, [[0, 1], [1, 0]], "one column"),
    ("symbols", dict(transmat_=[[0.5, 0.4], [0, 1]]), [[0]], "transmat_ must hold probabilities"),
    ("symbols", dict(startprob_=[1]), [[0]], r"startprob_ must have the shape \(2\)"),
    ("symbols", dict(algorithm="beam"), [[0]], "'viterbi' or 'map'"),
    ("counts", {}, [[1.5, 2]], "a count"),
    ("counts", {}, [[1]], "rows have 2 numbers"),
    ("diag", {}, [[np.nan, 1]], "NaN"),
    ("full", {}, [[1, 2, 3]], "3 columns"),
    ("diag", dict(covars_=[[1, 0], [1, 1]]), [[1, 2]], "positive"),
    ("full", dict(covars_=[[1, 1], [1, 1]]), [[1, 2]], "shape"),
])
def test_bad_input_is_refused(kind, change, X, message):
    model = given(kind)
    with pytest.raises(ValueError, match=message):
        for name, value in change.items():
            setattr(model, name, value)
        model.decode(X)


def test_what_is_not_supported_says_so():
    with pytest.raises(ValueError, match="add up to the 2 rows"):
        given("symbols").score([[0], [1]], [1])
    with pytest.raises(ValueError, match="has no startprob_: set it, or call fit"):
        blank("diag").predict([[1.0]])
    with pytest.raises(ValueError, match="params takes the letters 'stl'"):
        blank("counts", params="ste").fit([[0], [1]])
    with pytest.raises(AttributeError, match="has no GMMHMM"):
        hmm.GMMHMM
    with pytest.raises(TypeError, match="never calls"):
        type("Own", (GaussianHMM,), {"_do_mstep": print})
    with pytest.warns(UserWarning, match="transmat_ is set, but fit replaces it"):
        given("symbols", init_params="t").fit([[0], [1], [2]])
