import errno
import json
import os
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.datasets.samples import read, text
from tests.datasets.test_tables import waiting_for_votes
from tests.panels.tab import Tab
from ucl.cli import main
from ucl.dashboard.forms.stored_work import _how_kept
from ucl.dashboard.state.contents import Pin, Upload
from ucl.dashboard.state.storage import folder as folders
from ucl.dashboard.state.storage.database import Memory, digest_of
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.workspace import MOST_UPLOADS, Refusal, Workspace
from ucl.datasets.errors import DatasetError
from ucl.datasets.template import TEMPLATE
from ucl.panels.own_data import review
from ucl.panels.own_data.resolving import checks_in
from ucl.panels.own_data.review_queue import check_list
from ucl.trials.settings import Settings

DIGEST = digest_of(TEMPLATE)
KEY = f"{DIGEST}  6"
CHECKS = {5: ("owl", True), 1: ("crow", False)}
OPTIONS = {"roles": {"width": "ignore"}}
VERSION_1 = {
    "format": "ucl-workspace",
    "version": 1,
    "keep_days": None,
    "uploads": [{"name": "birds.csv", "file": DIGEST, "options": OPTIONS}],
    "upload": 0,
    "multi_label_upload": None,
    "pins": [{"query": {"v": "2", "dataset": "upload", "rho": "0.4"}, "title": "birds.csv", "upload": 0}],
    "reviews": {KEY: [[5, "owl", True], [1, "crow", False]]},
    "answers": {"candidates": True},
}


@pytest.fixture(autouse=True)
def _own_root(tmp_path, monkeypatch):
    monkeypatch.setenv("UCL_STATE_DIR", str(tmp_path))


@pytest.fixture
def folder():
    return Folder("secret")


def add(workspace, name="birds.csv", content=TEMPLATE, options=OPTIONS):
    upload = Upload(name, digest_of(content), options, workspace.store.file)
    workspace.add_upload(upload, content, f"{upload.digest}  6", {})
    return workspace.contents.uploads[upload.id]


def filled(store):
    workspace = Workspace(store)
    workspace.add_pin(Pin.of(Settings(dataset="upload", rho=0.4), "birds.csv", add(workspace)))
    for row, check in CHECKS.items():
        workspace.set_check(KEY, row, check, None, {})
    workspace.record_answer("candidates", True)
    return workspace


def write_version_1(folder, **changes):
    folder.path.mkdir(exist_ok=True)
    (folder.path / DIGEST).write_bytes(TEMPLATE)
    (folder.path / "workspace.json").write_text(json.dumps(VERSION_1 | changes))


def assert_whole(workspace):
    contents, (upload,) = workspace.contents, workspace.uploads
    assert "width" not in upload.read().feature_names and list(contents.checks_of(upload).items()) == [*CHECKS.items()]
    assert [(pin.settings.rho, pin.upload) for pin in contents.pins] == [(0.4, upload)]
    assert (contents.answers, workspace.problem) == ({"candidates": True}, "")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.path.iterdir()}


def test_what_is_stored_opens_whole_and_only_with_its_secret(folder):
    filled(folder)
    assert_whole(Workspace(folder))
    assert json.loads(files_in(folder)["workspace.json"]) == {
        "format": "ucl-workspace",
        "version": 2,
        "keep_days": None,
    }
    assert folder.path.stat().st_mode & 0o777 == 0o700 and "secret" not in str(folder.path)
    assert Workspace(another := Folder("another")).contents.is_empty and not another.path.exists()


def test_version_1_is_read_without_a_write_and_migrated_by_the_first(folder):
    write_version_1(folder)
    before, workspace = files_in(folder), Workspace(folder)
    assert_whole(workspace)
    assert files_in(folder) == before
    workspace.record_answer("candidates", None)
    assert json.loads(files_in(folder)["workspace.json"])["version"] == 2
    assert_whole(Workspace(folder))


