"""These tests load the package, so they run apart: a sanitizer's runtime must be preloaded."""
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import BUILD, Service  # noqa: E402

sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture
def service():
    """A running daemon, whose direct socket is `service.direct`."""
    with tempfile.TemporaryDirectory(prefix="nextsym-") as folder:
        service = Service(Path(folder))
        service.direct = f"unix://{folder}/direct"
        service.start("--listen", service.direct)
        yield service
        service.stop()


@pytest.fixture(params=["embedded", "direct", "zeromq"])
def db(request):
    import nextsym
    service = request.param != "embedded" and request.getfixturevalue("service")
    endpoint = service and (service.direct if request.param == "direct" else service.endpoint)
    with nextsym.connect(endpoint or "embedded:") as connection:
        yield connection
