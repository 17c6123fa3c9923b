import pytest
from playwright.sync_api import expect

from ucl.lessons import course


def numbers(visitor):
    return visitor.page.locator("[data-stat^=watched] strong").all_inner_texts()


def picture(visitor):
    canvases = visitor.page.locator("[data-panel=lesson-yours] canvas:visible")
    return canvases.evaluate_all("(all) => all.map((canvas) => canvas.toDataURL())")


@pytest.mark.parametrize("slug", ["partitions", "missing", "comparisons"])
def test_reveal_stays_and_is_one_step_in_the_history(visitor, slug):
    page = visitor.open(f"lessons?lesson={slug}").page
    (before,), n_steps = numbers(visitor), page.evaluate("history.length")
    first, second = numbers(visitor.click("Reveal").within("View", "True labels").within("View", "True labels"))
    assert first == before != second and "The answer" in visitor.text
    assert page.evaluate("history.length") == n_steps + 3
    page.evaluate("history.go(-3)")
    expect(page.get_by_role("button", name="Reveal")).to_be_visible()
    assert numbers(visitor.settle()) == [before]


def test_the_next_lesson_has_nothing_left_of_the_last_ones_picture(visitor):
    visitor.open("?v=2&rho=0.3&folds=2").go("Learn", "Lessons").page.get_by_role("button", name="Start").first.click()
    expect(visitor.page.get_by_test_id("stSidebar")).to_be_hidden()
    visitor.click("All lessons")
    assert visitor.query == {"v": "2", "rho": "0.3", "folds": "2"}
    after_the_last = picture(visitor.open("lessons?lesson=failures").click("Next lesson"))
    visitor.page.reload()
    assert after_the_last == picture(visitor.settle())


def test_reload_back_previous_and_hidden_labels_keep_text_and_picture_together(visitor):
    page = visitor.open("lessons?lesson=propagation").click("Far fewer").click("Reveal").page
    revealed = numbers(visitor)
    page.reload()
    assert numbers(visitor.settle()) == revealed and "✓ Right" in visitor.text
    assert numbers(visitor.within("View", "True labels")) == revealed
    assert numbers(visitor.click("Next lesson").click("Previous")) == revealed[:1] and "✓ Right" not in visitor.text
    assert numbers(visitor.slide("beta", 0, "lesson")) == [revealed[0], "33%"] and "With your β = 0" in visitor.text
    page.go_back()
    assert numbers(visitor.settle()) == revealed[:1]
    assert "✓ predicted rightly" in visitor.click("Reveal").click("All lessons").text
    assert visitor.open("lessons?lesson=features").go("Your data", "Data").query == {"v": "2", "dataset": "rings"}


def test_on_a_phone_the_picture_comes_before_the_buttons_and_a_lesson_starts_at_its_top(new_visitor):
    phone = new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page = phone.open("lessons?lesson=candidates").page
    assert (
        phone.plot("lesson-yours").bounding_box()["y"] < page.get_by_role("button", name="Reveal").bounding_box()["y"]
    )
    phone.click("Reveal").click("Next lesson")
    expect(page.get_by_text("Where candidate sets come from")).to_be_in_viewport()


def test_on_a_phone_the_verdict_comes_where_reveal_was_pressed(new_visitor):
    phone = new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    for slug in ("candidates", "propagation"):
        expect(phone.open(f"lessons?lesson={slug}").click("Reveal").page.locator(".ucl-verdict")).to_be_in_viewport()


def test_the_overview_leads_to_the_story_whose_sliders_go_back_with_her(visitor):
    page = visitor.open("?v=2&folds=2").click("Read the story").page
    page.locator(".st-key-story-step-7").evaluate("(step) => step.scrollIntoView()")
    expect(page.locator("[data-panel=stage]")).to_have_attribute("data-picture", "prototypes")
    before = visitor.settle().legend("story-map")
    assert visitor.slide("rho", 0.6, "story").legend("story-map") != before
    assert visitor.click("Try it on the Overview").value("rho") > 0.5


def test_a_retakes_verdict_is_of_that_attempt_even_after_a_reload(visitor):
    lesson = course.find_lesson("candidates")
    for option, verdict in ((lesson.answer - 1, "✓ Right"), (0, "✗ Not quite")):
        visitor.open("lessons?lesson=candidates").click(lesson.options[option]).click("Reveal").page.reload()
        assert verdict in visitor.settle().text