def test_a_migration_that_was_cut_short_runs_again(folder, monkeypatch):
    write_version_1(folder)
    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr(folders, "write_atomically", lambda *_: Path("/dev/full").write_text("x"))
        Workspace(folder).record_answer("other", True)
    assert_whole(workspace := Workspace(folder))
    workspace.record_answer("candidates", True)
    assert_whole(Workspace(folder))


def test_two_servers_lose_nothing_of_each_other(folder):
    first, second = filled(folder), Workspace(folder)
    for row, workspace in zip((0, 2, 3, 4), (first, second) * 2, strict=True):
        workspace.set_check(KEY, row, ("owl", False), None, {})
        add(workspace, f"{row}.csv", TEMPLATE + b"\n" * (row + 1))
    first.refresh()
    assert list(first.contents.reviews[KEY]) == [5, 1, 0, 2, 3, 4] and len(first.uploads) == 5


@pytest.mark.parametrize(("check", "was"), [(("hawk", False), None), (("hawk", False), "crow"), (None, "crow")])
def test_a_check_that_she_has_not_seen_is_not_replaced(folder, check, was):
    stale = Workspace(folder)
    filled(folder)
    with pytest.raises(Refusal, match="checked as “owl” in another tab"):
        stale.set_check(KEY, 5, check, was, {})
    assert_whole(stale)


def test_a_check_can_be_repeated_changed_in_its_place_and_reopened():
    workspace = filled(Memory())
    workspace.set_check(KEY, 5, ("owl", True), None, {})
    workspace.set_check(KEY, 5, ("hawk", True), "owl", {})
    assert list(workspace.contents.reviews[KEY].items()) == [(5, ("hawk", True)), (1, ("crow", False))]
    workspace.set_check(KEY, 5, None, "hawk", {})
    workspace.set_check(KEY, 1, None, "crow", CHECKS)
    assert workspace.contents.reviews[KEY] == {}


def test_a_file_without_room_is_refused_and_the_stored_one_stays(monkeypatch):
    workspace = filled(folder := Folder("secret", is_hosted=True))
    monkeypatch.setattr(folders, "TOTAL_BYTES", 10)
    with pytest.raises(Refusal, match="no room"):
        add(workspace, content=TEMPLATE + b"\n")
    assert "no room" in workspace.problem and len(files_in(folder)) == 3
    assert_whole(Workspace(folder))

    in_memory = Workspace(Memory(folder))
    assert_whole(in_memory)
    assert add(in_memory, content=TEMPLATE + b"\n").content() == TEMPLATE + b"\n" and len(files_in(folder)) == 3


def test_a_correction_replaces_its_upload_unless_a_pin_needs_that():
    workspace = filled(Memory())
    add(workspace, options={})
    add(workspace, options={"decimal": "."})
    assert [upload.options for upload in workspace.uploads] == [{"decimal": "."}, OPTIONS]
    workspace.remove_upload(workspace.uploads[1])
    assert (workspace.contents.pins, workspace.contents.checks_of(workspace.uploads[0])) == ([], CHECKS)
    workspace.remove_upload(workspace.uploads[0])
    assert workspace.contents.is_empty and not workspace.store.files


def test_no_file_makes_way_for_another():
    workspace = Workspace(Memory())
    for number in range(MOST_UPLOADS):
        add(workspace, f"{number}.csv")
    with pytest.raises(Refusal, match="Remove one"):
        add(workspace)
    assert len(workspace.uploads) == MOST_UPLOADS


@pytest.mark.parametrize(
    ("then", "now", "is_hosted", "days_away", "remains"),
    [
        ("", "", True, 9000, True),
        ("7", "", True, 9000, True),
        ("7", "7", False, 9000, True),
        ("7", "7", True, 6, True),
        ("7", "7", True, 8, False),
        ("30", "7", True, 8, True),
        ("7", "30", True, 8, True),
    ],
)
def test_work_expires_only_while_the_host_says_so(monkeypatch, then, now, is_hosted, days_away, remains):
    monkeypatch.setenv("UCL_KEEP_DAYS", then)
    filled(folder := Folder("a", is_hosted))
    os.utime(folder.path / "workspace.json", (last_visit := time.time() - days_away * 86_400, last_visit))
    monkeypatch.setenv("UCL_KEEP_DAYS", now)
    folders.remove_expired()
    Folder("a", is_hosted).note_visit()
    assert folder.path.exists() == remains


