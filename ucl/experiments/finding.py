"""What a study has found. Pages, commands, plots, exports and the report show this, and work out nothing themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit, cells_of, to_terminal
from ucl._formats.words import counted, enumerated
from ucl._runtime.lazy import lazy
from ucl.datasets.catalog import title_of_dataset
from ucl.experiments.results import Results, failures, measure_of, other_release, warnings_on
from ucl.experiments.study import Analysis, Study, caveats_of
from ucl.figures.style import Figure
from ucl.trials.metrics import METRICS
from ucl.trials.settings import describe_model, describe_setting, split_noun
from ucl.trials.specs import CANDIDATE_SETTINGS, DataSpec, Splitting

if TYPE_CHECKING:
    import plotly.graph_objects as go

HOLLOW = "A hollow dot is no clear difference."
_HOLMS_INTERVALS = (
    "A ± on a difference is its 95% interval, widened to the level at which Holm's method tests it among the others. "
    "It leaves out zero when the difference is clear; the intervals are not joint ones."
)


class Exhibit(NamedTuple):
    """One of a finding's charts."""

    name: str
    figure: Figure
    reading: str
    """How to read it."""
    height: int
    columns: Columns
    """The numbers that it draws."""


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """A study's answer, as a sentence, a table and a figure. `differences`, `attribution` and `importance` make one.

    Attributes
    ----------
    results : Results
        The fits that it comes from.
    sentence : str
        The largest effect, its size, and whether it is clear.
    table : DataFrame
        Its numbers. The function that made it describes the columns.
    tables : dict
        Its tables as pages and files show them, by their names.
    exhibits : sequence
        Its charts as pages draw them. `figure` has them as one Plotly figure.
    remarks : sequence of str
        Further sentences on the table.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, differences, run
    >>> variants = [Variant(name, DataSpec("iris"), ModelSpec.of(name)) for name in ("sure", "pl-le")]
    >>> differences(run(Study(variants, splits=Splits(n_folds=3)))).caveats[0][:30]
    'PL-LE here is a reconstruction'
    """

    results: Results
    sentence: str
    table: pd.DataFrame
    _: KW_ONLY
    tables: Mapping[str, Columns]
    exhibits: Sequence[Exhibit]
    remarks: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.results.fits) < self.results.n_planned:
            object.__setattr__(self, "sentence", f"Unfinished. {self.sentence}")

    @property
    def question(self) -> str:
        """What the study asks."""
        return question_of(self.results)

    @property
    def caveats(self) -> list[str]:
        """What a reader must know: of the study's design and methods, and of any fits that failed or are missing."""
        return [*caveats_of(self.results.study), *warnings_on(self.results), *failures(self.results)]

    @lazy
    def caption(self) -> str:
        """The measure, the data, the unusual settings, the splits and the caveats. Every saved file has it."""
        return " ".join(filter(None, [describe_setup(self.results), describe_splits(self.results), *self.caveats]))

    @property
    def figure(self) -> "go.Figure":
        """Its charts as one Plotly figure, beneath its question, its sentence and its caveats."""
        from ucl.figures.converting import as_plotly, in_a_grid  # here, so that a study needs no Plotly

        if not self.exhibits:
            raise ValueError("The study has only one method, so there is no change to draw. Add another.")
        parts, height = in_a_grid([each.figure for each in self.exhibits], [each.height for each in self.exhibits])
        return as_plotly(self.question, parts, 70 + height, self.sentence, lasting_caveats(self))

    def __repr__(self) -> str:
        tables = map(to_terminal, self.tables.values())
        return "\n".join([self.question, self.sentence, *tables, *self.remarks, self.caption])


def lasting_caveats(finding: Finding) -> list[str]:
    """Return those that belong in a paper, whose reader need not know which release drew it."""
    return [caveat for caveat in finding.caveats if caveat != other_release(finding.results)]


