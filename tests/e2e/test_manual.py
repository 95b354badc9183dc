"""The help, manual pages, completions and reference pages, and the library's exports."""
import os
import pty
import re
import select
import subprocess

import pytest
from harness import BUILD, NEXTSYM, PATIENCE, ROOT, run

SHARE = BUILD / "share"
API = set(re.findall(r"\b(nextsym_\w+)\(", (ROOT / "client/include/nextsym.h").read_text()))
COMMANDS = sorted(path.stem for path in (ROOT / "client/cli/commands").glob("*.c"))


@pytest.mark.parametrize("page", ["cli.md", "protocol.md"])
def test_the_reference_is_current(page, tmp_path):
    text = (ROOT / "docs" / page).read_text()
    (tmp_path / page).write_text(text[:text.index("-->\n") + 4])
    subprocess.run([BUILD / "client/cli/manual/nextsym-manual", "update", tmp_path / page],
                   check=True)
    assert (tmp_path / page).read_text() == text, "build the target update-docs"


def test_each_command_has_help_with_an_example_and_a_manual_entry():
    overview = run("--help").stdout.decode()
    page = (SHARE / "man/man1/nextsym.1").read_text()
    listed = re.findall(r"^  (\w+)  ", overview, re.M)
    assert sorted(listed) == COMMANDS and listed[0] == "watch"
    for name in COMMANDS:
        assert f"\n.SS {name}" in page
        assert f"nextsym {name}" in re.split("\nExamples?:\n", help_of(name))[1]


def help_of(*words):
    return run("help", *words).stdout.decode()


def explained(text):
    """{option: its explanation}"""
    entries = re.findall(r"^  (?:-\w, )?--(?:\[no-\])?([\w-]+)(.*(?:\n {24}.*)*)", text, re.M)
    return {name: " ".join(words.split()) for name, words in entries}


def test_each_option_is_explained_in_its_command_or_among_the_shared_ones():
    shared = explained(help_of("options"))
    completions = (SHARE / "bash-completion/completions/nextsym").read_text()
    for name in COMMANDS:
        line = re.search(rf"^    {name}\) .*", completions, re.M)[0]
        offered = set(re.findall(r"\[--(?!no-)([\w-]+)\]", line))
        own, _, rest = help_of(name).partition("\nMore options")
        named = set(re.findall(r"--([\w-]+)", rest))
        assert offered == set(explained(own)) | named and named <= set(shared), name


@pytest.mark.parametrize("name, tokens", [("watch", "log"), ("type", "words"), ("fit", "symbols")])
def test_the_help_gives_a_commands_own_default(name, tokens):
    assert explained(help_of(name))["tokens"].endswith(f"Default: {tokens}.")


def test_the_library_exports_and_documents_its_api_alone():
    table = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib/libnextsym.so.0"])
    assert {line.split()[-1] for line in table.decode().splitlines()} == API
    assert set(re.findall(r"nextsym_\w+", (SHARE / "man/man3/libnextsym.3").read_text())) >= API


def typed(shell, setup, line, service):
    """Types a line with tabs in it into a real shell, and gives the words it came to."""
    master, slave = pty.openpty()
    environment = {"PATH": f"{NEXTSYM.parent}:{os.environ['PATH']}", "TERM": "xterm",
                   "HOME": str(service.folder), "NEXTSYM_ENDPOINT": service.endpoint}
    with subprocess.Popen(shell, stdin=slave, stdout=slave, stderr=slave, env=environment,
                          cwd=service.folder, start_new_session=True) as process:
        screen = b""
        for keys, sign in [(f"{setup}; PS1=rea''dy\n", b"ready"),
                           (f"{line}\x01printf '<%s>' \x05 fin''ished\n", b"<finished>")]:
            os.write(master, keys.encode())
            while sign not in screen and select.select([master], [], [], PATIENCE)[0]:
                screen += os.read(master, 4096)
        process.kill()
    os.close(master), os.close(slave)
    return re.findall("<(.*?)>", screen[screen.index(b"<nextsym>"):].decode())[:-1]


@pytest.mark.parametrize("shell, setup", [
    (["bash", "--norc", "-i"], f". {SHARE}/bash-completion/completions/nextsym"),
    (["zsh", "-f", "-i"],
     f"bindkey -e; fpath+={SHARE}/zsh/vendor-completions; autoload compinit; compinit -uD"),
], ids=["bash", "zsh"])
def test_completion(shell, setup, service, client):
    client.create(model="my $(model)")
    (service.folder / "book.txt").touch()
    words = typed(shell, setup, "nextsym pre\t--using bi\t-m my\t--skip-u\t--train boo\t", service)
    assert words == ["nextsym", "predict", "--using", "bigram", "-m", "my $(model)",
                     "--skip-unknown", "--train", "book.txt"]
