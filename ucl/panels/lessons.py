"""The panels of a lesson: its text with measured numbers, and each side's title, picture and number."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial

import numpy as np

from ucl._formats.files import data_uri
from ucl._numerics.candidates import uniform_confidence
from ucl._parameters import STAGE_PARAMETERS
from ucl._runtime.jobs import Job, Urgency
from ucl.datasets.partial import make_partial
from ucl.figures import maps
from ucl.lessons import facts, sides
from ucl.lessons.lesson import Lesson, MeasuredText
from ucl.panels import galleries, progress
from ucl.panels.canvases import training_canvas
from ucl.panels.choices import NO_SELECTION, Changes, Choices
from ucl.panels.panel import SELECTION, Step, View, panel
from ucl.panels.pipeline import classifying, confidences, decisions, prototypes, regions, scores
from ucl.panels.presenting import describe_settings
from ucl.panels.values import Caption, Captioned, Chart, Grid, Heading, Notice, Picture, Prose, Stat, Value
from ucl.stages.strategies import as_strategy, is_oracle
from ucl.trials import metrics
from ucl.trials.metrics import METRICS
from ucl.trials.settings import method_of, split_noun, title_of

MARKS = {True: "✓ predicted rightly", False: "✓ answered", None: "✓ seen"}
"""For a lesson that has been revealed, by whether the prediction was right."""
SIDES = ("start", "yours")
_OPENINGS = {True: "✓ Right:", False: "✗ Not quite. The answer:", None: "The answer:"}
_ROUNDS_KEPT_BEFOREHAND = 20
_MOST_POINTS, _BAG_SIZE = 90, 3


def card(lesson: Lesson, number: int, mark: str = "") -> Value:
    source = data_uri(lesson.thumbnail.name, lesson.thumbnail.read_bytes()) if lesson.thumbnail else ""
    heading = Heading(f"{number}. {lesson.title}", mark)
    return [Picture(source, is_thumbnail=True), heading, Caption(lesson.teaches or lesson.question)]


def question(lesson: Lesson) -> Prose:
    return Prose(f"**Predict:** {lesson.question}")


@panel(reads=frozenset())
def question_panel(view: View, lesson: Lesson) -> Prose:
    """The question may have a formula, which Streamlit would remove from fixed words."""
    return question(lesson)


def verdict(lesson: Lesson, is_right: bool | None) -> Notice:
    return Notice(f"{_OPENINGS[is_right]} {lesson.options[lesson.answer - 1]}", "verdict")


def controls_on_offer(choices: Choices, lesson: Lesson) -> list[str]:
    """Return the lesson's controls, less those of UCL's stages while its method has none."""
    settings = sides.as_measured(lesson, choices.revealed, choices.settings)
    has_stages = lesson.picture == "decisions" or method_of(settings).has_stages
    return [
        name for name in dict.fromkeys(lesson.controls) if has_stages or name not in (*STAGE_PARAMETERS, "partition")
    ]


def starting(choices: Choices, lesson: Lesson, is_revealed: bool = False) -> Changes:
    """Return the changes that open a lesson, or return to its settings. True labels stay shown or hidden."""
    settings = sides.for_the_address(lesson.settings_when(is_revealed)).with_changes(truth=choices.settings.truth)
    return {
        "settings": settings,
        "are_settings_taught": True,
        "settings_before_lessons": choices.settings_before_lessons if choices.lesson else choices.settings,
        "lesson": lesson.slug,
        "revealed": is_revealed,
        "guess": choices.guess if is_revealed else None,
        "focus": None,
        **NO_SELECTION,
    }


def _measured(view: View, lesson: MeasuredText, name: str) -> tuple[facts.Facts, Value]:
    """Return the cases that are measured so far, and any failure."""
    job = Job(name, repr(lesson.cases), facts.measure(lesson), len(lesson.cases), Urgency.PAGE, outlives_moves=True)
    so_far = progress.follow(view, job)
    return dict(so_far.results), progress.failure(view, job.name, so_far.job.error)


@panel(reads=frozenset())
def lesson_text(view: View, lesson: MeasuredText, text: str) -> Value:
    measured, failure = _measured(view, lesson, "lesson")
    return [Prose(facts.fill(text, measured)), failure]


@panel(reads=frozenset())
def lesson_slips(view: View, lesson: Lesson) -> Value:
    """A lesson that is not one of ours has no test, so its claims are checked here."""
    is_checked = lesson.claims and not (lesson.missing_data or lesson.is_built_in)
    measured = _measured(view, lesson, f"claims of {lesson.slug}")[0] if is_checked else {}
    return [Notice(slip, "warning") for slip in facts.slips_in(lesson, measured)]


def _sides(choices: Choices, lesson: Lesson) -> sides.Sides:
    return sides.sides_of(lesson, choices.revealed, choices.settings)


def sides_on_show(choices: Choices, lesson: Lesson) -> tuple[str, ...]:
    return SIDES[1:] if _sides(choices, lesson).are_equal else SIDES


def _side(view: View, lesson: Lesson, is_left: bool) -> sides.Side:
    left, right = _sides(view.choices, lesson)
    return left if is_left else right


def _can_select(choices: Choices, lesson: Lesson, is_left: bool) -> bool:
    """Only a side with stages and the visitor's own settings shows her selection, whose details are of those."""
    settings = _sides(choices, lesson).right.settings
    return not is_left and settings == choices.settings.with_changes(truth=True) and method_of(settings).has_stages


