import re

import pytest

from ucl._parameters import STAGE_PARAMETERS
from ucl.dashboard.state import address
from ucl.lessons import course, facts, sides
from ucl.panels.choices import Choices
from ucl.trials.metrics import Metrics

FOLDER = course.FOLDERS[0]
LESSONS = [course.read_lesson(path) for path in sorted(FOLDER.glob("*.md"))]
FIRST = (FOLDER / "1-candidates.md").read_text(encoding="utf-8")


def test_every_lesson_says_what_it_teaches_and_has_a_thumbnail():
    assert len(course.read_lessons()[0]) == 15
    assert all(lesson.teaches and lesson.thumbnail and lesson.shows for lesson in LESSONS)


@pytest.mark.slow
@pytest.mark.parametrize(
    "measured", [*LESSONS, *course.scenarios(), course.story()], ids=lambda measured: measured.title
)
def test_claims_hold_on_their_data(measured, request):
    if getattr(measured, "missing_data", None):
        request.getfixturevalue("shared")
    found = dict(facts.measure(measured))
    assert measured.claims
    assert [claim for claim in measured.claims if not facts.holds(claim, found)] == [], found
    assert not {"…", "–"} & set(facts.fill(measured.text + getattr(measured, "reveal", ""), found))


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.path.stem)
def test_an_answer_has_at_most_three_numbers_and_all_are_of_its_pictures(lesson):
    named = facts.facts_named_in(lesson.reveal, lesson.cases)
    pictured = [lesson.settings, lesson.cases[lesson.shows]]
    pictured += [sides.watched_settings(lesson, settings) for settings in pictured]
    assert len(named) + len(re.findall(r"\d[\d.]*", lesson.reveal)) <= 3
    assert all(lesson.cases[case] in pictured and metric == lesson.watch for case, metric in named)
    assert facts.slips_in(lesson, {}) == []


def test_the_list_has_three_groups_and_our_own_methods_come_last():
    groups = course.by_group(course.read_lessons()[0])
    assert list(groups) == ["Partial labels", "UCL step by step", "Going further"]
    assert [lesson.slug for lesson in groups["Going further"].values()] == ["beyond", "leaving-out", "rare-classes"]
    assert [number for members in groups.values() for number in members] == list(range(1, 16))


def test_the_story_is_short_and_brings_in_each_slider_once():
    steps = course.story().steps
    lengths = [len(f"{step.title} {step.text}".split()) for step in steps]
    assert max(lengths) <= 80 and sum(lengths) <= 1200
    assert sorted(step.control for step in steps if step.control in STAGE_PARAMETERS) == sorted(STAGE_PARAMETERS)


def test_every_failure_costs_accuracy():
    assert all(any(claim.startswith("broken.accuracy <") for claim in each.claims) for each in course.scenarios())


@pytest.mark.parametrize("truth", [True, False])
@pytest.mark.parametrize("is_revealed", [False, True])
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_in_every_state_the_sides_are_cases_of_the_text_even_after_a_reload(lesson, is_revealed, truth):
    settings = sides.for_the_address(lesson.settings_when(is_revealed)).with_changes(truth=truth)
    link = address.from_query(address.to_query(Choices(settings, lesson=lesson.slug, revealed=is_revealed), "lessons"))
    shown = sides.sides_of(lesson, link.others.get("revealed", False), link.settings)
    assert not link.notices and shown.are_equal != is_revealed
    assert [side.title for side in shown] == [lesson.captions[0], lesson.captions[is_revealed]]
    for side, words in zip(shown[: 1 + is_revealed], (lesson.text, lesson.reveal), strict=False):
        (case,) = (name for name, case in lesson.cases.items() if case == sides.watched_settings(lesson, side.settings))
        assert f"{{{case}.{lesson.watch}}}" in words + lesson.reveal


def test_without_peoples_votes_look_alikes_stand_in(shared, tmp_path, monkeypatch):
    assert course.find_lesson("sources").settings.dataset == "fashion-votes"
    monkeypatch.setenv("UCL_DATA_DIR", str(tmp_path))
    assert course.find_lesson("sources").settings.look_alike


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


