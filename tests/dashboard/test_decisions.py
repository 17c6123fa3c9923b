"""A decision is stored, or the browser is told why not."""

import pytest

from tests.dashboard.test_earlier_uploads import VOTES, as_upload
from ucl.dashboard.channel.actions import apply_actions
from ucl.dashboard.state import address, navigation
from ucl.dashboard.state.session import Session
from ucl.panels.own_data.resolving import review_key, upload_key


def with_files(*tables):
    visitor = Session()
    for table in tables:
        upload = as_upload(table)
        visitor.workspace.add_upload(upload, upload.content(), upload_key(upload, upload.read()), {})
    visitor.change(dataset="upload", train_size=0)
    return visitor


def send(visitor, key, **decision):
    """Return the reason for which the decision was refused, if it was."""
    number = visitor.confirmed[1] + 1
    action = {"kind": "decision", "number": number, "key": key, "row": 3, "verb": "settle", "name": "owl"} | decision
    apply_actions(visitor, {"sender": "browser", "actions": [action]})
    assert visitor.confirmed == ("browser", number)
    return dict(visitor.refusals).get(number)


@pytest.mark.parametrize(("first", "then"), [("upload", "iris"), ("iris", "upload")])
def test_a_decision_that_arrives_after_the_tab_has_moved_on_is_stored(first, then):
    visitor = with_files(VOTES)
    visitor.change(dataset=first)
    key, name = review_key(visitor.view()), visitor.view().source.class_names[0]
    visitor.change(dataset=then)
    assert send(visitor, key, name=name) is None and visitor.choices.reviews == {key: {3: (name, False)}}


@pytest.mark.parametrize(
    ("decision", "reason"),
    [
        ({"row": 120}, "that row"),
        ({"name": "emu"}, "that class"),
        ({"key": "gone"}, "removed"),
        ({"row": "x"}, "failed"),
    ],
)
def test_a_decision_that_cannot_be_stored_is_refused_with_a_reason(decision, reason):
    visitor = with_files(VOTES)
    assert reason in send(visitor, **{"key": review_key(visitor.view())} | decision) and not visitor.choices.reviews


def test_a_tab_keeps_its_file_when_another_is_uploaded_and_its_address_names_it():
    visitor = with_files(VOTES)
    first = visitor.upload
    assert "file" not in address.to_query(visitor.choices, "results")
    second = as_upload(VOTES.iloc[1:])
    visitor.workspace.add_upload(second, second.content(), "key", {})
    query = address.to_query(visitor.choices, "results")
    assert (visitor.upload, query["file"]) == (first, first.id)

    for link, shown in [(query, first.id), ({"dataset": "upload"}, second.id), (query | {"file": "0" * 16}, "")]:
        reloaded = Session(workspace=visitor.workspace)
        navigation.arrive_at(reloaded, "results", link, is_history_navigation=False)
        assert (reloaded.choices.upload_id, bool(reloaded.choices.notices)) == (shown, not shown)
