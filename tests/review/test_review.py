from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.benchmarks.review import open_problem, review
from ucl._numerics.answers import Answers
from ucl.datasets import Dataset, load_dataset
from ucl.datasets.readers.reading import Check
from ucl.review.annotators import annotator_table
from ucl.review.assessment import Calibration, WrongSets, assess, contest
from ucl.review.queue import nearest_settled, next_turns, settled_labels
from ucl.review.resolution import problem_of
from ucl.review.tables import resolved_table
from ucl.trials.settings import Settings


@pytest.fixture(scope="module")
def start():
    return assess(open_problem("glass", 0, r=2), {})


def test_the_queue_leads_with_the_doubtful_and_every_fourth_is_random(start):
    turns = next_turns(start, {}, 12)
    assert [turn.is_random for turn in turns] == [False, False, False, True] * 3
    assert len({turn.row for turn in turns}) == 12
    assert (
        max(start.confidence[turn.row] for turn in turns if not turn.is_random and not start.is_flagged[turn.row]) < 0.6
    )


def test_the_queue_goes_on_where_the_checks_are_ahead_of_the_model(start):
    turns = next_turns(start, {}, 12)
    checks = {row: Check(0, is_random) for row, is_random in turns[:5]}
    assert next_turns(start, checks, 7) == turns[5:]
    assert turns[5] not in next_turns(start, checks, 7, skipped={turns[5].row})


def test_a_narrowed_queue_has_no_random_checks(start):
    turns = next_turns(start, {}, 12, among=np.arange(214) < 6)
    assert sorted(turns) == [(row, False) for row in range(6)]


def test_a_check_may_name_any_class_and_joins_the_settled_neighbours(start):
    problem = start.problem
    outside = int(np.argmin(problem.offered[7]))
    checks = {7: Check(outside, False)}
    row = resolved_table(assess(problem, checks)).set_index("row").loc[8]
    assert (row["label"], row["confidence"], row["checked"]) == (problem.source.class_names[outside], 1, "yes")
    assert nearest_settled(problem, settled_labels(problem, checks), [7, 8], 5) == [[], [7]]


@pytest.mark.parametrize("method", ["jury", "ucl"])
def test_wrong_labels_are_flagged(blobs, method):
    X, _, y = blobs
    labels = np.where(np.arange(90) < 3, (y + 1) % 3, y)
    data = replace(load_dataset("iris"), X=X, y=labels, feature_names=())
    found = assess(problem_of(data, Settings(method=method), False), {})
    assert np.flatnonzero(found.is_flagged).tolist() == [0, 1, 2]
    assert np.array_equal(found.labels, y) and len(next_turns(found, {}, 12)) == 3
    names = np.array(data.class_names)
    listed = resolved_table(found).sort_values("row")[:3]
    assert (listed["label"].tolist(), listed["runner_up"].tolist()) == (list(names[y[:3]]), list(names[labels[:3]]))
    assert listed["confidence"].between(0.5, 0.999).all() and set(listed["confidence_is"]) == {"ranking score"}
    kept = assess(problem_of(data, Settings(method=method), False), {0: Check(labels[0], False)})
    assert (kept.labels[0], kept.confidence[0]) == (labels[0], 1)


def test_checks_correct_a_model_that_is_too_sure():
    rng, held = np.random.default_rng(0), 0
    for _ in range(40):
        own = rng.uniform(0.9, 1, 1060)
        is_wrong = rng.random(1060) < 0.15 + 2 * (1 - own)
        calibration = Calibration.from_checks(own[:60], is_wrong[:60])
        _, low, high = calibration.remaining(own[60:])
        held += low <= is_wrong[60:].sum() <= high
    assert held >= 36
    assert calibration.confidence(own).mean() == pytest.approx(0.75, abs=0.12)


def test_a_tie_of_votes_earns_its_share():
    votes = np.array([[2, 1], [1, 1], [0, 3]])
    assert contest(np.array([0, 0, 0]), votes, np.array([0, 0, 0])) == (3, 3, 1.5, False)


