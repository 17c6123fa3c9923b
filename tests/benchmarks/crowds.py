"""Real crowds, beside the majority and Dawid and Skene; and a million votes: python -m tests.benchmarks.crowds DIR

DIR holds .npz files with `answers`, `y` and perhaps `X`. docs/review.md names the published ones.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

from tests.benchmarks.common import peak_gigabytes
from tests.benchmarks.review import review
from ucl import Jury
from ucl.datasets import read_dataset
from ucl.review.annotators import annotator_table
from ucl.review.assessment import assess, contest
from ucl.review.resolution import problem_of
from ucl.trials.settings import Settings

_REVIEWED = ("music", "polarity", "weather")


def crowd_problem(path, seed=0):
    """Every row has votes and a label, so the labels stay out of the fit."""
    return problem_of(read_dataset(path), Settings(method="jury", seed=seed), makes_candidates=False)


def dawid_skene(answers, n_classes, n_rounds=50):
    counts = answers.counts(n_classes)
    labels = (counts + 1e-9) / (counts + 1e-9).sum(axis=1, keepdims=True)
    for _ in range(n_rounds):
        tables = np.full((len(answers.annotator_names), n_classes, n_classes), 0.01)
        np.add.at(tables, (answers.annotators, answers.labels), labels[answers.rows])
        logits = np.tile(np.log(labels.mean(axis=0)), (len(labels), 1))
        np.add.at(
            logits, answers.rows, np.log(tables / tables.sum(axis=1, keepdims=True))[answers.annotators, answers.labels]
        )
        labels = softmax(logits, axis=1)
    return labels.argmax(axis=1)


def right_rates(path):
    """Without features, on the items whose true label is known."""
    data = read_dataset(path)
    is_known, truth = data.y >= 0, data.y[data.y >= 0]
    by_jury = Jury().fit(data.X[:, :0], data.candidates, answers=data.answers).confidence_.argmax(axis=1)[is_known]
    return {
        "the majority": contest(by_jury, data.votes[is_known], truth).majority_right / len(truth),
        "Dawid and Skene": np.mean(dawid_skene(data.answers, len(data.class_names))[is_known] == truth),
        "Jury": np.mean(by_jury == truth),
    }


def measure(path):
    problem = crowd_problem(path)
    data, truth, found = problem.source, problem.given, assess(problem, {})
    is_right, answers = found.labels == truth, data.answers
    from_counts = Jury().fit(problem.trial.X if data.X.size else data.X, data.candidates, data.votes).confidence_
    true_rates = pd.Series(answers.labels == truth[answers.rows]).groupby(answers.annotators).mean()
    is_unvoted = ~data.candidates[np.arange(len(truth)), truth]
    reviews = [review(crowd_problem(path, seed), max(len(truth) // 10, 40), 2)[1] for seed in range(20)]
    people = pd.concat(annotator_table(last, answers).dropna() for last in reviews)
    rates = true_rates.rename(dict(enumerate(answers.annotator_names)))[people["annotator"]].to_numpy()
    return {
        "Jury, from counts": np.mean(from_counts.argmax(axis=1) == truth),
        "Jury, with who voted": is_right.mean(),
        "errors": (~is_right).sum(),
        "errors that the scores add up to": (1 - found.confidence).sum(),
        "AUC of the scores": roc_auc_score(is_right, found.confidence),
        "rows with no true vote": is_unvoted.sum(),
        "flagged": found.is_flagged.sum(),
        "flagged rightly": (found.is_flagged & is_unvoted).sum(),
        "intervals that hold the annotator's rate": np.mean((people["low"] <= rates) & (rates <= people["high"])),
        "of 20 reviews, intervals that hold the errors": sum(
            last.remaining.low <= (last.labels != truth).sum() <= last.remaining.high for last in reviews
        ),
    }


def a_million_votes(n_features):
    """Five votes on each of 200,000 items, from 20,000 annotators, in ten classes."""
    rng = np.random.default_rng(0)
    truth, item, worker = (
        rng.integers(10, size=200_000),
        np.arange(1_000_000) // 5,
        rng.integers(20_000, size=1_000_000),
    )
    label = np.where(rng.random(len(item)) < rng.random(20_000)[worker], truth[item], rng.integers(10, size=len(item)))
    features = (rng.normal(size=(len(truth), n_features)) + 2 * np.eye(10, n_features)[truth]).round(3)
    table = pd.DataFrame(features[item]).add_prefix("x").assign(item=item, worker=worker, label=label)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "votes.csv", index=False)
        start = time.perf_counter()
        data = read_dataset(path)
    read = time.perf_counter()
    found = assess(problem_of(data, Settings(method="jury"), False), {})
    annotator_table(found, data.answers)
    peak = peak_gigabytes()
    print(
        f"a million votes, {n_features} features: read in {read - start:.1f} s, resolved in "
        f"{time.perf_counter() - read:.1f} s, {peak:.1f} GB at the peak, {np.mean(found.labels == truth):.3f} right"
    )


if __name__ == "__main__":
    for n_features in (0, 10):
        a_million_votes(n_features)
    paths = sorted(Path(sys.argv[1]).glob("*.npz"))
    print(pd.DataFrame({path.stem: right_rates(path) for path in paths}).round(3).to_string())
    print(pd.DataFrame({path.stem: measure(path) for path in paths if path.stem in _REVIEWED}).round(3))
