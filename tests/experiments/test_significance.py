from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ucl._formats.rank_diagram import rank_diagram
from ucl._formats.tables import Column, Unit, cells_of
from ucl.experiments.results.significance import Finding, critical_difference, holm, paired, two_sample
from ucl.experiments.setup.preparation import Splitting

A, B = (pd.Series(row) for row in np.random.default_rng(0).normal([[0.8], [0.77]], 0.03, size=(2, 10)))


def half_width(test):
    return np.ptp(test.confidence_interval()) / 2


def test_the_papers_test_is_scipys():
    assert two_sample(A, B).half_width == pytest.approx(half_width(stats.ttest_ind(A, B)))


def test_draws_get_the_paired_test_and_folds_the_corrected_one():
    test, draws, folds = stats.ttest_rel(A, B), paired(A, B, Splitting.DRAWS, 10), paired(A, B, Splitting.FOLDS, 10)
    assert (draws.half_width, draws.p_value) == pytest.approx((half_width(test), test.pvalue))
    assert folds.half_width == pytest.approx(half_width(test) * np.sqrt(1 + 10 / 9))
    assert paired(A, A, Splitting.FOLDS, 10).finding is Finding.UNCLEAR
    assert paired(A[:1], B[:1], Splitting.FOLDS, 10).finding is Finding.UNTESTED


def test_a_few_equal_differences_prove_nothing():
    assert paired(A[:2] + 0.01, A[:2], Splitting.FOLDS, 2).finding is Finding.UNTESTED
    assert paired(A + 0.01, A, Splitting.FOLDS, 10).finding is Finding.HIGHER


def test_a_tiny_interval_is_not_shown_as_zero():
    column = Column("", [-0.0003, 0.0], Unit.POINTS, [0.0002, 0.0])
    assert cells_of(column, percent=True) == ["−0.03 ± 0.02", "0.0 ± 0.0"]


def test_the_same_folds_again_narrow_nothing():
    first, second = (pd.concat([scores] * 3, keys=range(3)) for scores in (A, B))
    assert paired(first, second, Splitting.GIVEN_FOLDS, 10) == paired(A, B, Splitting.GIVEN_FOLDS, 10)


def test_holm():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.9]), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_the_critical_difference_is_that_of_demsars_example():
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_the_diagram_joins_only_ranks_within_the_critical_difference():
    svg = ElementTree.fromstring(rank_diagram(["<b>x</b>", "b", "c", "d"], [1, 1.8, 3.4, 3.8], 1))
    assert sum(part.get("stroke-width") == "2.5" for part in svg) == 2
    assert "<b>x</b>" in [part.text for part in svg]
