"""`nextsym top`, in a pseudo-terminal and in a pipe."""
import json
import random
import signal
import subprocess

import pytest
from console import Console
from harness import NEXTSYM, run


def coin_tosses(count):
    return " ".join(random.Random(count).choices("ht", k=count))


def test_the_screen_follows_the_daemon(service, client):
    with Console(NEXTSYM, "top", "--connect", service.endpoint, "--interval", 0.02,
                 "--timeout", 0.2, rows=8) as console:
        console.expect("No models yet")
        for name in ["coin", "猫" * 40, *"uvwxyz"]:
            client.create(model=name, states=0)

        def shows_a_graph(rows):
            client.observe(model="coin", text=coin_tosses(5000))
            return any(row.startswith("coin") and "█" in row for row in rows)
        console.until(shows_a_graph)
        console.until(lambda rows: rows[0].endswith("models 8") and len(rows) == 8)
        assert console.rows()[3].split()[:6] == "model symbols/s learned memory alerts bits".split()

        service.stop()
        console.expect("does not answer")
        service.start().drop(model="coin")
        console.until(lambda rows: "requests/s" in rows[1] and "coin" not in "".join(rows))
        console.resize(3, 10)
        console.until(lambda rows: rows == ["nextsymd", "requests/"])
        console.press("q")
        assert console.finish() == 0 and console.output.endswith(b"\x1b[?1049l")


def test_ctrl_c_restores_the_terminal(service, client):
    with Console(NEXTSYM, "top", "--connect", service.endpoint) as console:
        console.expect("nextsymd")
        console.press("\x03")
        assert console.finish() == -signal.SIGINT


def test_bits_are_those_of_the_latest_interval(service, client):
    client.create(model="m", states=0)
    client.observe(model="m", text=" ".join(map(str, range(20_000))))  # costly, but in the past
    client.observe(model="m", text=coin_tosses(20_000))
    before = client.stats()["models"][0]
    with subprocess.Popen([NEXTSYM, "top", "--connect", service.endpoint, "--interval", "0.1",
                           "--json"], stdout=subprocess.PIPE) as top:
        rows = map(json.loads, top.stdout)
        idle = next(rows)
        client.observe(model="m", text=coin_tosses(30_000))
        busy = next(row for row in rows if row["bits"] is not None)
        top.stdout.close()
    assert top.returncode == 0
    assert idle == {"model": "m", "rate": 0, "observed": 40_000, "alerts": 0, "bits": None,
                    "memory_bytes": before["memory_bytes"]}
    assert busy["rate"] > 0 and busy["bits"] == pytest.approx(1, abs=0.25)


def test_without_a_daemon(service):
    done = run("top", "--connect", service.endpoint, "--timeout", 0.05, status=2)
    assert service.endpoint.encode() in done.stderr
