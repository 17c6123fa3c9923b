from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.benchmarks.false_findings import false_findings
from ucl._formats.rank_diagram import rank_diagram
from ucl._formats.tables import Column, Unit, cells_of
from ucl.experiments.significance import (
    CLEAR_VERDICTS,
    Difference,
    Overlap,
    Verdict,
    critical_difference,
    holm,
    judged,
    paired,
    two_sample,
)
from ucl.trials.specs import Splitting

A, B = np.random.default_rng(0).normal([[0.8], [0.77]], 0.03, size=(2, 10))


def on(splitting, differences, train_share=0.9, n_splits=10):
    """Test differences that come seed by seed, where each seed has the same splits."""
    return paired(
        differences[:, None], Overlap(splitting, n_splits, train_share, np.arange(len(differences)) % n_splits)
    )


def half_width(test):
    return np.ptp(test.confidence_interval()) / 2


def test_the_papers_test_is_scipys():
    assert two_sample(A, B).half_width == pytest.approx(half_width(stats.ttest_ind(A, B)))


def test_draws_and_folds_are_corrected_for_the_rows_that_they_share():
    test, apart = stats.ttest_rel(A, B), on(Splitting.DRAWS, A - B, 0)
    assert (apart.half_width, apart.p_value) == pytest.approx((half_width(test), test.pvalue))
    assert on(Splitting.DRAWS, A - B, 0.5).half_width == pytest.approx(half_width(test) * np.sqrt(11))
    assert on(Splitting.FOLDS, A - B).half_width == pytest.approx(half_width(test) * np.sqrt(1 + 10 / 9))
    assert on(Splitting.FOLDS, A - A).verdict is Verdict.UNCLEAR
    assert on(Splitting.FOLDS, (A - B)[:1]).verdict is Verdict.UNTESTED


def test_what_two_seeds_of_a_draw_disagree_on_is_not_taken_for_shared_rows():
    chance = 0.15 * (-1) ** np.arange(10)
    agreeing, disagreeing = (on(Splitting.DRAWS, np.r_[A - B + each, A - B - each], 0.5) for each in (0, chance))
    assert agreeing == on(Splitting.DRAWS, A - B, 0.5)
    assert disagreeing.half_width == pytest.approx(half_width(stats.ttest_rel(A, B)))


@pytest.mark.parametrize("n_seeds", [1, 2])
@pytest.mark.parametrize("kind", ["features", "training rows", "rows and chance", "chance"])
@pytest.mark.parametrize("n_train", [25, 100, 200, 480])
def test_about_one_in_twenty_equal_methods_is_called_different(kind, n_train, n_seeds):
    corrected, plain = false_findings(kind, n_train, n_rows=600, n_seeds=n_seeds, n_pools=150)
    assert corrected <= 0.1
    assert plain > 0.2 or "chance" in kind or n_train < 200


@given(st.lists(st.floats(-6, 6), min_size=1, max_size=12))
def test_an_interval_leaves_out_zero_exactly_where_holms_test_finds_a_difference(means):
    table = pd.DataFrame(judged([Difference(0.0), *(Difference(mean, 1, 9) for mean in means)], is_count=True))
    is_found = (table["p_holm"] < 0.05).tolist()
    assert (
        table["finding"].isin(CLEAR_VERDICTS).tolist()
        == (table["change"].abs() > table["interval"]).tolist()
        == is_found
    )


def test_an_interval_that_rules_out_nothing_is_not_shown():
    table = judged([Difference(0.05, 0.08, 1), Difference(0.05, 0.08, 20)])
    assert np.isnan(table["interval"]).tolist() == [True, False] and table["finding"] == ["not clear"] * 2


def test_a_few_equal_differences_prove_nothing():
    assert on(Splitting.FOLDS, A[:2] + 0.01 - A[:2], n_splits=2).verdict is Verdict.UNTESTED
    assert on(Splitting.FOLDS, A + 0.01 - A).verdict is Verdict.HIGHER


def test_a_tiny_interval_is_not_shown_as_zero():
    column = Column("", [-0.0003, 0.0], Unit.POINTS, [0.0002, 0.0])
    assert cells_of(column, percent=True) == ["−0.03 ± 0.02", "0.0 ± 0.0"]


def test_the_same_folds_again_narrow_nothing():
    assert on(Splitting.GIVEN_FOLDS, np.tile(A - B, 3)) == on(Splitting.GIVEN_FOLDS, A - B)


def test_holm():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.9]), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_the_critical_difference_is_that_of_demsars_example():
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_the_diagram_joins_only_ranks_within_the_critical_difference():
    svg = ElementTree.fromstring(rank_diagram(["<b>x</b>", "b", "c", "d"], [1, 1.8, 3.4, 3.8], 1))
    assert sum(part.get("stroke-width") == "2.5" for part in svg) == 2
    assert "<b>x</b>" in [part.text for part in svg]
