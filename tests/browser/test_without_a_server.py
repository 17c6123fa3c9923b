"""The report and the course, opened from disk with the network off."""

import io
import os
import subprocess
import sys

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import Visitor, new_tab
from tests.panels.tab import Tab
from tests.panels.test_result_files import COMMANDS, results_of
from ucl.lessons import course
from ucl.panels import lessons
from ucl.site import building, states

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
DRAWN = """() => document.querySelector('.ucl-panel') && !document.querySelector(
  '.ucl-undrawn, .ucl-chart:not([data-draws]), .ucl-outdated:not(:empty), .ucl-quiz button:disabled')"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Every lesson, with only the stops that its text tells of. tests/benchmarks/course.py builds the whole site."""
    folder = tmp_path_factory.mktemp("a path") / "site #1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(states, "usual_stops", lambda _: ())
        patch.setattr(states, "blind_strategies", lambda: ())
        building.build_site(course.read_lessons()[0], folder)
    return folder


@pytest.fixture
def reader(browser, request):
    """Its test ends with no console error, and with no request but to files."""
    visitor = Visitor(new_tab(browser, offline=True, **getattr(request, "param", {})), "file://")
    yield visitor
    visitor.page.context.close()
    assert visitor.problems == []


def drawn(page):
    page.wait_for_timeout(100)
    page.wait_for_function(DRAWN)
    return page


def opened(reader, path):
    reader.page.goto(path.as_uri())
    return drawn(reader.page)


def numbers(page):
    return page.locator("[data-stat^=watched] strong").all_inner_texts()


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


@pytest.mark.parametrize("reader", [PHONE], indirect=True)
def test_every_lesson_draws_before_and_after_reveal_on_a_phone(reader, site):
    for lesson in course.read_lessons()[0]:
        page = opened(reader, site / f"{lesson.slug}.html")
        (before,) = numbers(page)
        page.get_by_role("button", name="Reveal").tap()
        assert numbers(drawn(page))[0] == before and "The answer" in page.inner_text("main")
        assert page.locator("[data-panel=lesson-yours] :is(.ucl-chart, img)").count() and fits_the_window(page)
        assert "…" not in numbers(page) and "Click" not in page.inner_text("main")


def test_a_slider_shows_the_dashboards_number_and_progress_outlasts_the_visit(reader, site):
    lesson, page = course.find_lesson("propagation"), opened(reader, site / "propagation.html")
    start = reader.painting("lesson-yours")
    page.get_by_role("slider", name="Round").fill("3")
    assert reader.painting("lesson-yours") != start
    page.locator("[data-slider=n_neighbors] input").press("End")
    tab, k = Tab(), int(page.locator("[data-slider=n_neighbors] output").inner_text())
    tab.change(**lessons.starting(tab.choices, lesson)).change(n_neighbors=k)
    moved = numbers(drawn(page))
    assert moved == [tab.stat(lessons.side_number, lesson, is_left) for is_left in (True, False)]
    page.reload()
    assert numbers(drawn(page)) == moved and page.url.endswith(f"#n_neighbors={k}")
    page.go_back()
    assert numbers(drawn(page)) == moved[:1]
    page.get_by_text(lesson.options[lesson.answer - 1], exact=True).click()
    page.get_by_role("button", name="Reveal").click()
    page.reload()
    assert "✓ Right" in drawn(page).inner_text("main")
    page.get_by_role("link", name="All lessons").click()
    expect(page.locator("[data-lesson=propagation]")).to_contain_text("✓ predicted rightly")
    assert page.inner_text("main").count("✓") == 1


def test_pictures_show_on_hover_a_switch_works_and_a_slide_is_saved(reader, site):
    page, pies = opened(reader, site / "rare-classes.html"), reader.figure("lesson-yours")[0]
    page.mouse.move(*reader.pixel("lesson-yours", pies["x"][5], pies["y"][5]), steps=2)
    expect(page.locator(".ucl-hovered:visible")).to_have_count(1)
    page.get_by_role("switch").click()
    assert len(set(numbers(drawn(page)))) == 2
    slide = reader.download(reader.menu_of("lesson-yours").get_by_label("Save as a slide"))
    assert Image.open(io.BytesIO(slide)).size == (1920, 1080)


@pytest.mark.parametrize("reader", [PHONE], indirect=True)
def test_the_installed_commands_report_draws_every_chart_and_saves_its_tables(reader, tmp_path):
    results_of(COMMANDS, tmp_path)
    command = [os.environ["UCL_COMMAND"]] if "UCL_COMMAND" in os.environ else [sys.executable, "-m", "ucl"]
    subprocess.run([*command, "report", "results.jsonl", "-o", "out"], cwd=tmp_path, check=True, capture_output=True)
    alone = (tmp_path / "out/report.html").rename(tmp_path / "alone.html")
    page = opened(reader, alone)
    assert page.locator("h1, h2").count() == page.locator(".ucl-chart[data-draws]").count() == len(COMMANDS)
    assert fits_the_window(page)
    saved = pd.read_csv(io.BytesIO(reader.download(page.locator('[data-file="compare.csv"]'))))
    assert saved.equals(pd.read_csv(tmp_path / "out/table.csv"))