def _side_reads(choices: Choices, lesson: Lesson, is_left: bool) -> Set[str]:
    is_the_start = is_left and lesson.picture != "decisions"
    return {"truth"} if is_the_start else Step.CLASSIFIER | {"revealed"}


def _picture_reads(choices: Choices, lesson: Lesson, is_left: bool) -> Set[str]:
    return _side_reads(choices, lesson, is_left) | (SELECTION if _can_select(choices, lesson, is_left) else set())


def _side_view(view: View, lesson: Lesson, is_left: bool) -> View:
    """Hiding the true labels changes the pictures, except an oracle's, which can't do without them."""
    settings, start = _side(view, lesson, is_left).settings, view.showing(lesson.settings, focus=None, sample=None)
    names = start.data.class_names
    focus = names.index(lesson.focus) if lesson.focus in names else start.focus
    shows_truth = view.settings.truth or is_oracle(as_strategy(settings.partition))
    selection = {} if _can_select(view.choices, lesson, is_left) else NO_SELECTION
    side = view.showing(settings.with_changes(truth=shows_truth), focus=focus, intro=False, changes=False, **selection)
    side.follows_sliders &= not is_left
    return side


def _request(view: View, side: View, is_left: bool) -> Value:
    trial = side.chosen_trial
    seconds = len(trial.folds) * trial.seconds
    return progress.request_if_costly(view, f"lesson's side {is_left}", trial.key, seconds, "These settings")


@panel(reads=_side_reads)
def side_title(view: View, lesson: Lesson, is_left: bool) -> Heading:
    return Heading(_side(view, lesson, is_left).title)


@panel(reads=_picture_reads)
def side_picture(view: View, lesson: Lesson, is_left: bool) -> Value:
    side = _side_view(view, lesson, is_left)
    if request := _request(view, side, is_left):
        return request
    picture = _picture(lesson, side, is_left)(side)
    if isinstance(picture, Chart) and not view.host.is_live:
        maps.keep_fewer_rounds(picture.figure, _ROUNDS_KEPT_BEFOREHAND)
    elif isinstance(picture, Chart) and lesson.picture == "beliefs" and _can_select(view.choices, lesson, is_left):
        picture = replace(picture, reading=f"{picture.reading} Click a row to see whom it listens to.")
    return Captioned(describe_settings(side, Step.CLASSIFIER), [picture])


@panel(reads=_side_reads)
def side_number(view: View, lesson: Lesson, is_left: bool) -> Value:
    side = _side_view(view, lesson, is_left)
    if _request(view, side, is_left):
        return None
    trial = view.showing(sides.watched_settings(lesson, side.settings.with_changes(truth=True))).chosen_trial
    measuring = progress.once(partial(facts.measure_trial, trial))
    job = Job(f"lesson's number {is_left}", (trial.key, trial.splits_key), measuring, 1, Urgency.PAGE)
    so_far = progress.follow(view, job)
    value = facts.written(so_far.results[0], lesson.watch) if so_far.results else "…"
    splits = f"on unseen rows, as the mean of {len(trial.folds)} {split_noun(trial.splitting, len(trial.folds))}"
    where = splits if lesson.watch in ("accuracy", "covering") else "over all classes, when it is done"
    detail = f"of {title_of(trial.settings)}, {where}"
    stat = Stat(METRICS[lesson.watch].title, value, detail, is_provisional=so_far.is_running)
    return progress.failure(view, job.name, so_far.job.error) or Captioned(
        describe_settings(side, Step.CLASSIFIER), [stat]
    )


