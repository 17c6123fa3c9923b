"""A lecturer's lesson and a visitor's workspace, as they were stored."""

import json
import shutil

import pytest

from tests.panels.tab import Tab
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.workspace import Workspace
from ucl.lessons import course, facts
from ucl.panels.own_data.resolving import checks_in


def test_the_lesson_reads_and_its_claim_holds(shared):
    lesson = course.read_lesson(shared / "released/9-own-lesson.md")
    found = dict(facts.measure(lesson))
    assert (lesson.slug, lesson.title, lesson.shows) == ("own-lesson", "Few neighbours", "one")
    assert facts.holds(lesson.claims[0], found)
    assert facts.fill(lesson.text, found) == "With ten neighbours, 97% of the flowers find their true label."


CHECKS = [(1, "owl"), (5, "wren"), (6, "crow"), (9, "crow"), (14, "wren"), (22, "owl"), (27, "crow")]
CHECKS += [(2, "wren"), (13, "crow"), (17, "wren")]


@pytest.mark.parametrize("is_changed", [False, True])
@pytest.mark.parametrize(
    ("release", "version", "n_checks", "random"), [("f13b3e6", 1, 7, [9]), ("87d8a49", 2, 10, [9, 2])]
)
def test_the_workspace_opens_whole(shared, tmp_path, monkeypatch, release, version, n_checks, random, is_changed):
    copy = shutil.copytree(
        shared / "released" / release / "workspaces", tmp_path / "copy", copy_function=shutil.copyfile
    )
    monkeypatch.setenv("UCL_STATE_DIR", str(copy))
    (folder := Folder("a" * 43)).path.chmod(0o700)
    if is_changed:
        Workspace(folder).record_answer("candidates", True)
    assert json.loads((folder.path / "workspace.json").read_text())["version"] == (2 if is_changed else version)
    workspace = Workspace(folder)
    contents, (upload,) = workspace.contents, workspace.uploads
    data = upload.read()
    assert len(contents.checks_of(upload)) == n_checks and not contents.damage
    assert (workspace.problem, data.name, len(data.X), data.roles["tone"]) == ("", "votes.csv", 30, "ignore")

    checks = checks_in(Tab(dataset="upload", upload=upload, reviews=contents.reviews).view)
    labels = [(row, data.class_names[check.label]) for row, check in checks.items()]
    assert labels == CHECKS[:n_checks]
    assert [row for row, check in checks.items() if check.is_random] == random

    own, glass = contents.pins
    assert (own.upload, own.settings.dataset, own.settings.n_neighbors) == (upload, "upload", 5)
    assert (glass.upload, glass.settings.dataset, glass.settings.rho) == (None, "glass", 0.4)
    assert contents.answers == {"candidates": True, "propagation": False}
