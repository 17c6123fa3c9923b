"""At 390 pixels, by touch."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ucl.datasets.template import TEMPLATE


@pytest.fixture
def phone(new_visitor):
    return new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)


def swipe(visitor, start, end):
    touch = visitor.page.context.new_cdp_session(visitor.page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8).tolist()):
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        visitor.page.wait_for_timeout(30)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return visitor.settle()


def widest(visitor, selector):
    return visitor.page.locator(selector).evaluate_all(
        "(all) => Math.max(...all.map((each) => each.getBoundingClientRect().right))"
    )


def test_a_slider_and_its_picture_are_seen_together_and_a_swipe_scrolls(phone):
    before = phone.open("?v=2&folds=2&intro=0").figure("confidences")
    phone.page.get_by_role("button", name="Show β").tap()
    for element in (phone.slider("beta", "dock"), phone.plot("confidences")):
        expect(element).to_be_in_viewport(ratio=1)
    swipe(phone, phone.along("beta", 0.95, "dock"), phone.along("beta", 0.4, "dock"))
    assert float(phone.query["beta"]) < 0.5 and phone.figure("confidences") != before

    box, whole = phone.plot("confidences").bounding_box(), phone.figure("confidences", "_fullLayout.xaxis.range")
    assert phone.plot("confidences").locator(".modebar").bounding_box()["y"] >= box["y"] + box["height"] - 2
    swipe(phone, (150, box["y"] + 250), (190, box["y"] + 60))
    assert phone.plot("confidences").bounding_box()["y"] < box["y"] - 100
    assert phone.figure("confidences", "_fullLayout.xaxis.range") == whole


def test_a_tap_selects_that_prototype_or_row_and_the_equations_are_whole(phone):
    trace = phone.open("prototypes?v=2&folds=2").figure("prototypes")[6]
    for at in (0, 1):
        phone.page.touchscreen.tap(*phone.pixel("prototypes", trace["x"][at], trace["y"][at]))
        size = trace["text"][at].split(" of ")[1]
        expect(phone.page.locator("[data-panel=pointer]")).to_contain_text(f"{size} selected")
        phone.settle()
    rows = phone.open("?v=2&folds=2").figure("confidences")[1]
    at = int(np.argmin(rows["x"]))
    phone.page.touchscreen.tap(*phone.pixel("confidences", rows["x"][at], rows["y"][at]))
    expect(phone.page.locator(".ucl-equation")).to_have_count(6)
    assert widest(phone.settle(), ".ucl-equation math") <= 390


def test_a_very_long_name_stays_on_the_page(phone):
    phone.open("data?v=2&folds=2").upload("long.csv", TEMPLATE.replace(b"first", b"x" * 500))
    phone.open("?v=2&dataset=upload&folds=2").click("View").page.get_by_label("Follow a row by its number").fill("1")
    phone.page.keyboard.press("Enter")
    expect(phone.page.locator("#selection")).to_contain_text("xxx")
    assert widest(phone.settle(), "#selection span, [data-panel=pointer]") <= 390
    assert phone.page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth") <= 390


def test_the_cuts_end_at_the_axis(phone):
    axis = phone.open("partitions?v=2&folds=2").pixel("cuts", 0, 0)[1]
    cut = phone.page.get_by_role("slider", name="τl cut").bounding_box()
    assert cut["y"] + cut["height"] == pytest.approx(axis, abs=2)


@pytest.mark.parametrize("link", ["propagation?v=2&folds=2", "lessons?lesson=propagation"])
def test_no_toolbar_covers_a_round_player(phone, link):
    charts = phone.open(link).page.locator(".ucl-chart:has(.ucl-player)").all()
    for chart in charts:
        toolbar, player = (chart.locator(part).bounding_box() for part in (".modebar", ".ucl-player"))
        assert toolbar["y"] + toolbar["height"] <= player["y"] + 1
    assert charts
