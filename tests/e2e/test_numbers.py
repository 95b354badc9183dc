"""HMMs of numbers, and fits that run to convergence."""
import json
import math
import random

import numpy as np
import pytest
from harness import ROOT, Refusal, hmmlearn_answers, packed_array, run, table
from pytest import approx

CHAIN = dict(states=["a", "b"], start=[0.6, 0.4], transition=[[0.8, 0.2], [0.3, 0.7]])
GAUSSIAN = dict(CHAIN, means=[[0, 5], [2, 3]], variances=[[1, 2], [1.5, 1]])
POISSON = dict(CHAIN, rates=[[2], [6]])
# Computed with hmmlearn 0.3.3, with lengths 5 and 3 and two steps.
RECORDED = [
    (GAUSSIAN, [[0.31, 5.2], [-0.8, 4.13], [1.9, 3.3], [2.6, 2.1], [1.1, 3.9], [0.2, 6.4],
                [0.9, 4.4], [3.05, 2.8]], dict(
        score=-25.101204212, best=-26.201660685, path=[0, 0, 1, 1, 1, 0, 0, 1],
        posterior=[0.44070854402, 0.55929145598],
        fitted=dict(
            start=[0.99999760876, 2.3912397783e-06],
            transition=[[0.46601026329, 0.53398973671], [0.035542104858, 0.96445789514]],
            means=[[0.12878757161, 5.0502624608], [2.1002169353, 3.0926311491]],
            variances=[[0.3735182028, 0.81568885329], [0.61396168418, 0.51498581236]],
        ))),
    (POISSON, [[1], [3], [0], [7], [4], [9], [2], [5]], dict(
        score=-19.487897515, best=-20.620597087, path=[0, 0, 0, 1, 1, 1, 1, 1],
        posterior=[0.093281259585, 0.90671874042],
        fitted=dict(
            start=[0.48055909902, 0.51944090098],
            transition=[[0.53871872985, 0.46128127015], [0.45287367225, 0.54712632775]],
            rates=[[1.8280478579], [5.8999959703]],
        ))),
]


def refusal(call, **fields):
    with pytest.raises(Refusal) as caught:
        call(**fields)
    return caught.value.message


def regimes(seed, length, levels=(0, 4, 9), stay=0.98):
    """A path, and values of deviation 1 around its levels."""
    rng = np.random.default_rng(seed)
    moves = (rng.random(length) > stay) * rng.integers(1, len(levels), length)
    path = np.cumsum(moves) % len(levels)
    return path, rng.normal(np.array(levels)[path])


def lines(values):
    return "".join(f"{value}\n" for value in values)


