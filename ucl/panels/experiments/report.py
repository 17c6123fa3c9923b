"""report.html: each study of a result file with its question, findings, settings and the way to repeat it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from ucl._formats.tables import Column
from ucl._parameters import MODEL_PARAMETERS, RIDGE, STAGE_PARAMETERS
from ucl.datasets.catalog import CATALOG
from ucl.experiments.results import summaries, sweeps
from ucl.experiments.results.conditions import Condition, ablation_conditions, comparison_conditions
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.provenance import provenance
from ucl.experiments.results.records import SETTING_NAMES, reference_variant
from ucl.experiments.results.wording import describe_design, enumerated
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.designs import COMPARISONS, CONCLUSIONS, Study
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, Settings
from ucl.experiments.trials.metrics import METRICS
from ucl.export.commands import NoCommand, commands_for
from ucl.panels import standalone
from ucl.panels.experiments import findings
from ucl.panels.markup import render
from ucl.panels.values import Caption, Captioned, Code, Heading, Notice, Table, Value

_OF_CANDIDATES = (*CANDIDATE_SETTINGS, "overlap")
_OF_SPLITS = ("n_folds", "train_size", "seed", "subsample", "truth", "preprocessing")


class _Section(NamedTuple):
    question: str
    fits: pd.DataFrame
    findings: Value


def report_html(fits: pd.DataFrame, reference: str | None = None) -> bytes:
    """`reference` names the method or strategy that changes are from, where a study has it."""
    sections, prepared = list(_sections(fits, reference)), standalone.Prepared()
    warnings = filter(None, [unfinished_warning(fits), summaries.release_warning(fits), *summaries.failures(fits)])
    origin = f"Fitted by UCL Explorer {enumerated(fits['release'].unique().tolist())}."
    body = standalone.fixed(
        [Caption(f"{origin} This file holds none of the data's rows.")],
        [Notice(warning, "warning") for warning in warnings],
    )
    panels = {}
    for number, section in enumerate(sections, start=1):
        name = f"study-{number}"
        value = [Heading(section.question, anchor=name) if len(sections) > 1 else None, section.findings]
        panels[name] = render(value, name, file_prefix=f"{name}-" if len(sections) > 1 else "")
        panels[f"{name}-setup"] = render([_settings(section.fits), _how_to_repeat(section.fits)])
    prepared.add_state(panels)
    body += "".join(standalone.place(name, rendered) for name, rendered in panels.items())
    title = sections[0].question if len(sections) == 1 else f"{len(sections)} questions on {_datasets(fits)}"
    return standalone.single_file(title, standalone.title(title) + body, prepared).encode()


def _datasets(fits: pd.DataFrame) -> str:
    return enumerated(list(summaries.titles_of(fits, "dataset").values()))


def _is_final(fits: pd.DataFrame) -> bool:
    return not unfinished_warning(fits)


def _sections(fits: pd.DataFrame, reference: str | None) -> Iterator[_Section]:
    compared, ablated = (fits[fits["study"].isin(studies)] for studies in (COMPARISONS, [Study.ABLATION]))
    if len(compared):
        shown = _against(comparison_conditions(compared), reference_variant(compared, reference), findings.comparison)
        yield _Section(f"Which method is best on {_datasets(compared)}?", compared, _described(compared, shown))
    if len(ablated):
        shown = _against(ablation_conditions(ablated), reference_variant(ablated, reference), findings.ablation)
        yield _Section(
            f"Which parts of the method earn their place on {_datasets(ablated)}?", ablated, _described(ablated, shown)
        )
    for sweep in sweeps.sweeps_in(fits):
        for _, _, part in sweeps.charts_within(sweep.fits):
            metric = score_column(part)
            question = f"How does the {METRICS[metric].title.lower()} on {_datasets(part)} depend on {sweep.title}?"
            yield _Section(question, part, _described(part, findings.sweep(part, metric)))
    yield from map(_Section._make, findings.concluded(fits))


def _described(fits: pd.DataFrame, shown: Value) -> Value:
    return [Captioned(provenance(fits, _datasets(fits), _is_final(fits)), [shown]), Caption(describe_design(fits))]


def _against(conditions: Sequence[Condition], reference: str, of_one: Callable[..., Value]) -> Value:
    is_final = all(_is_final(condition.fits) for condition in conditions)
    if len(conditions) == 1:
        return of_one(conditions[0].fits, reference, is_final)
    return findings.over_conditions(conditions, reference, is_final)


def _settings(fits: pd.DataFrame) -> Value:
    """List the values that acted. A user's estimator has its own, which only the call that made it shows."""

    def words(part: pd.DataFrame, names: Sequence[str], always: Sequence[str]) -> str:
        tried = {name: summaries.in_order(part[name].dropna()) for name in names}
        told = [name for name in names if name in always or set(tried[name]) - {getattr(Settings, name)}]
        return "; ".join(", ".join(describe_setting(name, v) for v in tried[name]) for name in told if tried[name])

    known = fits[fits["method"].isin(list(METHODS))]
    with_stages = known[[METHODS[name].has_stages for name in known["method"]]] if len(known) else known
    with_ridge = known[[METHODS[name].has_ridge for name in known["method"]]] if len(known) else known
    others = [name for name in SETTING_NAMES if name not in (*_OF_CANDIDATES, *_OF_SPLITS, *MODEL_PARAMETERS)]
    splits = [name for name in _OF_SPLITS if name != "subsample" or fits[name].any()]
    rows = {
        "Data": _datasets(fits),
        "Candidates, where the data has only labels": words(fits, _OF_CANDIDATES, ("p", "r")),
        "Splits": words(fits, splits, ("n_folds", "seed", "preprocessing", "subsample")),
        "Methods": words(fits, ["method"], ["method"]),
        "UCL's stages": words(with_stages, list(STAGE_PARAMETERS), list(STAGE_PARAMETERS)),
        "Classifier": words(with_ridge, [RIDGE.name], [RIDGE.name]),
        "Also": words(fits, [name for name in others if name not in ("dataset", "method")], ()),
    }
    rows = {title: text for title, text in rows.items() if text}
    return [Heading("Settings"), Table([Column("Part", list(rows)), Column("Values", list(rows.values()))])]


