import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from nbclient import NotebookClient

import ucl
from tests.dashboard.client import fresh_load
from tests.dashboard.server import ROOT, python_of_the_wheel
from tests.dashboard.test_origins import UPGRADE, ask
from ucl._exploring import _as_upload
from ucl.dashboard.state.notebook_workspace import open_workspace
from ucl.datasets import load_dataset
from ucl.panels.own_data.resolving import upload_key

IRIS = load_dataset("iris")
FRAME = pd.DataFrame(IRIS.X, columns=list("abcd")).assign(kind=np.array(["<b>x</b>", "owl", "hawk"])[IRIS.y])


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def wait_until_stopped(url):
    for _ in range(300):
        if not is_listening(url):
            return True
        time.sleep(0.1)
    return False


@pytest.mark.slow
def test_it_serves_her_frame_rule_and_estimator_on_loopback_until_she_closes_it():
    def lenient(confidence, candidates, slack=0.1):
        return 1 * (confidence < slack)

    own = {"rules": [lenient], "estimators": {"Wide, 9": ucl.PLKNN(n_neighbors=9)}}
    with ucl.explore(FRAME, roles={"kind": "label"}, browser=False, **own) as running:
        listening = [each for each in psutil.Process(running._process.pid).net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert f'<iframe src="{running.url}"' in running._repr_html_()
        server, token = urlsplit(running.url).netloc, urlsplit(running.url).path[1:]
        assert token not in " ".join(psutil.Process(running._process.pid).cmdline())
        for path in ("/", "/data", "/_stcore/health", f"/{token[:-1]}/", "/ucl/web/main.js"):
            assert ask(server, path).status == 403
        assert ask(server, "/_stcore/stream", **UPGRADE).status == ask(server, "/ucl/live", **UPGRADE).status == 403
        data = fresh_load(running.url, "data")
        assert "DataFrame.parquet · 150 rows · 3 classes" in data.text and "Your file" not in data.text[:200]
        link = "compare?v=2&dataset=upload&folds=2&compare_repeats=1&compare_methods=notebook:lenient,notebook:Wide_9"
        text = fresh_load(running.url, link).text
        assert "UCL with lenient" in text and "Wide, 9" in text and "failed" not in text
    assert not is_listening(running.url) and "closed" in repr(running)


@pytest.mark.slow
def test_it_stops_when_its_python_is_killed():
    code = "import ucl, numpy; running = ucl.explore(numpy.eye(30), [0, 1] * 15, browser=False)\n"
    code += "print(running.url, flush=True); running.wait()"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as script:
        url = script.stdout.readline().strip()
        try:
            assert "arrays · 30 rows · 2 classes" in fresh_load(url, "data").text
        finally:
            script.kill()
        assert wait_until_stopped(url)


@pytest.mark.slow
def test_the_example_notebook_runs_in_a_kernel(tmp_path):
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
    client.create_kernel_manager().kernel_spec.argv[0] = python_of_the_wheel()
    client.execute(cleanup_kc=True)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("application/vnd.plotly.v1+json" in each for each in shown) == 10
    (url,) = (each["text/plain"].split()[-1] for each in shown if "<iframe" in each.get("text/html", ""))
    assert wait_until_stopped(url) and Path(tmp_path / "report/report.html").exists()


def test_its_checks_are_found_when_another_library_writes_the_same_data(tmp_path, monkeypatch):
    monkeypatch.setenv("UCL_STATE_DIR", str(tmp_path))
    workspace, upload = open_workspace(IRIS, b"as one release writes it")
    workspace.set_check(upload_key(upload, IRIS), 3, ("virginica", False), None, {})
    workspace, upload = open_workspace(IRIS, b"as the next does")
    assert workspace.contents.checks_of(upload) == {3: ("virginica", False)} and len(workspace.uploads) == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"as the next" in path.read_bytes()]
    assert not open_workspace(replace(IRIS, X=IRIS.X + 1), b"other data")[0].contents.reviews
    workspace.remove_upload(upload)
    assert not workspace.uploads


def test_arrays_and_datasets_become_an_upload():
    sets = [{"owl", "hawk"}, {"owl"}, {"hawk"}] * 50
    assert _as_upload(IRIS.X, sets, {})[0].class_names == ("hawk", "owl")
    labelled = _as_upload(FRAME[["a", "b"]], y := np.where(np.arange(150) % 4, IRIS.y, -1), {})[0]
    assert labelled.candidates is None and labelled.y.tolist() == y.tolist()
    assert _as_upload(load_dataset("fashion"), None, {})[0].images is not None


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ([IRIS.X], {}, "features with their candidates"),
        ([IRIS.X, IRIS.y[:5]], {}, "each of its 150 rows"),
        ([IRIS], {"rules": [ucl.SURE()]}, "Pass it under estimators"),
        ([IRIS], {"estimators": [len]}, "not an estimator"),
        ([load_dataset("patches")], {}, "neither candidates"),
    ],
)
def test_a_mistake_is_refused_before_a_server_starts(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        ucl.explore(*arguments, **options)
