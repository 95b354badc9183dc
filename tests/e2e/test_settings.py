"""The daemon's options, its configuration file and its defaults."""
import re
import signal
import subprocess

import pytest
from harness import NEXTSYMD, ROOT
from probes import failed_start, wait_until

PLAIN = "[nextsymd]\nstate = /srv/models\nlisten = ipc:///a\nlisten = ipc:///b\nmax-memory = 1.5G\n"


def checked(*options, **environment):
    done = subprocess.run([NEXTSYMD, "--check-config", *options], env=environment, check=True,
                          capture_output=True, text=True)
    return done.stdout.splitlines()[1:]


@pytest.mark.parametrize("text", [
    PLAIN, PLAIN.replace("\n", "\r\n"), "# note\r" + PLAIN.replace("\n", "\r"), "\ufeff" + PLAIN,
    "\ufeff# " + "long " * 100 + "\n" + PLAIN, PLAIN.strip(), PLAIN.replace("\n", "\n\n\t  "),
    PLAIN.replace("\n", "  # why\n"), PLAIN.replace(" = ", "=").replace("[nextsymd]", "; note")])
def test_a_file_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "conf").write_bytes(text.encode())
    assert checked("--config", tmp_path / "conf") == [
        "listen = ipc:///a", "listen = ipc:///b", "state = /srv/models", "max-memory = 1536M"]


@pytest.mark.parametrize("text, words", [
    (b"\nmax_memory = 1G", ":2: there is no setting max_memory"),
    (b"max-memory = 64", ":1: max-memory must be a size"),
    (b"max-memory = 1Gx", ":1: max-memory must be a size"),
    (b"state\nbad = 1", ":1: expected NAME = VALUE"),
    (b"state = ~/models", ":1: state must be a path from /"),
    (b"state = /a\nstate = /b", ":2: state is given twice"),
    (b"state = /" + b"a" * 300, ":1: a line holds at most"),
    (b"[server]\nstate = /a", ":2: the only section is [nextsymd]"),
    (b"group = no-such-group", ":1: there is no group"),
    (PLAIN.encode("utf-16"), ":1: this is not text; save it as UTF-8")])
def test_a_mistake_is_named_by_its_line(tmp_path, text, words):
    (tmp_path / "conf").write_bytes(text)
    assert words in failed_start([NEXTSYMD, "--check-config", "--config", tmp_path / "conf"])


@pytest.mark.parametrize("options, words", [
    (["--nonsense"], 'no option "--nonsense"'), (["--state"], "needs a value"),
    (["stray"], "not an option"), (["--pull", "ipc:///a"], "MODEL=ENDPOINT"),
    (["--config", "/no/such/file"], "No such file"), (["--allow", "/a"], "--certificate")])
def test_a_wrong_option_is_named(options, words):
    assert words in failed_start([NEXTSYMD, "--check-config", *options])


def test_options_win_over_the_file_and_the_file_over_defaults(tmp_path):
    home = dict(HOME=str(tmp_path), XDG_RUNTIME_DIR="/r")
    assert checked(**home)[:3] == ["listen = ipc:///r/nextsym/socket",
                                   "listen = unix:///r/nextsym/direct",
                                   f"state = {tmp_path}/.local/state/nextsym"]
    assert "state = /x/nextsym" in checked(**home, XDG_STATE_HOME="/x")
    assert "state = /unit" in checked(**home, XDG_STATE_HOME="/x", STATE_DIRECTORY="/unit")
    usual = tmp_path / ".config/nextsym/nextsymd.conf"
    usual.parent.mkdir(parents=True)
    usual.write_text(PLAIN)
    assert "state = /srv/models" in checked(**home)
    assert "state = /srv/models" not in checked("--listen", "ipc:///c", **home)
    assert checked("--config", usual, "--listen", "ipc:///c")[:2] == ["listen = ipc:///c",
                                                                      "state = /srv/models"]


def test_the_sample_and_the_manual_hold_every_setting():
    usage = subprocess.run([NEXTSYMD, "--help"], capture_output=True, text=True, check=True).stdout
    options = set(re.findall(r"^  --([a-z-]+)", usage, re.M))
    sample = (ROOT / "systemd/nextsymd.conf").read_text()
    assert set(re.findall(r"^#([a-z-]+) =", sample, re.M)) == options - {
        "config", "check-config", "help", "version"}
    manual = (ROOT / "docs/man/nextsymd.8.scd").read_text()
    assert set(re.findall(r"^\*--([a-z-]+)\*", manual, re.M)) == options


def test_a_reload_takes_good_settings_and_survives_bad_ones(service):
    config = service.folder / "conf"
    config.write_text("max-memory = 64M")
    client = service.start("--config", config, stderr=subprocess.PIPE)
    for text, logged in ("max-memory = 128M", b"reloaded"), ("max-memory = lots", b"settings stay"):
        config.write_text(text)
        service.process.send_signal(signal.SIGHUP)
        wait_until(lambda: logged in service.process.stderr.readline())
        assert client.stats()["max_memory_bytes"] == 128 << 20
