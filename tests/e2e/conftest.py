import signal
import tempfile
from pathlib import Path

import pytest
from harness import Service

# A background job ignores SIGINT and SIGQUIT, and nohup ignores SIGHUP. The programs under test
# would inherit that, but they do not inherit a handler, which shields this process just as well.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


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
