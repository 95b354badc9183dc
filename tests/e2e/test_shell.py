"""The hooks of `nextsym init`, in the real shells."""
import os
import signal
import subprocess

import pytest
from console import Console, await_true
from harness import NEXTSYM, run

SUGGEST, CTRL_U, RIGHT = "\x1bn", "\x15", "\x1b[C"
FISH_SETTINGS = ("function fish_prompt; printf '> '; end; function fish_mode_prompt; end;"
                 "set fish_greeting; set fish_autosuggestion_enabled 0")
SHELLS = {"bash": ["bash", "--norc", "--noprofile", "-i"], "zsh": ["zsh", "-f", "-i"],
          "fish": ["fish", "-i", "-C", FISH_SETTINGS]}
AUTOSUGGESTIONS = "source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh"
every_shell = pytest.mark.parametrize("name", SHELLS)
bourne_shells = pytest.mark.parametrize("name", ["bash", "zsh"])


class Shell(Console):
    """With the hook, twice and under `set -u`, and with a `nextsym` that notes its arguments.

    It also has more patience than the hook's own, since the machine may be busy.
    """

    def __init__(self, name, service, *options, before=":", after=":", patient=True):
        self.folder, self.turns = service.folder, 0
        (self.folder / ".local/share/fish/generated_completions").mkdir(parents=True)
        spy = self.folder / "nextsym"
        timeout = '[ "$1" != hook ] || set -- "$@" --timeout 20\n' * patient
        spy.write_text(f'#!/bin/bash\necho "$@" >>{spy}.log\n{timeout}'
                       f'exec -a nextsym {NEXTSYM} "$@"\n')
        spy.chmod(0o700)
        super().__init__(*SHELLS[name], rows=100, columns=160, cwd=self.folder, env={
            "PS1": "> ", "HOME": self.folder, "NEXTSYM_ENDPOINT": service.endpoint,
            "XDG_RUNTIME_DIR": self.folder, "PATH": f"{self.folder}:{os.environ['PATH']}",
            "TERM": "xterm-256color"})
        init = f"nextsym init {name} {' '.join(options)}"
        hook = f"{init} | source" if name == "fish" else f'set -u; eval "$({init})"'
        self.enter(f" {before}; {hook}; {hook}; {after}")

    def enter(self, *commands):
        """Types them all at once, and waits for the last prompt."""
        self.turns += 1
        self.press("\r".join([*commands, f" echo done''{self.turns}\r"]))
        self.until(lambda rows: rows[-2:] == [f"done{self.turns}", ">"])

    def shows(self, keys, line):
        self.press(keys)
        self.until(lambda _: self.cursor_row() == f"> {line}".rstrip())

    def offered(self, keys, line):
        self.shows(keys + SUGGEST, line)

    def text(self):
        return "\n".join(self.rows())


def await_learned(client, count, model="shell"):
    await_true(lambda: model in client.list()["models"]
               and client.info(model=model)["observed"] >= count)
    assert client.info(model=model)["observed"] == count


def learned(shell, client):
    """All that the model knows, once the commands so far have reached it."""
    shell.enter(": last")
    await_true(lambda: client.list()["models"] and ": last" in client.ranking("shell"))
    return set(client.ranking("shell")) - {": last"}


def teach(client, *commands):
    client.create(model="shell", tokens="lines")
    client.observe(model="shell", symbols=commands)


