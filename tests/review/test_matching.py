import io

import numpy as np
import pandas as pd
import pytest

from tests.datasets.samples import VOTES
from ucl.datasets import read_dataset
from ucl.review.matching import match_rows

IDS = {
    "ids": lambda table: table,
    "no ids": lambda table: table.drop(columns="id"),
    "a counter": lambda table: table.assign(id=range(len(table))),
}
FEATURE, VOTE = VOTES.columns[0], VOTES.columns[-1]


def read(table, **options):
    return read_dataset(io.BytesIO(table.to_csv(index=False).encode()), **options)


def with_cell(table, row, column, value):
    (table := table.copy()).loc[row, column] = value
    return table


def places(old, new):
    """Each old row's place among the new, going by the frames' indices."""
    return new.index.get_indexer(old.index).tolist()


@pytest.mark.parametrize("naming", IDS)
@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.drop(index=[0, 50]),
        lambda table: pd.concat([table.iloc[:1].assign(id="new", **{FEATURE: 99}).set_axis([-1]), table]),
        lambda table: with_cell(table, 3, VOTE, "emu"),
        lambda table: with_cell(table, 3, "comment", "no, another day"),
        lambda table: table.assign(weight=np.arange(len(table)) / 7).iloc[::-1, ::-1],
        lambda table: table.drop(columns=FEATURE),
        lambda table: table.assign(**{FEATURE: table[FEATURE] * (1 + 1e-15)}),
    ],
)
def test_rows_are_found_after_an_edit(naming, edit):
    new = edit(VOTES)
    match = match_rows(read(IDS[naming](VOTES)), read(IDS[naming](new)))
    assert match.new_rows.tolist() == places(VOTES, new) and not match.doubt


@pytest.mark.parametrize(
    ("naming", "first", "place"), [("ids", 1, 2), ("no ids", 0, -1), ("a counter", 0, 3), ("a counter", 1, -1)]
)
def test_a_corrected_row_is_found_only_by_an_id_that_can_be_trusted(naming, first, place):
    new = with_cell(VOTES, 3, FEATURE, 99.5).iloc[first:]
    assert match_rows(read(IDS[naming](VOTES)), read(IDS[naming](new))).new_rows[3] == place


def test_equal_rows_are_paired_in_order_unless_one_has_gone():
    old = VOTES.drop(columns="id").iloc[[*range(20), 0, 0]]
    assert match_rows(read(old), read(old)).new_rows.tolist() == list(range(22))
    assert match_rows(read(old), read(old.iloc[:-1])).new_rows.tolist() == [-1, *range(1, 20), -1, -1]


def test_texts_stand_for_the_features_that_are_made_of_them():
    old = pd.DataFrame({"text": [f"a bird on day {day}" for day in range(30)], "label": ["owl", "crow"] * 15})
    new = with_cell(old, 4, "text", "some other words").iloc[::-1]
    match = match_rows(*(read(table, roles={"text": "text"}) for table in (old, new)))
    assert match.new_rows.tolist() == [-1 if row == 4 else 29 - row for row in range(30)]


@pytest.mark.parametrize("naming", IDS)
def test_other_items_under_the_same_ids_count_as_changed(naming):
    other = VOTES.assign(**{FEATURE: VOTES[FEATURE] + 1})
    assert match_rows(read(IDS[naming](VOTES)), read(IDS[naming](other))).doubt


def week(number, n_rows=96):
    """Every hour of four cameras once, with that week's own animals."""
    labels = np.random.default_rng(number).choice(["empty", "fox", "owl"], (n_rows, 2), p=[0.8, 0.1, 0.1])
    table = pd.DataFrame({"id": [f"w{number}-{row}" for row in range(n_rows)], "hour": np.arange(n_rows) % 24})
    return table.assign(camera=np.arange(n_rows) // 24 / 2, rater1=labels[:, 0], rater2=labels[:, 1])


@pytest.mark.parametrize("naming", IDS)
@pytest.mark.parametrize("columns", [["hour", "camera"], []])
def test_another_weeks_items_are_not_taken_for_these(naming, columns):
    roles = {name: "feature" if name in columns else "ignore" for name in ("hour", "camera")}
    first, second, longer = (read(IDS[naming](table), roles=roles) for table in (week(1), week(2), week(1, 120)))
    assert match_rows(first, second).doubt
    assert naming != "ids" or (match_rows(first, second).new_rows == -1).all()
    assert match_rows(first, longer).new_rows.tolist() == list(range(96)) and not match_rows(first, longer).doubt


def test_votes_without_features_are_found_by_their_ids_whatever_the_votes():
    old, new = (table.drop(columns=["hour", "camera"]) for table in (week(1), week(2).assign(id=week(1)["id"])[::-1]))
    match = match_rows(read(old), read(new))
    assert match.new_rows.tolist() == places(old, new) and not match.doubt


def test_an_index_that_pandas_wrote_is_no_part_of_the_id():
    old, new = (read_dataset(io.BytesIO(t.reset_index(drop=True).to_csv().encode())) for t in (VOTES, VOTES[1:]))
    assert match_rows(old, new).new_rows.tolist() == list(range(-1, 119))
