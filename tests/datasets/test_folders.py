"""Folders of pictures and texts, and their features from pretrained models."""

import io
import os
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from tests.datasets.samples import archive, read
from ucl import encoders
from ucl._runtime.environment import Cancelled, working_with
from ucl.cli import main
from ucl.datasets import DatasetError, load_dataset, read_dataset
from ucl.datasets.readers.dispatch import read_new_rows, reading
from ucl.datasets.readers.options import ReadOptions

needs_encoders = pytest.mark.skipif(
    not find_spec("transformers") and not os.environ.get("CI"), reason="the extra 'encoders' is not installed"
)
TEXTS = {
    "food/1.txt": "The soup needs more salt.",
    "food/2.txt": "We baked bread for dinner.",
    "sport/1.txt": "Their striker scored twice.",
    "sport/2.txt": "A goalkeeper saved one penalty.",
}


def saved(picture, form="PNG", **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def clothes(n_each=4):
    data = load_dataset("fashion")
    rows = {name: np.flatnonzero(data.y == data.class_names.index(name))[:n_each] for name in ("bag", "trouser")}
    return {f"{name}/{row}.png": saved(Image.fromarray(data.images[row])) for name in rows for row in rows[name]}


def as_folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


@pytest.fixture(params=["folder", "zip", "zip around a folder"])
def read_files(request, tmp_path):
    if request.param == "folder":
        return lambda files: read_dataset(as_folder(tmp_path, files))
    top = "photos/" * ("around" in request.param)
    return lambda files: read(archive({top + name: content for name, content in files.items()}), "photos.zip")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(encoders, "cache_directory", lambda: folder)


def test_each_subfolder_is_a_class(read_files):
    clutter = {"bag/.DS_Store": "x", "bag/._1.png": "x", "bag/Thumbs.db": "x", ".git/a/b.png": "x", "README.txt": "Hi"}
    data = read_files(clothes() | clutter | {"bag/cut.jpg": b"\xff\xd8\xff"})
    assert (data.class_names, data.y.tolist(), len(data.images)) == (("bag", "trouser"), [0] * 4 + [1] * 4, 8)
    notes = " ".join(data.notes)
    assert "bag/cut.jpg" in notes and "README.txt" in notes and "Thumbs" not in notes and data.folds is None


def test_train_and_test_become_the_split(read_files):
    data = read_files(
        {f"{('train', 'test')[at % 4 == 0]}/{name}": body for at, (name, body) in enumerate(clothes().items())}
    )
    assert data.class_names == ("bag", "trouser") and sorted(data.folds) == [-1] * 6 + [0] * 2


def test_text_files_give_features(read_files):
    data = read_files(TEXTS)
    assert (data.texts, data.y.tolist(), data.images) == (tuple(TEXTS.values()), [0, 0, 1, 1], None)


def test_photos_stand_upright_and_deep_grey_keeps_its_shades(tmp_path):
    sideways, turned = Image.new("RGB", (40, 40), "blue"), Image.Exif()
    sideways.paste("red", (0, 0, 20, 40))
    turned[0x0112] = 6  # the left side is the top
    shades = Image.fromarray(np.repeat([[4000], [1000]], 2, axis=1).astype(np.uint16))
    data = read_dataset(
        as_folder(tmp_path, {"a/1.jpg": saved(sideways, "JPEG", exif=turned), "b/1.png": saved(shades)})
    )
    assert data.images[0, [10, -10], -10].argmax(axis=1).tolist() == [0, 2] and data.images[1, -1, 0, 0] < 100


def test_a_folder_without_classes_is_refused_but_serves_as_new_rows(tmp_path):
    flat = as_folder(tmp_path / "new", {name.replace("/", "-"): content for name, content in clothes().items()})
    with pytest.raises(DatasetError, match="a subfolder of pictures or text files for each class"):
        read_dataset(flat)
    data = read_dataset(as_folder(tmp_path / "set", clothes()))
    assert np.array_equal(read_new_rows(flat, data).X, data.X)


def test_commands_take_a_folder(tmp_path):
    folder, output = str(as_folder(tmp_path / "set", clothes())), str(tmp_path / "labels.csv")
    assert "8 rows" in CliRunner().invoke(main, ["inspect", folder]).output
    assert (
        "Leave --own-table out"
        in CliRunner().invoke(main, ["disambiguate", folder, "-o", output, "--own-table"]).output
    )


def test_without_the_extra_the_message_has_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    with pytest.raises(DatasetError, match=r'pip install "\.\[encoders\]"'):
        read_dataset(as_folder(tmp_path, TEXTS), encoder="auto")


@needs_encoders
@pytest.mark.parametrize("files", [clothes, lambda: TEXTS], ids=["pictures", "texts"])
def test_an_encoder_brings_a_class_together_and_encodes_nothing_twice(files, tmp_path, monkeypatch):
    data = read_dataset(as_folder(tmp_path / "first", files()), encoder="auto")
    assert data.X.shape[1] == 384 and data.is_scaled
    assert np.array_equal(data.y[np.argsort(data.X @ data.X.T)[:, -2]], data.y)
    monkeypatch.setattr(encoders.Encoder, "_load", None)
    moved = as_folder(tmp_path / "second", {name.replace("/", "/copy "): body for name, body in files().items()})
    assert np.array_equal(read_dataset(moved, encoder="auto").X, data.X)
    assert np.array_equal(read_new_rows(moved, data).X, data.X)


@needs_encoders
def test_encoding_reports_progress_and_resumes_after_a_stop():
    frame = pd.DataFrame({"text": [f"This is bird number {row}" for row in range(48)], "label": ["a", "b"] * 24})
    model, seen = encoders.DEFAULTS[encoders.TEXTS], []
    with working_with(observer=lambda stage, fraction: fraction > 0.5), pytest.raises(Cancelled):
        read_dataset(frame, encoder=model)
    with working_with(observer=lambda stage, fraction: seen.append(stage)):
        assert read_dataset(frame, encoder=model).X.shape == (48, 384)
    assert seen == ["encoding texts"]


@needs_encoders
def test_a_model_must_exist_and_suit_the_data_unless_it_is_only_offered(tmp_path, monkeypatch):
    folder, model = as_folder(tmp_path / "set", TEXTS), encoders.DEFAULTS[encoders.PICTURES]
    with pytest.raises(DatasetError, match="The encoder needs pictures"):
        read_dataset(folder, encoder=model)
    with pytest.raises(DatasetError, match=r"can't be used.*name or the folder of a model"):
        read_dataset(folder, encoder=folder)
    monkeypatch.setenv(encoders.VARIABLE, model)
    assert reading(archive(TEXTS), "texts.zip", ReadOptions()).run_here().X.shape[1] < 384
    assert reading(archive(clothes(1)), "photos.zip", ReadOptions()).run_here().X.shape[1] == 384
