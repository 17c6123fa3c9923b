"""Debian's Firefox, which Playwright can't drive, through its own Marionette protocol."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

# Marionette would otherwise turn off the separation of files that the test is about.
_PREFERENCES = {"remote.prefs.recommended": False, "security.fileuri.strict_origin_policy": True, "marionette.port": 0}


def _until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.1)
    return found


class Tab:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self._send("WebDriver:NewSession")

    def _receive(self):
        return json.loads(self._stream.read(int(b"".join(iter(lambda: self._stream.read(1), b":")))))

    def _send(self, command, **arguments):
        message = json.dumps([0, 1, command, arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def run(self, script):
        return self._send("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def wait_for(self, expression):
        _until(lambda: self.run(f"return Boolean({expression})"))

    def open(self, path, until):
        self._send("WebDriver:Navigate", url=path.as_uri())
        self.wait_for(until)


@contextmanager
def firefox_at(program, profile):
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
    )
    command = [program, "--headless", "--marionette", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = _until(
                lambda: (profile / "MarionetteActivePort").exists() and (profile / "MarionetteActivePort").read_text()
            )
            with socket.create_connection(("127.0.0.1", int(port)), timeout=90) as connection:
                yield Tab(connection.makefile("rwb"))
        finally:
            process.terminate()
