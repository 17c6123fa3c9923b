"""A real server, for the tests, the benchmarks and the README's pictures."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
_USUAL_COMMAND = (sys.executable, "-m", "ucl", "--no-browser", "--port")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(command=_USUAL_COMMAND, cwd=None, env=None, stderr=None, port=None, ready="/_stcore/health"):
    """Yields the address and the process of a dashboard on a loopback port, which `command` is followed by."""
    port = port or free_port()
    address = f"http://127.0.0.1:{port}"
    # A benchmark's uploads must not stay among the user's own.
    env = {"UCL_STATE_DIR": tempfile.mkdtemp()} | dict(env or os.environ)
    process = subprocess.Popen(
        [*command, str(port)], cwd=cwd or tempfile.gettempdir(), env=env, stdout=subprocess.DEVNULL, stderr=stderr
    )
    try:
        for _ in range(1200):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), urllib.request.urlopen(address + ready, timeout=5):
                break
            time.sleep(0.05)
        yield address, process
    finally:
        process.kill()
        process.wait()


def python_of_the_wheel():
    """CI installs a wheel outside the checkout, and names its command. Elsewhere, this is the tests' own Python."""
    command = os.environ.get("UCL_COMMAND")
    return str(Path(command).with_name("python")) if command else sys.executable
