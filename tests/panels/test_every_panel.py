"""What holds for all panels. They are found by themselves, so a new one is tested without a line here."""

import pkgutil
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import ucl.panels
from tests.benchmarks.common import synthetic
from tests.datasets.samples import text
from tests.panels.tab import SMALL_FASHION, Tab, uploaded, words_in
from ucl._runtime.environment import StageCache, working_with
from ucl._runtime.jobs import Job
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.state.contents import Pin
from ucl.datasets.drawing import preset
from ucl.lessons import course
from ucl.panels.choices import CHOICE_NAMES, REPEATS, SETTING_NAMES, Group
from ucl.panels.markup import render
from ucl.panels.panel import Panel, Step, panel
from ucl.panels.values import Stat
from ucl.trials.methods import JURY
from ucl.trials.settings import Settings
from ucl.trials.user_code import user_part

MODULES = [import_module(found.name) for found in pkgutil.walk_packages(ucl.panels.__path__, "ucl.panels.")]
PANELS = {each.name: each for module in MODULES for each in vars(module).values() if isinstance(each, Panel)}
OF_RESULT_FILES = ("saved-finding",)  # test_result_files.py opens one
LESSON = course.find_lesson("propagation")
OTHER = {
    **dict(dataset="wine", overlap=0.5, p=0.8, r=2, epsilon=None, look_alike=True, noise=0.1, subsample=False),
    **dict(truth=False, preprocessing="none", seed=3, n_folds=3, train_size=100, method="ucl-plus", n_neighbors=4),
    **dict(sigma=0.3, beta=0.5, tau_high=0.8, tau_low=0.3, alpha=0.1, rho=0.4, partition="pn", clustering="kmeans"),
    **dict(classifier="pl-knn", solver="exact", blend=False, cooccurrence=False, leave_out=False, balance=False),
    **dict(adapt_kernel=False, settings_before=Settings(dataset="iris", rho=0.3), are_settings_taught=True),
    **dict(notices=("Hello",), focus=1, sample=9, group=Group("Some", np.arange(9)), drawing=preset("rings")),
    **dict(intro=False, large=True, lesson="features", revealed=True, guess=1),
    **dict(settings_before_lessons=Settings(), sensitivity_view="grid", sensitivity_method="sure"),
    **dict(sensitivity_metric="covering", sensitivity_parameter="rho", sensitivity_x="beta", sensitivity_y="rho"),
    **dict(sensitivity_datasets=("zoo",), ablation_view="when", ablation_strategies=("top",), equal_prototypes=True),
    **dict(ablation_leader="top", ablation_rival="plain", ablation_x="noise", ablation_y="p", compare_tuned=True),
    **dict(compare_methods=("sure",), compare_reference="sure", compare_papers_setup=True, compare_costly=("aggd",)),
    **dict(q=0.3, imbalance=5.0, compare_across="noise", compare_select_by="approximated"),
    **dict(story_step=2, story_guess=1, playground_preset="rings"),
    **dict(playground_left="sure", playground_right="cc", beta_when_on=0.3),
    **dict(result_file=None, file_study=1, file_reference="sure", file_measure="covering", lift_label=1),
    **dict(lift_dataset="emotions", lift_ratio=0.3, results_method="ucl", results_makes_candidates=False),
    **dict(review_search="1", review_label=1, review_only_flagged=True, review_rows=frozenset({1})),
    **dict(review_skipped=frozenset({1}), upload=None, multi_label_upload=None, pins=(), reviews={"key": {}}),
    **dict(review_reopened=(2, True), review_page=1, upload_id="other", uploads=(), is_returning=True),
    **dict(baseline=Settings(dataset="iris", rho=0.4), changes=True, item=5, ablation_changes=True),
    **dict(playground_point="9,9", ridge=0.4, rule_arguments=(("mine:rule.margin", 0.3),), result_id="0-other.jsonl"),
    **dict(disambiguator=user_part("disambiguator", lambda X, candidates: candidates * 1.0)),
    **dict(candidate_maker=user_part("candidate_maker", lambda X, y: np.eye(y.max() + 1)[y])),
    **dict(sensitivity_why="alpha = 0.0", compare_why="pl-knn"),
    **dict.fromkeys(REPEATS, 2),
}
CHEAP = {
    "ablation_strategies": ("pn",),
    "compare_methods": ("ucl", "pl-knn"),
    "playground_left": "pl-knn",
    "playground_right": "pl-knn",
    "sensitivity_x": "alpha",
    "sensitivity_y": "r",
    "ablation_y": "kind",
}
NAMES = np.array(["=1+1", "<b>x</b>", "a_b% *c* $d$ :smile:", 'say "hi"'])
DATA = synthetic(40, 2, 4)
ROWS = [[str(a), str(b), "|".join(NAMES[row])] for (a, b), row in zip(DATA.X.tolist(), DATA.candidates, strict=True)]
OWN = text([["<i>w</i>", "h", "candidates"], *ROWS]).encode()


