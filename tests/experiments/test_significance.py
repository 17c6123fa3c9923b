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
from ucl.experiments.results.significance import (
    CLEAR_FINDINGS,
    Design,
    Difference,
    Finding,
    critical_difference,
    holm,
    jointly,
    paired,
    two_sample,
)
from ucl.experiments.setup.preparation import Splitting

A, B = (pd.Series(row) for row in np.random.default_rng(0).normal([[0.8], [0.77]], 0.03, size=(2, 10)))
FOLDS = Design(Splitting.FOLDS, 10)


def half_width(test):
    return np.ptp(test.confidence_interval()) / 2


def test_the_papers_test_is_scipys():
    assert two_sample(A, B).half_width == pytest.approx(half_width(stats.ttest_ind(A, B)))


def test_draws_and_folds_are_corrected_for_the_rows_that_they_share():
    test, apart = stats.ttest_rel(A, B), paired(A - B, Design(Splitting.DRAWS, 10, 0))
    assert (apart.half_width, apart.p_value) == pytest.approx((half_width(test), test.pvalue))
    assert paired(A - B, Design(Splitting.DRAWS, 10, 0.5)).half_width == pytest.approx(half_width(test) * np.sqrt(11))
    assert paired(A - B, FOLDS).half_width == pytest.approx(half_width(test) * np.sqrt(1 + 10 / 9))
    assert paired(A - A, FOLDS).finding is Finding.UNCLEAR
    assert paired((A - B)[:1], FOLDS).finding is Finding.UNTESTED


@pytest.mark.parametrize("kind", ["features", "training rows", "chance"])
@pytest.mark.parametrize("n_train", [25, 100, 200, 480])
def test_about_one_in_twenty_equal_methods_is_called_different(kind, n_train):
    corrected, plain = false_findings(kind, n_train, n_rows=600, n_pools=150)
    assert 0.01 <= corrected <= 0.1
    assert plain > 0.2 or kind == "chance" or n_train < 200


@given(st.lists(st.floats(-6, 6), min_size=1, max_size=12))
def test_a_joint_interval_leaves_out_zero_exactly_where_holms_test_finds_a_difference(means):
    together = jointly([Difference(0.0), *(Difference(mean, 1, 9) for mean in means)])
    is_found = holm([each.p_value for each in together]) < 0.05
    assert [each.finding in CLEAR_FINDINGS for each in together] == is_found.tolist()


def test_a_few_equal_differences_prove_nothing():
    assert paired(A[:2] + 0.01 - A[:2], Design(Splitting.FOLDS, 2)).finding is Finding.UNTESTED
    assert paired(A + 0.01 - A, FOLDS).finding is Finding.HIGHER


def test_a_tiny_interval_is_not_shown_as_zero():
    column = Column("", [-0.0003, 0.0], Unit.POINTS, [0.0002, 0.0])
    assert cells_of(column, percent=True) == ["−0.03 ± 0.02", "0.0 ± 0.0"]


def test_the_same_folds_again_narrow_nothing():
    first, second = (pd.concat([scores] * 3, keys=range(3)) for scores in (A, B))
    design = Design(Splitting.GIVEN_FOLDS, 10)
    assert paired(first - second, design) == paired(A - B, design)


def test_holm():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.9]), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_the_critical_difference_is_that_of_demsars_example():
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_the_diagram_joins_only_ranks_within_the_critical_difference():
    svg = ElementTree.fromstring(rank_diagram(["<b>x</b>", "b", "c", "d"], [1, 1.8, 3.4, 3.8], 1))
    assert sum(part.get("stroke-width") == "2.5" for part in svg) == 2
    assert "<b>x</b>" in [part.text for part in svg]
