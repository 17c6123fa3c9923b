"""The process that `ucl.explore` starts. It reads the user's data and code from standard input, and serves them."""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from ucl.dashboard.launch import serve
from ucl.dashboard.state import started_with, visitors
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.storage.database import digest_of
from ucl.dashboard.state.storage.memory import Memory
from ucl.dashboard.state.workspace import Workspace
from ucl.panels.own_data.resolving import brought_review, upload_key

# A notebook's frame is of another site than the server, so the browser withholds the cookie that Streamlit's check of
# uploads needs. `OwnPagesOnly` still refuses every request from another site's page.
_OPTIONS = ("--server.enableXsrfProtection=false", "--server.baseUrlPath=")
_SECONDS_TO_STOP = 3


def _end_with(owner: psutil.Process) -> None:
    with suppress(psutil.Error):
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(0)


def main() -> None:
    owner, port = map(int, sys.argv[1:])
    threading.Thread(target=_end_with, args=(psutil.Process(owner),), daemon=True).start()
    data, content, code = pickle.load(sys.stdin.buffer)
    workspace, options = Workspace(Memory()), data.reading.options.as_arguments() if data.reading else {}
    upload = Upload(data.name, digest_of(content), options, workspace.store.file, data=data)
    workspace.add_upload(upload, content, upload_key(upload, data), brought_review(data))
    started_with.offer(code, has_data=True)
    visitors.share(workspace)
    serve("127.0.0.1", port, False, *_OPTIONS)


if __name__ == "__main__":
    main()
