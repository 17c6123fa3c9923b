"""What is loaded, and notices on what is shown in place of the visitor's choice."""

from collections.abc import Sequence

from ucl._formats.words import counted
from ucl.panels import sources
from ucl.panels.panel import FOCUS, Step, View, panel
from ucl.panels.values import Caption, Notice, Value
from ucl.stages.strategies import PAPERS_STRATEGY
from ucl.trials.settings import UPLOAD, Settings, describe_setting, method_of, title_of
from ucl.trials.user_code import UserPart

# The sidebar does not show these settings in full, so the caption names those that are not the usual ones.
_OUT_OF_SIGHT = (
    "partition",
    "disambiguator",
    "preprocessing",
    "clustering",
    "solver",
    "seed",
    "n_folds",
    "equal_prototypes",
)
_OF_CANDIDATES = ("p", "epsilon", "q", "noise", "look_alike", "candidate_maker", "overlap")
_ONLY_ON_SLIDERS = Step.FEATURES - Step.DATA - set(_OUT_OF_SIGHT)


@panel(reads=Step.CLASSIFIER - _ONLY_ON_SLIDERS)
def loaded(view: View, is_on_all_rows: bool, of_the_classifier: Sequence[str] = ()) -> Caption:
    """`of_the_classifier` has those of the method and the ridge that act on this page."""
    settings, n_classes = view.settings, len(view.data.class_names)
    rows = f"{len(view.source.X if is_on_all_rows else view.data.X):,} rows"
    if view.has_draws and not is_on_all_rows:
        rows = f"{len(view.data.X):,} training rows"
    parts = [sources.dataset_title(view.choices), rows, counted(n_classes, "class")]
    names = [*of_the_classifier, *_OUT_OF_SIGHT, *(["classifier"] if settings.method == Settings.method else [])]
    names += [switch.name for switch in method_of(settings).switches]
    if view.source.candidates is None and not (is_on_all_rows and settings.dataset == UPLOAD):
        names += _OF_CANDIDATES
        if settings.uses_r and not settings.candidate_maker:
            parts.append(f"{counted(min(settings.r, n_classes - 1), 'false candidate')} each")
    names += ["imbalance"] if view.source.y is not None and not is_on_all_rows else []
    if not settings.truth and view.source.y is not None:
        parts.append("true labels hidden")
    unusual = [name for name in names if getattr(settings, name) != getattr(Settings, name)]
    return Caption(" · ".join([*parts, *(describe_setting(name, getattr(settings, name)) for name in unusual)]))


@panel(reads={"notices"})
def notices(view: View) -> Value:
    return [Notice(notice, "warning") for notice in view.choices.notices]


@panel(reads=Step.PARTITION | FOCUS | {"sample"})
def stand_ins(view: View) -> Value:
    """Say where the strategy, the row or the class that was asked for can't be shown, or a stage is replaced."""
    sentences = [f"{view.strategy_problem} {PAPERS_STRATEGY.title} is shown instead."] if view.strategy_problem else []
    if isinstance(own := view.settings.disambiguator, UserPart):
        sentences.append(
            f"{own.title} gives the confidences in one step, in place of propagation, so k and β don't act."
        )
    for key, wanted, count, things in (
        ("sample", view.choices.sample, len(view.data.X), "rows"),
        ("focus", view.choices.focus, len(view.data.class_names), "classes"),
    ):
        if wanted is not None and wanted >= count:
            sentences.append(
                f"The link's {key}={wanted} is past the last of these {count:,} {things}, so it is ignored."
            )
    return [Notice(sentence, "warning") for sentence in sentences]


@panel(reads=Step.PARTITION)
def no_oracle(view: View) -> Value:
    sentence = f"The oracle sees the true labels, so this page uses {PAPERS_STRATEGY.title} instead."
    return None if view.blind_trial is view.trial else Notice(sentence, "warning")


@panel(reads={"method", "classifier"})
def skipped_step(view: View) -> Value:
    """For a page that shows one of UCL's steps whatever the method is."""
    if method_of(view.settings).has_stages:
        return None
    title = title_of(view.settings)
    return Notice(
        f"This is a step of UCL. {title} alone skips it; Accuracy shows {title} with and without UCL's steps."
    )