@pytest.mark.slow
def test_a_tenth_of_lost_removes_half_its_errors(lost):
    problem = open_problem("lost", 0)
    before, after = review(problem, 112, 8)
    n_before, n_after = ((found.labels != problem.given).sum() for found in (before, after))
    assert n_after <= n_before / 2
    assert after.remaining.low <= n_after <= after.remaining.high


@pytest.mark.slow
def test_three_votes_an_image_beat_their_majority(shared):
    problem = open_problem("fashion-votes, three votes", 0)
    result = contest(assess(problem, {}).labels, problem.source.votes, problem.given)
    assert result.model_right - result.majority_right > 0.04 * result.n_checks


def test_clean_sets_are_not_flagged_and_wrong_ones_are():
    clean, noisy = (assess(open_problem("digits", 0, r=1, noise=noise), {}) for noise in (0, 0.1))
    is_wrong = ~noisy.problem.offered[np.arange(len(noisy.labels)), noisy.problem.given]
    assert clean.is_flagged.sum() <= 1
    assert is_wrong[noisy.is_flagged].mean() > 0.9 and noisy.is_flagged[is_wrong].mean() > 0.85


def test_checks_move_the_share_of_wrong_sets():
    before, rows = WrongSets(0.05, np.full(100, 3.0)), np.arange(12)
    lower, higher = (before.after_checks(rows, np.full(12, were_wrong)).share for were_wrong in (False, True))
    assert lower < 0.01 and higher > 0.2
    assert before.after_checks(rows[:0], np.zeros(0, bool)).share == pytest.approx(0.05)


def test_only_a_given_or_checked_label_is_certain_and_more_votes_are_surer():
    votes = np.array([[1, 0], [5, 0], [3, 2], [0, 2], [0, 2], [1, 4]])
    y = np.array([-1, -1, -1, 1, -1, -1])
    data = Dataset(name="votes", X=np.empty((6, 0)), class_names=("a", "b"), candidates=votes > 0, votes=votes, y=y)
    table = resolved_table(assess(problem_of(data, Settings(), False), {4: Check(1, False)})).sort_values("row")
    single, unanimous, split, given, checked, _ = table["confidence"]
    assert split < single < unanimous < given == checked == 1
    assert table["confidence_is"].tolist() == [*["ranking score"] * 3, *["given or checked"] * 2, "ranking score"]


@pytest.mark.parametrize("method", ["jury", "ucl", "ucl-plus"])
def test_no_method_is_sure_of_random_numbers(method):
    X = np.random.default_rng(0).normal(size=(40, 4))
    data = Dataset(name="noise", X=X, class_names=("a", "b", "c"), candidates=np.ones((40, 3), dtype=bool))
    found = assess(problem_of(data, Settings(method=method), False), {})
    assert found.resolution.features_tell_nothing and found.confidence.max() < 0.4


def test_an_annotators_agreement_and_confusions():
    truth = np.arange(60) % 3
    table = np.column_stack([truth, truth, np.where(truth == 2, 0, truth), np.full(60, -1)])
    answers = Answers.from_table(pd.DataFrame([*table, [-1, -1, -1, 1]], columns=["Ann", "Bo", "Cy", "Di"]))
    votes = answers.counts(3)
    data = Dataset(
        name="crowd", X=np.empty((61, 0)), class_names=tuple("abc"), candidates=votes > 0, votes=votes, answers=answers
    )
    problem = problem_of(data, Settings(), False)
    worst, best, _, lonely = annotator_table(assess(problem, {}), answers).itertuples()
    assert (worst.annotator, worst.confuses, best.confuses) == ("Cy", "a for c (20 of 20)", "")
    assert (worst.agrees, worst.compared, best.agreement, lonely.compared) == (40, 60, 1, 0)
    assert np.isnan([worst.low, best.high]).all()

    checks = {60: Check(0, False)} | {row: Check(truth[row], row < 9) for row in range(12)}
    table = annotator_table(assess(problem, checks), answers).set_index("annotator")
    assert table.loc["Di", ["agrees", "compared", "known"]].tolist() == [0, 1, 0]
    assert table.loc["Cy", ["right", "known", "low", "high"]].tolist() == [6, 9, 0.2993, 0.9251]
