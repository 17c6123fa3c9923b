"""Checking a study's clear differences on fairer terms, once its first answer is on the page."""

from ucl.experiments.designs import checks
from ucl.panels import findings, studies
from ucl.panels.panel import View
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Heading, Notice, Value

_REASON = "A lead is often only more prototypes, or more smoothing at the one ridge that all sides share."


def checked(view: View, name: str, study: StudySoFar) -> StudySoFar | None:
    fairer = checks(study.results, study.finding.table) if study.is_final and study.finding else None
    if fairer is None:
        return None
    return studies.follow_unless_costly(view, f"checks of {name}", fairer, "Checking the clear differences")


def verdict(check: StudySoFar | None) -> Value:
    if check is None:
        return None
    return [Notice(check.finding.sentence) if check.is_final and check.finding else None, check.status]


def section(check: StudySoFar | None) -> Value:
    if check is None or not check.is_final or (finding := check.finding) is None:
        return None
    return findings.captioned(finding, Heading("On fairer terms"), Caption(_REASON), findings.tables(finding))
