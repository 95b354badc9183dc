"""The `ngram` estimator through the daemon and the command line, and its ARPA text in IRSTLM."""
import math
import random
import re
import subprocess

import pytest
from harness import run
from pytest import approx


def sentences(seed, count, words=300):
    """Skewed words, each of which tends to bring on a certain other."""
    rng = random.Random(seed)
    for _ in range(count):
        numbers = [int(words ** rng.random())]
        while rng.random() > 0.12:
            follower = numbers[-1] * 5 % words
            numbers.append(follower if rng.random() < 0.4 else int(words ** rng.random()))
        yield [f"w{number}" for number in numbers]


def text_of(lines):
    return "".join(" ".join(line) + "\n" for line in lines)


def arpa_entries(text):
    """{n-gram: (log10 p, log10 back-off)}"""
    rows = (line.split("\t") + ["0"] for line in text.split("\n") if "\t" in line)
    return {tuple(row[1].split(" ")): (float(row[0]), float(row[2])) for row in rows}


def arpa_log10(entries, gram):
    if gram in entries:
        return entries[gram][0]
    if len(gram) == 1:
        return entries["<unk>",][0]
    return entries.get(gram[:-1], (0, 0))[1] + arpa_log10(entries, gram[1:])


def export_arpa(service):
    return run("export", "--connect", service.endpoint, "-m", "m", "--format", "arpa").stdout


@pytest.mark.parametrize("order, settings", [(1, {}), (2, {}), (4, {}), (3, {"half_life": 4000})])
def test_irstlm_finds_the_same_perplexity(service, client, tmp_path, order, settings):
    client.create(model="m", order=order, states=0, **settings)
    client.observe(model="m", text=text_of(sentences(1, 2000)))
    client.forget(model="m", symbols=["w1", "w5", "w25"])
    known = client.ranking("m")
    tested = [line for line in sentences(2, 200) if all(word in known for word in line)]
    log_prob = sum(client.score(model="m", symbols=line)["log_prob"] for line in tested)
    (tmp_path / "arpa").write_bytes(export_arpa(service))
    (tmp_path / "test").write_text(text_of(["<s>", *line, "</s>"] for line in tested))
    report = subprocess.run(["irstlm", "compile-lm", "arpa", "--eval=test"], cwd=tmp_path,
                            capture_output=True, text=True, check=True).stdout
    symbols, perplexity = re.search(r"Nw=(\d+) PP=([\d.]+)", report).groups()
    assert int(symbols) == sum(len(line) + 1 for line in tested) > 500
    assert float(perplexity) == approx(math.exp(-log_prob / int(symbols)), abs=0.011)


def test_arpa_escapes_what_would_break_it(service, client):
    escapes = {"ls -l": "ls%20-l", "<s>": "%3Cs>", "</s>": "%3C/s>", "<unk>": "%3Cunk>",
               "a\tb\n": "a%09b%0A", "%20": "%2520", "é<": "é<"}
    client.create(model="m", states=0)
    client.observe(model="m", symbols=list(escapes) * 2)
    entries = arpa_entries(export_arpa(service).decode())
    assert {gram[0] for gram in entries} == {*escapes.values(), "<s>", "</s>", "<unk>"}
    tested = ["<s>", "</s>", "ls -l", "new", "%20", "é<"]
    written = ("<s>", *(escapes.get(symbol, symbol) for symbol in tested), "</s>")
    grams = (written[max(0, at - 2):at + 1] for at in range(1, len(written)))
    log10 = sum(arpa_log10(entries, gram) for gram in grams)
    assert log10 * math.log(10) == approx(client.score(model="m", symbols=tested)["log_prob"])


def test_a_worked_example(client):
    # Too little data for estimates, so the discounts are 1/2, 1 and 3/2. The lowest order has
    # a: 1, b: 1, c: 1 and the end: 2, and passes half its mass on to five outcomes.
    client.create(model="m", order=1, states=0)
    client.observe(model="m", text="a b\na b\na c\n")
    reply = client.predict(model="m", context=["a"])
    assert {each["symbol"]: each["p"] for each in reply["predictions"]} == approx(
        {"b": 1 / 3 + 0.1, "c": 1 / 6 + 0.1, "a": 0.1})
    assert (reply["end"], reply["unknown"]) == approx((0.15, 0.05))


def test_recency_belongs_to_its_stream(client):
    client.create(model="m", tokens="words", states=0)
    client.observe(model="m", text="the zoo is open\n\n" * 20)
    client.observe(model="m", stream="mine", symbols="a zebra and an okapi saw my".split())
    client.observe(model="m", stream="yours", symbols=["my"])
    assert list(client.ranking("m", stream="mine", prefix="z")) == ["zebra", "zoo"]
    assert list(client.ranking("m", stream="yours", prefix="z")) == ["zoo", "zebra"]
    plain = client.ranking("m", context=["saw", "my"])
    assert 0.98 < client.ranking("m", stream="mine")["open"] / plain["open"] < 1
    client.observe(model="m", stream="mine", symbols=["saw", "my"] * 180)
    plain = client.ranking("m", context=["saw", "my"])
    assert client.ranking("m", stream="mine")["open"] == approx(0.8 * plain["open"])


def test_a_forgotten_password_is_completed_from_no_prefix(service, client):
    secret, prose = "Tr0ub4dor&3", "The trouble with 4 doors and 3 rooms. "
    client.create(model="m", tokens="chars", states=0)
    client.observe(model="m", text=f"{prose}login: {secret}\n{prose}sudo {secret} {prose}")
    client.create(model="innocent", tokens="chars", states=0)
    client.observe(model="innocent", text=f"{prose}login: \n{prose}sudo  {prose}")
    found = client.ranking("m", context="Tr0ub4")
    assert max(found, key=found.get) == "d"
    client.forget(model="m", text=secret)
    for surroundings in "", "login: ", "sudo ":
        for typed in range(2, len(secret)):
            context = list(surroundings + secret[:typed])
            p, innocent = (client.ranking(model, context=context).get(secret[typed], 0)
                           for model in ("m", "innocent"))
            assert p <= 1.25 * innocent
    assert client.ranking("m", context="The tro")["u"] > 0.5
    assert not {"0", "&"} & set(client.ranking("m"))


def test_answers_survive_a_restart_to_the_last_bit(service, client):
    def answers():
        return [(client.predict(model="m", stream="s", prefix=prefix, k=9),
                 client.generate(model="m", length=30, seed=1, using=using))
                for prefix in ("", "w", "w2") for using in ("ngram", "bigram")]

    client.create(model="m", recency=0.3, states=0, half_life=3000)
    for seed in range(8):
        client.observe(model="m", stream="s", text=text_of(sentences(seed, 100)) + "w1 ")
        before = answers()
    for leave in service.kill, service.stop:
        leave()
        client = service.start()
        assert answers() == before
