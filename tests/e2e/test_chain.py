"""The chain analysis against numpy, and its picture against Graphviz."""
import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import ROOT, json_lines, run, table
from pytest import approx


def learn(client, counts):
    """Gives the symbols seen, their shares, and their transitions with back-off."""
    client.create(model="m", states=0)
    pairs = (f"{x} {y}\n" * counts[x, y] for x, y in zip(*counts.nonzero()))
    client.observe(model="m", text="".join(pairs), sync=False)
    totals = counts.sum(0) + counts.sum(1)
    seen = totals.nonzero()[0]
    shares = totals[seen] / totals.sum()
    rows = [row / row.sum() if row.any() else shares for row in counts[np.ix_(seen, seen)]]
    return list(map(str, seen)), shares, np.array(rows)


def limit(start, matrix):
    """Laziness removes any period, and keeps the limit."""
    power = (matrix + np.eye(len(matrix))) / 2
    for _ in range(40):
        power = power @ power
        power /= power.sum(1, keepdims=True)
    return start @ power


def mixing_time(matrix, stationary):
    time, power = 0, np.eye(len(matrix))
    while abs(power - stationary).sum(1).max() / 2 > 0.25 + 1e-12:
        time, power = time + 1, power @ matrix
    return time


def check_figures(reply, symbols, shares, matrix):
    stationary, values = limit(shares, matrix), np.linalg.eigvals(matrix)
    served = {each["symbol"]: each["p"] for each in reply["stationary"]}
    assert [served.get(symbol, 0) for symbol in symbols] == approx(stationary, abs=1e-10)
    assert reply["closed_classes"] == np.isclose(values, 1, rtol=0, atol=1e-9).sum()
    bits = -(matrix * np.log2(matrix + (matrix == 0))).sum(1)
    assert reply["entropy_rate"] == approx(stationary @ bits, abs=1e-9)
    lambda2 = sorted([0, *abs(values)])[-2]
    assert reply["lambda2"] == approx(lambda2, abs=1e-6)
    mixes = lambda2 < 1 - 1e-9
    assert reply["mixing_time"] == (mixing_time(matrix, stationary) if mixes else None)
    assert reply["estimated"] == []


def check(client, counts):
    symbols, shares, matrix = learn(client, counts)
    reply = client.chain(model="m", k=len(symbols), restart=False)
    check_figures(reply, symbols, shares, matrix)
    later = client.ranking("m", context=symbols[:1], steps=100_003)
    expected = np.linalg.matrix_power(matrix, 100_003)[0]
    assert [later.get(symbol, 0) for symbol in symbols] == approx(expected, abs=1e-9)
    client.drop(model="m")
    return reply


def test_small_chains_of_every_shape(client):
    rng = np.random.default_rng(1)
    shapes = set()
    for size in rng.integers(2, 14, 60):
        counts = rng.integers(1, 5, (size, size)) * (rng.random((size, size)) < 1 / size)
        counts[np.arange(1, size), rng.integers(0, size, size - 1)] += 1
        reply = check(client, counts)
        shapes.add((reply["unique"], reply["period"] > 1))
    assert len(shapes) == 4


def test_a_chain_large_enough_for_the_sparse_methods(client):
    rng = np.random.default_rng(2)
    check(client, rng.integers(1, 5, (230, 230)) * (rng.random((230, 230)) < 0.03))


def test_a_large_chain_has_the_limit_of_its_own_text(client):
    """A text that ends as it began is a tour, so the shares of its symbols are stationary."""
    tour = np.random.default_rng(3).zipf(1.3, 30_000)
    client.create(model="m", states=0)
    client.observe(model="m", text=" ".join(map(str, [*tour, tour[0]])))
    reply = client.chain(model="m", k=50)
    assert reply["size"] > 2000 and reply["unique"] and "stationary" not in reply["estimated"]
    for each in reply["stationary"]:
        assert each["p"] == approx(np.mean(tour == int(each["symbol"])), abs=1e-11)


