"""What the daemon promises about the disk, against kills, damage and a disk that fails."""
import os
import random
import resource
import shlex
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest
from harness import NEXTSYM, PATIENCE, Refusal
from probes import failed_start, sanitized, traced, wait_until

BATCH = ["x", "y", "z"] * 100


def observe_numbered(client, producer, seq, **fields):
    client.post("observe", id=seq, model="m", stream=producer, symbols=BATCH, producer=producer,
                seq=seq, **fields)


def test_kills_under_load_lose_and_double_nothing(service):
    chance = random.Random(4)
    producers = {"synced": True, "lazy": False, "other": True}
    acknowledged = dict.fromkeys(producers, 0)
    service.start().create(model="m", states=2)
    for _ in range(8):
        clients = {name: service.connect() for name in producers}
        for name, sync in producers.items():
            for seq in range(acknowledged[name] + 1, acknowledged[name] + 31):
                observe_numbered(clients[name], name, seq, sync=sync)
        # Dropping a model starts a snapshot, so that kills land in those too.
        clients["other"].post("create", model="brief")
        clients["other"].post("drop", model="brief")
        for name, client in clients.items():
            for _ in range(chance.randrange(30)):
                reply = client.collect()
                assert reply["ok"]
                acknowledged[name] = max(acknowledged[name], reply.get("id", 0))
        service.kill()
        client = service.start()
        applied = {name: client.producer(model="m", producer=name)["seq"] for name in producers}
        assert all(applied[name] >= acknowledged[name] for name in producers)
        assert client.successors("m", "x").get("y", 0) == 100 * sum(applied.values())


def test_a_sync_comes_before_its_reply_and_soon_after_one_that_did_not_wait(service):
    client = service.start()
    client.create(model="m")
    before = client.stats()["syncs"]
    client.observe(model="m", text="a b")
    assert client.stats()["syncs"] == before + 1
    client.observe(model="m", text="a b", sync=False)
    wait_until(lambda: client.stats()["syncs"] == before + 2)


def test_queries_overtake_a_slow_sync_and_one_sync_serves_many(service):
    client = service.start()
    client.create(model="m")
    before = client.stats()["syncs"]
    with traced(service, "-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=300ms"):
        for number in range(50):
            client.post("observe", id=number, model="m", text="a b")
        client.post("ping", id="query")
        assert [client.collect()["id"] for _ in range(51)] == ["query", *range(50)]
    assert client.stats()["syncs"] - before < 10


def test_the_log_is_compacted(service):
    client = service.start()
    client.create(model="m", states=0, order=1)
    for _ in range(60):
        client.observe(model="m", symbols=["a" * 50_000] * 20)
    wait_until(lambda: sum(file.stat().st_size for file in service.state.iterdir()) < 25e6)
    service.kill()
    assert service.start().info(model="m")["observed"] == 1200


def test_a_dropped_model_is_in_no_file_once_the_reply_comes(service, client):
    client.create(model="m")
    client.observe(model="m", text="a secret word")
    assert b"secret" in service.stored()
    client.drop(model="m")
    assert b"secret" not in service.stored()


def accepts(client, **fields):
    try:
        return client.observe(model="m", **fields)
    except Refusal as refusal:
        assert refusal.code == "io_error"


def test_a_full_disk_refuses_changes_answers_queries_and_heals(service):
    client = service.start(stderr=subprocess.PIPE)
    client.create(model="m")
    client.observe(model="m", text="a b")
    _, most = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (100, most))
    request = dict(text="a private", producer="p", seq=1)
    assert not accepts(client, **request) and not accepts(client, **request)
    assert not accepts(client, text="a c", sync=False)
    assert client.successors("m", "a")["b"] == 1
    wait_until(lambda: client.stats()["io_errors"] > 1)
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (most, most))
    wait_until(lambda: accepts(client, **request))
    service.kill()
    log = service.process.stderr.read()
    assert b"File too large" in log and b"well again" in log and b"private" not in log
    assert service.start().successors("m", "a") == {"b": 1, "private": 1}


@pytest.mark.parametrize("call", ["fdatasync", "fsync", "renameat,renameat2"])
def test_a_failed_sync_or_rename_is_never_acknowledged(service, client, call):
    client.create(model="m")
    client.create(model="brief")
    with traced(service, "-e", f"trace={call}", "-e", f"inject={call}:error=EIO"):
        with pytest.raises(Refusal, match="io_error"):
            client.observe(model="m", text="a b", producer="p", seq=1)
            client.drop(model="brief")
    client.forget(model="m", symbols=["unseen"])
    client.observe(model="m", text="a b", producer="p", seq=1)
    service.kill()
    assert service.start().successors("m", "a") == {"b": 1}


@pytest.mark.skipif(sanitized(), reason="under a sanitizer the daemon does not fork")
def test_a_snapshot_stalls_nobody_and_dies_with_the_daemon(service, client):
    client.create(model="m")
    client.create(model="brief")
    children = Path(f"/proc/{service.process.pid}/task/{service.process.pid}/children")
    with traced(service, "-e", "trace=getppid", "-e", "inject=getppid:delay_exit=60s"):
        service.connect().post("drop", model="brief")
        child = Path("/proc") / wait_until(lambda: children.read_text().strip())
        client.observe(model="m", text="a b")
        wait_until(lambda: sorted(os.listdir(child / "fd")) == ["0", "1", "2", "3"])
        service.process.kill()
    service.kill()
    client = service.start()
    assert client.successors("m", "a") == {"b": 1} and client.list()["models"] == ["m"]
    wait_until(lambda: client.stats()["snapshots"])
    assert b"brief" not in service.stored()
    wait_until(lambda: not child.exists() or "zombie" in (child / "status").read_text())


def test_damage_to_the_last_acknowledged_record_names_the_way_out(service):
    service.state = service.folder / "it's state"
    client = service.start()
    client.create(model="m")
    client.observe(model="m", text="kept words")
    client.observe(model="m", text="lost words")
    service.kill()
    log = service.state / "log-000001"
    damaged = log.read_bytes().replace(b"lost", b"last")
    log.write_bytes(damaged)
    message = failed_start(service.arguments())
    assert str(log) in message and log.read_bytes() == damaged
    command = shlex.split(message.split("run: ")[1])
    done = subprocess.run([NEXTSYM, *command[1:]], capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0 and damaged in service.stored()
    client = service.start()
    assert client.successors("m", "kept") == {"words": 1}
    assert client.info(model="m")["observed"] == 2


def test_state_and_sockets_are_private_whatever_the_umask(service):
    service.state.mkdir(mode=0o755)
    client = service.start("--events", f"ipc://{service.folder}/new/events", umask=0)
    client.create(model="m")
    client.drop(model="m")
    for path in service.folder.rglob("*"):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


def test_a_folder_that_holds_other_things_keeps_its_mode(service):
    service.state.mkdir()
    service.state.chmod(0o755)
    shutil.copy(__file__, service.state)
    service.start()
    assert stat.S_IMODE(service.state.stat().st_mode) == 0o755


def test_an_idle_daemon_sleeps(service, client):
    client.create(model="m")
    client.observe(model="m", stream="s", text="a b")

    def wakings():
        tasks = Path(f"/proc/{service.process.pid}/task").glob("*/status")
        return [task.read_text().split("voluntary_ctxt_switches:")[1].split()[0] for task in tasks]

    def sleeps():
        before = wakings()
        time.sleep(0.5)
        return wakings() == before

    wait_until(sleeps)
