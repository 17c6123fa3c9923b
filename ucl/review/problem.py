"""What there is to resolve in a dataset, and what is already known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray, IntArray
from ucl._runtime.lazy import lazy
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.reading import Check
from ucl.datasets.record import UNKNOWN, Dataset, bare, candidates_of, derived, has_features
from ucl.trials.live import LiveTrial
from ucl.trials.methods import RESOLVER
from ucl.trials.preparation import prepare
from ucl.trials.settings import Settings
from ucl.trials.user_code import UserPart

Checks = Mapping[int, Check]


@dataclass(frozen=True, eq=False)
class Problem:
    source: Dataset
    settings: Settings
    offered: BoolArray
    """Each row's candidates before any label is known."""
    known: IntArray
    """The labels that are kept and that teach the model; −1 elsewhere."""
    given: IntArray | None
    """A benchmark's true labels. They are shown beside the result, and never reach the fit."""

    @lazy
    def candidates(self) -> BoolArray:
        """What the model learns from: a known label is its row's only candidate."""
        is_label = self.known[:, None] == np.arange(self.offered.shape[1])
        return np.where((self.known != UNKNOWN)[:, None], is_label, self.offered)

    @lazy
    def trial(self) -> LiveTrial:
        """Its model is fitted on all rows."""
        data = replace(bare(self.source), candidates=self.candidates, y=None, folds=None, train_size=None)
        return LiveTrial(derived(data, self.source, self.candidates), self.settings.with_changes(subsample=False))

    def after(self, checks: Checks) -> "Problem":
        """With the checked rows' labels known too."""
        known = self.known.copy()
        known[list(checks)] = [check.label for check in checks.values()]
        return replace(self, known=known)


def problem_of(source: Dataset, settings: Settings, makes_candidates: bool) -> Problem:
    """With `makes_candidates`, data that has only labels gets false ones by the settings, as in an experiment."""
    n_rows, n_classes = len(source.X), len(source.class_names)
    nothing = np.full(n_rows, UNKNOWN)
    if source.candidates is None and source.y is None:
        raise DatasetError(
            f"{source.name} has neither candidates nor single labels, so there is nothing to resolve. "
            "If its label sets are candidates, give them that role."
        )
    if not has_features(source):
        settings = settings.with_changes(method=RESOLVER.name)  # the others need features
    if source.candidates is None and makes_candidates:
        made = candidates_of(prepare(source, settings.with_changes(subsample=False), settings.seed))
        return Problem(source, settings, made, nothing, source.y)
    if is_benchmark(source):
        return Problem(source, settings, candidates_of(source), nothing, source.y)
    offered = np.ones((n_rows, n_classes), dtype=bool) if source.candidates is None else source.candidates
    return Problem(source, settings, offered, nothing if source.y is None else source.y, None)


def is_benchmark(source: Dataset) -> bool:
    """Whether every row has both candidates and a label."""
    has_all_candidates = source.candidates is not None and (not source.reading or source.reading.has_all_candidates)
    return has_all_candidates and source.y is not None and bool((source.y != UNKNOWN).all())


def describe(problem: Problem) -> str:
    n_rows, n_known = len(problem.known), int((problem.known != UNKNOWN).sum())
    if problem.given is not None and problem.source.candidates is None:
        maker = problem.settings.candidate_maker
        how = maker.title if isinstance(maker, UserPart) else "the settings"
        return f"The data has only labels. False candidates were added by {how}, and the labels then hidden."
    if problem.given is not None:
        return "Every row has candidates and a label, so this is a benchmark: it is resolved from its candidates alone."
    if n_known == n_rows:
        return "Every row has a label, and all are kept."
    if n_known:
        kept, others = counted(n_known, "known label"), counted(n_rows - n_known, "other row")
        return f"The model keeps and learns from {kept}, and resolves {others}."
    return f"All {n_rows:,} rows are resolved from their candidates."
