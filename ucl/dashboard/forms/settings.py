"""The controls of the settings that need more than one widget: candidates, the partition, and a user's own stages."""

from collections.abc import Set
from typing import Any

import streamlit as st

from ucl._parameters import AMBIGUOUS_SHARE, CLUSTERING, EPSILON, FALSE_CANDIDATES, FLIP, LOOK_ALIKE, NOISE
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.widgets import controls, page, sliders
from ucl.panels.choices import Changes, Choices
from ucl.panels.values import Caption
from ucl.stages.strategies import as_strategy, is_oracle
from ucl.trials.preparation import usual_settings
from ucl.trials.specs import CANDIDATE_KINDS, CANDIDATE_SETTINGS, CandidateKind
from ucl.trials.user_code import UserPart, as_partition, offered_strategies

_TWO_CLASSES = "With two classes, an ambiguous row has both as candidates. Lower p, or nothing is left to learn from."
_MENUS = {"disambiguator": ("Confidences", {"": "Propagation"}), "clustering": (CLUSTERING.title, CLUSTERING.options)}


def show_candidates(place: str) -> None:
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


def show_own_stages(reads: Set[str]) -> None:
    if offered := [setting for setting in _MENUS if setting in reads and user_code().parts_for(setting)]:
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="sidebar-stages"):
            for setting in offered:
                _select_stage(setting)


def _select_stage(setting: str) -> None:
    (label, built_in), parts, chosen = _MENUS[setting], user_code().parts_for(setting), page.choice(setting)
    report = page.command(lambda _, name: {setting: parts.get(name, name)})
    binding = controls.Binding(f"sidebar-{setting}", chosen.name if isinstance(chosen, UserPart) else chosen, report)
    controls.select(label, {**built_in, **{name: part.title for name, part in parts.items()}}, binding)


def select_partition(offers_oracle: bool) -> None:
    chosen = as_strategy(page.choice("partition"))
    offered = {each.name: each for each in offered_strategies(offers_oracle or is_oracle(chosen), user_code())}
    report = page.command(lambda choices, name: {"partition": as_partition(offered[name])})
    titles = {name: strategy.title for name, strategy in offered.items()}
    controls.select("Partition", titles, controls.Binding("partition", chosen.name, report))