def arguments_of(name, tab):
    return {
        "loaded": [False],
        "step": ["classify"],
        "switches": [JURY],
        "question-panel": [LESSON],
        "lesson-slips": [LESSON],
        "download": ["iris"],
        "reading-status": [Job("reading", None, iter([]), 0)],
        "predictions": [tab.view.source],
        "lesson-text": [LESSON, LESSON.text],
        **{f"side-{part}": [LESSON, False] for part in ("title", "picture", "number")},
    }.get(name, [])


def look_of(tab, name, arguments):
    rendered = tab.rendered(PANELS[name], *arguments)
    return rendered.html, rendered.widgets


def test_every_choice_has_another_value_here():
    assert set(OTHER) == CHOICE_NAMES - {"settings"}


@pytest.mark.parametrize("name", sorted(PANELS.keys() - OF_RESULT_FILES))
def test_a_panel_depends_on_nothing_that_it_does_not_say_it_reads(name):
    link = "v=2&dataset=iris&folds=2"
    is_study = not callable(PANELS[name].reads) and PANELS[name].reads >= Step.STUDY - {"method", "classifier"}
    tab = Tab(link if is_study else SMALL_FASHION, sample=3, pins=(Pin.of(Settings("iris", n_folds=2), "Iris", None),))
    arguments = arguments_of(name, tab.change(**CHEAP))
    before, reads = look_of(tab, name, arguments), PANELS[name].names_read(tab.choices, *arguments)
    unread = {choice: value for choice, value in OTHER.items() if choice not in reads}
    settings = replace(tab.settings, **{choice: unread.pop(choice) for choice in SETTING_NAMES & set(unread)})
    tab.choices = replace(tab.choices, settings=settings, **unread)
    assert look_of(tab, name, arguments) == before


@pytest.mark.parametrize(
    "name", sorted(PANELS.keys() - {*OF_RESULT_FILES, "side-number", "lesson-text", "lesson-slips"})
)
def test_a_panel_works_without_true_labels_and_names_stay_text(name):
    tab = Tab(**uploaded("<b>x</b>.csv", OWN), **CHEAP | {"sensitivity_y": "rho"}).change(focus=0, sample=1)
    markup, widgets = look_of(tab, name, arguments_of(name, tab))
    figures = [sections for widget, sections in widgets.items() if "layout" in sections]
    assert "Held-out accuracy" not in words_in(markup) + str(figures)
    assert "<b>x</b>" not in markup + str([{**sections, "about": ""} for sections in figures])
    assert "<i>w" not in markup


def test_a_new_panel_is_one_function():
    @panel(reads=Step.PARTITION)
    def uncertain_share(view):
        return Stat("Candidates in doubt", float((view.regions[view.candidates] == 2).mean()))

    markup = render(Tab("v=1&dataset=zoo&r=2&k=5").value(uncertain_share), uncertain_share.name).html
    assert (words_in(markup), 'data-stat="uncertain-share"' in markup) == ("Candidates in doubt 3.6%", True)


def test_a_panel_can_read_only_what_exists():
    with pytest.raises(ValueError, match="'gamma'"):
        panel(reads=Step.DATA | {"gamma"})


@pytest.mark.parametrize("name", ["methods", "headline", "side-number", "lesson-text", "boards"])
def test_a_panel_whose_worker_died_has_a_button_that_tries_again(name):
    def die(work):
        raise WorkerFailed("A worker process was killed. Try again.")

    def launch(job):
        with working_with(cache=StageCache(10**8), runner=runners.pop() if runners else None):
            job.run()

    runners, tab = [die], Tab("v=2&dataset=iris&folds=2&seed=77", launch=launch, **CHEAP)
    arguments = arguments_of(name, tab)
    assert "was killed" in str(look_of(tab, name, arguments))
    assert "was killed" not in str(look_of(tab.press(PANELS[name], "Try again", *arguments), name, arguments))
