"""A given HMM's rows, as they are printed in books."""
import pytest
from harness import Refusal
from pytest import approx


def die(emission, **more):
    return {"states": ["s"], "symbols": list("123456")[:len(emission)], "start": [1],
            "transition": [[1]], "emission": [emission], **more}


@pytest.mark.parametrize("row", [[.1667] * 6, [.33] * 3, [.17] * 6, [.13, .88], [.33, .33, .33, 0]])
def test_a_rounded_row_is_rescaled(client, row):
    client.create(model="m", hmm=die(row))
    assert client.parameters(model="m")["hmm"]["emission"][0] == approx([p / sum(row) for p in row])


def test_the_end_is_rescaled_with_its_row(client):
    client.create(model="m", hmm=die([1], transition=[[.66]], end=[.33]))
    hmm = client.parameters(model="m")["hmm"]
    assert (hmm["transition"][0][0], hmm["end"][0]) == approx((2 / 3, 1 / 3))


@pytest.mark.parametrize("row", [[.5, .4], [.5, .3, .1], [.333, .333, .331], [.98, 0, 0, 0, 0, 0]])
def test_a_slip_is_refused(client, row):
    with pytest.raises(Refusal, match="sums to"):
        client.create(model="m", hmm=die(row))
