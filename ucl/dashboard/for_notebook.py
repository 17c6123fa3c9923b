"""The process that `ucl.explore` starts. It reads the user's data and code from standard input, and serves them."""

import os
import pickle
import signal
import sys
import time

from ucl._runtime.process import end_with
from ucl.dashboard import admission
from ucl.dashboard.launch import serve
from ucl.dashboard.state import started_with, visitors
from ucl.dashboard.state.notebook_workspace import open_workspace

# The token in the address takes the place of Streamlit's own checks, which a notebook's frame or a proxy would fail.
_OPTIONS = ("--server.enableXsrfProtection=false", "--server.enableCORS=false", "--server.allowedHosts=*")
_SECONDS_TO_STOP = 3


def _stop_serving() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_STOP)


def main() -> None:
    owner, port = map(int, sys.argv[1:])
    end_with(owner, _stop_serving)
    # The token is not among the arguments, since every user of the machine can read those.
    token, data, content, code = pickle.load(sys.stdin.buffer)
    admission.require_token(token)
    started_with.offer(code, has_data=True)
    visitors.share(open_workspace(data, content)[0])
    serve("127.0.0.1", port, False, *_OPTIONS, f"--server.baseUrlPath={token}")


if __name__ == "__main__":
    main()
