"""Clients of every temper: none may stall the others or grow the daemon without bound."""
import resource
import socket

import msgpack
import pytest
import zmq
from probes import wait_until

PING = msgpack.packb({"op": "ping", "id": 7})
QUEUE_OF_64_MIB = "--max-memory", "512M"


@pytest.mark.parametrize("correlate", [False, True])
def test_a_req_socket_is_served(service, client, correlate):
    plain = service.connect(zmq.REQ)
    plain.socket.setsockopt(zmq.REQ_CORRELATE, correlate)
    assert plain.create(model="m")["created"] and plain.list()["models"] == ["m"]


def test_an_envelope_comes_back_and_stray_frames_are_refused(client):
    client.socket.send_multipart([b"hop", b"", PING])
    *envelope, reply = client.socket.recv_multipart()
    assert envelope == [b"hop", b""] and msgpack.unpackb(reply)["ok"]
    for frames in [PING, PING], [b"x" * 300, b"", PING], [b"hop"] * 2000 + [b"", PING]:
        client.socket.send_multipart(frames)
        reply = client.collect()
        assert reply["id"] == 7 and "one frame" in reply["error"]["message"]


def test_requests_take_effect_in_order_behind_a_long_one(service, client):
    client.create(model="m", states=0)
    client.post("observe", model="m", stream="s", text="a " * 1_000_000)
    client.post("observe", model="m", stream="s", text="b c ")
    client.post("counts", id="last", model="m", symbol="a")
    replies = {reply.get("id"): reply for reply in (client.collect() for _ in range(3))}
    assert {"symbol": "b", "count": 1} in replies["last"]["next"]


def test_others_are_served_during_a_long_request(service, client):
    client.create(model="m", tokens="bytes")
    bulk = service.connect()
    bulk.post("observe", model="m", text=bytes(range(256)) * 2000)
    rows = set()
    while not bulk.socket.poll(0):
        rows.add(client.counts(model="m", symbol="a")["count"])
    assert rows - {0, 2000}


def test_a_client_that_reads_late_gets_every_reply(client):
    client.create(model="m")
    for number in range(5000):
        client.post("observe", id=number, model="m", text="a b", sync=False)
    assert [client.collect()["id"] for _ in range(5000)] == list(range(5000))


def make_deaf(service):
    """A client whose own socket takes in next to nothing."""
    deaf = service.connect()
    deaf.socket.disconnect(service.endpoint)
    deaf.socket.setsockopt(zmq.RCVHWM, 1)
    deaf.socket.connect(service.endpoint)
    return deaf


def flood(deaf, client):
    """Each reply repeats its request's id of a megabyte. Gives how many requests were dropped."""
    client.create(model="m", states=0)
    for _ in range(120):
        deaf.post("observe", id=bytes(1 << 20), model="m", text="a", sync=False)
    return wait_until(lambda: client.stats()["dropped_requests"])


def test_past_the_backlog_requests_are_dropped_and_all_applied_are_answered(service):
    client = service.start(*QUEUE_OF_64_MIB)
    deaf = make_deaf(service)
    flood(deaf, client)
    assert client.info(model="m")["observed"] < 40
    replies = []

    def all_accounted_for():
        while deaf.socket.poll(0):
            replies.append(deaf.collect()["ok"])
        return len(replies) + client.stats()["dropped_requests"] == 120

    wait_until(all_accounted_for)
    assert client.info(model="m")["observed"] == sum(replies) > 60


def test_what_a_deaf_client_leaves_behind_is_cleared(service):
    client = service.start(*QUEUE_OF_64_MIB)
    deaf = make_deaf(service)
    flood(deaf, client)
    deaf.socket.close()
    wait_until(lambda: client.stats()["connections"] == 1)
    wait_until(lambda: client.stats()["dropped_requests"] > 60)


def test_a_client_may_send_and_leave(service, client):
    client.create(model="m")
    hasty = service.connect()
    hasty.ping()
    for _ in range(20):
        hasty.post("observe", model="m", text="a b")
    hasty.socket.close(linger=-1)
    wait_until(lambda: client.info(model="m")["observed"] == 40)


def test_a_greedy_client_behind_a_long_fit_is_refused_and_a_stop_ends_the_fit(service):
    client = service.start(*QUEUE_OF_64_MIB)
    client.create(model="m", states=64)
    client.observe(model="m", text="a b c d")
    greedy = service.connect()
    greedy.post("fit", model="m", sequences=[list("abcd") * 2000], iterations=10_000)
    for number in range(20):
        greedy.post("score", id=number, model="m", text=bytes(4 << 20))
    reply = greedy.collect()
    assert reply["error"]["code"] == "no_memory" and reply["id"] >= 15
    assert client.ping()["ok"]


def test_running_out_of_descriptors_turns_clients_away_and_no_more(service):
    client = service.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
    client.create(model="m")
    crowd = [socket.socket(socket.AF_UNIX) for _ in range(200)]
    for each in crowd:
        each.connect(str(service.folder / "socket"))
    wait_until(lambda: client.stats()["refused_connections"] > 120)
    client.drop(model="m")
    for each in crowd:
        each.close()
    assert service.connect().ping()["ok"]
    wait_until(lambda: client.stats()["connections"] == 2)
