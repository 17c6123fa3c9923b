import pytest

from ucl.dashboard.lessons import course, facts, panels
from ucl.dashboard.state import address
from ucl.dashboard.state.address import View
from ucl.dashboard.views.equations import worked_equations
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.trial import Trial

FOLDER = course.FOLDERS[0]
LESSONS = [course.read_lesson(path) for path in sorted(FOLDER.glob("*.md"))]
FIRST = (FOLDER / "1-candidates.md").read_text(encoding="utf-8")


def test_every_lesson_says_what_it_teaches_and_has_a_thumbnail():
    assert len(course.read_lessons()[0]) == 14
    assert all(lesson.teaches and lesson.thumbnail and lesson.shows for lesson in LESSONS)


@pytest.mark.parametrize("measured", [*LESSONS, *course.scenarios()], ids=lambda measured: measured.title)
def test_claims_hold_on_their_data(measured, request):
    if getattr(measured, "missing_data", None):
        request.getfixturevalue("shared")
    found = dict(course.measure(measured))
    assert measured.claims
    assert [claim for claim in measured.claims if not facts.holds(claim, found)] == [], found
    assert not {"…", "–"} & set(facts.fill(measured.text + getattr(measured, "reveal", ""), found))


def test_every_failure_costs_accuracy():
    assert all(any(claim.startswith("broken.accuracy <") for claim in each.claims) for each in course.scenarios())


@pytest.mark.parametrize("truth", [True, False])
@pytest.mark.parametrize("is_revealed", [False, True])
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_in_every_state_the_panels_are_cases_of_the_text_even_after_a_reload(lesson, is_revealed, truth):
    settings = panels.for_the_address(panels.staged(lesson, is_revealed)).with_changes(truth=truth)
    link = address.from_query(address.to_query(settings, View(lesson=lesson.slug, revealed=is_revealed), {}))
    shown = panels.panels(lesson, link.view.revealed, link.settings)
    assert not link.notices
    assert [panel.title for panel in shown] == list(lesson.captions[: 1 + is_revealed])
    for panel, words in zip(shown, (lesson.text, lesson.reveal), strict=False):
        measured = panels.measured_settings(lesson, panel.settings)
        (case,) = (name for name, case in lesson.cases.items() if case == measured)
        assert f"{{{case}.{lesson.watch}}}" in words + lesson.reveal


def test_a_moved_control_gets_a_panel_of_its_own():
    lesson = course.find_lesson("propagation")
    shown = panels.panels(lesson, False, lesson.settings.with_changes(n_neighbors=3))
    assert [panel.title for panel in shown] == ["10 neighbours", "With your k = 3"]


def test_without_peoples_votes_look_alikes_stand_in(shared, tmp_path, monkeypatch):
    assert course.find_lesson("sources").shows == "people"
    monkeypatch.setenv("UCL_DATA_DIR", str(tmp_path))
    assert course.find_lesson("sources").shows == "alike"


def test_a_false_claim_is_caught():
    found = {"a": Metrics(accuracy=0.5), "b": Metrics(accuracy=0.45)}
    claims = [
        "a.accuracy > b.accuracy",
        "a.accuracy > b.accuracy + 0.1",
        "a.accuracy < 0.4",
        "b.accuracy > a.accuracy - 0.1",
    ]
    assert [facts.holds(claim, found) for claim in claims] == [True, False, False, True]


def test_a_broken_lesson_is_reported_and_spares_the_others(tmp_path, monkeypatch):
    (tmp_path / "1-mine.md").write_text(FIRST, encoding="utf-8")
    (tmp_path / "2-typo.md").write_text(FIRST.replace("{paired.", "{pared."), encoding="utf-8")
    monkeypatch.setattr(course, "FOLDERS", [tmp_path])
    (lesson,), (problem,) = course.read_lessons()
    assert lesson.slug == "mine"
    assert "2-typo.md" in problem
    assert "[cases.pared]" in problem


def test_a_lesson_with_an_unknown_strategy_is_reported(tmp_path):
    (path := tmp_path / "1-mine.md").write_text(
        FIRST.replace("settings = {", 'settings = { partition = "np",'), "utf-8"
    )
    with pytest.raises(course.LessonError, match="partition must be one of"):
        course.read_lesson(path)


def test_the_worked_equations_arrive_at_the_models_confidence(glass):
    trial = Trial(glass, Settings())
    label = int(glass.y[9])
    formulas = [formula for _, formula in worked_equations(trial, 9, label)]
    assert len(formulas) == 6
    assert float(formulas[2].rpartition("=")[2]) == pytest.approx(trial.stages.confidence[9, label], abs=1e-3)
