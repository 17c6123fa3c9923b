"""Result files of version 1, which hold each fit's settings but not its study. Here the studies are worked out."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ucl._parameters import EPSILON, JURY_SWITCHES, SLIDERS, TRAIN_SIZE, Axis
from ucl.experiments import designs, sweeping
from ucl.experiments.commands import command, repeated
from ucl.experiments.results import (
    BY_BLOCK,
    SWEEPS,
    TEST_KEY,
    Fit,
    Line,
    Results,
    hashable,
    in_order,
    read_data,
    read_fit,
    typed,
)
from ucl.experiments.study import Analysis, Study, Variant, describe_place
from ucl.stages.strategies import PAPERS_STRATEGY, RULE_PREFIX, STRATEGIES
from ucl.trials.methods import METHODS, recorded_method
from ucl.trials.settings import Settings, method_of, settings_of, title_of_setting
from ucl.trials.specs import CANDIDATE_SETTINGS, ModelSpec, Splits, Splitting, path_of, paths_named, values_of
from ucl.trials.user_code import NAME_SEPARATOR

_SETTINGS: Line = vars(Settings(dataset="glass", subsample=True)) | {
    "arguments": {},
    "rule_arguments": {},
    "tuning": {},
}
_DEFAULTS: Line = _SETTINGS | dict.fromkeys(("variant_key", "origin", "conclusion", *BY_BLOCK.values()), "")
_DEFAULTS |= {
    "release": "0.1.0",
    "splitting": "folds",
    "n_splits": 0,
    "n_repeats": 0,
    "reference": [],
    "conditions": {},
}
_DEFAULTS["train_share"] = 1 / 3  # the pages offered no larger share, so this errs on the safe side
_TYPES: dict[str, Any] = {
    name: (int, float) if isinstance(value, int | float) else type(value) for name, value in _DEFAULTS.items()
}
_TYPES |= {"study": str, "variant": str, "ridge": (int, float, str)}
_TYPES |= dict.fromkeys(("epsilon", "q"), (int, float, type(None)))
_WITH_OWN_CANDIDATES = ("lost", "msrcv2", "birdsong", "mirflickr", "soccer", "fashion-votes")
_CONCLUSIONS = {"explanation": Analysis.ATTRIBUTION, "importance": Analysis.IMPORTANCE}
_OF_VARIANTS = {
    "compare": ("method", "partition", "disambiguator", "clustering", "preprocessing", "tuning"),
    "co-occurrence": ("method", "preprocessing", EPSILON.name),
    "ablation": ("method", "partition", *(switch.name for switch in JURY_SWITCHES)),
}
"""The settings that told the variants of each kind of study apart. Any other setting made another study."""


class OldFit(NamedTuple):
    line: Line
    variant: Variant
    fit: Fit


def read_line(given: Line) -> OldFit:
    line = _DEFAULTS | given
    line |= {name: value for name, value in typed(line, _TYPES).items() if name not in ("conditions",)}
    data, model, kind = read_data(line), _model_of(line), line["study"]
    name, title = line["variant_key"] or line["variant"], line["variant"]
    if kind == "ablation" and not line["variant_key"] and line["method"] in METHODS:
        name = line["partition"] if model.method.has_stages else designs.PLAIN_FEATURES
    elif kind in _OF_VARIANTS and kind != "ablation" and not line["origin"] and not _has_users_code(line):
        name, title = model.name, model.title  # the first release called UCL with any strategy "UCL"
    elif kind in SWEEPS and title == name:
        title = model.method.title
    is_draw = line["splitting"] == Splitting.DRAWS
    own = {"position": 0, "key": "", "chosen": {}, "n_splits": line["n_splits"] or line["n_folds"]}
    own["split_seed"] = 0 if line["splitting"] == Splitting.GIVEN_FOLDS else line["seed"]
    made = {} if data.dataset in _WITH_OWN_CANDIDATES else {name: line[name] for name in CANDIDATE_SETTINGS}
    own["conditions"] = line["conditions"] or made | {"train_size": data.train_size * is_draw, TEST_KEY: ""}
    own["conditions"] |= {"imbalance": data.imbalance}
    return OldFit(line, Variant(name, data, model, title=title), read_fit(line | own))


def _has_users_code(line: Line) -> bool:
    return any(NAME_SEPARATOR in line[name] for name in ("method", "partition", "disambiguator", "clustering"))


def _model_of(line: Line) -> ModelSpec:
    """A user's rule or stage stays a name, as in a file of today's version."""
    method = recorded_method(line["method"], line["method"].removeprefix(NAME_SEPARATOR))
    if not method.fingerprint:
        method = method_of(Settings(method=line["method"], classifier=line["classifier"]))
    usual = ModelSpec(method)
    values = {path: line[name] for name in settings_of(method) if line[name] != "" for path in paths_named(usual, name)}
    values |= {path_of(usual, name): value for name, value in line["arguments"]}
    prefix = f"{line['partition']}."
    values |= {RULE_PREFIX + key.removeprefix(prefix): v for key, v in line["rule_arguments"] if key.startswith(prefix)}
    unusual = sorted(item for item in values.items() if item not in values_of(usual).items())
    is_equalled = bool(line["equal_prototypes"]) and method.has_stages
    return ModelSpec(method, tuple(unusual), line["preprocessing"], line["tuning"], is_equalled)


def studies_in(old_fits: Sequence[OldFit]) -> list[Results]:
    studies: dict[Hashable, list[OldFit]] = {}
    for old in old_fits:
        studies.setdefault(_study_key(old.line), []).append(old)
    parts = [part for study in studies.values() for part in _with_each_variant_once(study)]
    return [replace(_results_of(part), identity=f"version 1, {number}") for number, part in enumerate(parts, start=1)]


def _study_key(line: Line) -> Hashable:
    own = ["dataset", "seed", *_varied(line), *_OF_VARIANTS.get(line["study"], ("arguments", "rule_arguments"))]
    shared = [line[name] for name in ("study", "release", "origin", "conclusion", *_SETTINGS) if name not in own]
    return (*_varied(line), *shared)


def _varied(line: Line) -> list[str]:
    if line["study"] in SWEEPS:
        return (line["variant_key"] or line["variant"]).split(",")
    return [EPSILON.name] if line["study"] == "co-occurrence" else []


def _with_each_variant_once(old_fits: list[OldFit]) -> list[list[OldFit]]:
    """Part a study in which one name stands for two models: by the set-up, or in an ablation by the method.

    A model that the parts have in common, such as the control, goes into each.
    """
    names = {old.variant.name for old in old_fits}
    if _varied(old_fits[0].line) or len({(old.variant.name, old.variant.model) for old in old_fits}) == len(names):
        return [old_fits]

    def side(old: OldFit) -> Any:
        model = old.variant.model
        if old.line["study"] == "ablation":
            return model.method.has_stages and model.method.name
        return _is_papers_setup(model) or model.preprocessing

    sides = dict.fromkeys(filter(None, map(side, old_fits)))
    return [[old for old in old_fits if side(old) in (each, False)] for each in sides] or [old_fits]


def _is_papers_setup(model: ModelSpec) -> bool:
    return model.preprocessing == ("unit" if model.method.has_stages else "standardize")


def _results_of(old_fits: Sequence[OldFit]) -> Results:
    first, placed = old_fits[0].line, list(map(_placed, old_fits))
    if first["study"] in _CONCLUSIONS:
        conclusion = json.loads(first["conclusion"])
        study = _concluded(first, placed[0], conclusion)
        fits = [replace(old_fits[0].fit, variant=position) for position in range(len(study.variants))]
    else:
        conclusion, study = None, _study_of(old_fits, placed)
        positions = {(variant.group, variant.name): position for position, variant in enumerate(study.variants)}
        fits = [
            replace(old.fit, variant=positions[each.group, each.name])
            for old, each in zip(old_fits, placed, strict=True)
        ]
    fits = list({(fit.variant, fit.seed, fit.fold): fit for fit in fits}.values())  # a later line replaces an earlier
    splits = Splits(first["n_folds"], tuple(sorted({fit.seed for fit in fits})))
    study = replace(study, splits=splits, name=first["study"], origin=[first["origin"]] if first["origin"] else [])
    if conclusion is None and first["origin"][:1] in ("", "/"):
        study = replace(study, origin=[*study.origin, *_commands(study, first)])
    begun = {(fit.variant, fit.seed): fit.n_splits for fit in fits}
    once = {fit.variant: fit.n_splits for fit in fits}
    n_planned = max(sum(begun.values()), first["n_repeats"] * sum(once.values()))
    return Results(study, in_order(study, fits), n_planned, release=first["release"], conclusion=conclusion)


def _placed(old: OldFit) -> Variant:
    line, variant = old.line, old.variant
    place = tuple(_value_of(name, old) for name in _varied(line))
    if line["study"] in SWEEPS:
        return replace(variant, name=sweeping.name_of_place(_varied(line), place), place=place)
    return (
        replace(variant, place=place, group=f"{variant.group}, {describe_place([EPSILON.axis], place)}")
        if place
        else variant
    )


def _value_of(name: str, old: OldFit) -> Any:
    name, model = name.removeprefix(sweeping.ESTIMATOR_PREFIX), old.variant.model
    value = dict(old.line["arguments"]).get(name, old.line.get(name, values_of(model).get(path_of(model, name))))
    return value.removeprefix(NAME_SEPARATOR) if isinstance(value, str) else hashable(value)


def _study_of(old_fits: Sequence[OldFit], placed: Sequence[Variant]) -> Study:
    first, variants = old_fits[0].line, list({(variant.group, variant.name): variant for variant in placed}.values())
    if not first["conditions"]:  # a command's lines came as its fits happened to finish
        usual = {name: position for position, name in enumerate([*METHODS, *STRATEGIES])}
        variants.sort(key=lambda variant: usual.get(variant.name.partition("+")[0], len(usual)))
    variants = sweeping.along_axes(variants)
    recorded = next(filter(None, (old.line["reference"] for old in old_fits)), ())
    axes = sweeping.with_values_of([_axis(variants[0], name) for name in _varied(first)], variants)
    if first["study"] in SWEEPS:
        start = recorded or [_value_of(name, read_line(_kept(first))) for name in _varied(first)]
        return Study(variants, sweeping.nearest(variants, start), axes=axes)
    names, models = [variant.name for variant in variants], [variant.model for variant in variants]
    reference = next(name for name in (*recorded, PAPERS_STRATEGY.name, *names) if name in names)
    is_papers_setup = all(map(_is_papers_setup, models)) and len({model.preprocessing for model in models}) > 1
    kind = designs.ABLATION if first["study"] == "ablation" else designs.COMPARISON
    return Study(variants, reference, axes=axes, caveats=[designs.PAPERS_SETUP] if is_papers_setup else [], **kind)


def _commands(study: Study, line: Line) -> list[str]:
    """Return a command for each dataset. Version 1 kept none, since it worked them out from the settings."""
    models, base = [each.model for each in study.variants], next(v for v in study.variants if v.name == study.reference)
    settings = Settings(**{name: line[name] for name in vars(Settings())})
    if study.name in SWEEPS:
        varied = [f"{axis.name}={','.join(map(str, axis.values))}" for axis in study.axes]
        words = ["sweep", *repeated("--vary", varied), "-m", settings.method]
        start = {axis.name: value for axis, value in zip(study.axes, base.place, strict=True)}
        settings = replace(settings, **{name: start[name] for name in start.keys() & settings_of(base.model.method)})
    elif study.axes or any(model.tuning or model.method.fingerprint for model in models):
        return []
    elif study.name == "ablation":
        strategies = dict.fromkeys(each.name for each in study.variants if each.name in STRATEGIES)
        words = ["evaluate", "--ablation", *repeated("--strategy", strategies), "-m", base.model.method.name]
        settings = replace(settings, partition=PAPERS_STRATEGY.name)
    else:
        words = ["evaluate", *repeated("-m", dict.fromkeys(model.method.name for model in models))]
        words += ["--papers-setup"] if designs.PAPERS_SETUP in study.caveats else []
    starts = {each.data.dataset: each for each in study.variants if each.name == study.reference}
    return [each for start in starts.values() for each in command(words[0], start, settings, study.splits, *words[1:])]


def _kept(line: Line) -> Line:
    """Return the fields from which a line of the same method at its defaults can be read."""
    return {name: line[name] for name in ("study", "variant", "method", "classifier", "fold", "error")}


def _axis(variant: Variant, name: str) -> Axis:
    try:
        return sweeping.axis_called(variant, name)
    except ValueError:  # it belongs to the user's own code, which a file only names
        known = (SLIDERS | {TRAIN_SIZE.name: TRAIN_SIZE}).get(name)
        return known.axis if known else Axis(name, name.removeprefix(RULE_PREFIX), ())


def _concluded(line: Line, variant: Variant, conclusion: Line) -> Study:
    """Such a line stood for its whole study, and has none of its fits."""
    analysis, titles = _CONCLUSIONS[line["study"]], list(map(str, conclusion["titles"]))
    if analysis is Analysis.ATTRIBUTION:
        variants = [
            replace(variant, name=name, title=title) for name, title in zip(("first", "second"), titles, strict=True)
        ]
        return Study(
            variants, "second", conclusion["metric"], question=f"Why do {line['variant']} differ", analysis=analysis
        )
    shares = zip(conclusion["shares"], titles, strict=True)
    axes = [
        Axis(row["parameter"], title or title_of_setting(row["parameter"]), (row["low"], row["high"]))
        for row, title in shares
    ]
    question = f"Which settings of {line['variant']} matter"
    return Study([replace(variant, place=(None,) * len(axes))], question=question, axes=axes, analysis=analysis)
