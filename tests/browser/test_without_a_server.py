"""The report and the course, opened from disk with the network off."""

import io
import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree
from zipfile import ZipFile

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import Visitor, new_tab
from tests.browser.firefox import firefox_at
from tests.conftest import require
from tests.panels.tab import Tab
from tests.panels.test_result_files import COMMANDS, results_of
from ucl._runtime.environment import caching
from ucl.lessons import course
from ucl.panels import lessons
from ucl.site import building, pages, states

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
DRAWN = """() => document.querySelector('.ucl-panel') && !document.querySelector(
  '.ucl-undrawn, .ucl-chart:not([data-draws]), .ucl-outdated:not(:empty), .ucl-quiz button:disabled')"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Every lesson, with only the stops that its text tells of. tests/benchmarks/course.py builds the whole site."""
    folder = tmp_path_factory.mktemp("a path") / "site #1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(states, "usual_stops", lambda parameter: (0.05,) if parameter.name == "rho" else ())
        patch.setattr(pages, "blind_strategies", lambda: ())
        patch.setattr(pages, "STEPPED_METHODS", ("proden", "average"))
        folder.mkdir()
        with caching():
            every = [
                replace(page, controls=()) if page.name == "sensitivity" else page
                for page in building.pages_of(course.read_lessons()[0])
            ]
            for name, text in building.site_files(every).items():
                (folder / name).write_text(text, encoding="utf-8")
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
    opened(reader, site / "propagation.html").get_by_text(lesson.options[0], exact=True).click()
    page.get_by_role("button", name="Reveal").click()
    page.reload()
    assert "✗ Not quite" in drawn(page).inner_text("main")


