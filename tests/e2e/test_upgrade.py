"""One build is killed or stopped, and another, with a changed default and rules, takes over."""
import shutil

import pytest
from harness import BUILD, NEXTSYMD, ROOT, Refusal, run, table

CHANGED = BUILD / "tests/nextsymd-changed"


def switch(service, program, ending="kill"):
    getattr(service, ending)()
    service.program = program
    return service.start()


def test_a_changed_default_leaves_a_model_as_it_was(service, client):
    client.create(model="old")
    client.observe(model="old", text="a b c " * 200)
    before = client.export(model="old")["data"]
    client = switch(service, CHANGED)
    client.create(model="new")
    assert [client.info(model=name)["states"] for name in ("old", "new")] == [8, 4]
    assert client.export(model="old")["data"] == before


def test_a_changed_tokenizer_keeps_labels_with_their_symbols(service, client):
    client.create(model="tags", labelled=True)
    client.observe(model="tags", text="ice_cream melts\nso_called rain\n", labels=list("nvan"))
    client.create(model="words", tokens="words")
    client.observe(model="words", symbols=["snake_case", "name"])
    before = [client.export(model=name)["data"] for name in ("tags", "words")]
    client = switch(service, CHANGED)
    assert [client.export(model=name)["data"] for name in ("tags", "words")] == before
    assert client.observe(model="tags", text="a_b", echo=True)["symbols"] == ["a", "b"]
    with pytest.raises(Refusal):
        client.observe(model="words", symbols=["snake_case"])


def teach_two_models(client):
    client.create(model="jobs", tokens="log", key=r"job (\d+)")
    client.observe(model="jobs", text="job 1 started\njob 1 done\n", producer="p", seq=1)
    client.create(model="plain")
    client.observe(model="plain", text="a b")


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_model_that_cannot_be_loaded_is_kept_and_stops_no_other(service, client, ending):
    teach_two_models(client)
    before = client.export(model="jobs")["data"]
    client = switch(service, CHANGED, ending)
    assert client.list() == dict(ok=True, models=["plain"], unloaded=["jobs"])
    assert client.stats()["unloaded_models"] == 1
    for op, fields in [("info", {}), ("create", {}), ("observe", dict(text="x"))]:
        with pytest.raises(Refusal, match='"jobs" cannot be loaded'):
            client.call(op, model="jobs", **fields)
    client.observe(model="plain", text="c")
    client = switch(service, CHANGED, "stop")  # which writes a snapshot
    client = switch(service, NEXTSYMD)
    assert client.export(model="jobs")["data"] == before
    assert client.producer(model="jobs", producer="p")["seq"] == 1
    assert client.info(model="plain")["observed"] == 3


def test_a_model_that_cannot_be_loaded_can_be_dropped(service, client):
    teach_two_models(client)
    switch(service, CHANGED).drop(model="jobs")
    assert b"started" not in service.stored()
    assert switch(service, NEXTSYMD).list() == dict(ok=True, models=["plain"])


def test_each_file_holds_records_of_its_own_format(service):
    saved = ROOT / "tests/formats/1"
    shutil.copytree(saved, service.state)
    run("learn", "--state", service.state, "-m", "words", stdin="the cat sat")
    old, new = (service.state / f"log-00000{n}" for n in (2, 3))
    assert old.read_bytes() == (saved / old.name).read_bytes()
    assert new.read_bytes()[8] == 2 and b"the cat sat" in new.read_bytes()
    assert ["words"] in table(run("list", "--state", service.state))


def test_forget_fails_while_a_model_that_cannot_be_loaded_holds_the_text(service, client):
    teach_two_models(client)
    client = switch(service, CHANGED)
    with pytest.raises(Refusal, match='still_stored.*"jobs", which cannot be loaded'):
        client.forget(model="plain", text="started")
    client.forget(model="plain", text="elsewhere")
