"""Each page's first screen keeps to a budget, and an animation opens on its problem."""

import runpy

import pytest
from playwright.sync_api import expect

from tests.datasets.samples import VOTES
from ucl.dashboard.page_list import HOME, PAGES

MOST_WORDS, MOST_CONTROLS = 160, 32
# Fewer splits and methods keep this quick, and put no less on the screen.
QUICK = "?v=2&folds=2&ablation_strategies=pun,pn,none&ablation_changes=0&compare_methods=ucl,sure,pl-knn"


@pytest.fixture(scope="module")
def counting(shared):
    return runpy.run_path(str(shared / "measures/first_screen.py"))["COUNT"]


@pytest.mark.parametrize("name", PAGES)
def test_the_first_screen_keeps_to_its_budget(visitor, counting, name):
    n_words, n_controls = visitor.open(name.replace(HOME, "") + QUICK).page.evaluate(counting)
    assert n_words <= MOST_WORDS and n_controls <= MOST_CONTROLS


def test_an_upload_is_reported_first_with_one_button_onward(visitor):
    page = visitor.open("data").upload("votes.csv", VOTES.to_csv(index=False).encode()).page
    onward = page.get_by_test_id("stBaseButton-primary").locator("visible=true")
    expect(onward).to_be_in_viewport()
    onward.click()
    expect(page.locator(".ucl-title")).to_contain_text("Results")


def test_the_tooltip_and_the_accuracy_are_of_the_round_on_show(visitor):
    page = visitor.open("propagation?v=2&folds=2").page
    player, dots = page.locator(".ucl-player output"), visitor.figure("rounds")[1]
    surest = max(range(len(dots["x"])), key=dots["marker"]["color"].__getitem__)
    place, tooltip = visitor.pixel("rounds", dots["x"][surest], dots["y"][surest]), page.locator(".hovertext")
    page.mouse.move(*place, steps=2)
    expect(tooltip).to_contain_text("confidence 0.20")
    expect(player).to_contain_text(": 20.0% right")
    page.get_by_role("slider", name="Round").press("End")
    page.mouse.move(0, 0)
    page.mouse.move(*place, steps=2)
    expect(tooltip).to_contain_text("confidence 0.9")
    expect(player).to_contain_text(": 82.2% right")


def test_a_slider_takes_the_timeline_to_its_end_and_other_data_rewinds_it(visitor):
    player = visitor.open("propagation?v=2&dataset=iris&folds=2").page.locator(".ucl-player output")
    visitor.slide("beta", 0.5)
    assert (words := player.inner_text().split())[1] == words[3].strip(":") != "0"
    visitor.choose("Dataset", "Wine")
    expect(player).to_contain_text("round 0 of")