def question_of(results: Results) -> str:
    study, measure = results.study, METRICS[measure_of(results)].title.lower()
    if study.question or not study.axes:
        return f"{study.question or 'Which does best'} on {datasets_of(study)}?"
    return f"How does the {measure} on {datasets_of(study)} depend on {enumerated(a.short_label for a in study.axes)}?"


def describe_setup(results: Results) -> str:
    """Name the measure, the data, the unusual settings and the seeds."""
    subject = f"{METRICS[measure_of(results)].title} on {datasets_of(results.study)}"
    seeds = sorted({fit.seed for fit in results.fits})
    seeding = f"seed{'s' if len(seeds) > 1 else ''} {', '.join(map(str, seeds))}"
    return f"{', '.join([subject, *_shared_settings(results), seeding])}."


def datasets_of(study: Study) -> str:
    return enumerated(dict.fromkeys(title_of_dataset(variant.data.dataset) for variant in study.variants))


def candidate_settings(results: Results, position: int) -> list[str]:
    """Word how a variant's candidates were made. Data that has its own has no such settings."""
    acted = next((dict(fit.conditions) for fit in results.fits if fit.variant == position), {})
    is_told = {name: acted[name] != getattr(DataSpec, name) for name in CANDIDATE_SETTINGS if name in acted}
    is_told |= {"r": True} if "r" in acted and acted["epsilon"] is None and acted.get("q") is None else {}
    return [describe_setting(name, acted[name]) for name in is_told if is_told[name]]


def other_data_settings(data: DataSpec) -> list[str]:
    names = [name for name in vars(data) if name not in ("dataset", *CANDIDATE_SETTINGS)]
    return [
        describe_setting(name, getattr(data, name)) for name in names if getattr(data, name) != getattr(DataSpec, name)
    ]


def _shared_settings(results: Results) -> list[str]:
    """Word the unusual settings that all the variants have."""
    variants = results.study.variants
    words = [
        [*candidate_settings(results, at), *other_data_settings(variants[at].data), *describe_model(variants[at].model)]
        for at in dict.fromkeys(fit.variant for fit in results.fits)
    ]
    return [each for each in words[0] if all(each in others for others in words)] if words else []


def describe_splits(results: Results) -> str:
    """Say how the study's intervals come about."""
    sentences = []
    for splitting in dict.fromkeys(fit.splitting for fit in results.fits if fit.metrics.covering >= 0):
        fits = [fit for fit in results.fits if fit.splitting == splitting]
        n_sets, n_seeds = len({(fit.split_seed, fit.fold) for fit in fits}), len({fit.seed for fit in fits})
        splits = counted(n_sets, split_noun(splitting, 1)) + (f" under {n_seeds} seeds" if n_seeds > 1 else "")
        tested = ", each tested on all the other rows" if splitting == Splitting.DRAWS else ""
        sentences.append(f"Differences are paired over {splits}{tested}, allowing for the rows that they share.")
    if results.study.analysis != Analysis.IMPORTANCE:
        is_alone = len(results.study.variants) <= 2 and not results.conclusion
        sentences.append("A ± on a difference is its 95% interval." if is_alone else _HOLMS_INTERVALS)
    return " ".join(sentences)


def size_of(difference: float, is_count: bool = False) -> str:
    size = abs(difference) if is_count else 100 * abs(difference)
    return f"{size:,.{2 if 0 < size < 0.05 else 1}f}{'' if is_count else ' points'}"


def signed(change: float) -> str:
    """Word a difference of two shares in points, with its sign and without a unit."""
    return cells_of(Column("", [change], Unit.POINTS), percent=True)[0]


def change_columns(table: pd.DataFrame, title: str, is_count: bool = False) -> list[Column]:
    """Return the columns of a table's changes, and of their verdicts."""
    interval = "Holm's interval" if table["interval"].count() > 1 else "95% interval"
    return [
        Column(title, table["change"], Unit.AMOUNT_CHANGE if is_count else Unit.POINTS, table["interval"], interval),
        Column("Finding", table["finding"]),
    ]
