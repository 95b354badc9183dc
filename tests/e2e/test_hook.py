"""`nextsym hook`: what it imports, learns and suggests."""
import gzip

import pytest
from harness import Refusal, run


@pytest.fixture
def hook(service, client):
    def call(*arguments, text="", **options):
        return run("hook", "--connect", service.endpoint, "--stream", "tty", *arguments,
                   stdin=text, **options)

    def load(history):
        (service.folder / "history").write_bytes(
            history.encode() if isinstance(history, str) else history)
        return call("import", service.folder / "history").stderr.decode()

    call.load = load
    call.suggest = lambda typed, **options: call(
        "suggest", text=typed, **options).stdout.decode().split("\n")[:-1]
    return call


def counts(client):
    return {line: client.counts(model="shell", symbol=line)["count"]
            for line in client.ranking("shell")}


def as_zsh_saves(text):
    return b"".join(bytes([0x83, byte ^ 0x20] if 0x83 <= byte <= 0xa2 else [byte])
                    for byte in text.encode())


BASH = """make
cat <<-'END' | sort
plain words
\tEND
echo 'one
two'
for x in a b
do
  echo $x
done
ls |
wc
echo ś 日本
export TOKEN=plum
make
"""
ZSH = """make
cat <<END\\
plain words\\
END
echo ś \\\\
日本
export TOKEN=plum
make
"""
FISH = """- cmd: make
  when: 1700000000
- cmd: begin\\nplain words\\nend
  when: 1700000001
- cmd: echo ś 日本
  when: 1700000002
  paths:
    - 日本
- cmd: set -x TOKEN plum
- cmd: make
"""


def stamped(history, stamp):
    for start in "make", "cat <<", "echo '", "for", "ls", "echo ś", "export":
        history = history.replace(start, stamp + start)
    return history


HISTORIES = {
    "bash": BASH,
    "bash with times": stamped(BASH, "#1700000000\n"),
    "bash from Windows": "\ufeff" + BASH.replace("\n", "\r\n").rstrip(),
    "bash with carriage returns": stamped(BASH, "#1700000000 \n").replace("\n", "\r"),
    "bash compressed": gzip.compress(BASH.encode()),
    "zsh": as_zsh_saves(ZSH),
    "zsh with times": as_zsh_saves(stamped(ZSH, ": 1700000000:12;")),
    "fish": FISH,
}


@pytest.mark.parametrize("kind", HISTORIES)
def test_a_history_is_imported_once(hook, service, client, kind):
    assert "3 learned, 0 known already, 1 kept out as private" in hook.load(HISTORIES[kind])
    assert "0 learned, 3 known already" in hook.load(HISTORIES[kind])
    assert counts(client) == {"make": 2, "echo ś 日本": 1}
    assert client.successors("shell", "echo ś 日本") == {"make": 1}
    assert b"plum" not in service.stored()


def test_a_history_that_has_grown_adds_only_what_is_new(hook, client):
    hook.load("edit\nmake  \nedit\n")
    hook("learn", text="test")
    hook.load("edit\nmake  \nedit\ntest\nmake\nship\n")
    assert counts(client) == {"edit": 2, "make": 2, "test": 1, "ship": 1}
    assert client.successors("shell", "make") == {"edit": 1, "ship": 1}


def test_a_command_that_was_given_up_swallows_no_others(hook, client):
    hook.load("echo it's\n" + "ls\n" * 40 + "echo $((1 << 2)) # isn't\n"
              "#1700000000\nif true\n#1700000001\necho 'a\\'\nfi\n")
    assert counts(client)["ls"] == 40 and "echo 'a\\'" in counts(client)


def test_what_is_no_history_is_refused(hook, service, client):
    (service.folder / "wide").write_bytes("ls\npwd\n".encode("utf-16"))
    assert b"--encoding" in hook("import", service.folder / "wide", status=2).stderr
    assert b"missing" in hook("import", service.folder / "missing", status=2).stderr
    hook("import", "--encoding", "UTF-16", service.folder / "wide")
    assert counts(client) == {"ls": 1, "pwd": 1}