@pytest.mark.parametrize("size, longest", [(2, 1), (4, 3), (9, 12), (240, 30)])
def test_an_ending_leads_back_to_the_start(client, size, longest):
    rng = np.random.default_rng(size)
    sequences = [rng.integers(0, 3, rng.integers(1, longest + 1)).cumsum() * 7 % size
                 + rng.integers(size) for _ in range(20 * size)]
    sequences = [each % size for each in sequences]
    client.create(model="m", states=0)
    client.observe(model="m", text="\n".join(" ".join(map(str, each)) for each in sequences))
    steps, start, end = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    for each in sequences:
        np.add.at(steps, (each[:-1], each[1:]), 1)
        start[each[0]] += 1 / len(sequences)
        end[each[-1]] += 1
    totals = steps.sum(1) + end
    reply = client.chain(model="m", k=size)
    assert reply["restart"]
    check_figures(reply, list(map(str, range(size))), totals / totals.sum(),
                  (steps + np.outer(end, start)) / totals[:, None])


def test_only_ended_sequences_make_restart_the_default(client):
    client.create(model="m")
    client.observe(model="m", text="a b b")
    client.observe(model="m", stream="s", symbols=["a", "b"])
    assert not client.chain(model="m")["restart"]
    client.observe(model="m", stream="s", end=True)
    assert client.chain(model="m")["restart"]


@pytest.mark.parametrize("restart, share", [({}, 5 / 9), ({"restart": False}, 0)])
def test_a_hidden_chain_restarts_unless_told_not_to(client, restart, share):
    client.create(model="m", hmm={"states": ["x", "y"], "symbols": ["a"], "start": [1, 0],
                                  "transition": [[.6, .4], [0, .5]], "end": [0, .5],
                                  "emission": [[1], [1]]})
    found = client.chain(model="m", using="hmm", **restart)["stationary"]
    assert sum(each["p"] for each in found if each["symbol"] == "x") == approx(share)


def test_the_graph_is_a_process_map():
    graph = run("chain", "--dot", "--train", "-", stdin="open fix end\nopen end\nopen fix fix\n")
    drawn = json.loads(subprocess.run(["dot", "-Tjson0"], input=graph.stdout, check=True,
                                      capture_output=True).stdout)
    names = [f"<{node['name']}>" if node["name"].isalpha() else node["label"].split("\\n")[0]
             for node in drawn["objects"]]
    assert {(names[edge["tail"]], names[edge["head"]]): int(edge["label"].split("\\n")[0])
            for edge in drawn["edges"]} == {
        ("<start>", "open"): 3, ("open", "fix"): 2, ("open", "end"): 1, ("fix", "fix"): 1,
        ("fix", "end"): 1, ("fix", "<end>"): 1, ("end", "<end>"): 2}


def test_the_command_prints_figures_and_then_the_limit(tmp_path):
    (tmp_path / "text").write_text("a b a c a b a c a\n")
    assert table(run("chain", "--train", tmp_path / "text", "-k", 1)) == [
        ["size", "3"], ["unique", "true"], ["closed_classes", "1"], ["period", "2"],
        ["lambda2", "1"], ["mixing_time", "never"], ["entropy_rate", "0.5"],
        ["restart", "false"], ["a", "0.5"]]


def test_a_given_hmm_alone_means_its_hidden_chain():
    casino = ROOT / "examples/casino/casino.json"
    (stay, _), (_, other_stay) = json.loads(casino.read_text())["transition"]
    [reply] = json_lines(run("chain", "--hmm", casino, "--json"))
    assert reply["lambda2"] == approx(stay + other_stay - 1)


@pytest.mark.parametrize("arguments, cause", [([], b"--train"), (["--dot", "--json"], b"one of")])
def test_the_command_refuses(arguments, cause):
    assert cause in run("chain", *arguments, status=2).stderr


def test_graphviz_shows_each_symbol_as_text(tmp_path):
    shown = {b'say "hi"': 'say "hi"', b"\\N\\": "\\\\N\\\\", b"&lt;<b>": "&lt;<b>",
             b"node": "node", b"} -> {": "} -> {", b"a\x1b\xff": "a\\x1b\\xff",
             "é".encode() * 9000: "é" * 48 + "…"}
    (tmp_path / "text").write_bytes(b"\n".join([*shown, *shown]) + b"\n")
    graph = run("chain", "--train", tmp_path / "text", "--tokens", "lines", "--dot").stdout
    drawn = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True)
    picture = ElementTree.fromstring(drawn.stdout)
    labels = [node.find("{*}text").text for node in picture.iterfind(".//{*}g[@class='node']")]
    assert sorted(labels) == sorted(shown.values())
    assert len(picture.findall(".//{*}g[@class='edge']")) == len(shown)
