"""`explore`: the dashboard on a notebook's own data and code, in a process of its own."""

import atexit
import inspect
import io
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import webbrowser
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ucl._formats.names import name_of_value
from ucl._runtime.local_modules import pickle_with_source
from ucl.dashboard.state.notebook_workspace import open_workspace
from ucl.dashboard.state.workspace import Refusal
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.readers.typed_tables import as_file
from ucl.datasets.record import Dataset
from ucl.models.foreign import is_estimator
from ucl.panels.own_data.resolving import brought_review, upload_key, usable_checks
from ucl.review.assessment import assess
from ucl.review.resolution import problem_of
from ucl.review.tables import resolved_table
from ucl.stages.strategies import as_strategy
from ucl.trials.methods import RESOLVER, user_method
from ucl.trials.preparation import checked_copy, from_arrays
from ucl.trials.settings import Settings
from ucl.trials.user_code import (
    NAME_SEPARATOR,
    NOTEBOOK,
    UserCode,
    as_partition,
    new_fingerprint,
    user_strategy,
)

_HOST = "127.0.0.1"
_SECONDS_TO_START, _SECONDS_TO_STOP = 120, 5


class RunningDashboard:
    """What `explore` returns."""

    def __init__(self, data: Dataset, content: bytes, code: UserCode, index: pd.Index | None) -> None:
        token = f"token-{secrets.token_hex(24)}"
        payload = pickle_with_source((token, data, content, code))
        try:
            self._workspace, self._upload = open_workspace(data, content)
        except Refusal as refusal:
            raise OSError(f"{refusal} UCL_STATE_DIR names the folder that holds your checks.") from refusal
        self._index = index
        with socket.socket() as probe:
            probe.bind((_HOST, 0))
            self._port = probe.getsockname()[1]
        self.url = f"http://{_HOST}:{self._port}/{token}"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts until `close`)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ucl.dashboard.for_notebook", str(os.getpid()), str(self._port)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # interrupting a cell must not stop the server
        )
        atexit.register(self.close)
        try:
            self._hand_over(payload)
        except BaseException:
            self.close()
            raise

    def _hand_over(self, payload: bytes) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(payload)
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((_HOST, self._port), timeout=1):
                return
            time.sleep(0.05)
        self._log.seek(0)
        raise RuntimeError(
            f"The dashboard did not start. It said:\n{self._log.read().decode(errors='replace')[-2000:]}"
        )

    def labels(self) -> pd.DataFrame:
        """Resolve the labels by Jury with the checks made so far, as the Results page does. It works after `close` too.

        The table has a row for each item, in the data's order.
        """
        self._workspace.refresh()
        upload = next((each for each in self._workspace.uploads if each.digest == self._upload.digest), self._upload)
        data = self._upload.read() if upload.options == self._upload.options else upload.read()
        review = self._workspace.contents.reviews.get(upload_key(upload, data), brought_review(data))
        problem = problem_of(data, Settings(method=RESOLVER.name), makes_candidates=False)
        table = resolved_table(assess(problem, usable_checks(data, review))).sort_values("row", ignore_index=True)
        table["checked"] = table.get("checked", "")
        return table.set_axis(self._index) if self._index is not None and len(self._index) == len(table) else table

    def wait(self) -> None:
        """Keep a script alive until Ctrl+C, and then stop the dashboard."""
        with suppress(KeyboardInterrupt):
            self._process.wait()
        self.close()

    def close(self) -> None:
        """Stop the dashboard."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_STOP)
        self._process.kill()
        self._process.wait()
        self._log.close()
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"UCL Explorer is at {self.url}" if self._process.poll() is None else "UCL Explorer has been closed."

    def _repr_html_(self) -> str | None:
        if self._process.poll() is not None:
            return None
        style = "width: 100%; height: 780px; border: 1px solid #8886; border-radius: 8px"
        # On a JupyterHub the browser is on another machine, and reaches the port through jupyter-server-proxy.
        hub = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
        url = escape(self.url.replace(f"http://{_HOST}:", f"{hub.rstrip('/')}/proxy/") + "/" if hub else self.url)
        link = f'<a href="{url}" target="_blank">Open it in a tab</a>'
        return f'<iframe src="{url}" title="UCL Explorer" style="{style}" allow="clipboard-write"></iframe>{link}'


def explore(
    data: Any,
    y: Any = None,
    *,
    rules: Iterable[Any] | Mapping[str, Any] = (),
    estimators: Iterable[Any] | Mapping[str, Any] = (),
    browser: bool | None = None,
    **reading: Any,
) -> RunningDashboard:
    """Open the dashboard on your own data, with your own partition rules and estimators.

    It listens on 127.0.0.1, behind a token in its address, and stops when you close it or your Python process ends.
    The labels that you check are stored on disk, and return whenever you explore the same data.

    Parameters
    ----------
    data : DataFrame, Dataset, path or array-like of shape (n_samples, n_features)
        A DataFrame, a file or a folder is read by `read_dataset`. With `y`, this is the features alone.
    y : array-like of shape (n_samples, n_classes) or (n_samples,), default=None
        The candidates, in any form that `fit` takes; or one true label a row, among which the pages make candidates.
    rules : list or dict of callable or Strategy, default=()
        Partition rules, for the sidebar, Ablation and Compare. A dict gives them their titles.
    estimators : list or dict of estimator, default=()
        Methods for Compare and Ablation, as `ucl.experiments.compare` takes them.
    browser : bool, default=None
        Whether to open it in the browser. None does so unless this is a notebook.
    **reading : dict
        Any of `read_dataset`'s keyword arguments, for a DataFrame or a file.

    Returns
    -------
    object
        It has the dashboard's `url`, and a notebook displays it inline. `labels()` gives the resolved table, with
        your checks. `close()`, or the end of a ``with`` block, stops it; `wait()` keeps a script running until Ctrl+C.

    References
    ----------
    docs/notebooks.md.

    Examples
    --------
    >>> import ucl
    >>> from ucl.datasets import load_dataset
    >>> with ucl.explore(load_dataset("iris"), browser=False) as running:
    ...     running.url.startswith("http://127.0.0.1:")
    True
    """
    code = _user_code(_by_title(rules), _by_title(estimators))
    running = RunningDashboard(
        *_as_upload(data, y, reading), code, data.index if isinstance(data, pd.DataFrame) else None
    )
    if "ipykernel" not in sys.modules if browser is None else browser:
        webbrowser.open(running.url)
    return running


def _as_upload(data: Any, y: Any, reading: dict[str, Any]) -> tuple[Dataset, bytes]:
    """Return the dataset, and the file that the pages keep for it."""
    if y is None and isinstance(data, str | os.PathLike) and Path(data).is_dir():
        data, reading = read_dataset(data, **reading), {}
    if y is None and isinstance(data, pd.DataFrame | str | os.PathLike):
        is_frame = isinstance(data, pd.DataFrame)
        dataset = read_dataset(data, **reading)
        content = as_file(data).getvalue() if is_frame else Path(data).read_bytes()
        dataset = replace(dataset, name=f"{dataset.name}.parquet") if is_frame else dataset
    elif reading:
        raise TypeError(f"{next(iter(reading))} is for reading a DataFrame or a file without y. Leave it out.")
    elif isinstance(data, Dataset) != (y is None):
        raise DatasetError("Give a DataFrame, a Dataset or a path alone, or features with their candidates as y.")
    else:
        given = data if isinstance(data, Dataset) else from_arrays(data, y)
        dataset = replace(
            checked_copy(given), votes=given.votes, answers=given.answers, images=given.images, reading=None
        )
        arrays = {name: getattr(dataset, name) for name in ("X", "candidates", "y")}
        np.savez(file := io.BytesIO(), **{name: array for name, array in arrays.items() if array is not None})
        content = file.getvalue()
    if dataset.candidates is None and dataset.y is None:
        raise DatasetError(f"{dataset.name} has neither candidates nor single true labels. Give it one or the other.")
    return dataset, content


def _by_title(things: Any) -> dict[str, Any]:
    if isinstance(things, Mapping):
        return {str(title): thing for title, thing in things.items()}
    listed = list(things) if isinstance(things, Iterable) and not is_estimator(things) else [things]
    titles = [name_of_value(thing) for thing in listed]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise ValueError(f"Two of these are called {repeated[0]}. Pass a dict, which gives each a title of its own.")
    return dict(zip(titles, listed, strict=True))


def _user_code(rules: dict[str, Any], estimators: dict[str, Any]) -> UserCode:
    names: list[str] = []

    def name_for(title: str) -> str:
        """Links carry the name, and part their lists by commas."""
        name = NOTEBOOK + NAME_SEPARATOR + re.sub(r"\W+", "_", title)
        names.append(f"{name}_{len(names)}" if name in names else name)
        return names[-1]

    if wrong := [title for title, each in estimators.items() if not is_estimator(each)]:
        raise ValueError(f"{wrong[0]} is not an estimator, since it lacks fit or predict. Pass a rule under rules.")
    if wrong := [title for title, each in rules.items() if is_estimator(each)]:
        raise ValueError(f"{wrong[0]} is an estimator, and no rule. Pass it under estimators.")
    return UserCode(
        tuple(
            user_method(each() if inspect.isclass(each) else each, name_for(title), title, new_fingerprint())
            for title, each in estimators.items()
        ),
        tuple(
            user_strategy(as_strategy(as_partition(each)), name_for(title), title, new_fingerprint())
            for title, each in rules.items()
        ),
    )
