"""Input that is compressed reads as the plain text does, and damage to it is an error."""
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import time

import pytest
from harness import NEXTSYM, run, table

rng = random.Random(1)
TEXT = "".join(f"w{rng.randrange(300)} w{rng.randrange(300)}\n" for _ in range(40_000)).encode()


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


PACKERS = pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, zstd],
                                  ids=["gzip", "xz", "zstd"])


def symbols(*arguments, **options):
    return run("tokenize", *arguments, **options).stdout


@PACKERS
def test_a_file_a_pipe_and_joined_files_read_as_the_text(tmp_path, pack):
    (tmp_path / "packed").write_bytes(pack(TEXT))
    plain = symbols(stdin=TEXT)
    assert symbols(tmp_path / "packed") == plain
    assert symbols(stdin=pack(TEXT)) == plain
    cuts = [0, 0, 10, 65_536, 65_536, 131_072, 131_077, len(TEXT), len(TEXT)]
    assert symbols(stdin=b"".join(pack(TEXT[a:b]) for a, b in zip(cuts, cuts[1:]))) == plain
    assert symbols(stdin=pack(b"")) == b""


def test_a_signature_inside_a_gzip_member_is_only_text():
    text = b"one \x1f\x8b\x08 two\n" * 50
    assert symbols("--tokens", "log",
                   stdin=gzip.compress(text, 0)) == symbols("--tokens", "log", stdin=text)


@PACKERS
def test_damage_is_an_error_that_names_the_file(tmp_path, pack):
    whole, path = pack(TEXT), tmp_path / "old.1"
    damaged = [whole[:size] for size in (6, 15, len(whole) // 2, len(whole) - 1)]
    for at in len(whole) // 3, len(whole) // 2, len(whole) - 6:
        flipped = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]
        damaged += [flipped, flipped + whole]
    for data in damaged:
        path.write_bytes(data)
        assert f"{path}: it is cut short or corrupt" in run("templates", path,
                                                            status=2).stderr.decode()


def test_a_lasting_model_learns_nothing_from_a_damaged_file(tmp_path):
    model = "-m", "m", "--state", tmp_path / "state"
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"disk mounted\n" * 50_000)[:-4])
    run("learn", *model, "--tokens", "log", stdin="service started\n")
    run("learn", *model, tmp_path / "cut.gz", status=2)
    assert len(table(run("templates", *model))) == 1


def test_an_encoding_applies_to_the_text_inside():
    assert symbols("--encoding", "UTF-16", stdin=gzip.compress(
        "été chaud\n".encode("utf-16"))) == symbols(stdin="été chaud\n")


def test_a_tar_archive_is_refused():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("app.log"))
    assert b"tar archive" in run("templates", stdin=packed.getvalue(), status=2).stderr


def test_a_signature_may_come_a_byte_at_a_time():
    packed = lzma.compress(b"a b\n")
    with subprocess.Popen([NEXTSYM, "tokenize"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0) as process:
        for byte in packed[:6]:
            process.stdin.write(bytes([byte]))
            time.sleep(.02)
        assert process.communicate(packed[6:])[0] == symbols(stdin="a b\n")


def test_text_that_starts_like_a_signature_is_text():
    assert [
        table(run("tokenize", "--tokens", "lines", stdin=text))[0][-1] for text in ("(", "P*M")
    ] == ["(", "P*M"]
