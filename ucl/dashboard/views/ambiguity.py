"""The controls by which candidates are made from true labels."""

from ucl._parameters import AMBIGUOUS_SHARE, EPSILON, FALSE_CANDIDATES, LOOK_ALIKE, NOISE
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt, session
from ucl.dashboard.widgets import controls, sliders, text
from ucl.experiments.setup.settings import CANDIDATE_KINDS


def show_controls(context: PageContext, place: str) -> None:
    settings, source = context.trial.settings, context.trial.source
    if source.candidates is not None:
        text.caption("This dataset brings its own candidates, so p, r, ε and η don't apply.")
        return
    binding = controls.Binding(
        f"{place}-mode", settings.candidate_kind, lambda kind: adopt(session().settings.with_candidate_kind(kind))
    )
    controls.select("False candidates", CANDIDATE_KINDS, binding, help=f"{LOOK_ALIKE.title}: {LOOK_ALIKE.explanation}")
    sliders.slider(AMBIGUOUS_SHARE, place)
    if settings.epsilon is not None:
        sliders.slider(EPSILON, place)
    elif len(source.class_names) > 2:
        sliders.slider(FALSE_CANDIDATES, place, high=min(len(source.class_names) - 1, 20))
    else:
        text.caption(
            "With two classes, an ambiguous row has both as candidates. Lower p, or nothing is left to learn from."
        )
    sliders.slider(NOISE, place)
