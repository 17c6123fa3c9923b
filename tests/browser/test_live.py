import pytest
from playwright.sync_api import expect

MAPS = ("confidences", "partitions", "prototypes")


def test_umap_takes_over_from_pca_by_itself(visitor, shared):
    visitor.open("partitions?v=2&dataset=lost", jobs=False)
    expect(visitor.page.locator("[data-chart=partitions]").get_by_text("UMAP", exact=True)).to_be_visible(
        timeout=300_000
    )


def test_the_first_screen_needs_no_click_and_no_scrolling(visitor):
    visitor.open()
    assert visitor.legend("confidences")[-1] == "UMAP"
    count_painted = (
        "(map) => map.getContext('2d').getImageData(0, 0, map.width, map.height).data.filter(Boolean).length"
    )
    assert visitor.page.locator('[data-chart="partitions"] canvas').first.evaluate(count_painted) > 500 * 40
    saved = visitor.download(visitor.file_button("partitions", "SVG"))
    assert saved.count(b'opacity="0.9"') == 500 and b">ankle boot</text>" in saved and b">49 positive</text>" in saved
    for element in (visitor.page.get_by_role("button", name="Reset"), visitor.page.locator("[data-stat=held-out]")):
        expect(element.first).to_be_in_viewport(ratio=1)


def test_settings_live_in_the_url_and_survive_page_changes(visitor, new_visitor):
    visitor.open("?v=1").slide("tau_low", 0.9).choose("Class in focus", "headlamp").go("Pipeline", "Partitions")
    assert visitor.query["tau_low"] == visitor.query["tau_high"] == "0.9"
    other = new_visitor().open(visitor.link)
    assert other.figure("partitions") == visitor.figure("partitions")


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
    assert visitor.figure("prototypes")[-1]["x"] == pytest.approx(trace["x"][:1])
    assert visitor.page.locator("[data-panel=selection] .ucl-equation").count() == 6
    expect(visitor.click("details ↓").page.locator("#selection")).to_be_in_viewport()
    visitor.click("Clear").page.go_back()
    expect(visitor.page.locator("#selection")).to_be_visible()


def test_one_timeline_drives_both_maps_and_the_curves_and_outlasts_a_click(visitor):
    def look():
        cursors = page.locator(".ucl-cursor").evaluate_all("(all) => all.map((each) => each.style.left)")
        return [visitor.painting("pies"), visitor.painting("rounds"), *cursors]

    page = visitor.open("propagation?v=1").page
    first, player = look(), page.locator(".ucl-player output")
    assert player.inner_text().startswith("round 0 of")
    page.get_by_role("button", name="Play").click()
    expect(player).to_contain_text("round 1 of")
    page.get_by_role("button", name="Pause").click()
    paused = look()
    assert len(first) == 4 and all(old != new for old, new in zip(first, paused, strict=True))
    assert visitor.settle() and look() == paused
    page.get_by_role("slider", name="Round").fill("2")
    pies = visitor.figure("pies")[0]
    visitor.click_chart("pies", pies["x"][5], pies["y"][5])
    svg = visitor.download(visitor.file_button("pies", "SVG")).decode()
    assert "round 2 of" in player.inner_text() and "round 2 of" in svg and "wrong" not in svg
    assert svg.count("<path") > 2 * 214 and 'stroke="#1f2933" stroke-width="2' in svg  # the slices, and the ring


