import re
import sys

from playwright.sync_api import expect

from tests.dashboard.server import serve
from ucl.lessons import course


def numbers(visitor):
    return visitor.page.locator("[data-stat^=watched] strong").all_inner_texts()


def prose(visitor):
    return " ".join(visitor.page.locator(".st-key-lesson-words, .st-key-lesson-question").all_inner_texts())


def test_in_every_lesson_each_pictures_number_is_in_the_text(visitor):
    lessons = course.read_lessons()[0]
    visitor.open("?v=2&rho=0.3&folds=2").click("Start the first lesson")
    for lesson in lessons:
        assert visitor.query["lesson"] == lesson.slug and "The answer" not in visitor.text
        (before,) = numbers(visitor)
        first, second = numbers(visitor.click("Reveal"))
        assert first == before != second and "…" not in prose(visitor), lesson.slug
        assert {first, second} <= set(re.findall(r"\d+%?", prose(visitor))), lesson.slug
        visitor.click("All lessons" if lesson is lessons[-1] else "Next lesson")
    assert visitor.query == {"v": "2", "rho": "0.3", "folds": "2"} and visitor.text.count("✓") == len(lessons)


def test_reload_back_previous_and_hidden_labels_keep_text_and_picture_together(visitor):
    page = visitor.open("lessons?lesson=propagation").click("Far fewer").click("Reveal").page
    revealed = numbers(visitor)
    page.reload()
    assert numbers(visitor.settle()) == revealed and "✓ Right" in visitor.text
    assert numbers(visitor.click("True labels")) == revealed
    assert numbers(visitor.click("Next lesson").click("Previous")) == revealed[:1] and "✓ Right" not in visitor.text
    assert numbers(visitor.slide("beta", 0, "lesson")) == [revealed[0], "33%"] and "With your β = 0" in visitor.text
    page.go_back()
    assert numbers(visitor.settle()) == revealed[:1]
    assert "✓ predicted rightly" in visitor.open("lessons").text
    assert visitor.open("lessons?lesson=features").go("Your data", "Data").query == {"v": "2", "dataset": "rings"}


def test_on_a_phone_the_picture_comes_before_the_buttons_and_a_lesson_starts_at_its_top(new_visitor):
    phone = new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page = phone.open("lessons?lesson=candidates").page
    assert (
        phone.plot("lesson-yours").bounding_box()["y"] < page.get_by_role("button", name="Reveal").bounding_box()["y"]
    )
    phone.click("Reveal").click("Next lesson")
    expect(page.get_by_text("Where candidate sets come from")).to_be_in_viewport()


def test_a_lecturers_own_folder(new_visitor, shared, tmp_path):
    released = (shared / "released/9-own-lesson.md").read_text(encoding="utf-8")
    for name in ("top-candidates", "candidates", "propagation", "features", "decisions"):
        (tmp_path / f"9-my-{name}.md").write_text(released.replace("top-candidates", name), encoding="utf-8")
    with serve((sys.executable, "-m", "ucl", "--no-browser", "--lessons", tmp_path, "--port")) as (address, _):
        visitor = new_visitor(address)
        for path in tmp_path.iterdir():
            visitor.open(f"lessons?lesson={path.stem[2:]}&revealed=1")
            assert len(numbers(visitor)) == 2 and "With one, " in visitor.text
        assert "19. Few neighbours" in visitor.click("All lessons").text
        visitor.page.goto("about:blank")