GOOD = """+++
title = "Mine"
picture = "top-candidates"
controls = ["r"]
watch = "accuracy"
question = "How many?"
options = ["More", "Fewer"]
answer = 2
shows = "many"
settings = { dataset = "iris", beta = 0.5 }
cases.many = { r = 2 }
+++
Before.
<!-- reveal -->
{many.accuracy}
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("<!-- reveal -->", "", "one line `<!-- reveal -->`"),
        ("Before.", "<!-- reveal -->", "but has 2"),
        ("+++\nBefore", "Before", "the closing `+++` is missing"),
        ("+++", "", "the opening `+++` is missing"),
        ('"Mine"', "Mine", "`title = Mine` should be TOML"),
        ('title = "Mine"', "", "`title` is missing; it should be a text"),
        ('"Mine"', "7", "`title` should be a text in quotes"),
        ("question", "quesiton", "`quesiton` is not a key"),
        ("answer = 2", 'answer = "Fewer"', "`answer` should be the number of the right option"),
        ("answer = 2", "answer = 3", "`answer` should be an option's number, from 1 to 2"),
        ("answer = 2", "answer = true", "`answer` should be the number"),
        ('["More", "Fewer"]', "[10, 20]", "`options` should be a list of texts"),
        ('["More", "Fewer"]', '"More, Fewer"', "`options` should be a list of texts"),
        ('["More", "Fewer"]', "[]", "`options` should be a list of texts"),
        ("beta = 0.5", "beta = 5", "`settings.beta` should be a number from 0.0 to 0.99"),
        ("beta = 0.5", "beta = nan", "`settings.beta` should be a number"),
        ("beta = 0.5", "k = 5", "`settings.k` is not a key; it should be one of n_neighbors"),
        ("beta = 0.5", 'truth = "no"', "`settings.truth` should be true or false"),
        ("beta = 0.5", 'partition = "np"', "`settings.partition` should be one of pun"),
        ('"iris"', '"emotions"', "`settings.dataset` should be one of"),
        ("r = 2 }", 'r = "3" }', "`cases.many.r` should be a whole number from 1 to 20"),
        ("r = 2 }", "r = 99 }", "`cases.many.r` should be a whole number from 1 to 20"),
        ("r = 2 }", "r = 1.5 }", "`cases.many.r` should be a whole number"),
        ("{ r = 2 }", "2", "`cases.many` should be a table"),
        ('shows = "many"', 'shows = "few"', "`shows` should be the name of a case: many"),
        ('["r"]', '["gamma"]', "`controls` should be a list of some of"),
        ('"top-candidates"', '["beliefs"]', "`picture` should be one of"),
        ("answer = 2", 'answer = 2\ncaptions = "Both"', "`captions` should be a list of two texts"),
        ("answer = 2", 'answer = 2\nclaims = ["it is better"]', "`claims` should be a list of texts such as"),
        ("answer = 2", 'answer = 2\nclaims = ["many.accuracy > 0.5."]', "`claims` should be a list of texts such as"),
        ("answer = 2", 'answer = 2\nclaims = ["many.accuracy > "]', "`claims` should be a list of texts such as"),
        ("answer = 2", 'answer = 2\nclaims = ["Few.accuracy > 0.5"]', "`Few.accuracy` needs a table"),
        ("{many.accuracy}", "{many.acuracy}", "`many.acuracy` should end in one of"),
    ],
)
def test_a_slip_names_the_file_the_key_and_what_it_should_be(old, new, words, tmp_path):
    (path := tmp_path / "1-mine.md").write_text(GOOD.replace(old, new), encoding="utf-8")
    with pytest.raises(course.LessonError) as refusal:
        course.read_lesson(path)
    assert "1-mine.md" in str(refusal.value) and words in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{many.accuracy}", "{ many.accuracy }", "should be `{many.accuracy}`"),
        ("answer = 2", 'answer = 2\nfocus = "rose"', "`focus` should be one of setosa"),
        ('"top-candidates"', '"borders"', "needs 2-D data"),
        ('"top-candidates"\n', '"partitions"\n', "SURE has none"),
        ('watch = "accuracy"', 'watch = "purity"', "which SURE does not have"),
        ("answer = 2", 'answer = 2\nclaims = ["many.accuracy > 0.9"]', "is false, since many.accuracy is 0.4"),
    ],
)
def test_a_lesson_with_a_lesser_slip_opens_and_is_told_of_it(old, new, words, tmp_path):
    (path := tmp_path / "1-mine.md").write_text(
        GOOD.replace(old, new).replace("beta = 0.5", 'method = "sure"'), encoding="utf-8"
    )
    (slip,) = facts.slips_in(course.read_lesson(path), {"many": Metrics(accuracy=0.4)})
    assert "1-mine.md" in slip and words in slip


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_reads_as_an_editor_on_windows_saves_it(encoding, tmp_path):
    content = GOOD.replace("Mine", "Größere Mengen").replace('["r"]', '"r"').replace("\n", "\r\n")
    (path := tmp_path / "1-mine.md").write_bytes(content.encode(encoding))
    lesson = course.read_lesson(path)
    assert (lesson.title, lesson.controls, lesson.text) == ("Größere Mengen", ("r",), "Before.")


@pytest.mark.parametrize("formula", [r"$\frac{0.5}{2}$", r"$x_{i.j} \text{i.e}$", "`{row.name}`", "$$10^{1.5}$$"])
def test_the_braces_of_a_formula_name_no_figure(formula, tmp_path):
    (path := tmp_path / "1-mine.md").write_text(GOOD.replace("Before.", formula), encoding="utf-8")
    assert facts.fill(course.read_lesson(path).text, {}) == formula
