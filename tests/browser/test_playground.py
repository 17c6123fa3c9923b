import numpy as np
from playwright.sync_api import expect

from tests.browser.test_phone import swipe
from ucl.datasets.drawing import decode, preset


def place(visitor, x, y):
    """The pixel at shares of the first board, from its lower left corner."""
    box = visitor.page.locator(".ucl-boards canvas").first.bounding_box()
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def paint(visitor, name, start, end):
    mouse = visitor.page.mouse
    visitor.page.locator(".ucl-tools").first.get_by_role("button", name=name, exact=True).click()
    mouse.move(*place(visitor, *start))
    mouse.down()
    mouse.move(*place(visitor, *end), steps=12)
    mouse.up()


def test_a_drawing_is_learned_travels_in_its_link_and_becomes_the_dataset(visitor, new_visitor):
    page = visitor.open("playground?v=2&folds=2").page
    assert "at least 6 points" in visitor.click("More tools").click("Clear").text
    expect(page.get_by_role("slider", name="Round")).to_be_hidden()
    paint(visitor, "A", (0.1, 0.2), (0.9, 0.2))
    paint(visitor, "B", (0.1, 0.8), (0.9, 0.8))
    places, y, candidates = decode(visitor.settle().query["drawing"])
    assert np.array_equal(places[:, 1] > 64, y == 1) and len(y) > 20 and (candidates.sum(axis=1) == 2).all()

    visitor.click("Change candidates")
    page.mouse.click(*place(visitor, *(places[0] + 0.5) / 128))
    page.get_by_role("status").get_by_role("button", name="F").click()
    assert decode(visitor.settle().query["drawing"])[2][:, 5].sum() == 1
    assert np.array_equal(decode(visitor.click("Undo").query["drawing"])[2], candidates)

    visitor.click("Methods").choose("Second method", "Jury").close_menus().page.get_by_role(
        "slider", name="Round"
    ).fill("2")
    assert all(words in visitor.text for words in ("After round 2 of propagation", "Jury After round 2,"))
    # The link of a sender who has an upload names that as its dataset.
    friend = new_visitor().open(f"{visitor.link}&dataset=upload")
    assert (
        friend.page.locator(".ucl-playground").get_attribute("data-points") == str(len(y))
        and "Jury At the start" in friend.text
    )
    assert f"Your drawing · {len(y)} rows" in friend.click("Drawing").click("Use it on every page").text
    friend.go("Pipeline", "Accuracy").page.reload()
    assert "Decision regions" in friend.settle().text


def test_a_finger_paints_and_a_preset_replaces_it(new_visitor):
    phone = new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True).open("playground")
    phone.page.locator(".ucl-boards canvas").first.evaluate("(board) => board.scrollIntoView({ block: 'center' })")
    swipe(phone, place(phone, 0.2, 0.2), place(phone, 0.2, 0.8))
    assert len(decode(phone.query["drawing"])[1]) > 245
    assert phone.click("Drawing").click("Rings").query["drawing"] == preset("rings")
    expect(phone.page.locator(".ucl-playground")).to_have_attribute("data-points", "240")


def test_play_runs_both_boards_from_the_start_to_the_end(visitor):
    page = visitor.open("playground?v=2&folds=2").page
    boards = page.locator(".ucl-boards")

    def paintings():
        return boards.locator("canvas").evaluate_all("(boards) => boards.map((board) => board.toDataURL())")

    assert boards.inner_text().count("At the start") == 2
    first = paintings()
    page.get_by_role("slider", name="Round").press("End")
    last = paintings()
    assert first[0] == first[1] and not {*first} & {*last}
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert paintings() == last
