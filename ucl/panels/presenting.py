"""A panel and a slider as a host shows them. A saved picture must say where it comes from."""

from collections.abc import Set
from typing import Any

from ucl._parameters import FALSE_CANDIDATES, MODEL_PARAMETERS, SEED, Parameter
from ucl.panels import sources
from ucl.panels.markup import Rendered, render
from ucl.panels.panel import Panel, View
from ucl.trials.axes import unused_parameters
from ucl.trials.preparation import has_usual_candidates
from ucl.trials.settings import UPLOAD, Settings, describe_setting, title_of, with_stages

_TOLD_OTHERWISE = ("dataset", "method", "classifier", "subsample")


def present(panel: Panel, view: View, name: str, *arguments: Any) -> Rendered:
    rendered = render(panel.value_noting_needs(view, *arguments), name)
    reads = panel.names_read(view.choices, *arguments)
    rendered.caption, rendered.upload = rendered.caption or describe_settings(view, reads), _upload_read(view, reads)
    return rendered


def describe_settings(view: View, reads: Set[str]) -> str:
    """Name the data, the sliders that act on a panel, and any other setting of it that is not the usual one."""
    settings, has_data = view.settings, "dataset" in reads
    is_of_method = "method" in reads
    always = {SEED.name, *MODEL_PARAMETERS} - unused_parameters(
        (settings if is_of_method else with_stages(settings)).model
    )
    if has_data and has_usual_candidates(settings, view.source) and settings.uses_r:
        always.add(FALSE_CANDIDATES.name)
    told = [
        describe_setting(name, value)
        for name, value in vars(settings).items()
        if name in reads and name not in _TOLD_OTHERWISE and (name in always or value != getattr(Settings, name))
    ]
    subjects = [sources.dataset_title(view.choices) if has_data else "", title_of(settings) if is_of_method else ""]
    return ", ".join(filter(None, [*subjects, *told]))


def _upload_read(view: View, reads: Set[str]) -> str:
    """Return the name of the visitor's own file, if the panel shows that."""
    choices = view.choices
    for name, upload in (("dataset", choices.upload), ("lift_dataset", choices.multi_label_upload)):
        if name in reads and choices.value_of(name) == UPLOAD and upload is not None:
            return upload.name
    return ""


def describe_slider(
    parameter: Parameter[Any], first: Any, high: float | None = None, unset: float | None = None
) -> dict[str, Any]:
    """`high` shortens the range, where the data can't use all of it. `unset` is shown while the setting is unset."""
    shape = {"low": parameter.low, "high": high or parameter.high, "step": parameter.step, "stops": parameter.stops}
    words = {"label": parameter.label, "symbol": parameter.symbol, "explanation": parameter.explanation}
    values = {"first": first, "unset": unset or parameter.default or parameter.low}
    return {"name": parameter.name} | shape | words | values
