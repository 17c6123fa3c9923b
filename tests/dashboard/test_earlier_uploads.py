"""A new version of a file keeps the checks and the corrections of the old one."""

import io

import pandas as pd
import pytest

from tests.datasets.samples import VOTES
from tests.panels.tab import Tab
from tests.review.test_matching import FEATURE, with_cell
from ucl.dashboard.forms.files import read
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.earlier_uploads import carry_checks, checks_for_new_file, read_like_earlier
from ucl.dashboard.state.session import OfferedFile
from ucl.dashboard.state.storage.database import Memory, digest_of
from ucl.dashboard.state.workspace import Workspace
from ucl.panels.own_data import resolved
from ucl.panels.own_data.resolving import upload_key

CHECKS = {7: ("owl", True), 3: ("owl", False), 90: ("wren", False)}


def as_upload(table, name="votes.csv", header=True, **options):
    content = table.to_csv(index=False, header=header).encode()
    return Upload(name, digest_of(content), options, lambda _: content)


def holding(table):
    workspace, upload = Workspace(Memory()), as_upload(table)
    workspace.add_upload(upload, upload.content(), upload_key(upload, upload.read()), CHECKS)
    return workspace.contents


def carried_to(table, contents, own=None):
    return checks_for_new_file(contents, "renamed.csv", as_upload(table).read(), own or {}, None)


def test_checks_follow_their_ids():
    checks, note = carried_to(with_cell(VOTES, 3, FEATURE, 9.5).iloc[1:], holding(VOTES))
    assert list(checks.items()) == [(row - 1, check) for row, check in CHECKS.items()]
    assert note == "All of the 3 checks that you made in votes.csv carried over."


def test_she_is_told_how_many_did_not_carry_over_and_why():
    old = VOTES.drop(columns="id")
    checks, note = carried_to(with_cell(old, 3, FEATURE, 9.5), holding(old), own={90: ("owl", False)})
    assert checks == {7: CHECKS[7]} and "1 carried over and 2 did not (1 whose row is changed or gone, 1 whose" in note
    assert "(1 whose class is gone)" in carried_to(old.replace("wren", "robin"), holding(old)).note


def test_between_files_that_mostly_differ_checks_carry_over_only_on_request():
    contents, other = holding(VOTES), VOTES.assign(**{FEATURE: VOTES[FEATURE] + 1})
    checks, note = carried_to(other, contents)
    assert checks == {} and note.startswith("None of the 3 checks")
    earlier = contents.uploads_of_kind(is_multi_label=False)[0]
    assert carry_checks(contents, earlier, as_upload(other).read(), {}, is_asked_for=True).checks == CHECKS


def read_after(earlier, content):
    return read_like_earlier(
        lambda options: read(OfferedFile("any name.csv", content), options), digest_of(content), [earlier]
    )


@pytest.mark.parametrize("header", [True, False])
def test_a_renamed_download_is_read_as_its_original_was(header):
    roles = {FEATURE: "ignore"} if header else {"column 1": "ignore", "column 5": "label"}
    table = VOTES if header else VOTES.iloc[:, [0, 1, 2, 3, 6]]
    earlier = as_upload(table, header=header, roles=roles)
    earlier.options |= {} if header else {"header": False}
    download = Tab(dataset="upload", upload=earlier).download(resolved.own_table, "votes-resolved.csv")
    data = read_after(earlier, download)
    assert (data.feature_names, len(data.X)) == (earlier.read().feature_names, 120) and len(data.feature_names) == 3


def test_a_file_with_other_columns_takes_no_corrections():
    earlier = as_upload(VOTES, roles={FEATURE: "ignore"})
    assert FEATURE in read_after(earlier, as_upload(VOTES.drop(columns="comment")).content()).feature_names


def test_a_file_whose_stored_copy_is_lost_keeps_its_corrections():
    earlier = as_upload(VOTES, roles={FEATURE: "ignore"})
    content, earlier.find_file = earlier.content(), lambda _: None
    assert FEATURE not in read_after(earlier, content).feature_names


def test_a_mark_that_she_cleared_does_not_come_back_but_a_later_check_does():
    contents = holding(VOTES)
    (upload,) = contents.uploads.values()
    before = {upload_key(upload, upload.read()): {row: CHECKS[row] for row in (7, 3)}}
    download = Tab(dataset="upload", upload=upload, reviews=before).download(resolved.own_table, "votes-resolved.csv")
    table = with_cell(pd.read_csv(io.BytesIO(download)), 3, "ucl_checked", "")
    checks, note = carried_to(table, contents, own={7: CHECKS[7]})
    assert set(checks) == {7, 90} and "1 whose mark is cleared here" in note


def test_how_one_file_was_saved_says_nothing_of_the_next():
    first = "größe;b;label\n1,234;2;x\n5,678;3;é\n".encode("cp850")
    options = {"decimal": ",", "encoding": "cp850", "roles": {"b": "ignore"}}
    earlier = Upload("first.csv", digest_of(first), options, lambda _: first)
    data = read_after(earlier, "größe,b,label\n4.109,2,x\n5.678,3,é\n".encode())
    assert (data.X.tolist(), data.class_names) == ([[4.109], [5.678]], ("x", "é"))
    question = read_after(earlier, "größe;b;label\n4.109;2;x\n950;3;é\n".encode())
    assert list(question.replies.values()) == [{"roles": {"b": "ignore"}, "decimal": mark} for mark in ".,"]
