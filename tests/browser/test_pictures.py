"""The rows themselves are shown, and not only dots."""

from playwright.sync_api import expect

QUICK = "v=2&folds=2"


def test_the_first_screen_has_an_example_and_fits(visitor):
    page = visitor.open(f"?{QUICK}").page
    expect(page.locator(".ucl-example img")).to_be_visible()
    assert (page.locator(".ucl-example :is(mark, span)").count(), page.locator(".ucl-example mark").count()) == (5, 1)
    for is_hidden in (False, True):
        for part in (
            visitor.plot("prototypes"),
            page.locator("[data-stat=held-out]"),
            page.get_by_role("button", name="Pin"),
        ):
            expect(part.first).to_be_in_viewport(ratio=1)
        if not is_hidden:
            visitor.click("Hide").page.reload()
            assert "partial label" not in visitor.settle().text
    visitor.click("More settings").slider("r").press("Home")
    assert visitor.settle().query["r"] == "1"


def test_pictures_on_hover_when_zoomed_and_for_neighbours(visitor):
    page, pies = visitor.open(f"propagation?{QUICK}").page, visitor.figure("pies")[0]
    x, y = visitor.pixel("pies", pies["x"][5], pies["y"][5])
    page.mouse.move(x, y, steps=2)
    expect(page.locator(".ucl-hovered:visible")).to_have_count(1)
    page.mouse.move(x - 40, y - 40)
    page.mouse.down()
    page.mouse.move(x + 40, y + 40, steps=4)
    page.mouse.up()
    expect(page.locator(".ucl-pictured")).to_have_count(1)
    visitor.click_chart("pies", pies["x"][5], pies["y"][5])
    assert page.locator("[data-panel=selection] .ucl-gallery img").count() == 11


def test_the_pies_follow_their_player(visitor):
    page = visitor.open("propagation?v=2&dataset=spirals&r=2&folds=2").page
    canvas = page.locator("[data-chart=pies] canvas").first
    even = canvas.evaluate("(canvas) => canvas.toDataURL()")
    page.get_by_role("slider", name="Round").first.fill("5")
    assert canvas.evaluate("(canvas) => canvas.toDataURL()") != even