OF_A_SIDE = {"title": side_title, "lesson": side_picture, "watched": side_number}
"""Each side's panels from top to bottom, by the first part of their places' names."""


def _comparison(view: View, is_left: bool) -> Chart:
    """UCL keeps its usual preprocessing, and the lesson's control sets its rival's."""
    trial = view.trial.with_settings(truth=True)
    both = trial.with_settings(preprocessing="auto"), scores.with_and_without_features(trial)[1]
    by_title = {
        scores.side_title(each): scores.cross_validate(view, each, f"comparison {is_left} {position}").scores
        for position, each in enumerate(both)
    }
    chart = scores.split_strip(trial, by_title, 260, "UCL's features are always rescaled.")
    chart.figure["layout"]["xaxis"]["range"] = [0, 1.01]  # so that two sides can be compared
    return replace(chart, name="")


def _examples(view: View, focus: str) -> Value:
    """If the lesson names a class, the rows are truly of that class."""
    data, rows = view.data, np.arange(len(view.data.X))
    if focus in data.class_names and (labels := view.chosen_trial.with_settings(truth=True).data.y) is not None:
        rows = rows[labels == data.class_names.index(focus)]
    return galleries.of_examples(data, rows, 9)


def _picture(lesson: Lesson, side: View, is_left: bool) -> Callable[[View], Value]:
    """Where the data or the method can't give the lesson's own picture, the top candidates stand in."""
    is_the_start = side.settings.with_changes(truth=True) == lesson.settings
    pictures: dict[str, Callable[[View], Value]] = {
        "examples": partial(_examples, focus=lesson.focus),
        "candidate-pies": confidences.even_pies,
        "candidates": confidences.candidate_sets,
        "beliefs": confidences.final_pies,
        "supervision": _kinds_of_labels if is_the_start else confidences.even_pies,
    }
    if side.data.X.shape[1] == 2:
        pictures |= dict.fromkeys(("borders", "decisions", "classification"), decisions.decision_chart)
    if method_of(side.settings).has_stages:
        pictures |= {
            "beliefs": confidences.pies,
            "propagation": lambda view: confidences.with_player(view, confidences.confidence_chart(view, True)),
            "partitions": regions.partitions,
            "prototypes": prototypes.prototypes,
            "features": prototypes.feature_space,
            "classification": classifying.in_brief,
            "comparison": partial(_comparison, is_left=is_left),
        }
    return pictures.get(lesson.picture, confidences.top_candidates)


def _kinds_of_labels(view: View) -> Value:
    """Show the same points under six kinds of labels."""
    data, whole = view.chosen_trial.with_settings(truth=True).data, training_canvas(view)
    if data.y is None:
        return Caption("This picture needs data with true labels.")
    rows = np.random.default_rng(0).permutation(len(data.y))[:_MOST_POINTS]
    y, points, n_classes = data.y[rows], whole.points[rows], len(data.class_names)
    canvas = replace(whole, points=points, hover=None, tiles=None, sheet=None, is_small=True, sample=None, group=None)
    is_true, bags = np.eye(n_classes, dtype=bool)[y], np.arange(len(y)) // _BAG_SIZE
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    kinds = {
        ("Full labels", "One label, and it is true."): is_true,
        ("Partial labels", "Several, of which one is true."): view.candidates[rows],
        ("Noisy labels", "One, which may be false."): make_partial(y, p=0, noise=0.3, n_classes=n_classes),
        ("Semi-supervised", "A few have one. The others could be any."): make_partial(
            y, p=0.8, r=n_classes - 1, n_classes=n_classes
        ),
        ("Multi-label", "Several, and all are true."): (gaps < 0.15 * gaps.max()) @ is_true,
        ("Multi-instance", "A bag of three is told which classes it holds."): (bags[:, None] == bags) @ is_true,
    }
    cells: list[Value] = []
    for at, ((title, words), sets) in enumerate(kinds.items()):
        even = uniform_confidence(sets)
        figure = maps.pie_map(canvas, even[sets][None], sets, data.class_names, metrics.clear_winners(even), None)
        figure["data"][0]["marker"]["size"] *= 1.7
        cells.append([Heading(title), Chart(figure, words, name=f"labels-{at}", height="min(70cqw, 22vh)")])
    return Grid(cells, most_in_a_line=3, narrowest=140)