def test_a_new_command_is_completed_word_by_word(hook):
    hook.load("".join(f"grep -r word{n} --include '*.c' src\n" for n in range(9)))
    hook.load("vim docs/a.md\n")
    assert hook.suggest("grep -r unseen --in")[0] == "grep -r unseen --include '*.c' src"
    assert hook.suggest("cat do")[0] == "cat docs/a.md"
    assert hook.suggest("cat zz") == []


def test_a_habit_comes_before_a_new_command(hook):
    hook.load("".join(f"git add file{n}\n" for n in range(20)) + "make\ngit push\n" * 3)
    hook("learn", text="make")
    assert hook.suggest("git ")[0] == "git push"


def test_what_was_run_in_this_folder_comes_first(hook, service, client):
    folders = {"make test": service.folder / "code", "make html": service.folder / "private-docs"}
    for (command, folder), times in zip(folders.items(), (2, 6)):
        folder.mkdir()
        for _ in range(times):
            hook("learn", text=command, cwd=folder)
    service.kill()
    service.start()
    for command, folder in folders.items():
        assert hook.suggest("make", cwd=folder)[0] == command
        assert hook.suggest("time make ", cwd=folder)[0] == "time " + command
    assert b"private-docs" not in service.stored()


def test_a_secret_that_the_model_holds_is_not_offered_even_in_part(hook, client):
    client.create(model="shell", tokens="lines")
    client.observe(model="shell", symbols=["sshpass -p plumtree ssh host"] * 5 + ["ssh plain"])
    for typed in "", "ssh", "sshpass -p ", "mkdir -p ", "echo pl", "echo plum":
        assert "plumtree" not in "".join(hook.suggest(typed))
    assert hook.suggest("echo pl") == ["echo plain"]


@pytest.mark.parametrize("control", [b"\x1b[2J", b"\r", b"\n", b"\t", b"\0", b"\x7f", b"\x9b",
                                     "\x9b".encode(), "\u202e".encode()])
def test_no_control_character_is_offered(hook, client, control):
    client.create(model="shell", tokens="lines")
    client.observe(model="shell", symbols=[b"echo a" + control + b"b c"] * 3 + ["echo fine"])
    assert set(hook.suggest("echo ")) == {"echo fine"} and hook.suggest("cat a") == []


def test_forget_reaches_the_words_of_a_command(hook, service, client):
    hook.load("unlock plumtree now\nls\n")
    assert hook.suggest("echo plu") == ["echo plumtree now"]
    client.forget(model="shell", text="unlock plumtree now")
    hook("learn", text="date")  # which takes over its number
    assert hook.suggest("echo plu") == [] and b"plumtree" not in service.stored()


def test_more_lines_than_the_history_keeps(hook, client):
    hook.load("rare command\n" + "ls\n" * 20000)
    assert hook.suggest("echo comm") == ["echo command"]


def test_a_merged_model_keeps_the_places_of_both(client):
    for model, place in ("a", 1), ("b", 2):
        client.create(model=model, tokens="lines", states=0)
        client.observe(model=model, symbols=[f"make {model}"], place=place)
    client.merge(model="a", data=client.export(model="b")["data"])
    for model, place in ("a", 1), ("b", 2):
        assert client.suggest(model="a", place=place, k=1)["suggestions"] == [f"make {model}"]


def test_another_kind_of_model_is_refused(hook, client):
    assert hook.suggest("") == [] and client.list()["models"] == []
    client.create(model="shell", tokens="words")
    for action in ["learn"], ["suggest"], ["import", "-"]:
        assert b"need `lines`" in hook(*action, text="ls", status=2).stderr
    with pytest.raises(Refusal, match="lines"):
        client.suggest(model="shell")
