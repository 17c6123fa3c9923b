import os
import re

from playwright.sync_api import expect

from tests.dashboard.server import serve
from ucl._parameters import MODEL_PARAMETERS

MAPS = ("confidences", "partitions", "prototypes")
MOVES = {
    "n_neighbors": (0.7, MAPS),
    "sigma": (0.3, MAPS),
    "beta": (0.6, MAPS),
    "tau_high": (0.8, MAPS[1:]),
    "tau_low": (0.35, MAPS[1:]),
    "alpha": (1.0, MAPS[2:]),
    "rho": (0.05, MAPS[2:]),
}


def places(visitor):
    return [(trace["x"], trace["y"]) for trace in visitor.figure("prototypes")]


def test_each_slider_changes_its_views_and_no_others(visitor):
    visitor.open("?v=2&folds=2")
    for name, (share, affected) in MOVES.items():
        before, before_places = {chart: visitor.figure(chart) for chart in (*MAPS, "folds")}, places(visitor)
        visitor.slide(name, share)
        changed = [chart for chart in before if visitor.figure(chart) != before[chart]]
        assert changed == [*affected, "folds"], name
        assert (places(visitor) == before_places) == (name == "alpha"), name
        assert f"Change from {MODEL_PARAMETERS[name].symbol} = " in visitor.text
        visitor.page.go_back()
        visitor.settle()


def test_umap_takes_over_from_pca_by_itself(visitor, shared):
    visitor.open("?v=2&dataset=lost", jobs=False)
    expect(visitor.plot("partitions").get_by_text("UMAP", exact=True)).to_be_visible(timeout=300_000)


def test_the_first_screen_needs_no_click_and_no_scrolling(visitor):
    visitor.open()
    assert visitor.figure("confidences", "layout.annotations")[0]["text"] == "UMAP"
    count_painted = (
        "(map) => map.getContext('2d').getImageData(0, 0, map.width, map.height).data.filter(Boolean).length"
    )
    assert visitor.page.locator('[data-chart="partitions"] canvas').first.evaluate(count_painted) > 500 * 40
    visitor.plot("partitions").hover()
    saved = visitor.download(visitor.plot("partitions").get_by_label("Download as SVG"))
    assert saved.count(b'class="point plotly-customdata"') == 500
    assert "standard deviation of 10 draws" in visitor.text
    assert float(visitor.stat("uncertain").rstrip("%")) >= 10
    for element in (visitor.page.get_by_role("button", name="Reset"), visitor.plot("folds")):
        expect(element.first).to_be_in_viewport(ratio=1)


def test_settings_live_in_the_url_and_survive_page_changes(visitor, new_visitor):
    visitor.open("?v=1").slide("tau_low", 0.9).choose("Class in focus", "headlamp").go("Pipeline", "Partitions")
    assert visitor.query["tau_low"] == visitor.query["tau_high"] == "0.9"
    other = new_visitor().open(visitor.page.url.split("/", 3)[3])
    assert other.figure("partitions") == visitor.figure("partitions")
    assert "made no sense" in other.open("?k=many&rho=0.3").text
    assert other.query == {"v": "2", "dataset": "glass", "rho": "0.3"}


def test_zoom_and_the_selected_point_survive_a_move(visitor):
    trace = visitor.open("?v=1&intro=0").figure("confidences")[1]
    visitor.click_chart("confidences", trace["x"][0], trace["y"][0])
    assert visitor.query["sample"] == str(trace["customdata"][0])
    whole, box = visitor.figure("partitions", "_fullLayout.xaxis.range"), visitor.plot("partitions").bounding_box()
    visitor.page.mouse.move(box["x"] + 60, box["y"] + 90)
    visitor.page.mouse.down()
    visitor.page.mouse.move(box["x"] + 220, box["y"] + 240, steps=4)
    visitor.page.mouse.up()
    zoomed = visitor.settle().figure("partitions", "_fullLayout.xaxis.range")
    visitor.slide("tau_high", 0.85)
    assert whole != zoomed == visitor.figure("partitions", "_fullLayout.xaxis.range")
    visitor.go("Pipeline", "Prototypes")
    assert [trace["name"] for trace in visitor.figure("prototypes")].count("interface") == 12
    assert visitor.page.locator(".st-key-selection .katex-display").count() == 6


