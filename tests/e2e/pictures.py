"""Draws docs/pictures from the real programs, each in a pseudo-terminal."""
import html
import itertools
import re
import subprocess
import time
from pathlib import Path

import pyte
from console import Console
from guides import clone
from harness import BUILD, NEXTSYM, ROOT

ROWS, COLUMNS = 40, 112
CELL_WIDTH, CELL_HEIGHT, MARGIN = 7.8, 18, 14
TEXT, DIM, BACKGROUND = "#dde1e6", "#8b949e", "#16191f"
COLOURS = {"default": TEXT, "red": "#ff7b72", "green": "#7ee787", "brown": "#e3b341",
           "blue": "#79c0ff", "magenta": "#d2a8ff", "cyan": "#76e3ea"}
SHELLS = {"bash": ["bash", "--norc", "-i"], "zsh": ["zsh", "-f", "-i"]}


def at_prompt(rows):
    return rows[-1] == "$"


def enter(console, command):
    """Types it, and waits for the next prompt."""
    before = len(console.rows())
    console.press(f"{command}\r")
    console.until(lambda rows: len(rows) > before and at_prompt(rows))


def watch(console, _):
    enter(console, "nextsym watch --since 12:00 examples/logs/shop.log")


def diff(console, _):
    enter(console, "nextsym diff --at 14:05 --window 10m examples/logs/shop.log")


def top(console, environment):
    """Three models learn side by side, and the shop's log runs into its outage."""
    licences = Path("/usr/share/common-licenses")
    feeds = {"watch -m shop": (ROOT / "examples/logs/shop.log").read_text().splitlines()[:1750],
             "learn -m prose --tokens words": (licences / "GPL-3").read_text().splitlines(),
             "learn -m keys --tokens chars": (licences / "MPL-2.0").read_text().splitlines()}
    programs = [subprocess.Popen([NEXTSYM, *command.split()], env=environment, text=True, bufsize=1,
                                 stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL) for command in feeds]
    console.press("nextsym top --interval 0.5\r")
    steps = 160
    for step in range(steps):
        for program, lines in zip(programs, feeds.values()):
            for line in lines[step * len(lines) // steps:(step + 1) * len(lines) // steps]:
                print(line, file=program.stdin)
        time.sleep(0.1)
        console.rows()
    for program in programs:
        program.communicate()


def shell(console, _):
    """Grey text in zsh."""
    enter(console, "source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh")
    enter(console, "nextsym hook import examples/shell/history")
    enter(console, 'eval "$(nextsym init zsh)"')
    console.press("docker compose l")
    console.expect("$ docker compose logs -f")


REPEATABLE = [watch, diff]
SCENES = [*REPEATABLE, top, shell]


def screen_of(output):
    """pyte has no dim text, so that becomes italic, which the programs do not use."""
    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.ByteStream(screen).feed(output.replace(b"\x1b[2m", b"\x1b[3m"))
    return screen


def style_of(cell):
    colour = DIM if cell.italics else COLOURS.get(cell.fg, DIM)
    return f'fill="{colour}"' + ' font-weight="bold"' * (cell.bold and colour != DIM)


def row_elements(cells, y):
    """Each run of text is given its width, so that the columns line up in any font."""
    column = 0
    for style, run in itertools.groupby(cells, style_of):
        text = "".join(cell.data for cell in run)
        for part in re.finditer(r"[▁-█]|[^\s▁-█]+(?: [^\s▁-█]+)*", text):
            x, width = MARGIN + (column + part.start()) * CELL_WIDTH, len(part[0]) * CELL_WIDTH
            if "▁" <= part[0] <= "█":
                height = (ord(part[0]) - ord("▁") + 1) * 1.75
                yield (f'<rect x="{x:g}" y="{y + 2 - height:g}" width="{width:g}" '
                       f'height="{height:g}" {style.split()[0]}/>')
            else:
                yield (f'<text x="{x:g}" y="{y}" textLength="{width:g}" {style}>'
                       f'{html.escape(part[0], quote=False)}</text>')
        column += len(text)


def svg(screen):
    rows = [y for y, text in enumerate(screen.display) if text.strip() not in ("", "$")]
    width = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN
    height = (rows[-1] + 1) * CELL_HEIGHT + 2 * MARGIN
    lines = ["".join(row_elements([screen.buffer[y][x] for x in range(COLUMNS)],
                                  MARGIN + y * CELL_HEIGHT + 13)) for y in rows]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="13" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f'<rect width="100%" height="100%" rx="6" fill="{BACKGROUND}"/>', *lines, "</svg>\n"])


def draw(scene):
    with clone() as (folder, environment):
        environment.update(PS1="$ ", PATH=f"{BUILD}/bin:{environment['PATH']}",
                           TERM="xterm-256color", XDG_RUNTIME_DIR=folder)
        with Console(*SHELLS["zsh" if scene is shell else "bash"], rows=ROWS, columns=COLUMNS,
                     cwd=folder, env=environment) as console:
            console.until(at_prompt)
            scene(console, environment)
            return svg(screen_of(console.output))


if __name__ == "__main__":
    for each in SCENES:
        (ROOT / f"docs/pictures/{each.__name__}.svg").write_text(draw(each))