def test_the_page_gives_the_date_of_expiry(monkeypatch):
    assert "until you clear them" in _how_kept(Workspace(Folder("a", is_hosted=True)))
    monkeypatch.setenv("UCL_KEEP_DAYS", "40")
    assert f"{date.today() + timedelta(40):%B %Y}" in _how_kept(Workspace(Folder("a", is_hosted=True)))


@pytest.mark.parametrize(("code", "remedy"), [(errno.ENOSPC, "Make room"), (errno.EROFS, "can be written to")])
def test_a_disk_that_refuses_gets_the_remedy_of_its_cause(folder, monkeypatch, code, remedy):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(Refusal, match=f"{os.strerror(code)}.*{remedy}"):
        add(Workspace(folder))
    output = CliRunner().invoke(main, ["disambiguate", "iris", "-o", str(folders.root() / "labels.csv")]).output
    assert re.search(f"{os.strerror(code)}.*labels.csv'.*{remedy}", output)


def test_checks_stay_on_a_stored_file_whose_last_items_were_once_taken_for_a_footer():
    content = text(waiting_for_votes("a bird sang on day {}".format)).encode()
    workspace = Workspace(Memory())
    upload = Upload("texts.csv", digest_of(content), {}, workspace.store.file)
    workspace.add_upload(upload, content, f"{upload.digest}  100", CHECKS)
    tab = Tab(dataset="upload", upload=workspace.uploads[0], reviews=workspace.contents.reviews)
    assert len(tab.view.source.X) == 150 and list(checks_in(tab.view)) == list(CHECKS)


def test_checks_stay_on_a_class_whose_name_was_once_read_in_another_encoding():
    workspace = Workspace(Memory())
    content = TEMPLATE.replace(b"owl", "björk".encode("cp1252"))
    upload = Upload("trees.csv", digest_of(content), {"encoding": "cp1252"}, workspace.store.file)
    workspace.add_upload(upload, content, f"{upload.digest}  6", {1: ("bjˆrk", False)})
    view = Tab(dataset="upload", upload=workspace.uploads[0], reviews=workspace.contents.reviews).view
    assert view.source.class_names[checks_in(view)[1].label] == "björk"


def test_checks_stay_on_a_class_whose_number_was_once_read_with_its_exponent():
    workspace = Workspace(Memory())
    content = text([["size", "label"], *([f"{row}.5", f"{row % 3:.18e}"] for row in range(6))]).encode()
    upload = Upload("matrix.csv", digest_of(content), {}, workspace.store.file)
    workspace.add_upload(upload, content, f"{upload.digest}  6", {1: (f"{2:.18e}", False)})
    view = Tab(dataset="upload", upload=workspace.uploads[0], reviews=workspace.contents.reviews).view
    assert view.source.class_names[checks_in(view)[1].label] == "2"


def test_clearing_says_when_something_remains(folder, monkeypatch):
    workspace = filled(folder)

    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(Refusal, match=r"Not everything .*Permission denied"):
        patch.setattr(Path, "unlink", refuse)
        workspace.clear()
    assert len(workspace.uploads) == 1
    workspace.clear()
    assert workspace.contents.is_empty and not workspace.problem and not folder.path.exists()


@pytest.mark.parametrize(
    "content", [json.dumps(VERSION_1 | {"version": 3}), json.dumps(VERSION_1 | {"version": 2}), "{"]
)
def test_what_cannot_be_read_is_never_written_over(folder, content):
    write_version_1(folder)
    (folder.path / "workspace.json").write_text(content)
    before, workspace = files_in(folder), Workspace(folder)
    with pytest.raises(Refusal, match="left as it is"):
        add(workspace, content=b"other")
    assert "left as it is" in workspace.problem and files_in(folder) == before


