import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from tests.datasets.test_arrays import FORMS
from ucl.datasets import load_dataset, make_partial

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def require(condition, reason):
    """Skip where something optional is absent, but never in CI."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def chromium():
    # The shell is Chromium without its windows, which take a sixth of the browser tests' time.
    found = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
    path = os.environ.get("UCL_CHROMIUM") or next(found, None)
    require(path, "no chromium on PATH or in UCL_CHROMIUM")
    return path


@pytest.fixture
def kaleido(chromium, monkeypatch):
    require(find_spec("kaleido"), "the extra “figures” is not installed")
    monkeypatch.setenv("BROWSER_PATH", chromium)


@pytest.fixture
def compile_latex(tmp_path):
    """Fails unless pdflatex sets the tables, within one column of a two-column paper."""
    require(shutil.which("pdflatex"), "no pdflatex on PATH")

    def compile_tables(*tables):
        preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\parindent=0pt\begin{document}"
        (tmp_path / "tables.tex").write_text("\n\n".join([preamble, *tables, r"\end{document}"]), encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "tables.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0 and r"Overfull \hbox" not in run.stdout, run.stdout[-1500:]

    return compile_tables


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test reads or writes the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UCL_DATA_DIR", str(SHARED / "datasets" if SHARED.is_dir() else tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # The sliders' curves would take half of the browser tests' time. test_starting.py turns them on.
        patch.setenv("UCL_CURVES", "0")
        patch.setenv("UCL_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def lost(shared):
    return load_dataset("lost", download=False)


@pytest.fixture(scope="session")
def glass():
    return load_dataset("glass")


@pytest.fixture(scope="session")
def blobs():
    """X, candidates and y of three well-separated classes."""
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 4)) + 6 * np.eye(4)[y]
    return X, make_partial(y), y


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The address of a loopback server that has one file, with an empty data folder."""
    (tmp_path / "file.mat").write_bytes(FORMS["version 7"])
    monkeypatch.setenv("UCL_DATA_DIR", str(tmp_path / "data"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
