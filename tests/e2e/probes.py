"""Ways to look at a running daemon from the outside."""
import contextlib
import select
import subprocess
import time

from harness import NEXTSYMD, PATIENCE


def wait_until(condition):
    """Gives the first true value of `condition()`."""
    give_up = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return value


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, bufsize=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(pipe):
    assert select.select([pipe], [], [], PATIENCE)[0]
    return pipe.readline()


def failed_start(arguments, **options):
    """What a daemon that must not start has to say."""
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode > 0
    return done.stderr


@contextlib.contextmanager
def traced(service, *options):
    """Attaches strace to the daemon, its threads and its children for a while."""
    command = ["strace", "-f", "-o", "/dev/null", "-p", str(service.process.pid), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as tracer:
        try:
            assert b"attached" in tracer.stderr.readline()
            yield
        finally:
            tracer.kill()


def sanitized():
    return b"san_init" in NEXTSYMD.read_bytes()
