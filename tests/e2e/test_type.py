"""`nextsym type`, in a pseudo-terminal."""
import signal
import subprocess

import pytest
from console import Console, await_true
from harness import NEXTSYM, run

BACKSPACE, DOWN, CTRL_C, CTRL_D, CTRL_U, CTRL_W = "\x7f", "\x1b[B", "\x03", "\x04", "\x15", "\x17"
LEFT, RIGHT, HOME, END, DELETE = "\x1b[D", "\x1b[C", "\x1b[H", "\x1b[F", "\x1b[3~"


@pytest.fixture
def typist(service, client):
    """Starts `type` on the model "m", which knows a little."""
    def start(*options, tokens="words", text="the cat, sir.\n\n" * 3 + "the cow\n\nthe dog", **how):
        client.create(model="m", tokens=tokens)
        client.observe(model="m", text=text)
        console = Console(NEXTSYM, "type", "-m", "m", "--connect", service.endpoint, *options,
                          **{"stdout": subprocess.PIPE, **how})
        console.expect("Tab accepts")
        return console
    return start


def suggestions(rows):
    return [row[2:] for row in rows if row[:2] in ("> ", "  ")]


def typed(console, keys):
    console.press(keys + CTRL_D)
    assert console.finish() == 0
    return console.process.stdout.read().decode()


def test_suggestions_follow_each_key(typist):
    with typist() as console:
        for keys, line, best in [("the ", "the", "cat"), ("d", "the d", "dog"),
                                 (BACKSPACE + "co", "the co", "cow")]:
            console.press(keys)
            console.until(lambda rows: rows[0] == line and suggestions(rows)[:1] == [best])
        assert typed(console, "\tjumps") == "the cow jumps\n"
        assert console.rows() == ["the cow jumps"]


@pytest.mark.parametrize("keys, text", [
    ("\t\t\t\t\t", "the cat, sir."),
    ("the c" + DOWN + "\t!", "the cow!"),
    ("\t cat,\t", "the cat, sir"),
    ("xyz\t\x1b[1;5C\x1bOP", "xyz"),
    ("one two" + CTRL_W + "six\rgone" + CTRL_U + BACKSPACE + "ten", "one six\nten"),
    ("кот猫e\u0301" + 2 * BACKSPACE + "ы 🙂", "коты 🙂"),
    ("\x1b[200~the\tc\x1b[201~\t", "the\tcat"),
    ("ac" + LEFT + "b" + RIGHT + RIGHT + "d" + HOME + LEFT + "<" + END + ">", "<abcd>"),
    ("b\x1b[1~a\x1b[4~c\x1bOH<\x1bOF>\x1b[7~(\x1b[8~)\x01[\x05]", "[(<abc>)]"),
    ("xe\u0301猫y" + HOME + RIGHT + 2 * DELETE + END + DELETE, "xy"),
    ("one two six" + 4 * LEFT + CTRL_W + "ten\rnext", "one ten six\nnext"),
    ("one two" + 3 * LEFT + CTRL_U + "six", "six"),
    ("the ran" + 4 * LEFT + " d\t" + "then ", "the dog then ran"),
    ("the d." + LEFT + "\t", "the dog."),
])
def test_editing(typist, keys, text):
    with typist() as console:
        assert typed(console, keys) == text + "\n"


@pytest.mark.parametrize("keys, text", [
    ("ali\t", "Alice"), ("Gov\t", "Government"), ("GOV\t", "GOVERNMENT"),
    ("the Goverm\t.", "the Government."), ("Ecl\t", "Éclair"), ("E\u0301CX\t", "ÉCLAIR"),
    ("don’\t", "don't"),
])
def test_a_loose_suggestion_keeps_the_capital_that_was_typed(typist, keys, text):
    with typist(text="Alice saw the government. I don't want an éclair.") as console:
        assert typed(console, keys) == text + "\n"


def test_a_word_in_two_cases_is_offered_once(typist):
    with typist(text="Then they left, and then we did.") as console:
        console.press("The")
        console.until(lambda rows: rows[0] == "The" and suggestions(rows) == ["Then", "They"])


def test_the_cursor_is_shown_where_it_is_even_in_a_line_taller_than_the_screen(typist):
    with typist(rows=4, columns=20) as console:
        console.press("猫b" + LEFT)
        console.until(lambda rows: rows[0] == "猫b" and console.screen.cursor.x == 2)
        console.press(END + "z" * 200 + HOME + "a")
        console.until(lambda rows: rows[0].startswith("a猫b") and console.screen.cursor.x == 1)
        assert console.screen.cursor.y == 0


