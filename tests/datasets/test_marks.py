"""What an owner changes in a table that was given back counts, on whichever of an item's rows she does it."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.datasets.samples import read
from tests.datasets.test_arrays import npz
from ucl.datasets import DatasetError
from ucl.datasets.readers.reading import Check
from ucl.datasets.writers.dispatch import OwnFile, with_added
from ucl.review.assessment import assess
from ucl.review.resolution import problem_of
from ucl.review.tables import added_cells
from ucl.trials.settings import Settings

CROW, OWL, WREN = range(3)
CHECKS = {0: Check(OWL, False), 1: Check(CROW, True)}


def given_back(content, name="votes.csv"):
    data = read(content, name)
    cells = added_cells(assess(problem_of(data, Settings(method="jury"), False), CHECKS))
    return with_added(OwnFile(name, content, data.reading, data.class_names), cells)


def votes_given_back(n_votes):
    """Items 0 and 1 are checked. Item 2 has two votes for owl and then one for wren."""
    names = ["owl", "owl", "wren"], ["crow", "crow", "owl"]
    votes = [(f"bird-{item}", f"p{who}", names[item % 2][who]) for item in range(12) for who in range(n_votes)]
    content = pd.DataFrame(votes, columns=["item", "annotator", "label"]).to_csv(index=False).encode()
    return pd.read_csv(io.BytesIO(given_back(content)), dtype=str, keep_default_na=False)


def reading_after(table, row, **cells):
    table.loc[row, [f"ucl_{name}" for name in cells]] = list(cells.values())
    return read(table.to_csv(index=False)).reading


@pytest.mark.parametrize("vote", range(3))
def test_a_change_on_any_row_of_an_item_counts(vote):
    assert reading_after(votes_given_back(3), vote, label="Wren").checks == CHECKS | {0: Check(WREN, False)}
    assert reading_after(votes_given_back(3), 6 + vote, label="crow").checks == CHECKS | {2: Check(CROW, False)}
    assert reading_after(votes_given_back(3), 6 + vote, checked="x").checks == CHECKS | {2: Check(OWL, False)}
    for mark in ("", "no"):
        cleared = reading_after(votes_given_back(3), vote, checked=mark)
        assert (cleared.checks, cleared.cleared) == ({1: CHECKS[1]}, {0: OWL})


def test_of_two_rows_the_marked_one_counts_and_otherwise_both_are_named():
    assert reading_after(votes_given_back(2), 4, label="crow", checked="yes").checks[2] == Check(CROW, False)
    assert 0 not in reading_after(votes_given_back(2), 0, checked="").checks
    with pytest.raises(DatasetError, match=r"Rows 2, 3 are one item.*'crow' and 'owl'"):
        reading_after(votes_given_back(2), 0, label="crow")


def test_a_vote_that_is_added_later_leaves_its_items_check():
    table = votes_given_back(3)
    table.loc[len(table)] = ["bird-0", "p9", "crow", *[""] * 6]
    assert read(table.to_csv(index=False)).reading.checks == CHECKS


def test_a_mark_is_cleared_in_arrays_too():
    arrays = dict(np.load(io.BytesIO(given_back(npz(votes=np.array([[1, 2], [2, 1]] * 3), X=np.eye(6, 3)), "b.npz"))))
    arrays["ucl_checked"][0] = 0
    reading = read(npz(**arrays), "b.npz").reading
    assert (reading.checks, reading.cleared) == ({1: CHECKS[1]}, {0: OWL})
