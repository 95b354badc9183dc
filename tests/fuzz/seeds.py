#!/usr/bin/python3
"""Usage: seeds.py FOLDER

Writes first inputs for each fuzzer into FOLDER/NAME, from a real daemon's files, and the words of
the protocol into FOLDER/words.
"""
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

import msgpack

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "formats"))
from make import MODELS, Service, before_snapshot, questions, sample  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
TEXTS = [
    "\ufeffDr. Who\u2019s cafe\u0301 costs $3.50.\r\nIt\u00a0is\nopen!\r\r\u65e5\u672c\u8a9e "
    "\U0001f1eb\U0001f1f7 \u1112\u1161\u11ab",
    'Jan  5 10:00:01 host sshd[12]: \x1b[31mFailed\x1b[0m for root from 10.0.0.1 port 22\n',
    '{"MESSAGE":[104,105],"_HOSTNAME":"h","a":{"b":"\\u00e9\\n"},"__REALTIME_TIMESTAMP":"17"}\n',
    'ts=2024-01-02T03:04:05.678Z level=error msg="it \\"broke\\"" exit=3 id=0xdeadbeef\n',
    '10.0.0.1 - - [02/Jan/2024:03:04:05 +0000] "GET /a/1?b=c HTTP/1.1" 404 12 "-" "curl/8"\n',
    '2024-01-02 03:04:05,678 ERROR [main] a.B: no\njava.io.IOException: x\n\tat a.B.c(B.java:1)\n'
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1\n',
]
QUESTIONS = [
    dict(op="predict", stream="open", k=3, prefix="c"), dict(op="predict", context=["h"], steps=3),
    dict(op="generate", length=9, seed=1, temperature=0.5, join=True), dict(op="templates"),
    dict(op="decode", symbols=["h", None, "t"], best=2, posterior=True), dict(op="chain", edges=3),
    dict(op="fit", sequences=[["h", "t"]], iterations=2), dict(op="forget", text="cat sat"),
    dict(op="observe", stream="open", text="h c", learn=False, erase=1, predict=2, totals=True),
    dict(op="expect", symbols=["h", "t", "h"], lengths=msgpack.ExtType(1, b"\2\1"), packed=True),
    dict(op="decode", symbols=msgpack.ExtType(2, b"\1\0\2\0"), lengths=[1, 1], packed=True),
    dict(op="observe", values=msgpack.ExtType(9, b"\2\0\0\0" + bytes(32))),
    dict(op="release", stream="open", producer="p"), dict(op="export", format="arpa"),
]


def pieces(*parts):
    return b"".join(len(part).to_bytes(2, "little") + part for part in parts if len(part) < 1 << 16)


def records(file):
    rest = file.read_bytes()[40:]
    while rest:
        size = int.from_bytes(rest[:5], "little")
        yield rest[16:16 + size]
        rest = rest[16 + size:]


def model_seeds(model, service):
    """Gives (fuzzer, input) for one kind of model."""
    chance = random.Random(1)
    lessons = [each for each in before_snapshot(chance)
               if each["model"] == model and each["op"] != "forget"][:5]
    asked = [each for each, _ in questions(chance) if each["model"] == model]
    for question in asked + [dict(each, model=model) for each in QUESTIONS]:
        yield "requests", pieces(*map(msgpack.packb, [*lessons[:3], question]))
    whole = msgpack.packb(lessons[0])
    yield "requests", pieces(msgpack.packb(
        dict(op="upload", transfer="t", size=len(whole), offset=0, data=whole)))

    client = service.start()
    for lesson in lessons:
        client.call(**lesson)
    yield "log", pieces(*records(service.state / "log-000001"))
    yield "import", client.export(model=model)["data"][:-8]
    client.create(model="dropped")
    client.drop(model="dropped")  # which takes a snapshot
    client.observe(model=model, **sample(model, chance))
    service.kill()
    files = sorted(service.state.glob("*-*"), reverse=True)
    yield from (("snapshot", part) for file in files[:-1] for part in records(file))
    yield "folder", pieces(*(file.read_bytes() for file in files))
    shutil.rmtree(service.state)


def all_seeds():
    yield "frames", pieces(b"\0\0\0\2ab\0\0", b"\0\3a", b"bc\0\0\2\0" + bytes(512))
    for kind in range(6):
        yield from (("tokenizers", bytes([kind, 6]) + text.encode()) for text in TEXTS)
    for file in (ROOT / "tests/formats").glob("*/snapshot-*"):
        yield from (("snapshot", part) for part in records(file))
    with tempfile.TemporaryDirectory(prefix="nextsym-") as scratch:
        for model in MODELS:
            yield from model_seeds(model, Service(Path(scratch)))


def main(folder):
    for number, (fuzzer, seed) in enumerate(all_seeds()):
        (folder / fuzzer).mkdir(parents=True, exist_ok=True)
        (folder / fuzzer / f"seed-{number}").write_bytes(seed)
    table = "".join((ROOT / "proto/table" / name).read_text() for name in ("fields.h", "ops.h"))
    words = map(msgpack.packb, sorted(set(re.findall(r"X\((\w+)", table))))
    (folder / "words").write_text("".join(
        '"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in words))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
