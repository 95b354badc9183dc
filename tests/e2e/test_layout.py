"""scripts/check-layout, on small projects that break one rule each."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "scripts/check-layout"
pytestmark = pytest.mark.skipif(not shutil.which("git") and not os.environ.get("CI"),
                                reason="git is missing")


def calling(name, callee):
    return f"void {callee}(void);\nvoid {name}(void) {{ {callee}(); }}\n"


def check(root, files):
    (root / "build").mkdir()
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run("git init -q && git add .", shell=True, cwd=root, check=True)
    entries = [{"directory": str(root), "file": name, "command": f"cc -I. -o build/{i}.o -c {name}"}
               for i, name in enumerate(files) if name.endswith(".c")]
    for entry in entries:
        subprocess.run(entry["command"].split(), cwd=root, check=True)
    (root / "build/compile_commands.json").write_text(json.dumps(entries))
    return subprocess.run([CHECK], cwd=root, capture_output=True, text=True)


def test_a_pair_in_one_folder_may_use_each_other(tmp_path):
    done = check(tmp_path, {"a/x.c": calling("x", "y"), "a/y.c": calling("y", "x"), "a/x.h": "",
                            "b/z.c": '#include "a/x.h"\n' + calling("z", "x")})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("files, words", [
    ({"a/x.h": "", "b/x.h": ""}, "share a name: a/x.h, b/x.h"),
    ({"a/x.h": "", "a/x.c": '#include "x.h"\n'}, 'a/x.c: include "x.h"'),
    ({"a/b/x.h": "", "a/y.c": '#include "b/x.h"\n'}, 'a/y.c: include "b/x.h"'),
    ({"a/x.c": calling("x", "y"), "b/y.c": calling("y", "x")}, "2 files depend"),
    ({"a/x.h": "", "a/x.c": '#include "b/y.h"\n', "b/y.h": '#include "a/x.h"\n'}, "2 files depend"),
    ({"a/x.h": "", "a/x.c": calling("x", "y"), "a/y.c": calling("y", "z"),
      "a/z.c": '#include "a/x.h"\nvoid z(void) {}\n'}, "3 files depend"),
])
def test_each_rule_can_fail(tmp_path, files, words):
    done = check(tmp_path, files)
    assert done.returncode == 1 and words in done.stdout