def _how_to_repeat(fits: pd.DataFrame) -> Value:
    has_flags = ~fits["study"].isin(CONCLUSIONS)
    is_of_a_page, is_of_a_command = fits["origin"].str.startswith("/"), fits["origin"] == ""
    links, calls = (fits.loc[rows, "origin"].unique() for rows in (is_of_a_page, ~is_of_a_page & ~is_of_a_command))
    repeatable = fits[has_flags & (is_of_a_page | is_of_a_command)]
    return [
        Heading("To repeat it"),
        [Caption("In Python, from ucl.experiments:"), Code("\n".join(calls))] if len(calls) else None,
        _commands(repeatable) if len(repeatable) else None,
        [Caption("On a dashboard, at this address:"), Code("\n".join(links), "text")] if len(links) else None,
    ]


def _commands(fits: pd.DataFrame) -> Value:
    try:
        commands = commands_for(fits)
    except NoCommand as missing:
        return Caption(f"No command repeats this study, since it has {missing}.")
    remarks = []
    if not set(fits["dataset"]) <= CATALOG.keys():
        remarks.append("Run it beside the data's file, with any options that the file was read with.")
    is_generated = any(name in CATALOG and CATALOG[name].generate for name in fits["dataset"].unique())
    if is_generated and fits["seed"].nunique() > 1 and (fits["origin"] != "").any():
        remarks.append("The command generates the points anew for each seed, where the page kept those of the first.")
    return [Code("\n".join(commands), "shell"), Caption(" ".join(remarks))]
