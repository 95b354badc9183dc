"""A program in a real pseudo-terminal, whose screen pyte emulates."""
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

import pyte
from harness import PATIENCE


def await_true(condition, explain=lambda: None):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up, explain()
        time.sleep(0.005)


class Console:
    def __init__(self, *arguments, rows=24, columns=80, env=None, **popen):
        self.master, self.slave = os.openpty()
        self.screen, self.output = pyte.Screen(columns, rows), b""
        self.stream = pyte.ByteStream(self.screen)
        self.resize(rows, columns)
        self.first_modes = self.modes()
        self.process = subprocess.Popen(
            list(map(str, arguments)), start_new_session=True,
            env={"PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C.UTF-8", **(env or {})},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **{"stdin": self.slave, "stdout": self.slave, "stderr": self.slave, **popen})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)
        os.close(self.slave)

    def modes(self):
        return termios.tcgetattr(self.slave)

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)

    def rows(self):
        """Those on the screen now, without blanks at the ends."""
        while select.select([self.master], [], [], 0)[0]:
            data = os.read(self.master, 1 << 16)
            self.output += data
            # pyte would print fish 4's keyboard modes, where a terminal obeys or ignores them.
            self.stream.feed(re.sub(rb"\x1b\[(=\du|>4;\dm)", b"", data))
        return "\n".join(row.rstrip() for row in self.screen.display).rstrip().split("\n")

    def cursor_row(self):
        rows = self.rows()
        return rows[self.screen.cursor.y] if self.screen.cursor.y < len(rows) else ""

    def until(self, condition):
        await_true(lambda: condition(self.rows()), lambda: "\n".join(self.rows()))

    def expect(self, text):
        self.until(lambda rows: any(text in row for row in rows))

    def finish(self):
        """Gives the exit status, having checked that the terminal is as it was."""
        self.until(lambda _: self.process.poll() is not None)
        self.rows()
        assert self.modes() == self.first_modes
        assert not self.screen.cursor.hidden
        return self.process.returncode
