"""A researcher's disambiguator, clusterer, candidates and rule's parameter, in the commands and on the pages."""

from urllib.parse import urlencode

import pytest

from tests.cli.test_commands import fits, ucl
from tests.panels.tab import Tab
from tests.panels.test_one_study import opened
from ucl.dashboard.channel.actions import apply_actions, slider_values
from ucl.dashboard.state import address, started_with
from ucl.dashboard.state.session import Session
from ucl.panels.experiments import compare, result_files, sensitivity
from ucl.panels.frame import captions
from ucl.panels.own_data.script import python_script
from ucl.panels.pipeline import confidences, regions, scores, selection
from ucl.plugins import load_user_code
from ucl.trials.user_code import NO_USER_CODE

QUICK = ("zoo", "--folds", "2", "--jobs", "1")
EVERYTHING = (
    "v=2&dataset=zoo&folds=2&candidate_maker=stages:next_class&disambiguator=stages:by_frequency&clustering=stages:ward"
    "&partition=stages:lead&rule_arguments=stages:lead.margin=0.4"
)


@pytest.fixture
def code(folder):
    started_with.offer(load_user_code(["stages"]))
    yield started_with.user_code()
    started_with.offer(NO_USER_CODE)


def test_her_stages_are_compared_and_a_rerun_resumes(folder):
    arguments = ("evaluate", *QUICK, "-m", "ucl", "-m", "stages.py", "--make-candidates", "stages:next_class")
    output, content = ucl(*arguments), (folder / "ucl-results.jsonl").read_bytes()
    assert all(f"UCL with {name} (stages)" in output for name in ("ward", "lead", "by_frequency"))
    assert "Published" not in output and ucl(*arguments) and (folder / "ucl-results.jsonl").read_bytes() == content
    assert ucl("report", "ucl-results.jsonl").count("not clear") == 3


def test_her_rules_parameter_is_swept_and_the_file_opens(folder):
    stages = ("--partition", "stages:lead", "--clustering", "sklearn.cluster:KMeans", "--disambiguator", "stages.py")
    ucl("sweep", *QUICK, "--r", "3", "--vary", "margin", "--ridge", "auto", *stages)
    assert fits(folder / "ucl-results.jsonl")["uncertain"].nunique() > 4
    tab = opened((folder / "ucl-results.jsonl").read_bytes())
    assert list(tab.traces(result_files.saved_finding, "curves")[0]["x"]) == [0, 0.1, 0.2, 0.3, 0.4, 0.5]


def test_a_command_says_what_it_leaves_out(folder):
    assert "τl can't be above τh: τh = 0.1" in ucl("sweep", *QUICK, "--vary", "tau-high=0.1,0.6")
    assert "Left out" not in ucl("sweep", *QUICK, "--vary", "tau-high=0.1,0.6", "--partition", "pn", "-o", "pn.jsonl")
    assert set(fits(folder / "pn.jsonl")["tau_high"]) == {0.1, 0.6}
    ucl("sweep", *QUICK, "--vary", "partition=pn,stages:lead", "-o", "rules.jsonl")
    (folder / "own.csv").write_text("x,candidates\n" + "1,a|b\n2,a\n3,b\n" * 4)
    assert "own candidates, so --r, --noise have no" in ucl(
        "evaluate", "own.csv", *QUICK[1:], "--r", "2", "--noise", "0.1"
    )


def test_a_link_holds_her_stages_and_the_pages_and_the_script_use_them(code, capsys):
    tab = Tab(EVERYTHING, user_code=code, sample=3)
    assert (
        not tab.choices.notices and Tab(urlencode(address.to_query(tab.choices, "overview"))).settings == tab.settings
    )
    assert all(name in tab.text(captions.loaded, False) for name in ("next_class", "by_frequency", "ward", "lead"))
    assert "preview" not in tab.charts(regions.partitions)["partitions"].figure["layout"]["meta"]
    assert (
        "Eq. 2" not in tab.text(selection.selection)
        and tab.charts(confidences.pies)
        and tab.charts(scores.features_ladder)
    )
    exec(python_script(tab.view.trial, {}), {})
    assert capsys.readouterr().out.split()[-1] == tab.stat(scores.headline).split()[0]


@pytest.mark.parametrize("method", ["ucl", "jury"])
def test_the_script_chooses_an_automatic_ridge_as_the_page_does(method, capsys):
    tab = Tab(ridge="auto", method=method, r=3)
    exec(python_script(tab.view.trial, {}), {})
    assert capsys.readouterr().out.split()[-1] == tab.stat(scores.headline).split()[0]


def test_her_rules_parameter_has_a_slider_and_a_curve(code):
    (slider,) = started_with.rule_sliders().values()
    assert (slider.name, slider.low, slider.high, slider.default) == ("stages:lead.margin", 0, 0.5, 0.2)
    visitor = Session()
    for number, (value, stored) in enumerate([(0.3, ((slider.name, 0.3),)), (0.2, ())], start=1):
        move = {"number": number, "kind": "set", "values": {slider.name: value}, "isDragging": False}
        apply_actions(visitor, {"sender": "a", "actions": [move]})
        assert (slider_values(visitor.choices)[slider.name], visitor.choices.settings.rule_arguments) == (value, stored)
    tab = Tab(EVERYTHING, user_code=code, sensitivity_parameter="partition__margin")
    assert "Change from margin = 0.4" in tab.text(sensitivity.curve) and "against margin = 0.4" in tab.text(
        sensitivity.curve
    )


def test_her_methods_can_be_switched_off_on_compare(code):
    tab = Tab(user_code=code, compare_methods=("ucl", *code.rivals))
    assert len(compare.reference_menu(tab.view).titles) == 4
    tab.change(**compare.choosing_among(tab.choices, code.rivals, ("stages:ward",)))
    assert list(compare.reference_menu(tab.view).titles.values()) == ["UCL", "UCL with ward (stages)"]
