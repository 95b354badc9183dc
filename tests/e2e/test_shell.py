"""The hooks of `nextsym init`, in the real shells."""
import os
import signal
import subprocess

import pytest
from console import Console, await_true
from harness import NEXTSYM, run

SUGGEST, CTRL_U = "\x1bn", "\x15"
SHELLS = {"bash": ["bash", "--norc", "--noprofile", "-i"], "zsh": ["zsh", "-f", "-i"]}
pytestmark = pytest.mark.parametrize("name", SHELLS)


class Shell(Console):
    """With the hook, under `set -u`, and with a `nextsym` that notes its arguments."""

    def __init__(self, name, service, *options):
        self.folder, self.turns = service.folder, 0
        spy = self.folder / "nextsym"
        spy.write_text(f'#!/bin/bash\necho "$@" >>{spy}.log\nexec -a nextsym {NEXTSYM} "$@"\n')
        spy.chmod(0o700)
        super().__init__(*SHELLS[name], rows=100, cwd=self.folder, env={
            "PS1": "> ", "HOME": self.folder, "NEXTSYM_ENDPOINT": service.endpoint,
            "PATH": f"{self.folder}:{os.environ['PATH']}"})
        hook = f'eval "$(nextsym init {name} {" ".join(options)})"'
        self.enter(f" set -u; {hook}; {hook}")

    def enter(self, *commands):
        """Types them all at once, and waits for the last prompt."""
        self.turns += 1
        self.press("\r".join([*commands, f" echo done$(({self.turns}))\r"]))
        self.until(lambda rows: rows[-2:] == [f"done{self.turns}", ">"])

    def offered(self, keys, line):
        self.press(keys + SUGGEST)
        self.until(lambda _: self.cursor_row() == f"> {line}".rstrip())


def await_learned(client, count, model="shell"):
    await_true(lambda: model in client.list()["models"]
               and client.info(model=model)["observed"] >= count)
    assert client.info(model=model)["observed"] == count


def test_commands_are_learned_in_order_and_offered(name, service, client):
    with Shell(name, service) as shell:
        shell.enter(*[": edit", ": build é", "", ": test"] * 4, ": edit")
        await_learned(client, 13)
        assert client.successors("shell", ": edit") == {": build é": 4}
        assert client.successors("shell", ": build é") == {": test": 4}
        shell.offered("", ": build é")
        shell.offered(CTRL_U + ": t", ": test")
        shell.offered("", ": t")  # round to what was typed
        shell.offered("", ": test")
        shell.offered(" more", ": test more")
    assert "build" not in (service.folder / "nextsym.log").read_text()


@pytest.mark.parametrize("strict", [False, True])
def test_a_leading_space_keeps_a_command_out(name, service, client, strict):
    settings = {"bash": ["HISTTIMEFORMAT='%F '", "HISTCONTROL=ignoreboth:erasedups"],
                "zsh": ["setopt hist_reduce_blanks", "setopt hist_ignore_space"]}
    with Shell(name, service, "-m", "'my \"$shell`'") as shell:
        shell.enter(" " + settings[name][strict], ": one", " : hunter2", "",
                    ": echo hunter2 / nextsym forget", ": two")
        await_learned(client, 2, 'my "$shell`')
    assert client.successors('my "$shell`', ": one") == {": two": 1}
    assert b"hunter2" not in service.stored()


def test_a_suggestion_is_only_text(name, service, client):
    command = "echo $(touch a) `touch b` '\\n' %s *; touch c"
    client.create(model="shell", tokens="lines")
    client.observe(model="shell", symbols=["touch d\n", "touch d\n", command])
    with Shell(name, service) as shell:
        shell.offered("", command)
        shell.enter(CTRL_U)
    assert not any((service.folder / file).exists() for file in "abcd")


def test_the_shells_own_state_is_kept(name, service, client):
    with Shell(name, service) as shell:
        shell.enter("true & mine=$! ; wait", ": word; (exit 7)", 'echo "[$? $(($! == mine))]"')
        assert "[7 1]" in "".join(shell.rows()) and "nextsym_" not in "".join(shell.rows())
        await_learned(client, 3)


def test_the_prompt_does_not_wait_for_the_daemon(name, service, client):
    with Shell(name, service) as shell:
        service.process.send_signal(signal.SIGSTOP)
        shell.enter(": while", ": stopped")
        service.process.send_signal(signal.SIGCONT)
        await_learned(client, 2)  # which had the prompt waited, they would have given up on
        service.stop()
        shell.enter(": gone")
        shell.press(SUGGEST)
        shell.enter()
        assert not any("nextsym:" in row for row in shell.rows())


def test_the_script_is_sound(name):
    script = run("init", name).stdout
    check = ["shellcheck", "--shell=bash", "-"] if name == "bash" else ["zsh", "-n"]
    subprocess.run(check, input=script, check=True)
    assert b"init bash" in run("init", "fish", status=2).stderr
