import io
import re

import pandas as pd
from playwright.sync_api import expect

QUICK = "dataset=zoo&folds=2"


def zoom(visitor, name):
    visitor.plot(name).scroll_into_view_if_needed()
    box, mouse = visitor.plot(name).bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + 40, box["y"] + 70)
    mouse.down()
    mouse.move(box["x"] + 110, box["y"] + 115, steps=4)
    mouse.up()
    return visitor.settle()


def test_a_sweeps_exports_buttons_and_clicks_reach_the_server(visitor):
    page = visitor.open("sensitivity?dataset=iris&folds=2&sensitivity_parameter=rho").page
    for button in (visitor.file_button("curves", "CSV"), page.locator('[data-file="sweep.csv"]')):
        assert "Change from ρ = 0.2" in pd.read_csv(io.BytesIO(visitor.download(button)))
    page.get_by_role("button", name="More repeats").click()
    assert "over 8 folds under 4 seeds" in visitor.settle().page.locator("main, .stMain").first.text_content()
    page.get_by_role("button", name="Why?").first.click()
    expect(page.locator("#why")).to_contain_text("ρ = 0.02 against ρ = 0.2")
    expect(page.locator("#why")).to_be_in_viewport()
    assert visitor.settle().click_chart("curves", 0.4, visitor.figure("curves")[0]["y"][5]).query["rho"] == "0.4"
    visitor.click("Options").choose("Also on", "Wine").page.keyboard.press("Escape")
    assert [trace["name"] for trace in visitor.figure("curves")] == ["Iris", "Wine"]
    visitor.close_menus().click("Options").choose("Method", "SURE").close_menus().click(
        "Which ones matter"
    ).page.reload()
    assert len(visitor.settle().figure("shares")[0]["x"]) == 2


def test_a_saved_figure_is_a_column_wide_and_light(new_visitor):
    visitor = new_visitor(color_scheme="dark").open(f"?{QUICK}&sample=3")
    svg = visitor.download(visitor.file_button("partitions", "SVG")).decode()
    assert 'width="336"' in svg and "#11151c" not in svg and 'fill="#0072b2"' in svg
    assert min(map(float, re.findall(r"font-size: ([\d.]+)px", svg))) >= 10


def test_cancel_keeps_the_results_across_pages_until_resume(visitor):
    visitor.open("compare?dataset=glass&seed=77&folds=5&compare_tuned=1&compare_methods=pl-knn,ucl", jobs=False)
    expect(visitor.page.get_by_text("Unfinished.")).to_be_visible()
    visitor.click("Cancel").go("Your data", "Data").go("Experiments", "Compare")
    assert "Stopped after" in visitor.text and "Unfinished." in visitor.text
    assert "Stopped after" not in visitor.click("Resume", jobs=False).text
    visitor.within("Protocol", "Tune each method").click("Methods").page.get_by_role("button", name="IPAL").click()
    assert (
        "Change from IPAL"
        in visitor.settle().close_menus().click("Protocol").choose("Measure changes from", "IPAL").text
    )


def test_ablation_picks_linked_maps_and_switches(visitor):
    visitor.open(f"ablation?{QUICK}&r=3&ablation_strategies=pn").within(
        "Strategies", "Top candidate", "Every candidate"
    )
    assert visitor.page.locator("[data-chart^=strategy]").count() == 3
    assert "Change from P/U/N" in visitor.text

    def ranges():
        return [visitor.figure(f"strategy-{name}", "_fullLayout.xaxis.range") for name in ("pn", "top")]

    whole = ranges()
    zoom(visitor, "strategy-pn").within("Strategies", "U dropped")
    assert whole[0] != ranges()[0] == ranges()[1]
    visitor.plot("strategy-top").dblclick(position={"x": 20, "y": 60})
    visitor.settle()
    assert ranges() == whole

    visitor.click("Other stages").click("k-means").click("PL-KNN").click("Propagation")
    assert {"clustering": "kmeans", "classifier": "pl-knn", "beta": "0.0"}.items() <= visitor.query.items()


def test_a_cell_of_the_lead_grid_opens_on_the_maps_and_back_returns(visitor):
    visitor.open(f"ablation?{QUICK}&ablation_view=when&ablation_y=kind")
    cells = visitor.figure("grid")[0]
    visitor.click_chart("grid", 1, 1)
    assert {"r": "2", "look_alike": "1", "ablation_strategies": "pun,pn"}.items() <= visitor.query.items()
    assert visitor.page.locator("[data-chart^=strategy]").count() == 2
    visitor.page.go_back()
    assert visitor.settle().figure("grid")[0] == cells
