"""A study's fits: as one table, and as scores that are lined up on the splits that they share."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._numerics.arrays import FloatArray
from ucl._runtime.lazy import lazy
from ucl.experiments.fits import BY_BLOCK, Fit, Line, design_of, fields_of, record_of
from ucl.experiments.significance import Difference, Overlap, paired
from ucl.experiments.study import Study, bases_of
from ucl.paths import PACKAGE_ROOT
from ucl.trials.describing import split_noun
from ucl.trials.metrics import BLOCK_DIGITS, BY_THIRD, METRICS, N_BLOCKS
from ucl.trials.specs import CANDIDATE_SETTINGS

CONDITIONS = [*CANDIDATE_SETTINGS, "train_size", "imbalance"]
TEST_KEY, SETUP = "test_key", "setup"
COLUMNS = [
    "dataset", "method", "seed", "fold", "accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes",
    "features", "seconds", "splitting", "n_splits", "error", "effective_parameters", "fitted_ridge", *BY_THIRD,
    "chosen", "select_by", *CONDITIONS, "train_share", TEST_KEY, *BY_BLOCK.values(), SETUP,
]  # fmt: skip
"""Those of `Results.table`. `SETUP` holds, as JSON, the fields of a fit's line that have no column of their own."""
READ_COLUMNS = [name for name in COLUMNS if name != "chosen"]
"""Those that are read back from a table. A dict would not survive its being saved as CSV, so `SETUP` has that too."""


@cache
def this_release() -> str:
    """Return the version, and a digest of the source, since two installs from git can differ under one version."""
    source = hashlib.sha256()
    for path in sorted(PACKAGE_ROOT.rglob("*.py"), key=lambda path: path.parts):
        if "_app" not in path.relative_to(PACKAGE_ROOT).parts:  # only a wheel has the pages here
            source.update(path.read_bytes().replace(b"\r\n", b"\n"))
    try:
        number = version("ucl-explorer")
    except PackageNotFoundError:
        number = "uninstalled"
    return f"{number}+{source.hexdigest()[:8]}"


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A study with its fits. `run` makes it.

    Attributes
    ----------
    study : Study
        What was run.
    fits : sequence
        Each variant's scores on each split. `table` has them as a DataFrame.
    n_planned : int
        How many fits the whole study has.
    release : str
        The version of UCL Explorer that made the fits.
    identity : str
        What tells the study from the others of its result file.
    conclusion : dict or None
        What an attribution or a ranking by importance has found, which a file keeps in place of the predictions.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, run
    >>> run(Study([Variant("UCL", DataSpec("iris"), ModelSpec())], splits=Splits(n_folds=3))).table.shape
    (3, 36)
    """

    study: Study
    fits: Sequence[Fit]
    n_planned: int
    _: KW_ONLY
    release: str
    identity: str = ""
    conclusion: Mapping[str, Any] | None = None

    @lazy
    def table(self) -> pd.DataFrame:
        """A row for each fit, as `compare` returns it, with a column for each of the study's axes."""
        rows = []
        for fit, line in zip(self.fits, lines_of(self), strict=True):
            variant = self.study.variants[fit.variant]
            setup = {name: line[name] for name in line if name not in READ_COLUMNS}
            shown = {"dataset": variant.data.dataset, "method": variant.title, **dict(fit.conditions)}
            shown["select_by"] = variant.model.select_by if variant.model.tuning else ""
            place = {axis.name: value for axis, value in zip(self.study.axes, variant.place, strict=True)}
            rows.append(line | shown | place | {SETUP: json.dumps(setup, ensure_ascii=False)})
        columns = list(dict.fromkeys([*COLUMNS, *(axis.name for axis in self.study.axes)]))
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys([*METRICS, "epsilon", "q"], float))

    def __repr__(self) -> str:
        variants = counted(len(self.study.variants), "variant")
        return f"<Results of {variants}: {len(self.fits):,} of {self.n_planned:,} fits>"


def in_order(study: Study, fits: Iterable[Fit]) -> list[Fit]:
    """Sort fits, which finish in any order, by seed, dataset and fold. Without axes, the reference comes first."""
    datasets, bases = [variant.data.dataset for variant in study.variants], bases_of(study)
    seeds = {seed: position for position, seed in enumerate(study.splits.seeds)}

    def order(fit: Fit) -> tuple[int, ...]:
        is_later = bool(study.axes) or bases[fit.variant] != fit.variant
        return seeds.get(fit.seed, 0), datasets.index(datasets[fit.variant]), fit.fold, is_later, fit.variant

    return sorted(fits, key=order)


