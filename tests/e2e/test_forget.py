"""`forget` succeeds only if no file holds the text, and erased text leaves the disk in time."""
import os
import subprocess
import time
from glob import glob

import pytest
from harness import NEXTSYM, PATIENCE, Refusal, run

SECRET = "quixoticzebra"


def forget(service, *options, text=SECRET, status=0):
    return run("forget", "-m", "m", "--connect", service.endpoint, *options, stdin=text + "\n",
               status=status).stderr.decode()


def is_stored(service, text=SECRET):
    while True:
        try:
            return text.encode() in service.stored()
        except FileNotFoundError:  # a snapshot replaced it meanwhile
            pass


def wait_until_gone(service):
    give_up = time.monotonic() + PATIENCE
    while is_stored(service):
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.mark.parametrize("settings, request_", [
    (dict(tokens="lines"), dict(text=f"unlock --with={SECRET}! now\n")),
    (dict(tokens="lines"), dict(stream="s", text=f"unlock {SECRET} and")),
    (dict(tokens="lines"), dict(stream=f"of-{SECRET}", text="ls\n")),
    (dict(tokens="log"), dict(text=f"unlocked with {SECRET} today\n")),
    (dict(tokens="log"), dict(stream="s", text=f"user={SECRET} left\nuser={SECRET} is back\nhalf")),
    (dict(tokens="log", key=r"job (\S+)"), dict(stream="s", text=f"job {SECRET}7 began\nnext\n")),
    (dict(labelled=True), dict(symbols=["a", "b"], labels=["x", f"is-{SECRET}"])),
    (dict(), dict(text="a", producer="p", seq=1, checkpoint=f"after {SECRET}")),
], ids=["command", "held", "stream", "template", "event", "sequence", "label", "checkpoint"])
def test_the_text_goes_from_wherever_the_model_holds_it(service, client, settings, request_):
    client.create(model="m", **settings)
    client.observe(model="m", symbols=["kept", "kept"])
    client.observe(model="m", **request_)
    assert is_stored(service)
    forget(service)
    assert not is_stored(service)
    service.kill()
    assert service.start().successors("m", "kept") == {"kept": 1}


def test_a_decomposed_accent_finds_the_composed_one(service, client):
    client.create(model="m", tokens="lines")
    client.observe(model="m", text="unlock caf\u00e9noir\n")
    forget(service, text="cafe\u0301noir")
    assert not is_stored(service, "noir")


def test_more_than_twenty_symbols_need_all(service, client):
    client.create(model="m", tokens="lines")
    client.observe(model="m", text="ls\n" + "".join(f"use {SECRET} {n}\n" for n in range(21)))
    assert "21 symbols" in forget(service, status=2)
    assert client.info(model="m")["vocabulary"] == 22
    forget(service, "--all")
    assert list(client.ranking("m")) == ["ls"] and not is_stored(service)


@pytest.mark.parametrize("tokens", ["lines", "symbols"])
def test_exact_leaves_longer_symbols(service, client, tokens):
    client.create(model="m", tokens=tokens)
    client.observe(model="m", text="ls\nlsof\n")
    forget(service, "--exact", text="ls")
    assert list(client.ranking("m")) == ["lsof"]


def test_a_longer_word_is_neither_lost_nor_left_in_silence(service, client):
    client.create(model="m")
    client.observe(model="m", text=f"{SECRET} key={SECRET} other")
    assert "2 symbols" in forget(service, status=2)
    assert client.info(model="m")["vocabulary"] == 3
    forget(service, "--all")
    assert list(client.ranking("m")) == ["other"] and not is_stored(service)


@pytest.mark.parametrize("persist", [True, False])
def test_another_model_that_holds_the_text_is_named(service, client, persist):
    client.create(model="m", tokens="lines", persist=persist)
    client.create(model="other", tokens="lines")
    for model in "m", "other":
        client.observe(model=model, text=f"unlock {SECRET}\n")
    assert "other" in forget(service, status=2)
    assert client.ranking("m") == {}
    client.forget(model="other", text=SECRET)
    assert not is_stored(service)


@pytest.mark.parametrize("settings, request_", [
    (dict(), dict(producer=SECRET, seq=1)),
    (dict(tokens="log", end_pattern=SECRET), dict()),
    (dict(hmm=dict(states=["s"], symbols=["a", SECRET], start=[1], transition=[[1]],
                   emission=[[0.5, 0.5]])), dict()),
], ids=["producer", "setting", "given"])
def test_what_cannot_be_erased_is_an_error(client, settings, request_):
    client.create(model="m", **settings)
    client.observe(model="m", text="a\n", **request_)
    with pytest.raises(Refusal) as caught:
        client.forget(model="m", text=SECRET)
    assert caught.value.code == "still_stored"


def test_the_names_of_sections_and_settings_are_no_users_text(client):
    client.create(model="m")
    client.observe(model="m", text="counts order symbols")
    client.forget(model="m", text="counts\norder\nsymbols")
    assert client.ranking("m") == {}


def test_the_files_that_salvage_kept(service):
    state = ["-m", "m", "--state", service.state]
    run("learn", *state, "--tokens", "lines", stdin=f"{SECRET}\nbefore {SECRET} after\n")
    run("salvage", "--state", service.state)
    assert b"damaged-" in run("forget", *state, "--exact", stdin=SECRET, status=2).stderr
    run("forget", *state, stdin=SECRET)
    assert not is_stored(service) and is_stored(service, "before ")


def test_a_change_that_follows_a_forget_is_not_stored_without_it(service, client):
    client.create(model="big", states=0)
    client.observe(model="big", symbols=list(range(300_000)))
    client.create(model="m")
    client.observe(model="m", stream="s", text=f"key {SECRET}")
    service.connect().post("forget", model="m", text=SECRET)
    while client.predict(model="m", stream="s").get("prefix"):
        pass
    client.observe(model="m", stream="s", text="hello world\n")
    service.kill()
    assert set(service.start().ranking("m")) == {"key", "hello", "world"}


def type_and_erase(client):
    client.create(model="m", tokens="words")
    client.observe(model="m", stream="s", text=f"my {SECRET}")
    client.observe(model="m", stream="s", erase=len(SECRET))


@pytest.fixture
def fast_clock():
    """An environment in which ten minutes pass in two seconds."""
    library = glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not library:
        pytest.skip("needs libfaketime")
    if b"libasan" in subprocess.run(["ldd", NEXTSYM], capture_output=True).stdout:
        pytest.skip("a sanitizer must be the first library")
    return dict(os.environ, LD_PRELOAD=library[0], FAKETIME="+0 x300")


def test_erased_text_leaves_the_disk_of_an_idle_daemon(service, fast_clock):
    client = service.start(env=fast_clock)
    type_and_erase(client)
    wait_until_gone(service)
    assert client.stats()["uptime_seconds"] >= 300  # so it was the deadline that took the snapshot


@pytest.mark.parametrize("then", ["daemon", "query"])
def test_erased_text_leaves_the_disk_after_a_crash(service, client, then):
    type_and_erase(client)
    service.kill()
    assert is_stored(service)
    if then == "daemon":
        service.start()
    else:
        run("list", "--state", service.state)
    wait_until_gone(service)
