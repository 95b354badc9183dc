import tempfile
from pathlib import Path

import pytest
from harness import Service


@pytest.fixture
def service():
    """A daemon that is not yet started."""
    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory(prefix="nextsym-") as folder:
        service = Service(Path(folder))
        yield service
        service.disconnect()
        if service.process and service.process.poll() is None:
            service.stop()


@pytest.fixture
def client(service):
    """A connection to a running daemon."""
    return service.start()