def test_play_pause_and_scrub(visitor):
    page = visitor.open("propagation?v=1").page.locator("[data-chart=rounds]")
    final = visitor.figure("rounds")[1]["marker"]["color"]
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".ucl-player output")).to_contain_text("round 1 of")
    page.get_by_role("button", name="Pause").click()
    paused = visitor.figure("rounds")[1]["marker"]["color"]
    assert final != paused == visitor.settle().figure("rounds")[1]["marker"]["color"]
    page.get_by_role("slider", name="Round").press("Home")
    assert set(visitor.figure("rounds")[1]["marker"]["color"]) == {0.5}


def picture(visitor, chart):
    return visitor.page.locator(f'[data-chart="{chart}"] canvas').first.evaluate("(map) => map.toDataURL()")


def test_everything_follows_a_drag_without_a_new_page_and_back_undoes_it(visitor):
    page, before = visitor.open("?v=2&folds=2").page, visitor.stat("held-out")
    pictures = [picture(visitor, chart) for chart in MAPS]
    page.evaluate("""new MutationObserver(() => (window.hasRerun = true))
      .observe(document.querySelector("[data-testid=stApp]"), { attributeFilter: ["data-test-script-state"] })""")
    visitor.grab("beta", 0.2)
    expect(page.locator('[data-stat="held-out"] strong')).not_to_have_text(before)
    assert all(picture(visitor, chart) != old for chart, old in zip(MAPS, pictures, strict=True))
    assert "beta" not in visitor.query
    page.mouse.up()
    assert float(visitor.settle().query["beta"]) == visitor.value("beta") < 0.3
    assert not page.evaluate("window.hasRerun")
    page.go_back()
    assert (visitor.settle().value("beta"), visitor.stat("held-out")) == (0.95, before)
    page.go_forward()
    assert visitor.settle().click("Reset").query == {"v": "2"}


def test_the_cuts_recolour_the_map_and_come_apart_after_meeting(visitor):
    def drag(name, to):
        page.get_by_role("slider", name=f"{name} cut").locator("span").hover()
        page.mouse.down()
        page.mouse.move(*visitor.pixel("cuts", to, 3), steps=5)

    page = visitor.open("partitions?v=1&tau_high=0.2").page
    drag("τh", 0.9)
    expect(page.locator("[data-chart=partitions][data-previews]")).to_be_visible()
    page.wait_for_timeout(200)
    during = visitor.plot("partitions").locator(".legendtext").all_text_contents()
    assert visitor.value("tau_high") == 0.9 and visitor.query["tau_high"] == "0.2"
    page.mouse.up()
    assert visitor.settle().query["tau_high"] == "0.9"
    assert set(during) <= set(visitor.plot("partitions").locator(".legendtext").all_text_contents())
    for to in (0.9, 0.3):
        drag("τl", to)
        page.mouse.up()
    assert (visitor.settle().query["tau_low"], visitor.query["tau_high"]) == ("0.3", "0.9")


def test_what_is_shown_agrees_with_itself_at_the_edges(visitor):
    assert "non-candidates are uncertain too" in visitor.open("?v=1&folds=2&tau_high=0&tau_low=0&sample=9999").text
    assert "sample=9999 is past the last of these 214 rows" in visitor.text
    ticks = visitor.open("accuracy?v=1&folds=2").plot("confusion").locator(".xtick text").locator("visible=true")
    assert ticks.count() == 6


def lit_rows(visitor, chart):
    return sum(trace["marker"]["opacity"].count(1) for trace in visitor.figure(chart))


