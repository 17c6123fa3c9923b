"""The sidebar. It has the controls of what the page's panels read, and no others."""

from collections.abc import Set

import streamlit as st

from ucl._parameters import IMBALANCE, MODEL_PARAMETERS, N_FOLDS, RIDGE
from ucl.dashboard.forms import pins, settings
from ucl.dashboard.page_list import Page, Rows
from ucl.dashboard.state import commands
from ucl.dashboard.state.started_with import rule_sliders, user_code
from ucl.dashboard.widgets import controls, page, sliders
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import has_features
from ucl.panels.choices import DRAWING, Changes, Choices
from ucl.panels.panel import View
from ucl.panels.pipeline import scores
from ucl.panels.sources import DATASETS, upload_titles
from ucl.panels.values import Caption
from ucl.stages.strategies import as_strategy
from ucl.trials.axes import sliders_of
from ucl.trials.settings import LIVE_METHOD, UPLOAD


def show(about: Page, reads: Set[str], has_data: bool) -> list[str]:
    """Return the names of the model's sliders that it offers. The story and the lessons have no sidebar."""
    offered, has_dataset = _offered_sliders(reads), about.rows is not Rows.NONE
    if about.address in ("story", "lessons") or not (offered or has_dataset):
        # Streamlit keeps the last page's sidebar open, though empty, until the script has run once more.
        st.html("<style>[data-testid=stSidebar] { display: none; }</style>")
        return []
    with st.sidebar:
        if has_dataset:
            binding = controls.Binding("sidebar-dataset", page.read(_chosen_data), page.command(_choose_data))
            controls.select("Dataset", page.read(_dataset_titles), binding)
        if "focus" in reads:
            _choose_focus(about)
        settings.show_own_stages(reads)
        with st.container(key="sidebar-body"):
            if offered:
                _show_sliders(offered, has_data)
                _show_more(about, reads, has_data)
        _show_actions(reads, can_pin=has_data and page.read(lambda view: has_features(view.source)))
    return offered


def _offered_sliders(reads: Set[str]) -> list[str]:
    """A rule's own sliders show while it is the chosen one, or among those that the page's study runs."""
    of_model = [name for name in MODEL_PARAMETERS if name in reads]
    if not (rule_sliders() and "rule_arguments" in reads):
        return of_model
    lists = [page.choice(name) for name in ("ablation_strategies", "compare_methods") if name in reads]
    in_use = {as_strategy(page.choice("partition")).name}.union(*lists)
    return [*sliders_of(rule for rule in user_code().strategies if rule.name in in_use), *of_model]


def _choose_focus(about: Page) -> None:
    titles: dict[int | None, str] = dict(enumerate(page.read(lambda view: view.data.class_names)))
    binding = controls.bind("focus", "sidebar")
    if about.address == "ablation":
        controls.select("Class in focus", {None: "Most telling"} | titles, binding)
    else:
        controls.select("Class in focus", titles, binding._replace(value=page.read(lambda view: view.focus)))


def _chosen_data(view: View) -> str:
    """Return the key of the chosen dataset in the menu: its name, or an upload's id."""
    name, upload = view.settings.dataset, view.choices.upload
    return upload.id if name == UPLOAD and upload else name


def _choose_data(choices: Choices, key: str) -> Changes:
    is_named = key == DRAWING or key in DATASETS
    return commands.choose_dataset(choices, key) if is_named else commands.open_upload(choices, key)


def _dataset_titles(view: View) -> dict[str, str]:
    own = {upload_id: f"{title} (your file)" for upload_id, title in upload_titles(view.choices.uploads).items()}
    if view.choices.drawing:
        own[DRAWING] = "Your drawing"
    return own | {name: CATALOG[name].title for name in DATASETS}


def _show_sliders(names: list[str], has_data: bool) -> None:
    sliders.model_sliders(name for name in names if name != RIDGE.name)
    measure = has_data and page.read(lambda view: "accuracy" if view.has_truth else "covering rate")
    page.write(Caption(f"Curves: {measure} along each slider." if measure else "These act on UCL."))


def _show_more(about: Page, reads: Set[str], has_data: bool) -> None:
    """Fold away all but the paper's sliders. The page's caption names any of these that is not the usual one."""
    makes_candidates = has_data and page.read(lambda view: view.source.candidates is None)
    if not (makes_candidates or reads & {"partition", RIDGE.name}):
        return
    with st.expander("More settings"):
        if "method" in reads and "results_method" not in reads:
            controls.choice(LIVE_METHOD, "sidebar")
        if "partition" in reads:
            settings.select_partition(offers_oracle=page.read(lambda view: view.has_truth))
        if RIDGE.name in reads:
            sliders.slider(RIDGE, "sidebar")
        if RIDGE.name in reads and has_data and about.rows is Rows.LIVE:
            page.show(scores.effective_parameters)
        if makes_candidates:
            settings.show_candidates("sidebar")
        if has_data and IMBALANCE.name in reads and page.read(lambda view: _can_be_thinned(view, reads)):
            sliders.slider(IMBALANCE, "sidebar")


def _can_be_thinned(view: View, reads: Set[str]) -> bool:
    """The maps of cross-validated data show all its rows, so there an imbalance changes only held-out scores."""
    return view.source.y is not None and (view.has_draws or N_FOLDS.name in reads)


def _show_actions(reads: Set[str], can_pin: bool) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", key="sidebar-actions"):
        st.button("Reset", type="tertiary", on_click=page.command(commands.reset))
        if can_pin:
            about, is_of_review = "Keep this run, to compare with.", "results_method" in reads
            st.button("Pin", help=about, type="tertiary", on_click=pins.pin_current, args=(is_of_review,))
