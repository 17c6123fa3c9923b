"""The maps get the window's room, and keep it."""

import pytest
from playwright.sync_api import expect

QUICK = "v=2&folds=2"
MEASURE = """(plot) => { const { xaxis: x, yaxis: y } = plot._fullLayout;
  return [x._length, y._length, (x._length / (x.range[1] - x.range[0])) / (y._length / (y.range[1] - y.range[0]))]; }"""
OVER_POINTS = """async (name) => {
  const root = document.querySelector(`[data-chart=${name}]`);
  const canvas = root.querySelector("canvas").getBoundingClientRect();
  return [...root.querySelectorAll(".modebar, .ucl-legend"), ...document.querySelectorAll(".ucl-menu > button")]
    .map((each) => each.getBoundingClientRect())
    .filter((box) => box.right > canvas.left && box.left < canvas.right)
    .filter((box) => box.bottom > canvas.top && box.top < canvas.bottom).length; }"""


def test_the_strip_leads_through_large_maps_and_keeps_the_followed_row(new_visitor):
    visitor = new_visitor(viewport={"width": 1920, "height": 1080}).open(f"?{QUICK}&sample=8")
    size = visitor.plot("partitions").evaluate(MEASURE)
    assert size[1] >= 400 and size[2] == pytest.approx(1, abs=0.01)
    visitor.click("View").click("Large text, for a projector")
    assert visitor.plot("partitions").evaluate(MEASURE) == pytest.approx(size, abs=1)
    visitor.page.keyboard.press("Escape")
    visitor.go("Pipeline", "Propagation")
    steps = {"1 · Graph": "edges", "3 · Partitions": "partitions", "4 · Prototypes": "prototypes"}
    for link, chart in steps.items():
        visitor.page.get_by_role("link", name=link).click()
        expect(visitor.page.locator(f".st-key-page-{'graph' if chart == 'edges' else chart}")).to_be_visible()
        visitor.settle().plot(chart).hover()
        assert visitor.query["sample"] == "8" and visitor.plot(chart).evaluate(MEASURE)[1] >= 600
        assert visitor.page.evaluate(OVER_POINTS, chart) == 0


def test_the_graph_follows_a_drag_on_the_full_screen(visitor):
    page = visitor.open(f"graph?{QUICK}").page
    width = visitor.plot("edges").evaluate(MEASURE)[0]
    visitor.menu_of("edges").get_by_label("Full screen").click()
    assert visitor.settle().plot("edges").evaluate(MEASURE)[0] > 1.5 * width
    visitor.grab("n_neighbors", 0.03)
    expect(page.locator("[data-chart=edges][data-previews]")).to_be_visible()
    previewed = visitor.painting("edges")
    page.mouse.up()
    assert visitor.settle().query["k"] == "2" and len(visitor.painting("edges")) == pytest.approx(len(previewed), 0.02)
    page.keyboard.press("Escape")
    assert visitor.settle().plot("edges").evaluate(MEASURE)[0] == width


def test_the_example_can_be_brought_back_and_a_click_in_the_playground_is_classified(visitor):
    visitor.open(f"?{QUICK}&intro=0").click("View").click("The example")
    assert "partial label" in visitor.text
    page = visitor.open("playground").click("More tools").click("Classify a point").page
    page.locator(".ucl-boards canvas").first.click(position={"x": 120, "y": 90})
    assert "UCL says" in visitor.settle().text and "playground_point" in visitor.query