@every_shell
@pytest.mark.parametrize("vi", [False, True])
def test_commands_are_learned_in_order_and_offered(name, service, client, vi):
    mode = {"bash": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings"}[name]
    with Shell(name, service, after=mode if vi else ":") as shell:
        shell.enter(*[": edit", ": build é", "", ": test"] * 4, ": edit")
        await_learned(client, 13)
        assert client.successors("shell", ": edit") == {": build é": 4}
        assert client.successors("shell", ": build é") == {": test": 4}
        shell.offered(": t", ": test")
        shell.offered("", ": t")  # round to what was typed
        shell.offered("", ": test")
        shell.offered(" more", ": test more")
        shell.offered(CTRL_U, ": build é")
    assert "build" not in (service.folder / "nextsym.log").read_text()


@bourne_shells
def test_the_key_shows_a_list(name, service, client):
    teach(client, "git pull", "git pull", "git pull", "git push")
    with Shell(name, service) as shell:
        shell.offered("git pu", "git pull")
        shell.expect("git push")
        shell.offered("", "git push")


@bourne_shells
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


@every_shell
def test_a_secret_reaches_no_disk_argument_or_variable(name, service, client):
    with Shell(name, service, after=":" if name == "fish" else "set -a") as shell:
        shell.enter(": --password=hunter2", " : hunter2", "env >variables")
        shell.offered(": --password=hunter2 ", ": --password=hunter2")
        shell.press(CTRL_U)
        assert learned(shell, client) == {"env >variables"}
    assert b"hunter2" not in service.stored()
    for file in "nextsym.log", "variables":
        assert "hunter2" not in (service.folder / file).read_text()


@every_shell
def test_nothing_is_learned_once_the_history_is_off(name, service, client):
    off, on = (("set fish_history ''", " set -e fish_history") if name == "fish" else
               ("unset HISTFILE", " HISTFILE=history"))
    with Shell(name, service, before=on) as shell:
        shell.enter(": one", off, ": two", on)
        assert learned(shell, client) == {": one"}


@every_shell
def test_a_command_of_several_lines_is_one_or_none(name, service, client):
    with Shell(name, service) as shell:
        shell.enter(": 'one", "two'", ": three \\", "four")
        if name != "fish":
            shell.enter("cat <<END", "plain words", "END")
        assert [command.split() for command in learned(shell, client)] == [[":", "three", "four"]]


def test_bash_under_errexit(service, client):
    with Shell("bash", service, after="set -e") as shell:
        shell.enter("false && true")
        assert learned(shell, client) == {"false && true"}


def test_bash_without_cmdhist(service, client):
    with Shell("bash", service, after="shopt -u cmdhist") as shell:
        shell.enter(": one", "for x in 1", "do :", "done")
        assert learned(shell, client) == {": one"}


@every_shell
def test_a_command_that_was_not_found_is_not_learned(name, service, client):
    with Shell(name, service) as shell:
        shell.enter("gti status", "gti log | cat", "false")
        assert learned(shell, client) == {"false"}


@every_shell
def test_the_folder_is_the_one_where_the_command_began(name, service, client):
    (service.folder / "inner").mkdir()
    with Shell(name, service) as shell:
        shell.enter(*["cd inner", "cd .."] * 2, " cd inner")
        await_learned(client, 4)
        shell.offered("cd ", "cd ..")  # though `cd inner` has always come next


@every_shell
def test_a_suggestion_is_only_text(name, service, client):
    command = "echo $(touch a) `touch b` '\\n' %s *; touch c"
    teach(client, "touch d\n", "touch d\n", "touch d\r", "\x1b[2J", command)
    with Shell(name, service) as shell:
        shell.offered("", command)
        shell.enter(CTRL_U)
    assert not any((service.folder / file).exists() for file in "abcd")


@every_shell
def test_the_shells_own_state_is_kept(name, service, client):
    commands = ["true & mine=$! ; wait", ": word; (exit 7)", 'echo "[$? $(($! == mine))]"']
    if name == "fish":
        commands = ["sleep 0 & ; set mine $last_pid; wait", "sh -c 'exit 7'",
                    'echo "[$status" (math $last_pid / $mine)] (jobs -p)']
    with Shell(name, service) as shell:
        shell.enter(*commands)
        assert "[7 1]" in shell.rows() and "nextsym_" not in shell.text()
        await_learned(client, 3)


@pytest.mark.parametrize("before, after", [
    (":", 'PROMPT_COMMAND="$PROMPT_COMMAND; echo \\$? >>codes"'),
    (":", 'PROMPT_COMMAND="echo \\$? >>codes; $PROMPT_COMMAND"'),
    (":", "PROMPT_COMMAND='echo $? >>codes'; PS0="),
    ("export PS0= PROMPT_COMMAND='echo $? >>codes'", "export PROMPT_COMMAND"),
])
def test_bash_shares_its_prompt_command(service, client, before, after):
    with Shell("bash", service, before=before, after=after) as shell:
        shell.enter("(exit 7)", "gti", " bash --norc", ": child", "exit")
        assert learned(shell, client) == {"(exit 7)"}
        assert "syntax error" not in shell.text() and "__nextsym" not in shell.text()
    assert "7" in (service.folder / "codes").read_text().split()


@pytest.mark.parametrize("name, sharing", [
    ("bash", 'PROMPT_COMMAND="history -a; history -c; history -r; $PROMPT_COMMAND"'),
    ("bash", 'PROMPT_COMMAND="$PROMPT_COMMAND; history -a; history -n"'),
    ("zsh", "setopt share_history; SAVEHIST=100"),
])
def test_a_shared_history(name, service, client, sharing):
    other_window = "echo ': else'where >>history"
    with Shell(name, service, before="HISTFILE=history HISTCONTROL=ignorespace",
               after=sharing) as shell:
        shell.enter(": one", other_window, "", " : hidden", f" {other_window}", ": two")
        assert learned(shell, client) == {": one", other_window, ": two"}


@every_shell
def test_a_model_of_words_gets_a_message(name, service, client):
    client.create(model="shell", tokens="words")
    with Shell(name, service) as shell:
        shell.press(": one\r")
        shell.expect("commands need `lines`")
        shell.press("\r" + SUGGEST)
        shell.until(lambda _: shell.text().count("commands need `lines`") == 2)
    assert client.info(model="shell")["observed"] == 0


@every_shell
def test_nothing_waits_for_the_daemon(name, service, client):
    with Shell(name, service, patient=False) as shell:
        service.process.send_signal(signal.SIGSTOP)
        shell.enter(": while", ": stopped")
        service.process.send_signal(signal.SIGCONT)
        await_learned(client, 2)  # which had the prompt waited, they would have given up on
        service.process.send_signal(signal.SIGSTOP)
        shell.shows(SUGGEST + "typed", "typed")
        service.process.send_signal(signal.SIGCONT)
        service.stop()
        shell.enter(CTRL_U + ": gone")
        shell.press(SUGGEST)
        shell.enter()
        assert "nextsym:" not in shell.text()


@pytest.mark.parametrize("mode", ["-e", "-v"])
def test_zsh_suggests_in_grey_as_you_type(service, client, mode):
    teach(client, "echo one two", "ls /usr/share")
    with Shell("zsh", service, after=f"{AUTOSUGGESTIONS}; bindkey {mode}") as shell:
        await_true(lambda: list(service.folder.glob("nextsym-zsh-*")))
        started = (service.folder / "nextsym.log").read_text()
        shell.shows("ec", "echo one two")
        row = shell.screen.buffer[shell.screen.cursor.y]
        assert (row[3].fg, shell.screen.cursor.x) == ("default", 4) and row[4].fg != "default"
        shell.press(RIGHT + "\r")
        shell.until(lambda rows: rows[-2:] == ["one two", ">"])
        shell.shows("du /u", "du /usr/share")
        assert "suggest" not in (service.folder / "nextsym.log").read_text()[len(started):]

        service.process.send_signal(signal.SIGSTOP)
        shell.shows(CTRL_U + "xyz" * 30, "xyz" * 30)
        service.kill()
        service.start()
        shell.shows(CTRL_U + "l", "ls /usr/share")
    await_true(lambda: not list(service.folder.glob("nextsym-zsh-*")))


def test_zsh_suggests_without_its_socket(service, client):
    teach(client, "echo one two")
    with Shell("zsh", service, before=f"{AUTOSUGGESTIONS}; XDG_RUNTIME_DIR=/missing") as shell:
        shell.shows("ec", "echo one two")


@every_shell
def test_the_script_is_sound(name):
    script = run("init", name, "-m", "it's a \\ $model").stdout
    subprocess.run([name, "-n"], input=script, check=True)
    show = b'\nprintf "%s\\n" ' + (b"$__nextsym_command" if name == "fish" else
                                   b'"${__nextsym_command[@]}"')
    words = subprocess.run([name], input=script + show, check=True, capture_output=True).stdout
    assert b"it's a \\ $model" in words.splitlines()
    assert b"init bash" in run("init", "csh", status=2).stderr