def check_against(client, hmm, values, lengths, steps, answers):
    client.create(model="m", hmm=hmm)
    decoded = client.decode(model="m", values=values, posterior=True)
    assert client.score(model="m", values=values)["log_prob"] == approx(answers["score"], rel=1e-10)
    assert decoded["log_prob"] == approx(answers["best"], rel=1e-10)
    assert decoded["states"] == [hmm["states"][state] for state in answers["path"]]
    assert decoded["posterior"][len(values) // 2] == approx(answers["posterior"], abs=1e-9)
    client.fit(model="m", sequences=[values[:lengths[0]], values[lengths[0]:]], iterations=steps)
    fitted = client.parameters(model="m")["hmm"]
    for key, part in answers["fitted"].items():
        assert np.array(fitted[key]) == approx(np.array(part), rel=1e-8, abs=1e-9), key


@pytest.mark.parametrize("hmm, values, answers", RECORDED)
def test_recorded_answers_of_hmmlearn(client, hmm, values, answers):
    check_against(client, hmm, values, [5, 3], 2, answers)


@pytest.mark.parametrize("hmm", [GAUSSIAN, POISSON])
def test_live_answers_of_hmmlearn(client, hmm):
    client.create(model="source", hmm=hmm)
    values = np.reshape(client.generate(model="source", length=3000, seed=1)["values"], (3000, -1))
    values = (values.astype(int) if "rates" in hmm else values).tolist()
    names = dict(start="startprob_", transition="transmat_", means="means_", variances="covars_",
                 rates="lambdas_")
    kind, options = ("PoissonHMM", {}) if "rates" in hmm else ("GaussianHMM", {"covars_prior": 0})
    [theirs] = hmmlearn_answers([dict(
        kind=kind, options=dict(options, n_components=2, n_iter=5, tol=-math.inf, init_params=""),
        attributes={names[key]: hmm[key] for key in names if key in hmm}, X=values,
        lengths=[1800, 1200])])
    fitted = {key: theirs["fitted"][names[key]] for key in names if key in hmm}
    if "variances" in fitted:
        fitted["variances"] = np.diagonal(fitted["variances"], axis1=1, axis2=2)
    whole = theirs["as_one_sequence"]
    check_against(client, hmm, values, [1800, 1200], 5,
                  dict(whole, posterior=whole["posterior"][1500], fitted=fitted))


def test_text_and_streams_agree_with_a_whole_request(client):
    client.create(model="m", hmm=GAUSSIAN)
    values = [[0.5, 4], [None, 3], None, [1e6, 2], [2, 2.5]]
    whole = client.score(model="m", values=values)["log_prob"]
    text = "\ufeff0.5, 4\r\nNA\t3\r\nnan\r\n1e6 2\r\n2 2.5"
    assert client.score(model="m", text=text)["log_prob"] == whole
    packed = packed_array(np.array([row or [None, None] for row in values], float))
    assert client.score(model="m", values=packed)["log_prob"] == whole
    assert client.observe(model="m", values=packed, totals=True)["totals"][0][3] == approx(whole)
    replies = [client.observe(model="m", stream="s", text=part, score=True, totals=True,
                              decode=True, end=end)
               for part, end in [(text[:19], False), (text[19:], True)]]
    assert sum(sum(reply["bits"]) for reply in replies) == approx(-whole / math.log(2), rel=1e-12)
    assert replies[1]["totals"] == [[1, 5, 0, approx(whole, rel=1e-12)]]
    path = client.decode(model="m", values=values)["states"]
    assert replies[0]["states"] + replies[1]["states"] == path


def test_a_prediction_is_the_mixture_of_the_next_states(client):
    client.create(model="m", hmm=POISSON)
    belief = np.array(client.decode(model="m", values=[3, 7], posterior=True)["posterior"][-1])
    for steps in 1, 3:
        weights = belief @ np.linalg.matrix_power(CHAIN["transition"], steps)
        reply = client.predict(model="m", context=[3, 7], steps=steps)
        assert reply["mean"] == approx(weights @ [2, 6])
        assert reply["variance"] == approx(weights @ [2 + 4, 6 + 36] - reply["mean"] ** 2)


def test_labelled_numbers_are_counted_and_merged(client):
    path, values = regimes(1, 600)
    for model, part in ("m", slice(300)), ("other", slice(300, 600)):
        client.create(model=model, tokens="numbers", labelled=True, smooth=False)
        client.observe(model=model, values=values[part].tolist(), labels=path[part].tolist())
    client.merge(model="m", data=client.export(model="other")["data"])
    hmm = client.parameters(model="m")["hmm"]
    groups = [values[path == int(state)] for state in hmm["states"]]
    assert np.ravel(hmm["means"]) == approx([group.mean() for group in groups])
    assert np.ravel(hmm["variances"]) == approx([group.var() for group in groups])


def teach(client, how, values, **settings):
    client.create(model="m", tokens="numbers", **settings)
    if how == "fit":
        client.fit(model="m", sequences=[values])
    else:
        client.observe(model="m", stream="s", values=values)
    return client.parameters(model="m")["hmm"]


@pytest.mark.parametrize("how", ["observe", "fit"])
@pytest.mark.parametrize("offset, scale", [(0, 1), (0, 1e-12), (1.7e9, 1), (0, 1e30)])
@pytest.mark.parametrize("wild", [None, 1, 5000])
def test_neither_scale_nor_an_outlier_matters(client, how, offset, scale, wild):
    values = (offset + scale * regimes(2, 10_000)[1]).tolist()
    values[::50] = [None] * 200
    if wild:
        values[wild] = offset + scale * 1e9
    hmm = teach(client, how, values, states=3)
    assert sorted((np.ravel(hmm["means"]) - offset) / scale) == approx([0, 4, 9], abs=0.15)
    assert np.ravel(hmm["variances"]) / scale ** 2 == approx(1, abs=0.2)


@pytest.mark.parametrize("how", ["observe", "fit"])
@pytest.mark.parametrize("emission", ["gaussian", "poisson"])
@pytest.mark.parametrize("level", [0, 7])
def test_a_constant_series_does_no_harm(client, how, emission, level):
    teach(client, how, [level] * 3000, states=2, emission=emission)
    assert client.predict(model="m", context=[level])["mean"] == approx(level, abs=1e-6)
    assert math.isfinite(client.score(model="m", values=[level, 1e15])["log_prob"])
    counts = np.random.default_rng(3).poisson(np.repeat([500, 900] * 200, 100))
    client.observe(model="m", stream="s", values=counts.tolist())
    hmm = client.parameters(model="m")["hmm"]
    assert sorted(np.ravel(hmm.get("means") or hmm["rates"])) == approx([500, 900], rel=0.02)


def test_learning_does_not_depend_on_how_input_is_cut(client):
    values = regimes(4, 3000)[1].tolist()
    for model, size in ("whole", 3000), ("cut", 77):
        client.create(model=model, tokens="numbers", states=3)
        for at in range(0, 3000, size):
            client.observe(model=model, stream="s", values=values[at:at + size])
    client.call("import", model="copy", data=client.export(model="cut")["data"])
    whole, cut, copy = (client.parameters(model=model)["hmm"] for model in ("whole", "cut", "copy"))
    assert whole == cut == copy
    assert client.predict(model="whole", stream="s") == client.predict(model="cut", stream="s")
    assert client.chain(model="copy")["size"] == 3


def test_what_makes_no_sense_is_refused(client):
    client.create(model="m", tokens="numbers", emission="poisson")
    client.create(model="words")
    assert "no numbers yet" in refusal(client.predict, model="m")
    client.observe(model="m", values=[1, 2])
    assert "item 1: 2.5 is not a count" in refusal(client.observe, model="m", values=[1, 2.5])
    assert "item 2: 0.5" in refusal(client.score, model="m", values=[1.0, 2.0, 0.5, 3.0])
    assert "2 numbers" in refusal(client.score, model="m", values=[[1, 2]])
    assert 'line 2: "1,5"' in refusal(client.observe, model="m", text="1\n1,5\n")
    assert "n-grams" in refusal(client.predict, model="m", using="ngram")
    assert "numbers" in refusal(client.counts, model="m", symbol=1)
    assert "numbers" in refusal(client.forget, model="m", text="1")
    assert "numbers" in refusal(client.export, model="m", format="arpa")
    assert "`tokens`" in refusal(client.observe, model="words", values=[1])
    assert "`tokens`" in refusal(client.create, model="n", emission="poisson")
    assert "`tokens`" in refusal(client.create, model="n", tokens="words", hmm=POISSON)
    flat = dict(GAUSSIAN, variances=[[1, 0], [1, 1]])
    assert "`variances`" in refusal(client.create, model="n", hmm=flat)
    client.create(model="wide", tokens="numbers")
    assert "missing rows" in refusal(client.observe, model="wide",
                                     values=[[1] * 256] + [None] * 10**5)
    assert client.info(model="m")["observed"] == 2


def test_a_fit_says_whether_it_converged(client):
    sequences = [regimes(5, 2000, levels=(0, 1.5))[1].tolist()]
    start = dict(CHAIN, means=[0.7, 0.8], variances=[1, 1])
    replies = {}
    ways = dict(plain={}, short=dict(tolerance=0, iterations=3), fixed=dict(iterations=400))
    for model, options in ways.items():
        client.create(model=model, hmm=start)
        replies[model] = client.fit(model=model, sequences=sequences, **options)
    gains = np.diff(replies["plain"]["log_probs"])
    assert replies["plain"]["converged"] and gains[-1] < 0.001 <= gains[:-1].min()
    assert replies["short"]["converged"] is False and len(replies["short"]["log_probs"]) == 3
    assert len(replies["fixed"]["log_probs"]) == 400
    reached = replies["plain"]["log_probs"][-1]
    assert replies["plain"]["bic"] == approx(7 * math.log(2000) - 2 * reached)


def test_the_command_line_finds_the_regimes(tmp_path):
    path, values = regimes(6, 3000)
    done = run("fit", "--tokens", "numbers", "--states", "auto", stdin=lines(values))
    assert b"BIC is least with 3 states" in done.stderr
    (tmp_path / "hmm").write_bytes(done.stdout)
    rank = np.argsort(np.argsort(np.ravel(json.loads(done.stdout)["means"])))
    decoded = table(run("decode", "--hmm", tmp_path / "hmm", stdin=lines(values)))
    found = [rank[int(row[1])] for row in decoded]
    assert np.mean(found == path) > 0.99
    [[mean, _]] = table(run("predict", "--hmm", tmp_path / "hmm", 9, 9))
    assert float(mean) == approx(9, abs=0.4)
    short = run("fit", "--tokens", "numbers", "--states", 5, "--tolerance", 0, "--iterations", 2,
                stdin=lines(values))
    assert b"before it had converged" in short.stderr


@pytest.mark.parametrize("seed", range(4))
def test_a_new_fit_numbers_its_states_by_mean_or_by_share(seed):
    path, values = regimes(6, 1000)
    hmm = json.loads(run("fit", "--tokens", "numbers", "--states", 3, "--seed", seed,
                         stdin=lines(values)).stdout)
    steps = np.histogram2d(path[:-1], path[1:], 3)[0]
    assert np.ravel(hmm["means"]) == approx([values[path == i].mean() for i in range(3)], abs=0.1)
    assert np.array(hmm["transition"]) == approx(steps / steps.sum(axis=1)[:, None], abs=0.02)
    assert np.argmax(hmm["start"]) == path[0]
    text = ("a " * 30 + "b " * 90 + "c " * 60) * 10
    hmm = json.loads(run("fit", "--states", 3, "--seed", seed, stdin=text).stdout)
    assert [hmm["symbols"][np.argmax(row)] for row in hmm["emission"]] == ["b", "c", "a"]


def test_long_domains_of_a_genome_are_found(tmp_path):
    rng = np.random.default_rng(7)
    shares = [[0.2, 0.3, 0.3, 0.2], [0.28, 0.22, 0.22, 0.28]]
    domains = ["".join(rng.choice(list("ACGT"), 40_000, p=shares[k % 2])) for k in range(4)]
    (tmp_path / "fa").write_text(">x\nNNNN" + "\n".join(domains) + "\n")
    (tmp_path / "hmm").write_bytes(run("fit", "--fasta", "--states", 2, tmp_path / "fa").stdout)
    found = table(run("decode", "--fasta", "--segments", "--hmm", "hmm", "fa", cwd=tmp_path))
    assert [int(row[2]) for row in found] == approx([40_000, 80_000, 120_000, 160_000], abs=500)


def test_a_long_posterior_comes_in_pieces_and_equals_the_whole(client):
    casino = ROOT / "examples/casino/casino.json"
    rolls = run("generate", "--hmm", casino, "--length", 600_000, "--seed", 1).stdout
    client.create(model="m", hmm=json.loads(casino.read_text()))
    whole = client.decode(model="m", text=rolls, posterior=True)
    found = table(run("decode", "--posterior", "--hmm", casino, stdin=rolls))
    assert [row[1] for row in found] == whole["states"]
    assert np.abs(np.array([row[2:] for row in found], float) - whole["posterior"]).max() < 1e-8
    assert "checkpoint" in refusal(client.decode, model="m", symbols=[1], forward=b"junk")


@pytest.mark.parametrize("form, options", [
    ("{}\n", ["--tokens", "numbers"]), ("{} 1\n", ["--tokens", "numbers"]),
    ("{}\n", ["--value-field", "level"])])
@pytest.mark.parametrize("last", [10, 90])
def test_a_prediction_goes_on_from_the_end_of_a_series(form, options, last):
    rng = random.Random(8)
    levels = [(100 - last, last)[at // 300 % 2] for at in range(6000)]
    text = "level\n" * ("level" in options) + "".join(form.format(rng.gauss(x, 1)) for x in levels)
    done = run("predict", "--train", "-", *options, stdin=text)
    assert float(table(done)[0][0]) == approx(last, abs=2) and not done.stderr


def test_a_prediction_for_several_series_says_that_it_is_of_a_start():
    done = run("predict", "--train", "-", "--tokens", "numbers", stdin="1\n2\n\n1\n2\n")
    assert b"start of a sequence" in done.stderr


def test_the_command_line_takes_a_lone_gap_as_a_whole_missing_row(client, tmp_path):
    (tmp_path / "hmm.json").write_text(json.dumps(GAUSSIAN))
    client.create(model="m", hmm=GAUSSIAN)
    sequences = [[[1, 2], [None, 3], [0, 5]], [[1, 2], None, [3, 4]], [None, [1, 1]], [None]]
    text = "1 2\nNA 3\n0 5\n\n1 2\nNA\n3 4\n\nNA\n1 1\n\nNA\n"
    done = run("decode", "--json", "--posterior", "--hmm", tmp_path / "hmm.json", stdin=text)
    found = [json.loads(line)["posterior"]["a"] for line in done.stdout.splitlines()]
    assert found == approx([row[0] for values in sequences for row in client.decode(
        model="m", values=values, posterior=True)["posterior"]])
