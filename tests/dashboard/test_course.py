import pytest

from ucl.dashboard.lessons import course
from ucl.dashboard.views.equations import worked_equations
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.trial import Trial

LESSONS, PROBLEMS = course.read_lessons()


def test_every_lesson_reads():
    assert not PROBLEMS
    assert len(LESSONS) >= 7
    assert all(1 <= len(lesson.controls) <= 2 for lesson in LESSONS)


@pytest.mark.parametrize("measured", [*LESSONS, *course.scenarios()], ids=lambda measured: measured.title)
def test_claims_hold_on_their_data(measured):
    facts = dict(course.measure(measured))
    assert measured.claims
    assert [claim for claim in measured.claims if not course.holds(claim, facts)] == [], facts
    filled = course.fill(measured.text + getattr(measured, "reveal", ""), facts)
    assert "…" not in filled
    assert "nan%" not in filled


def test_a_false_claim_is_caught():
    facts = {"a": Metrics(accuracy=0.5), "b": Metrics(accuracy=0.45)}
    claims = [
        "a.accuracy > b.accuracy",
        "a.accuracy > b.accuracy + 0.1",
        "a.accuracy < 0.4",
        "b.accuracy > a.accuracy - 0.1",
    ]
    assert [course.holds(claim, facts) for claim in claims] == [True, False, False, True]


def test_a_broken_lesson_is_reported_and_spares_the_others(tmp_path, monkeypatch):
    good = (course.LESSONS / "1-candidates.md").read_text(encoding="utf-8")
    (tmp_path / "1-mine.md").write_text(good, encoding="utf-8")
    (tmp_path / "2-typo.md").write_text(good.replace("{paired.", "{pared."), encoding="utf-8")
    monkeypatch.setattr(course, "LESSONS", tmp_path)
    (lesson,), (problem,) = course.read_lessons()
    assert lesson.slug == "mine"
    assert "2-typo.md" in problem
    assert "[cases.pared]" in problem


def test_a_lesson_with_an_unknown_strategy_is_reported(tmp_path):
    good = (course.LESSONS / "1-candidates.md").read_text(encoding="utf-8")
    (path := tmp_path / "1-mine.md").write_text(good.replace("settings = {", 'settings = { partition = "np",'), "utf-8")
    with pytest.raises(course.LessonError, match="partition must be one of"):
        course.read_lesson(path)


def test_the_worked_equations_arrive_at_the_models_confidence(glass):
    trial = Trial(glass, Settings())
    label = int(glass.y[9])
    formulas = [formula for _, formula in worked_equations(trial, 9, label)]
    assert len(formulas) == 6
    assert float(formulas[2].rpartition("=")[2]) == pytest.approx(trial.stages.confidence[9, label], abs=1e-3)