def test_everything_follows_a_drag_without_a_new_page_and_back_undoes_it(visitor):
    page, before = visitor.open("?v=2&folds=2").page, visitor.stat("held-out")
    pictures = [visitor.painting(chart) for chart in MAPS]
    page.evaluate("""new MutationObserver(() => (window.hasRerun = true))
      .observe(document.querySelector("[data-testid=stApp]"), { attributeFilter: ["data-test-script-state"] })""")
    visitor.grab("beta", 0.2)
    expect(page.locator('[data-stat="held-out"] strong')).not_to_have_text(before)
    assert all(visitor.painting(chart) != old for chart, old in zip(MAPS, pictures, strict=True))
    assert "beta" not in visitor.query
    page.mouse.up()
    assert float(visitor.settle().query["beta"]) == visitor.value("beta") < 0.3
    assert not page.evaluate("window.hasRerun")
    page.go_back()
    assert (visitor.settle().value("beta"), visitor.stat("held-out")) == (0.95, before)
    page.go_forward()
    assert visitor.settle().click("Reset").query == {"v": "2"}


def test_a_held_slider_is_followed_by_the_card_and_fades_what_waits_for_it_to_be_let_go(visitor):
    page, before = visitor.open("accuracy?v=2&folds=2").page, visitor.stat("held-out")
    visitor.grab("beta", 0.1)
    expect(page.locator('[data-stat="held-out"] strong')).not_to_have_text(before)
    page.mouse.up()
    visitor.open("sensitivity?v=2&dataset=iris&folds=2").grab("beta", 0.1)
    expect(page.locator(".ucl-panel").filter(has=visitor.plot("curves"))).to_have_css("opacity", "0.4")
    page.mouse.up()
    expect(page.locator(".ucl-panel").filter(has=visitor.plot("curves"))).to_have_css("opacity", "1")


def test_previewed_maps_catch_up_with_a_hand_that_rests_without_letting_go(visitor):
    page = visitor.open("?v=2&folds=2").page
    visitor.grab("beta", 0.2)
    page.mouse.move(*visitor.along("beta", 0.6), steps=20)
    for name in (*MAPS, "headline"):
        panel = page.locator(f"[data-panel={name}]")
        expect(panel).to_have_attribute("data-behind", "", timeout=20_000)
        expect(panel).to_have_css("opacity", "1")
    page.mouse.up()


def test_the_cuts_recolour_the_map_and_come_apart_after_meeting(visitor):
    def drag(name, to):
        page.get_by_role("slider", name=f"{name} cut").locator("span").hover()
        page.mouse.down()
        page.mouse.move(*visitor.pixel("cuts", to, 3), steps=5)

    page = visitor.open("partitions?v=1&tau_high=0.2").page
    drag("τh", 0.9)
    expect(page.locator("[data-chart=partitions][data-previews]")).to_be_visible()
    page.wait_for_timeout(200)
    during = visitor.legend("partitions")
    assert visitor.value("tau_high") == 0.9 and visitor.query["tau_high"] == "0.2"
    page.mouse.up()
    assert visitor.settle().query["tau_high"] == "0.9"
    assert set(during) <= set(visitor.legend("partitions"))
    for to in (0.9, 0.3):
        drag("τl", to)
        page.mouse.up()
    assert (visitor.settle().query["tau_low"], visitor.query["tau_high"]) == ("0.3", "0.9")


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
    assert "True “building" not in visitor.within("View", "True labels").text


def test_a_scenario_does_not_follow_to_other_data(visitor):
    assert visitor.open("?v=2&folds=2").click("Break it").click("A tiny σ").query["sigma"] == "0.02"
    expect(visitor.page.get_by_text("Each loads data and settings")).to_be_hidden()
    assert visitor.choose("Dataset", "Wine").query == {"v": "2", "dataset": "wine"}


def test_a_chart_follows_the_theme_and_the_size_of_the_text(visitor):
    def look():
        return [visitor.figure("cuts", f"layout.{part}") for part in ("paper_bgcolor", "font.size")]

    visitor.open("partitions?v=2&dataset=iris")
    paper, size = look()
    visitor.page.emulate_media(color_scheme="dark")
    expect(visitor.plot("cuts").locator(".main-svg").first).to_have_css("background-color", "rgb(17, 21, 28)")
    visitor.click("View").click("Large text, for a projector")
    assert look()[0] != paper and look()[1] > size
    visitor.page.close()
