"""Pinned runs side by side."""

from collections.abc import Hashable

from ucl.datasets.errors import DatasetError
from ucl.experiments.study import Study, Variant
from ucl.panels import findings, studies
from ucl.panels.choices import PinnedRun
from ucl.panels.panel import View, panel
from ucl.panels.values import Caption, Heading, Notice, Value
from ucl.trials.preparation import usual_settings
from ucl.trials.settings import differences
from ucl.trials.specs import Splits


def describe_pin(pin: PinnedRun) -> str:
    return ", ".join(differences(pin.settings, usual_settings(pin.settings.dataset))) or "defaults"


@panel(reads={"pins", "results_repeats"})
def pinned_runs(view: View) -> Value:
    """Set each pin against the first that was tested on the same rows."""
    if not view.choices.pins:
        return Caption("Nothing is pinned. On the Overview, press “Pin”, move a slider, and pin again to compare.")
    groups: dict[tuple[Hashable, Splits, str], list[Variant]] = {}
    shown: list[Value] = []
    for number, pin in enumerate(view.choices.pins, start=1):
        try:
            side = view.showing(pin.settings, upload=pin.upload, drawing=pin.drawing)
            trial = side.chosen_trial
        except DatasetError as error:
            shown.append(Notice(f"Pin {number} can't be shown. {error}", "warning"))
        else:
            variant = studies.variant_on(side, trial, f"Pin {number}: {describe_pin(pin)}")
            groups.setdefault((trial.splits_key, trial.splits, pin.title), []).append(variant)
    for number, ((_, splits, title), variants) in enumerate(groups.items(), start=1):
        once = Study(variants, splits=splits, name="pinned-runs", details=("covering", "disambiguation"))
        study = studies.run_study(view, "results", f"pins {number}", once)
        shown += [Heading(title), study.status]
        if finding := study.finding:
            table = findings.tables(finding, prefix=f"{number}-" if number > 1 else "")
            shown.append(findings.captioned(finding, findings.verdict(finding) if len(variants) > 1 else None, table))
    return shown