def test_a_damaged_header_costs_nothing_and_a_damaged_database_is_left(folder):
    filled(folder)
    (folder.path / "workspace.json").write_text("{")
    assert_whole(Workspace(folder))
    (folder.path / "workspace.sqlite3").write_bytes(b"not a database" * 99)
    assert "can't be read (file is not a database)" in Workspace(folder).problem


def test_a_damaged_file_is_not_used_until_it_is_uploaded_again(folder):
    workspace = filled(folder)
    (folder.path / DIGEST).write_bytes(TEMPLATE.replace(b"5", b"6"))
    with pytest.raises(DatasetError, match=r"birds\.csv is damaged"):
        workspace.uploads[0].read()
    add(workspace)
    assert_whole(Workspace(folder))


@pytest.mark.parametrize(
    ("changes", "damaged"),
    [
        ({"pins": [*VERSION_1["pins"], {"upload": 3}, {"query": 7, "title": "", "upload": None}]}, ["a pin"] * 2),
        ({"uploads": [*VERSION_1["uploads"], None, {"name": 1, "file": "", "options": {}}]}, ["a file"] * 2),
        ({"reviews": {KEY: [*VERSION_1["reviews"][KEY], [1], ["x", 2, 3], [[], 1, 1]]}}, ["a check"] * 3),
        ({"reviews": VERSION_1["reviews"] | {"other": 3}}, ["one dataset's checks"]),
    ],
)
def test_damage_is_named_and_the_rest_is_kept(folder, changes, damaged):
    write_version_1(folder, **changes)
    for _ in ("as it was stored", "once it is migrated"):
        assert_whole(workspace := Workspace(folder))
        assert [damage.what for damage in workspace.contents.damage] == damaged
        workspace.record_answer("candidates", True)
    workspace.remove_damage()
    assert_whole(workspace)
    assert not workspace.contents.damage


@pytest.mark.parametrize("option", [{"colour": 1}, {"header": "x"}, {"groups": {"a": 1}}, {"headings": ["x"]}])
def test_a_bad_option_is_named_and_left_out(folder, option):
    filled(folder)
    with closing(sqlite3.connect(folder.path / "workspace.sqlite3")) as database, database:
        database.execute(
            "UPDATE uploads SET options = ?", (json.dumps(OPTIONS | option | {"read_as": {"id": "name"}}),)
        )
    assert_whole(workspace := Workspace(folder))
    assert [damage.what for damage in workspace.contents.damage] == [f"the option {next(iter(option))!r} of birds.csv"]
    workspace.remove_damage()
    assert_whole(workspace := Workspace(folder))
    assert not workspace.contents.damage and workspace.uploads[0].read_as == {"id": "name"}


def test_a_check_of_a_missing_row_or_class_is_named_and_left_out(folder):
    write_version_1(
        folder, reviews={KEY: [[5, "owl", True], [94, "owl", False], [-1, "owl", False], [0, "emu", False]]}
    )
    workspace = Workspace(folder)
    tab = Tab(dataset="upload", upload=workspace.uploads[0], reviews=workspace.contents.reviews)
    assert "Checked 1" in tab.text(review.standing) and "lacks the row or the class: 3 checks" in tab.text(check_list)
    assert "row 95 of 6" in str(tab.rendered(check_list).widgets)


def test_a_lesson_keeps_its_best_mark():
    workspace, marks = Workspace(Memory()), []
    for is_right in (None, False, None, True, False, None):
        workspace.record_answer("lesson", is_right)
        marks.append(workspace.contents.answers["lesson"])
    assert marks == [None, False, False, True, True, True]


def test_an_upload_is_stored_with_the_roles_that_it_got_and_without_an_encoder(folder):
    data = read(TEMPLATE)
    as_stored = replace(
        data,
        roles={**data.roles, "width": "ignore"},
        reading=replace(data.reading, options=replace(data.reading.options, encoder="auto")),
    )
    Workspace(folder).add_upload(Upload.of("birds.csv", TEMPLATE, as_stored, folder.file), TEMPLATE, KEY, CHECKS)
    contents = Workspace(Folder("secret")).contents
    [upload] = contents.uploads.values()
    assert (upload.read().roles, upload.options, contents.damage) == (as_stored.roles, {}, [])
