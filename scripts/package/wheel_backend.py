"""What pip calls to build the Python package (PEP 517). It downloads nothing.

CMake does the work: in a temporary folder, or in $NEXTSYM_BUILD to reuse a build.
"""
from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"project\(nextsym VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"nextsym-{VERSION}"
TAG = "cp39-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
METADATA = f"""\
Metadata-Version: 2.1
Name: nextsym
Version: {VERSION}
Summary: Online n-gram and hidden Markov models, with stand-ins for hmmlearn's
Requires-Python: >=3.9
Provides-Extra: numpy
Requires-Dist: numpy>=1.21; extra == "numpy"
Description-Content-Type: text/markdown

{(ROOT / "docs/python.md").read_text(encoding="utf-8")}"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: nextsym\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def built_files(build: Path) -> dict[str, bytes]:
    """The package, with the engine itself in place of the link to it."""
    headers = Path(sysconfig.get_path("include"))
    own = [f"-DNEXTSYM_PYTHON_HEADERS={headers}"] if (headers / "Python.h").exists() else []
    try:
        if not (build / "CMakeCache.txt").exists():
            subprocess.check_call(["cmake", "-S", str(ROOT), "-B", str(build),
                                   "-DBUILD_TESTING=OFF", "-DNEXTSYM_BRIDGE=OFF", *own])
        subprocess.check_call(["cmake", "--build", str(build), "--target", "nextsym-python",
                               "--parallel", str(len(os.sched_getaffinity(0)))])
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"nextsym: {error}\nThe build needs the `build` packages of "
                         "scripts/packages.txt, which `scripts/setup build` installs.")
    sources, package = ROOT / "client/python/nextsym", build / "python/nextsym"
    files = {path.relative_to(sources): path for pattern in ("*.py", "*.pyi", "py.typed")
             for path in sources.rglob(pattern)}
    for name in "_native.abi3.so", f"libnextsym-engine-{VERSION}.so":
        files[Path(name)] = package / name
    return {f"nextsym/{name}": path.read_bytes() for name, path in sorted(files.items())}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        files = built_files(ROOT / os.environ.get("NEXTSYM_BUILD", folder))
    about = f"{NAME}.dist-info"
    files.update({f"{about}/METADATA": METADATA.encode(), f"{about}/WHEEL": WHEEL.encode(),
                  f"{about}/LICENSE": (ROOT / "LICENSE").read_bytes()})
    notice = Path("/usr/share/doc/liblapack-dev/copyright")  # LAPACK is linked in
    if notice.exists():
        files[f"{about}/LICENSE.lapack"] = notice.read_bytes()
    record = "".join(record_line(*item) for item in files.items()) + f"{about}/RECORD,,\n"
    path = Path(wheel_directory, f"{NAME}-{TAG}.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in {**files, f"{about}/RECORD": record.encode()}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path.name


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"{NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA, encoding="utf-8")
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The committed tree."""
    path = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    with tempfile.TemporaryDirectory() as folder:
        about = Path(folder, "PKG-INFO")
        about.write_text(METADATA, encoding="utf-8")
        subprocess.check_call(["git", "-C", str(ROOT), "archive", f"--prefix={NAME}/",
                               f"--add-file={about}", f"--output={path}", "HEAD"])
    return path.name