def lines_of(results: Results, fits: Iterable[Fit] | None = None) -> list[Line]:
    """Return what is needed to read the fits back; by default, all of them."""
    design = design_of(results.study) | {"id": results.identity, "n_fits": results.n_planned}
    record = cache(lambda position: record_of(results.study.variants[position]))
    return [
        fields_of(fit) | {"release": results.release, "fitted": record(fit.variant), "design": design}
        for fit in (results.fits if fits is None else fits)
    ]


def measure_of(results: Results) -> str:
    """Return the study's measure; by default the accuracy, unless some data that was scored has no true labels."""
    lacks_truth = any(np.isnan(fit.metrics.accuracy) and not np.isnan(fit.metrics.covering) for fit in results.fits)
    return results.study.measure or ("covering" if lacks_truth else "accuracy")


def failures(results: Results) -> list[str]:
    names = [(variant.title, variant.data.dataset) for variant in results.study.variants]
    counts = Counter((names[fit.variant], fit.splitting, fit.error) for fit in results.fits if fit.error)
    return [
        f"{title} failed on {counted(count, split_noun(splitting, 1))} of {dataset}. {error}"
        for ((title, dataset), splitting, error), count in counts.items()
    ]


def warnings_on(results: Results) -> list[str]:
    """Say so if fits are missing, or if another release made them."""
    unfinished = (
        f"The study is unfinished: it has {len(results.fits):,} of its {results.n_planned:,} fits, and only the splits "
        "that all its variants have are used. Run it again to finish it."
    )
    return list(filter(None, [unfinished if len(results.fits) < results.n_planned else "", other_release(results)]))


def other_release(results: Results) -> str:
    older = f"These fits were made by release {results.release}. This is {this_release()}, whose results may differ."
    return "" if results.release == this_release() else older


class Scores:
    """Some variants' scores on the splits that they all have, leaving aside any variant that has none."""

    def __init__(self, fits: Sequence[Fit], measure: str) -> None:
        scored = [fit for fit in fits if not np.isnan(fit.metrics.value_of(measure))]
        self._scores: dict[int, dict[tuple[int, int, int], FloatArray]] = {}
        blocks = _by_block(scored, measure)
        for fit, score in zip(scored, blocks, strict=True):
            self._scores.setdefault(fit.variant, {})[fit.split_seed, fit.fold, fit.seed] = score
        self._n_blocks = blocks.shape[1]
        self.splits = sorted(set.intersection(*map(set, self._scores.values()))) if scored else []
        """Each is its split's seed, its fold and its own seed."""
        sets = np.array([split_seed * fits[0].n_splits + fold for split_seed, fold, _ in self.splits], dtype=int)
        self.overlap = Overlap(fits[0].splitting, fits[0].n_splits, max(fit.train_share for fit in fits), sets)

    def of(self, variant: int | None) -> FloatArray:
        """Return a row for each split and a column for each block. Such arrays can be added and subtracted."""
        if variant not in self._scores:
            return np.full((len(self.splits), self._n_blocks), np.nan)
        return np.array([self._scores[variant][split] for split in self.splits]).reshape(-1, self._n_blocks)

    def difference(self, variant: int, base: int | None) -> Difference:
        return paired(self.of(variant) - self.of(base), self.overlap)


def _by_block(fits: Sequence[Fit], measure: str) -> FloatArray:
    """Return each fit's score in each block of rows; or in one column, unless all fits have blocks that match it."""
    scores = np.array([fit.metrics.value_of(measure) for fit in fits], dtype=float)[:, None]
    texts = [getattr(fit, BY_BLOCK[measure]) for fit in fits] if measure in BY_BLOCK else []
    if not (texts and all(texts)):
        return scores
    blocks = np.array(" ".join(texts).split(), dtype=float).reshape(-1, N_BLOCKS)
    rounding = scores - blocks.mean(axis=1, keepdims=True)
    return blocks + rounding if np.abs(rounding).max() < 10**-BLOCK_DIGITS else scores
