"""The controls by which candidates are made from true labels."""

from typing import Any

from ucl._parameters import AMBIGUOUS_SHARE, EPSILON, FALSE_CANDIDATES, FLIP, LOOK_ALIKE, NOISE
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.widgets import controls, page, sliders
from ucl.panels.choices import Changes, Choices
from ucl.panels.values import Caption
from ucl.trials.preparation import usual_settings
from ucl.trials.specs import CANDIDATE_KINDS, CANDIDATE_SETTINGS, CandidateKind

_TWO_CLASSES = "With two classes, an ambiguous row has both as candidates. Lower p, or nothing is left to learn from."


def show_controls(place: str) -> None:
    if page.read(lambda view: view.source.candidates is not None):
        page.write(Caption("This dataset brings its own candidates, so none are made."))
        return
    kind, n_classes = page.read(lambda view: (view.settings.candidate_kind, len(view.source.class_names)))
    makers, maker = user_code().parts_for("candidate_maker"), page.choice("candidate_maker")

    def choose(choices: Choices, new: Any) -> Changes:
        if new not in makers:
            return {"settings": choices.settings.with_changes(candidate_kind=new)}
        usual = usual_settings(choices.settings.dataset)
        return {name: getattr(usual, name) for name in CANDIDATE_SETTINGS} | {"candidate_maker": makers[new]}

    binding = controls.Binding(f"{place}-mode", maker.name if maker else kind, page.command(choose))
    titles: dict[Any, str] = {**CANDIDATE_KINDS, **{name: each.title for name, each in makers.items()}}
    controls.select("False candidates", titles, binding, help=f"{LOOK_ALIKE.title}: {LOOK_ALIKE.explanation}")
    if maker:
        return
    sliders.slider(AMBIGUOUS_SHARE, place)
    if kind is CandidateKind.PARTNER:
        sliders.slider(EPSILON, place)
    elif kind is CandidateKind.FLIP:
        sliders.slider(FLIP, place)
    elif n_classes > 2:
        sliders.slider(FALSE_CANDIDATES, place, high=min(n_classes - 1, FALSE_CANDIDATES.high))
    else:
        page.write(Caption(_TWO_CLASSES))
    sliders.slider(NOISE, place)
