"""A finding as a panel's value. The live pages, an opened result file and the report all show findings through this."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ucl._formats.files import data_uri
from ucl.experiments.finding import HOLLOW, Exhibit, Finding, describe_splits
from ucl.experiments.study import caveats_of
from ucl.experiments.summary import describe_ranks, latex_of, ranks_of
from ucl.panels import picks
from ucl.panels.values import (
    Button,
    Caption,
    Captioned,
    Chart,
    Details,
    Download,
    Line,
    Notice,
    Picture,
    Row,
    Table,
    TableFiles,
    Value,
)

_HIGHEST_CHART = 560


def verdict(finding: Finding, status: Value = None) -> Value:
    """`status` is the study's progress, or its offer of more repeats, which stands beside the sentence."""
    caveats = [Notice(caveat, "warning") for caveat in caveats_of(finding.results.study)]
    return [Line([Notice(finding.sentence, "verdict"), status]), caveats]


def chart(exhibit: Exhibit, on_pick: picks.Handler = picks.ignore, invitation: str = "", prefix: str = "") -> Chart:
    """`invitation` says what a click does. `prefix` keeps its name apart from those of the page's other findings."""
    reading, name = f"{exhibit.reading} {invitation}".strip(), prefix + exhibit.name
    return Chart(exhibit.figure, reading, name=name, height=exhibit.height, table=exhibit.columns, on_pick=on_pick)


def leading_chart(exhibit: Exhibit, on_pick: picks.Handler = picks.ignore, invitation: str = "") -> Chart:
    """Return the chart that a page opens on. It is as high as the page allows, and its menu says how to read it."""
    whole = chart(exhibit, on_pick, invitation)
    height = f"max({exhibit.height}px, min(var(--height), {_HIGHEST_CHART}px))"
    return replace(
        whole,
        reading=invitation or (HOLLOW if HOLLOW in exhibit.reading else exhibit.reading),
        label=whole.reading,
        height=height,
    )


def tables(finding: Finding, buttons: Sequence[Button | None] = (), prefix: str = "") -> Value:
    shown: Value = [
        [Table(columns, buttons=buttons), TableFiles(columns, prefix + name, partial(latex_of, finding, name, True))]
        for name, columns in finding.tables.items()
    ]
    method = " ".join([*finding.remarks[1:], describe_splits(finding.results)]).strip()
    return [
        shown,
        list(map(Caption, finding.remarks[:1])),
        Details("How it is measured", Caption(method)) if method else None,
    ]


def captioned(finding: Finding, *values: Value) -> Value:
    """Give every file that is saved from these values the finding's caption."""
    return Captioned(finding.caption, values)


def whole(finding: Finding, prefix: str = "") -> Value:
    """Show all of a finding that is no longer running, with what is missing from it."""
    warnings = [Notice(each, "warning") for each in finding.caveats if each not in caveats_of(finding.results.study)]
    charts = Row([chart(exhibit, prefix=prefix) for exhibit in finding.exhibits], narrowest=420)
    return captioned(finding, verdict(finding), warnings, charts, tables(finding, prefix=prefix), _ranks(finding))


def _ranks(finding: Finding) -> Value:
    if (summary := ranks_of(finding)) is None:
        return None
    svg = summary.to_svg().encode()
    return [
        Caption(
            f"{describe_ranks(summary)} Rank 1 is best, and a thick bar joins those that the test can't tell apart."
        ),
        Picture(data_uri("ranks.svg", svg), "The mean ranks, with bars that join those that can't be told apart"),
        Line([Download("SVG", "ranks.svg", lambda: svg)]),
    ]
