import json
import os

import pytest

from ucl.dashboard.state import storage
from ucl.dashboard.state.storage import Folder, digest_of
from ucl.dashboard.state.workspace import Pin, Upload, Workspace
from ucl.datasets.template import TEMPLATE
from ucl.experiments.setup.settings import Settings

DIGEST = digest_of(TEMPLATE)
VERSION_1 = {
    "format": "ucl-workspace",
    "version": 1,
    "keep_days": None,
    "uploads": [{"name": "birds.csv", "file": DIGEST, "options": {"roles": {"width": "ignore"}}}],
    "upload": 0,
    "multi_label_upload": None,
    "pins": [{"query": {"v": "2", "dataset": "upload", "rho": "0.4"}, "title": "birds.csv", "upload": 0}],
    "reviews": {"key": [[5, "owl", True], [1, "crow", False]]},
    "answers": {},
}


@pytest.fixture(autouse=True)
def _own_root(tmp_path, monkeypatch):
    monkeypatch.setenv("UCL_STATE_DIR", str(tmp_path))


def filled(folder):
    workspace = Workspace.restored(folder)
    with workspace.changing():
        workspace.upload = Upload("birds.csv", DIGEST, {"roles": {"width": "ignore"}}, folder, unstored=TEMPLATE)
        workspace.pins.append(Pin.of(Settings(dataset="upload", rho=0.4), "birds.csv", workspace.upload))
    for row, check in [(1, ("owl", False)), (5, ("owl", True)), (0, ("crow", False)), (1, ("crow", False)), (0, None)]:
        workspace.record_check("key", {}, row, check)
    return workspace


def test_version_1_is_what_is_stored_and_opens_whole():
    filled(folder := Folder("secret", None))
    assert json.loads((folder.path / "workspace.json").read_text()) == VERSION_1
    assert folder.path.stat().st_mode & 0o777 == 0o700 and "secret" not in str(folder.path)
    again = Workspace.restored(folder)
    data = again.upload.read()
    assert "width" not in data.feature_names and again.pins[0].settings.rho == 0.4
    assert list(again.reviews["key"].items()) == [(5, ("owl", True)), (1, ("crow", False))]
    assert Workspace.restored(Folder("another", None)).is_empty


def test_only_a_shared_servers_folders_expire():
    own, shared, recent = Folder("a", None), Folder("b", 7), Folder("c", 7)
    for folder in (own, shared, recent):
        filled(folder)
    for folder in (own, shared):
        os.utime(folder.path / "workspace.json", (0, 0))
    storage.remove_expired()
    assert [folder.path.exists() for folder in (own, shared, recent)] == [True, False, True]


def test_a_file_goes_with_its_last_use_and_all_goes_when_cleared():
    workspace = filled(folder := Folder("secret", None))
    with workspace.changing():
        workspace.upload = None
    assert folder.file(DIGEST) == TEMPLATE
    with workspace.changing():
        workspace.pins.clear()
    assert folder.file(DIGEST) is None
    workspace.clear()
    assert not folder.path.exists()


@pytest.mark.parametrize(
    "content", [json.dumps(VERSION_1 | {"version": 2}), "{", json.dumps(VERSION_1 | {"upload": 3})]
)
def test_what_cannot_be_read_is_never_written_over(content):
    filled(folder := Folder("secret", None))
    (folder.path / "workspace.json").write_text(content)
    assert "left as it is" in filled(folder).problem
    assert (folder.path / "workspace.json").read_text() == content


def test_without_room_the_file_stays_in_memory(monkeypatch):
    monkeypatch.setattr(storage, "TOTAL_BYTES", 10)
    workspace = filled(Folder("secret", 7))
    assert "no room" in workspace.problem and workspace.upload.content() == TEMPLATE


def test_a_lesson_keeps_its_best_mark():
    workspace, marks = Workspace(), []
    for is_right in (None, False, None, True, False, None):
        workspace.record_answer("lesson", is_right)
        marks.append(workspace.answers["lesson"])
    assert marks == [None, False, False, True, True, True]