def test_lasso_prototype_and_confusion_cell_select_groups(visitor):
    page, box = visitor.open("?v=1&intro=0").page, visitor.plot("partitions").bounding_box()
    visitor.plot("partitions").hover()
    visitor.plot("partitions").get_by_label("Lasso Select").click()
    page.mouse.move(box["x"] + 20, box["y"] + 80)
    page.mouse.down()
    for x, y in ((180, 80), (180, 250), (20, 250)):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=4)
    page.mouse.up()
    assert f"{lit_rows(visitor.settle(), 'confidences')} rows selected" in visitor.text

    trace = visitor.click("Clear").figure("prototypes")[-1]
    visitor.click_chart("prototypes", trace["x"][0], trace["y"][0])
    assert "The members of one" in visitor.text
    assert f"of {lit_rows(visitor, 'partitions')} row" in trace["text"][0]
    assert "The members of one" not in visitor.slide("rho", 0.3).text

    visitor.go("Pipeline", "Accuracy").click_chart("confusion", 1, 0)
    assert "True “building float”, predicted “building non-float”" in visitor.text
    assert lit_rows(visitor, "mistakes") == visitor.figure("confusion")[0]["customdata"][0][1]
    assert "True “building" not in visitor.click("True labels").text


def test_one_switch_hides_the_true_labels(visitor):
    visitor.open("?sample=3")
    assert "true label:" in visitor.text
    visitor.click("True labels")
    assert "true label:" not in visitor.text + str(visitor.figure("confidences"))
    assert "Covering rate" in visitor.text
    assert visitor.click("Break it").click("A tiny σ").query["truth"] == "0"


def test_a_scenario_does_not_follow_to_other_data(visitor):
    assert visitor.open("?v=2&folds=2").click("Break it").click("A tiny σ").query["sigma"] == "0.02"
    expect(visitor.page.get_by_text("Each loads data and settings")).to_be_hidden()
    assert visitor.choose("Dataset", "Wine").query == {"v": "2", "dataset": "wine"}


def test_a_move_is_measured_on_the_same_rows_and_a_small_fold_is_never_shown(visitor):
    page = visitor.open("?v=2&folds=5").slide("rho", 0).page
    change, interval = map(float, re.findall(r"[\d.]+", visitor.stat("change")))
    assert visitor.stat("change").startswith("−") and change > interval
    visitor.choose("Dataset", "Zoo")
    page.evaluate("""() => { window.seen = new Set(); new MutationObserver(() => {
      const card = document.querySelector('.ucl-provisional[data-stat="held-out"] strong');
      if (card) seen.add(card.textContent);
    }).observe(document.body, { subtree: true, childList: true }); }""")
    visitor.slide("rho", 0.6)
    assert page.evaluate("[...seen]") == ["…"]


def test_any_strategy_drives_the_pipeline_pages(visitor):
    visitor.open("?v=2&folds=2&train_size=150&sample=2").choose("Partition", "Oracle")
    assert visitor.query["partition"] == "oracle"
    assert "The oracle needs true labels" in visitor.click("True labels").text
    assert "this page uses P/U/N instead" in visitor.click("True labels").go("Your data", "Results").text
    visitor.go("Pipeline", "Partitions")
    regions = {
        "U dropped": "positive negative dropped",
        "No partition": "unpartitioned",
        "Quantile": "positive uncertain negative",
    }
    for title, words in regions.items():
        traces = visitor.choose("Partition", title).figure("partitions")
        assert {trace["name"].split()[-1] for trace in traces if trace["x"]} - {"interface"} == set(words.split())
        assert not visitor.page.get_by_role("slider", name="τh cut").count()


def test_held_out_rows_of_a_draw_can_be_looked_at(visitor):
    visitor.open("accuracy?v=2&folds=2").click_chart("confusion", 0, 6)
    assert "True “shirt”, predicted “T-shirt”" in visitor.text
    assert lit_rows(visitor, "mistakes") == visitor.figure("confusion")[0]["customdata"][6][0]
    assert set(visitor.page.locator(".st-key-selection td:nth-child(2)").all_inner_texts()) == {"T-shirt"}


def test_each_slider_gets_its_curve(new_visitor):
    with serve(env=os.environ | {"UCL_CURVES": "1"}) as (address, _):
        page = new_visitor(address).open("?v=2&folds=2&train_size=150").page
        expect(page.get_by_role("img", name=re.compile("Held-out accuracy along"))).to_have_count(7)
        page.goto("about:blank")
