#!/usr/bin/python3
"""How well the shell hook suggests, through `nextsym hook`, beside the latest matching line.

`keys` types the last commands of a file, having imported the others. A key types a character, or
takes the first suggestion or its next word. `repeats` runs a simulated history, in which a user
goes through routines in several folders, and ranks each command that was run before.
"""
import argparse
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

TYPED_LENGTHS = (0, 2, 8)


class Hook:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder, self.stream = program.resolve(), folder, "first"
        self.endpoint = f"ipc://{folder}/socket"

    def run(self, *arguments: str | Path, text: str = "") -> list[str]:
        return subprocess.run(
            [self.program, "hook", "-m", "shell", "--connect", self.endpoint, "--stream",
             self.stream, *arguments], input=text, cwd=self.folder, check=True, text=True,
            stdout=subprocess.PIPE).stdout.split("\n")[:-1]

    def first(self, typed: str) -> str:
        return next(iter(self.run("suggest", text=typed)), "")


def count_keys(command: str, suggest: Callable[[str], str]) -> int:
    keys, at = 0, 0
    while at < len(command):
        keys += 1
        offer = suggest(command[:at])
        if offer == command:
            break
        word = re.match(r" *[^ ]+", offer[at:])
        at += len(word[0]) if word and command.startswith(offer[:at] + word[0]) else 1
    return keys


def latest_match(history: list[str], typed: str) -> str:
    return next((line for line in reversed(history) if line.startswith(typed)), "")


def measure_keys(hook: Hook, commands: list[str], tested: int) -> None:
    history, ours, latest = commands[:-tested], 0, 0
    (hook.folder / "history").write_text("\n".join(history) + "\n")
    hook.run("import", "history")
    for command in commands[-tested:]:
        ours += count_keys(command, hook.first)
        latest += count_keys(command, lambda typed: latest_match(history, typed))
        hook.run("learn", text=command)
        history.append(command)
    size = len("".join(commands[-tested:]))
    print(f"keys saved\t{1 - ours / size:.1%}\tlatest match\t{1 - latest / size:.1%}"
          f"\tratio\t{(size - ours) / (size - latest):.2f}")


def simulate(commands: list[str], folders: int, rng: random.Random) -> Iterator[tuple[int, str]]:
    """Each folder has routines of its own, and all share a few commands. Some are run just once."""
    unused = rng.sample(commands, len(commands))
    shared = [unused.pop() for _ in range(10)]
    routines: list[list[list[str]]] = [[] for _ in range(folders)]
    folder = 0
    while len(unused) > 10:
        if rng.random() < 0.15:
            folder = rng.randrange(folders)
        if not routines[folder] or rng.random() < 0.15:
            routine = [unused.pop() for _ in range(rng.randint(1, 4))]
        else:
            routine = rng.choice(routines[folder][-rng.choice((5, 200)):])
        routines[folder].append(routine)
        for command in routine:
            if rng.random() < 0.3:
                yield folder, rng.choice(shared) if rng.random() < 0.5 else unused.pop()
            if rng.random() < 0.9:
                yield folder, command


def measure_repeats(hook: Hook, commands: list[str], tested: int, folders: int, seed: int) -> None:
    root, history = hook.folder, list[str]()
    ranks: dict[int, list[tuple[int, bool]]] = {length: [] for length in TYPED_LENGTHS}
    for number, (folder, command) in zip(range(2 * tested),
                                         simulate(commands, folders, random.Random(seed))):
        hook.folder, hook.stream = root / str(folder), f"shell-{number // 100}"
        hook.folder.mkdir(exist_ok=True)
        for length in TYPED_LENGTHS:
            if number >= tested and command in history and length < len(command):
                offers = hook.run("suggest", text=command[:length])
                ranks[length].append((offers.index(command) if command in offers else 10,
                                      latest_match(history, command[:length]) == command))
        hook.run("learn", text=command)
        history.append(command)
    print("typed\tfirst\tin three\tin ten\tlatest match")
    for length, found in ranks.items():
        shares = [sum(rank < top for rank, _ in found) / len(found) for top in (1, 3, 10)]
        shares.append(sum(latest for _, latest in found) / len(found))
        print(length, *(f"{share:.1%}" for share in shares), sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["keys", "repeats"])
    parser.add_argument("commands", type=Path, help="a command on each line")
    parser.add_argument("--tested", type=int, default=500, help="how many commands to type")
    parser.add_argument("--folders", type=int, default=5, help="in the simulated history")
    parser.add_argument("--seed", type=int, default=1, help="of the simulated history")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    options = parser.parse_args()
    commands = options.commands.read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        hook = Hook(options.bin / "nextsym", Path(folder))
        with subprocess.Popen([options.bin / "nextsymd", "--listen", hook.endpoint, "--state",
                               f"{folder}/state"], stderr=subprocess.DEVNULL) as daemon:
            try:
                if options.measure == "keys":
                    measure_keys(hook, commands, options.tested)
                else:
                    measure_repeats(hook, commands, options.tested, options.folders, options.seed)
            finally:
                daemon.terminate()


if __name__ == "__main__":
    main()
