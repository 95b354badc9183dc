"""Loose prefixes and recency, through the daemon."""
import pytest
from harness import run, table

PROSE = "Alice saw the government. All of us saw all of it, and all left. The alibi was Élise's."


@pytest.mark.parametrize("how", [{}, dict(using="bigram"), dict(using="hmm"), dict(steps=40)])
def test_loose_matches_follow_exact_ones_with_their_own_probabilities(client, how):
    client.create(model="m", tokens="words")
    client.observe(model="m", text=(PROSE + " ") * 20, stream="s")
    whole = client.ranking("m", context="zebra", **how)
    found = client.ranking("m", context="zebra", prefix="ali", loose=True, **how)
    assert list(found)[:2] == ["alibi", "Alice"]
    assert set(list(found)[2:]) == {"all", "All", "Élise's"}
    assert found == pytest.approx({symbol: whole[symbol] for symbol in found})
    assert list(client.ranking("m", context="zebra", prefix="ali", **how)) == ["alibi"]


def test_a_stream_and_the_command_line_complete_loosely(service, client):
    client.create(model="m", tokens="words")
    client.observe(model="m", text=PROSE)
    reply = client.observe(model="m", stream="s", text="the goverm", predict=3, loose=True)
    assert reply["prefix"] == "goverm"
    assert [row["symbol"] for row in reply["predictions"]] == ["government"]
    done = run("predict", "-m", "m", "--connect", service.endpoint, "--loose", "--prefix", "elise’")
    assert table(done)[0][0] == "Élise's"


def test_a_new_stream_does_not_offer_the_words_just_typed(client):
    client.create(model="m", tokens="words")
    client.observe(model="m", text="".join(f"One of the w{n} ran. " for n in range(30)))
    reply = client.observe(model="m", stream="s", text="One of the ", predict=100)
    assert not {"One", "of", "the"} & {row["symbol"] for row in reply["predictions"][:30]}
    total = sum(row["p"] for row in reply["predictions"]) + reply["end"] + reply["unknown"]
    assert total == pytest.approx(1)
