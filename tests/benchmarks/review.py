"""Labels from votes, and simulated reviews with the true labels as the checker: python -m tests.benchmarks.review"""

import sys
from dataclasses import replace

import joblib
import numpy as np

from ucl._runtime.environment import StageCache, working_with
from ucl.datasets import load_dataset
from ucl.datasets.readers.reading import Check
from ucl.review.assessment import assess, contest
from ucl.review.queue import next_turns
from ucl.review.resolution import problem_of
from ucl.trials.settings import Settings


def with_votes(data, count, seed):
    """`count` of each image's votes, drawn without replacement."""
    rng = np.random.default_rng(seed)
    votes = np.array([rng.multivariate_hypergeometric(row, count) for row in data.votes])
    return replace(data, votes=votes, candidates=votes > 0)


def open_problem(name, seed, **settings):
    data = load_dataset(name.removesuffix(", three votes"))
    data = with_votes(data, 3, seed) if name.endswith("three votes") else data
    return problem_of(data, Settings(method="jury", seed=seed, **settings), makes_candidates=True)


def against_the_majority(name, seed):
    problem = open_problem(name, seed)
    result = contest(assess(problem, {}).labels, problem.source.votes, problem.given)
    return result.model_right / result.n_checks, result.majority_right / result.n_checks


def review(problem, n_checks, n_refits):
    """The assessments before and after."""
    checks = {}
    with working_with(cache=StageCache(2**28)):
        first = latest = assess(problem, checks)
        for batch in np.array_split(range(n_checks), n_refits):
            turns = next_turns(latest, checks, len(batch))
            checks |= {row: Check(problem.given[row], is_random) for row, is_random in turns}
            latest = assess(problem, checks)
    return first, latest


def errors_of_a_review(name, seed, n_refits):
    problem = open_problem(name, seed)
    first, last = review(problem, len(problem.given) // 10, n_refits)
    return *(int((found.labels != problem.given).sum()) for found in (first, last)), *last.remaining


def flags(name, **settings):
    problem = open_problem(name, 0, **settings)
    is_flagged, is_wrong = (
        assess(problem, {}).is_flagged,
        ~problem.offered[np.arange(len(problem.given)), problem.given],
    )
    return (
        f"{name}: {is_flagged.sum()} flagged, {(is_flagged & is_wrong).sum()} rightly, of {is_wrong.sum()} wrong sets"
    )


def in_parallel(function, name, count, *arguments):
    return np.array(joblib.Parallel(-1)(joblib.delayed(function)(name, seed, *arguments) for seed in range(count)))


if __name__ == "__main__":
    n_reviews = int(sys.argv[1]) if sys.argv[1:] else 100
    for name in ("fashion-votes, three votes", "fashion-votes"):
        print(
            "{}: Jury {:.4f}, the majority {:.4f}".format(
                name, *in_parallel(against_the_majority, name, 5).mean(axis=0)
            )
        )
    print(*(flags(name, noise=0.1, r=1) for name in ("digits", "fashion")), flags("fashion", r=4), sep="\n")
    print(*map(flags, ("lost", "msrcv2", "birdsong", "fashion-votes", "fashion-votes, three votes")), sep="\n")
    before, after = in_parallel(errors_of_a_review, "lost", 10, 28)[:, :2].mean(axis=0)
    print(f"lost, a tenth checked, refitted at every fourth: {before:.1f} errors become {after:.1f}", flush=True)
    for name in ("lost", "fashion-votes", "fashion-votes, three votes"):
        before, after, likely, low, high = in_parallel(errors_of_a_review, name, n_reviews, 2).T
        print(
            f"{name}: {before.mean():.0f} errors become {after.mean():.0f}, estimated as {likely.mean():.0f} "
            f"({low.mean():.0f} to {high.mean():.0f}), which held {((low <= after) & (after <= high)).sum()} times",
            flush=True,
        )