def test_an_edit_further_back_is_learned_and_the_rest_is_not_learned_twice(typist, client):
    with typist() as console:
        keys = "red fix runs far away" + HOME + END + 16 * LEFT + DELETE + "o" + END + " now"
        assert typed(console, keys) == "red fox runs far away now\n"
    for word in "red", "fox", "runs", "far", "away", "now":
        assert client.counts(model="m", symbol=word)["count"] == 1


def test_a_character_may_come_in_pieces_and_junk_is_dropped(typist):
    with typist() as console:
        console.press(b"a\xe9b\x80\xd1")
        console.expect("ab")
        console.press(b"\x8f")
        assert typed(console, "") == "abя\n"


def test_a_word_is_learned_while_typing_and_a_mended_slip_is_not(typist, client):
    with typist() as console:
        console.press("a zebar " + 3 * BACKSPACE + "ra z")
        console.until(lambda rows: suggestions(rows) == ["zebra"])
        typed(console, "\t\rnew paragraph")
    assert client.successors("m", "a") == {"zebra": 1}
    assert client.successors("m", "zebra") == {"zebra": 1}
    assert client.successors("m", "new") == {"paragraph": 1}
    assert client.info(model="m")["streams"] == 0


def test_erased_words_lead_nowhere(typist, client):
    with typist() as console:
        assert typed(console, "red fix j" + 4 * BACKSPACE + "ox runs") == "red fox runs\n"
    assert client.successors("m", "fix") == {} and client.successors("m", "fox") == {"runs": 1}


def test_no_learn(typist, client):
    with typist("--no-learn") as console:
        before = client.info(model="m")["observed"]
        assert typed(console, "a b c" + 4 * BACKSPACE + " d\rthe d\t") == "a d\nthe dog\n"
    assert client.info(model="m")["observed"] == before


@pytest.mark.parametrize("tokens, keys", [("lines", "git c\t"), ("chars", "git c" + 5 * "\t"),
                                          ("symbols", "g\t\t")])
def test_other_tokenizers(typist, tokens, keys):
    with typist(tokens=tokens, text="git commit\n" * 3) as console:
        assert typed(console, keys) == "git commit\n"


def test_long_lines_wrap_and_symbols_stay_text(typist):
    with typist("-k", 1, tokens="symbols", text="x\x1b]0;title\x07", rows=6, columns=20) as console:
        console.press("猫" * 12 + " x")
        console.until(lambda rows: rows[:2] == ["猫" * 9, "猫" * 3 + " x"] and len(rows) == 3)
        assert suggestions(console.rows()) == ["x\\x1b]0;title\\x07"] and console.screen.title == ""
        assert (console.screen.cursor.y, console.screen.cursor.x) == (1, 8)
        console.press("y" * 300 + CTRL_U + "ok")
        console.until(lambda rows: rows == ["ok"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_restores_the_terminal(typist, client, number):
    with typist() as console:
        console.press("last words")
        console.expect("last words")
        console.process.send_signal(number)
        assert console.finish() == -number
        if number != signal.SIGUSR1:
            assert console.process.stdout.read() == b"last words\n"
            assert client.successors("m", "last") == {"words": 1}


def test_ctrl_c_keeps_the_text_but_does_not_learn_the_last_word(typist, client):
    with typist() as console:
        console.press("my secret")
        console.expect("my secret")
        console.press(CTRL_C)
        assert console.finish() == -signal.SIGINT
        assert console.process.stdout.read() == b"my secret\n"
    assert client.counts(model="m", symbol="my") == {"ok": True, "count": 1, "next": []}


def test_an_error_restores_the_terminal_and_keeps_the_text(typist, client):
    with typist() as console:
        client.drop(model="m")
        console.press("k")
        assert console.finish() == 2
        assert console.process.stdout.read() == b"k\n"


def test_ctrl_z_hands_the_terminal_back_for_a_while():
    with Console("sh", "-i", env={"PS1": "$ "}) as console:
        console.press(f"{NEXTSYM} type\r")
        console.expect("Tab accepts")
        console.press("\x1a")
        console.expect("Stopped")
        assert console.modes() == console.first_modes
        console.press("fg\r")
        await_true(lambda: console.modes() != console.first_modes)
        console.press("zebra z")
        console.until(lambda rows: suggestions(rows) == ["zebra"])
        console.press(CTRL_D + "exit\r")
        assert console.finish() == 0


def test_without_a_terminal():
    assert b"nextsym learn" in run("type", status=2).stderr
