"""The controls by which candidates are made from true labels."""

from ucl._parameters import AMBIGUOUS_SHARE, EPSILON, FALSE_CANDIDATES, LOOK_ALIKE, NOISE
from ucl.dashboard.widgets import controls, page, sliders
from ucl.experiments.setup.settings import CANDIDATE_KINDS, CandidateKind
from ucl.panels.values import Caption

_TWO_CLASSES = "With two classes, an ambiguous row has both as candidates. Lower p, or nothing is left to learn from."


def show_controls(place: str) -> None:
    if page.read(lambda view: view.source.candidates is not None):
        page.write(Caption("This dataset brings its own candidates, so p, r, ε and η don't apply."))
        return
    kind, n_classes = page.read(lambda view: (view.settings.candidate_kind, len(view.source.class_names)))
    report = page.command(lambda choices, new: {"settings": choices.settings.with_candidate_kind(new)})
    explanation = f"{LOOK_ALIKE.title}: {LOOK_ALIKE.explanation}"
    controls.select(
        "False candidates", CANDIDATE_KINDS, controls.Binding(f"{place}-mode", kind, report), help=explanation
    )
    sliders.slider(AMBIGUOUS_SHARE, place)
    if kind is CandidateKind.PARTNER:
        sliders.slider(EPSILON, place)
    elif n_classes > 2:
        sliders.slider(FALSE_CANDIDATES, place, high=min(n_classes - 1, FALSE_CANDIDATES.high))
    else:
        page.write(Caption(_TWO_CLASSES))
    sliders.slider(NOISE, place)