def test_every_link_leads_to_a_page_of_the_site_and_no_text_to_the_dashboard(site):
    for path in site.glob("*.html"):
        body = re.sub(r"<(script|style).*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
        assert all((site / name).exists() for name in re.findall(r'href="([^"#:]+)[#"]', body)), path
    texts = [lesson.text + lesson.reveal for lesson in course.read_lessons()[0]]
    assert not re.search(r"(Compare|Data|Results) page|Break it|Review", " ".join(texts))


@pytest.mark.parametrize("reader", [{}, PHONE | {"reduced_motion": "reduce"}], indirect=True)
def test_the_story_follows_the_scrolling_both_ways_and_the_keyboard(reader, site):
    page, steps = opened(reader, site / "index.html"), course.story().steps
    stage, framed = page.locator("[data-panel=stage]"), page.locator("[data-panel=stage] > ul img").first
    page.get_by_label("ankle boot").check()
    expect(page.locator(".story-step-0")).to_contain_text("Not quite: it is a sneaker")
    at_first = framed.bounding_box()
    for number in [*range(1, len(steps)), 4, 1]:
        page.locator(f".story-step-{number}").evaluate("(step) => step.scrollIntoView()")
        expect(stage).to_have_attribute("data-picture", steps[number].picture)
        assert fits_the_window(drawn(page)) and "…." not in page.inner_text(f".story-step-{number}")
        expect(page.locator("[data-chart=story-map]")).to_be_in_viewport(ratio=0.85)
    page.wait_for_timeout(1300)
    box, dots, row = framed.bounding_box(), reader.figure("story-map")[0], course.story().sample
    place = reader.pixel("story-map", dots["x"][row], dots["y"][row])
    assert box["width"] < at_first["width"] / 2
    assert [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] == pytest.approx(place, abs=4)
    page.locator(".story-step-6 input").focus()
    for _ in range(2):
        page.keyboard.press("Tab")
    expect(stage).to_have_attribute("data-picture", "prototypes")
    before = drawn(page).inner_text(".ucl-legend")
    page.keyboard.press("Home")
    assert drawn(page).inner_text(".ucl-legend") != before


def test_the_explorers_have_the_dashboards_numbers_and_play(reader, site):
    page = opened(reader, site / "overview.html")
    assert reader.stat("held-out") == "74.4%"
    page.locator("[data-slider=rho] input").press("Home")
    assert drawn(page).url.endswith("#rho=0.05") and reader.stat("held-out") != "74.4%"
    opened(reader, site / "playground.html").get_by_role("slider", name="Round").press("End")
    ours, theirs = (int(share) for share in re.findall(r"(\d+)% of the points", page.inner_text("main")))
    assert ours > theirs + 15 and not page.get_by_role("button", name="Erase").is_visible()
    for name in ("sensitivity", "ablation"):
        assert "accuracy" in opened(reader, site / f"{name}.html").inner_text(".ucl-verdict")


def test_marks_show_in_firefox_from_disk(site, tmp_path):
    require(program := shutil.which("firefox-esr") or shutil.which("firefox"), "no firefox on PATH")
    with firefox_at(program, tmp_path) as tab:
        tab.open(site / "candidates.html", "document.querySelector('.ucl-quiz button:enabled')")
        tab.run("document.querySelector('[value=\"2\"]').click(); document.querySelector('.ucl-quiz button').click()")
        tab.wait_for("document.querySelector('.ucl-verdict') && performance.now() > 3000")
        tab.open(site / "index.html", "document.querySelector('[data-lesson=candidates]').textContent.includes('✓')")
        assert tab.run("return localStorage.length") == 0  # each file has its own storage


PLATFORM = """<script src="scorm12.js"></script><script>
  window.API = new Scorm12API({ logLevel: 5 });
  window.errors = [];
  API.loadFromJSON(JSON.parse(localStorage.attempt ?? "{}"));
  const commit = API.LMSCommit.bind(API), set = API.LMSSetValue.bind(API);
  API.LMSSetValue = (name, value) => set(name, value) === "true" ? "true" : (errors.push(name), "false");
  API.LMSCommit = () => ((localStorage.attempt = JSON.stringify(API.renderCMIToJSONObject().cmi)), commit(""));
</script><iframe src="scorm.html" width="1300" height="740"></iframe>"""


def test_the_package_reports_first_answers_for_a_student_who_leaves_and_returns(browser, site, tmp_path):
    require(runtime := os.environ.get("UCL_SCORM_RUNTIME"), "UCL_SCORM_RUNTIME does not name scorm-again's scorm12.js")
    every = course.read_lessons()[0][:4]
    with ZipFile(
        io.BytesIO(building.package({path.name: path.read_text("utf-8") for path in site.iterdir()}, every))
    ) as files:
        files.extractall(tmp_path)
    listed = {each.get("href") for each in ElementTree.parse(tmp_path / "imsmanifest.xml").iterfind(".//{*}file")}
    assert listed == {path.name for path in tmp_path.iterdir()} - {"imsmanifest.xml"}
    shutil.copy(runtime, tmp_path / "scorm12.js")
    (tmp_path / "platform.html").write_text(PLATFORM)
    page = new_tab(browser)
    unit = page.frame_locator("iframe").frame_locator("iframe")

    def answer(lesson, option):
        unit.get_by_role("link", name="Lessons", exact=True).click()
        unit.locator(f"[data-lesson={lesson.slug}]").click()
        unit.locator(f'[value="{option}"]').check()
        unit.get_by_role("button", name="Reveal").click()
        expect(unit.locator(".ucl-verdict")).to_be_visible()
        page.wait_for_timeout(300)
        assert page.evaluate("errors") == []
        return page.evaluate("JSON.parse(localStorage.attempt)")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(address := f"http://127.0.0.1:{server.server_port}/platform.html")
        answer(every[0], every[0].answer)
        core = answer(every[1], 1)["core"]
        assert (core["score"]["raw"], core["lesson_status"], core["exit"]) == ("25", "incomplete", "suspend")
        page.goto("about:blank")
        page.goto(address)
        expect(unit.locator("h1")).to_contain_text(every[1].title)
        assert answer(every[1], every[1].answer)["core"]["score"]["raw"] == "25"
        answer(every[2], every[2].answer)
        stored = answer(every[3], every[3].answer)
        server.shutdown()
    page.context.close()
    assert (stored["core"]["score"]["raw"], stored["core"]["lesson_status"]) == ("75", "completed")
    results = [(each["id"], each["student_response"], each["result"]) for each in stored["interactions"].values()]
    assert results[:2] == [("candidates", "2", "correct"), ("sources", "1", "wrong")] and len(results) == 4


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
