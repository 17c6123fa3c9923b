import base64
import gzip
import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.panels.tab import Tab, words_in
from ucl.cli import main
from ucl.lessons import course
from ucl.panels import lessons
from ucl.site import building, pages, states
from ucl.site.pages import lesson_page

OWN_LESSON = """+++
title = "<script>alert(1)</script> & more"
picture = "top-candidates"
controls = ["r", "look_alike"]
watch = "disambiguation"
question = "Which </script> one?"
options = ["<b>As many</b>", "Fewer"]
answer = 2
shows = "many"
settings = { dataset = "iris", n_folds = 2 }
cases.many = { r = 2 }
+++
Text with <i>tags</i>.

<!-- reveal -->
With two, {many.disambiguation} do.
"""


def prepared_in(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search('id="ucl-prepared">(.*?)<', page)[1])))


def states_of(lesson):
    return states.states_of(lesson_page(lesson, [lesson]))


def values_of(lesson, *names):
    return {tuple(map(state.value_of, names)) for state in states_of(lesson)}


def test_the_stops_include_what_the_text_tells_of_and_the_cuts_never_cross():
    lesson = course.find_lesson("uncertainty")
    cuts = values_of(lesson, "tau_low", "tau_high")
    assert {(case.tau_low, case.tau_high) for case in lesson.cases.values()} < cuts
    assert len(cuts) > 35 and all(low <= high for low, high in cuts)


def test_many_controls_move_one_at_a_time():
    lesson = replace(course.find_lesson("prototypes"), controls=("rho", "alpha", "beta", "sigma"), shows="")
    assert len(values_of(lesson, *lesson.controls)) == 1 + 4 * 6


def test_sliders_that_dont_act_before_reveal_cost_nothing():
    assert sum(not state.revealed for state in states_of(course.find_lesson("features"))) == 1


def test_a_users_lesson_is_built_with_the_dashboards_numbers_and_stays_text(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "explorers", list)
    monkeypatch.setattr(pages, "_sliders", list)
    (tmp_path / "1-my lesson#.md").write_text(OWN_LESSON, encoding="utf-8")
    monkeypatch.setattr(course, "FOLDERS", [])
    result = CliRunner().invoke(main, ["course", "--lessons", str(tmp_path), "-o", str(tmp_path / "site")])
    assert result.exit_code == 0 and "100%" in result.output, result.output
    index, page = ((tmp_path / "site" / name).read_text(encoding="utf-8") for name in ("index.html", "my lesson#.html"))
    assert 'href="./my%20lesson%23.html"' in index
    assert not re.search("<script>alert|<b>As|<i>tags|</script> one", index + page)
    prepared, lesson = prepared_in(page), course.find_lesson("my lesson#")
    assert len(prepared["states"]) == 8
    for state in prepared["states"]:
        tab = Tab()
        tab.change(**lessons.starting(tab.choices, lesson, bool(state["part"]))).change(**state["values"])
        number = prepared["texts"][state["panels"]["watched-yours"]["html"]]
        assert words_in(number) == tab.text(lessons.side_number, lesson, False)


def test_a_broken_lesson_or_a_taken_name_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(course, "FOLDERS", [])
    (tmp_path / "1-broken.md").write_text(OWN_LESSON.replace("answer = 2", "answer = 7"), encoding="utf-8")
    result = CliRunner().invoke(main, ["course", "--lessons", str(tmp_path), "-o", str(tmp_path / "site")])
    assert result.exit_code == 1 and "1-broken.md can't be used" in result.output
    (tmp_path / "1-Index.md").write_text(OWN_LESSON, encoding="utf-8")
    with pytest.raises(ValueError, match="Rename its file"):
        building.pages_of([course.read_lesson(tmp_path / "1-Index.md")])
    (tmp_path / "1-Index.md").unlink()
    (tmp_path / "1-broken.md").write_text(
        OWN_LESSON.replace("answer = 2", 'answer = 2\nclaims = "many.accuracy > 0.9"'), encoding="utf-8"
    )
    result = CliRunner().invoke(main, ["course", "--lessons", str(tmp_path), "-o", str(tmp_path / "site")])
    assert result.exit_code == 1 and "the claim `many.accuracy > 0.9` is false" in result.output
    assert not (tmp_path / "site").exists()
