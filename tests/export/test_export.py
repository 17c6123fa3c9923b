import csv
import io
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.benchmarks.common import synthetic
from ucl._formats.files import write_atomically
from ucl._formats.tables import Column, Unit, as_text, to_csv, to_latex
from ucl.datasets import read_dataset
from ucl.datasets.template import TEMPLATE
from ucl.panels.own_data.script import python_script
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import Settings


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    table = pd.DataFrame({"=A1": ["=1+1", " @x", "-1", 'say "hi", é'], "value": [-0.5, 1, 2, 3]})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=A1", "'=1+1", "' @x", "-1", 'say "hi", é']
    assert rows[1][1] == "-0.5"


def test_latex_escapes_names():
    latex = to_latex(pd.DataFrame({"τh": ["a_b%", r"\input{x}", "<b>&"], "n": [1.0, 2, np.nan]})).decode()
    assert r"$\tau$h & n \\" in latex
    assert r"a\_b\% & 1.000 \\" in latex
    assert r"\textbackslash{}input\{x\}" in latex
    assert r"\textless{}b\textgreater{}\& &  \\" in latex


CHANGES = [
    Column("ρ", [0.1, 0.2, 0.4], Unit.SETTING),
    Column("Change", [-0.0123, -1e-9, 0.0456], Unit.POINTS, [0.004, 0.001, np.nan], "95% interval"),
]


def test_the_screen_the_csv_and_the_latex_agree_and_name_their_spread():
    headings, rows = as_text(CHANGES, percent=True)
    assert headings[1] == "Change, points ± 95% interval"
    assert [row[1] for row in rows] == ["−1.2 ± 0.4", "0.0 ± 0.1", "+4.6"]
    assert r"0.1 & $-$1.2 $\pm$ 0.4 \\" in to_latex(CHANGES, percent=True).decode()
    saved = pd.read_csv(io.BytesIO(to_csv(CHANGES)))
    assert saved.columns.tolist() == ["ρ", "Change", "Change, ± 95% interval"]
    assert (saved.dtypes == np.float64).all()
    assert saved.iloc[0].tolist() == [0.1, -0.0123, 0.004]


def test_latex_compiles_whatever_the_names(compile_latex):
    names = [r"\input{x}", "[a]", "*", "a_b%#$&~^|", 'say "hi"', "τh ± σ−η", "naïve “é”", "Ωμέγα", "鳥", "🦉"]
    names += ["".join(map(chr, range(first, first + 8))) for first in range(0, 0x400, 8)]
    compile_latex(to_latex(pd.DataFrame({"名 & more": names})).decode(), to_latex(CHANGES, percent=True).decode())


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "out.csv").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def assert_script_reproduces(trial, options=None):
    namespace = {}
    exec(python_script(trial, options or {}), namespace)
    expected = [trial.fold(fold).metrics.value_of(trial.score_name) for fold in range(len(trial.folds))]
    assert np.mean(namespace["scores"]) == pytest.approx(np.nanmean(expected), abs=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        Settings("glass"),
        Settings(
            dataset="moons",
            overlap=0.6,
            epsilon=0.7,
            p=0.8,
            seed=3,
            sigma=0.1,
            method="ucl-plus",
            blend=False,
            n_folds=3,
        ),
        Settings(dataset="fashion", r=3, look_alike=True, noise=0.1, train_size=100, n_folds=2, partition="shuffled"),
        Settings(dataset="rings", look_alike=True, p=0.5, train_size=150, n_folds=2, seed=1),
        Settings(dataset="zoo", r=20, classifier="pl-knn", clustering="kmeans", truth=False, preprocessing="none"),
    ],
)
def test_the_script_reproduces_built_in_data(settings):
    assert_script_reproduces(LiveTrial(load_built_in(settings, settings.seed), settings))


def test_the_script_reproduces_an_upload_with_an_awkward_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "it's {x}'); 1.csv").write_bytes(TEMPLATE.replace(b"colour", b"'''=1+1"))
    options = {"roles": {"'''=1+1": "ignore"}}
    assert_script_reproduces(LiveTrial(read_dataset(path, **options), Settings(dataset="upload")), options)


def test_the_script_reproduces_a_subsample_with_stored_folds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = replace(synthetic(6500, 3, 3), folds=np.arange(6500) % 2)
    np.savez("large.npz", X=data.X, candidates=data.candidates, folds=data.folds)
    assert_script_reproduces(LiveTrial(read_dataset("large.npz"), Settings(dataset="upload", subsample=True, seed=2)))
