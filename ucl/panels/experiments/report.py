"""report.html: each study of a result file with its question, its finding, its settings and the way to repeat it."""

from collections.abc import Sequence

from ucl._formats.tables import Column
from ucl._formats.words import enumerated
from ucl._parameters import MODEL_PARAMETERS
from ucl.experiments.analyses import finding_of
from ucl.experiments.finding import candidate_settings, other_data_settings
from ucl.experiments.results import Results, settings_fitted
from ucl.experiments.study import Variant, bases_of
from ucl.panels import findings, standalone
from ucl.panels.markup import render
from ucl.panels.values import Caption, Code, Heading, Table, Value
from ucl.trials.settings import describe_model, describe_setting, settings_of, title_of_dataset


def report_html(studies: Sequence[Results]) -> bytes:
    shown, prepared, panels = list(map(finding_of, studies)), standalone.Prepared(), {}
    for number, finding in enumerate(shown, start=1):
        name = f"study-{number}"
        value = [Heading(finding.question, anchor=name) if number > 1 else None, findings.whole(finding)]
        panels[name] = render(value, name, file_prefix=f"{name}-" if number > 1 else "")
        panels[f"{name}-setup"] = render([_settings(finding.results), _how_to_repeat(finding.results.study.origin)])
    prepared.add_state(panels, part=0, values={}, offered=[])
    releases = enumerated(dict.fromkeys(results.release for results in studies))
    body = standalone.fixed([Caption(f"Fitted by UCL Explorer {releases}. This file holds none of the data's rows.")])
    body += "".join(standalone.place(name, rendered) for name, rendered in panels.items())
    return standalone.single_file(shown[0].question, standalone.title(shown[0].question) + body, prepared).encode()


def _settings(results: Results) -> Value:
    """List the values that acted. Along a study's axes, they are those of its reference."""
    study, bases = results.study, bases_of(results.study)
    rows: dict[str, str] = {}
    for position, variant in enumerate(study.variants):
        if not study.axes or bases[position] == position or variant.title not in rows:
            data = [*candidate_settings(results, position), *other_data_settings(variant.data)]
            rows.setdefault(title_of_dataset(variant.data.dataset), "; ".join(data) or "its own candidates")
            rows[variant.title] = "; ".join(_model_settings(variant)) or "its defaults"
    return [Heading("Settings"), Table([Column("Of", list(rows)), Column("Values", list(rows.values()))])]


def _model_settings(variant: Variant) -> list[str]:
    sliders = [name for name in MODEL_PARAMETERS if name in settings_of(variant.model.method)]
    values = [
        describe_setting(name, settings_fitted(variant)[name])
        for name in sliders
        if name not in dict(variant.model.tuning)
    ]
    return list(dict.fromkeys([*values, *describe_model(variant.model)]))


def _how_to_repeat(origin: Sequence[str]) -> Value:
    shown: list[Value] = []
    for text in origin:
        if text.startswith("/"):
            shown += [Caption("On a dashboard, at this address:"), Code(text, "text")]
        elif text.startswith("ucl "):
            shown += [Caption("In a terminal, beside any files that it names:"), Code(text, "shell")]
        else:
            shown += [Caption("In Python, from ucl.experiments:"), Code(text)]
    return [Heading("To repeat it"), shown] if shown else None
