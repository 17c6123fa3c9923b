"""The options that commands share, and what they turn into."""

import sys
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ucl._parameters import (
    AUTO,
    CLUSTERING,
    FALSE_CANDIDATES,
    IMBALANCE,
    LOOK_ALIKE,
    N_FOLDS,
    N_NEIGHBORS,
    PREPROCESSING,
    RIDGE,
    SEED,
    SELECT_BY,
    SLIDERS,
    SOLVER,
    Choice,
)
from ucl.stages.strategies import Strategy, blind_strategies
from ucl.trials.settings import CLASSIFIER, LIVE_METHOD, Settings
from ucl.trials.specs import CANDIDATE_SETTINGS, Splits
from ucl.trials.user_code import NAME_SEPARATOR, UserPart

if TYPE_CHECKING:
    from ucl.datasets.readers.options import ReadOptions
    from ucl.datasets.record import Dataset
    from ucl.experiments.study import Variant

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class _Ridge(click.ParamType):
    name = f"float|{AUTO}"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return (
            value
            if value == AUTO
            else click.FloatRange(0, sys.float_info.max, min_open=True).convert(value, param, ctx)
        )


def value_type(name: str) -> click.ParamType:
    parameter = SLIDERS[name]
    if parameter is RIDGE:
        return _Ridge()
    if parameter.number_type is int:
        return click.IntRange(int(parameter.low), int(parameter.high))
    return click.FloatRange(parameter.low, parameter.high)


def _number_option(name: str) -> Callable[[Command], Command]:
    parameter, flags = SLIDERS[name], [f"--{name.replace('_', '-')}"]
    if parameter is N_NEIGHBORS:
        flags.append("--k")
    if parameter is FALSE_CANDIDATES:
        return click.option(*flags, type=value_type(name), help=f"{parameter.label}  [default: 1; on fashion, 4]")
    return click.option(*flags, name, type=value_type(name), default=parameter.default, help=parameter.label)


def _choice_option(choice: Choice) -> Callable[[Command], Command]:
    return click.option(
        f"--{choice.name.replace('_', '-')}",
        type=click.Choice(list(choice.options)),
        default=choice.default,
        help=choice.explanation,
    )


def is_reference(name: str) -> bool:
    """Whether it names the user's code rather than something built in."""
    return NAME_SEPARATOR in name or name.endswith(".py")


def _read_part(context: click.Context, option: click.Parameter, name: str | None) -> str | UserPart | None:
    if name is None or (option.name == CLUSTERING.name and not is_reference(name)):
        return name and click.Choice(list(CLUSTERING.options)).convert(name, option, context)
    from ucl.plugins import load_part

    return load_part(str(option.name), name)


def _part_option(flag: str, setting: str, about: str, default: str | None = None) -> Callable[[Command], Command]:
    return click.option(flag, setting, default=default, metavar="NAME", callback=_read_part, help=about)


def read_partition(context: click.Context | None, option: click.Parameter | None, name: str) -> str | Strategy:
    if not is_reference(name):
        return click.Choice(list(blind_strategies())).convert(name, option, context)
    from ucl.plugins import load_user_code

    strategies = load_user_code([name]).strategies
    if len(strategies) != 1:
        raise click.BadParameter(f"{name} has {len(strategies)} partition rules. Name one, as in module:rule.")
    return strategies[0]


encoder_option = click.option(
    "--encoder",
    metavar="MODEL",
    help="Make the features of pictures or texts with a pretrained model: its name, its folder, or auto.",
)
reading_options = _together(
    click.option("--role", "roles", multiple=True, metavar="COLUMN=ROLE", help="Correct a column's role. Repeatable."),
    click.option("--sheet", help="The workbook's sheet."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file leaves it open."),
    click.option("--encoding", help="The text's encoding, such as cp1250."),
    click.option("--header/--no-header", default=None, help="Whether the first row is headings.  [default: detected]"),
    click.option(
        "--separator",
        callback=lambda _, __, mark: {"tab": "\t", r"\t": "\t", "space": " "}.get(mark, mark),
        help="What stands between cells: a comma, semicolon or bar, or the word tab or space.  [default: detected]",
    ),
    click.option("--set-separator", help="What stands between the classes of a set.  [default: detected]"),
    click.option(
        "--no-answer",
        multiple=True,
        callback=lambda _, __, words: list(words) or None,
        metavar="WORD",
        help="A word that is no class. Repeatable.  [default: detected]",
    ),
    click.option("--unlabelled", is_flag=True, help="Accept rows without candidates, and give them every class."),
    click.option("--groups", type=FILE, help="A table from each coarse label to its classes."),
    click.option(
        "--reply", type=click.IntRange(1), multiple=True, help="The reply to the reader's question. Repeatable."
    ),
    encoder_option,
)
new_rows_options = _together(
    click.option("--predict", type=FILE, help="Write predictions for this file's rows, which need FILE's features."),
    click.option("--predict-role", "predict_roles", multiple=True, metavar="COLUMN=ROLE", help="--role for that file."),
    click.option("--predict-sheet", help="--sheet for that file."),
    click.option("--predict-decimal", type=click.Choice([".", ","]), help="--decimal for that file."),
    click.option("--predict-encoding", help="--encoding for that file."),
    click.option("--predict-header/--predict-no-header", default=None, help="--header for that file."),
)
seed_option = click.option(
    "--seed",
    "seeds",
    type=click.IntRange(0, int(SEED.high)),
    multiple=True,
    default=[SEED.default],
    help=f"{SEED.explanation} In an experiment, repeat it for more repeats.",
)
model_options = _together(
    *(_number_option(name) for name in SLIDERS if name != IMBALANCE.name),
    click.option("--look-alike", is_flag=True, help=LOOK_ALIKE.explanation),
    click.option(
        "--partition",
        default=Settings.partition,
        metavar="NAME",
        callback=read_partition,
        help=f"One of {', '.join(blind_strategies())}; or a rule of your own as MODULE:NAME.",
    ),
    _part_option("--clustering", "clustering", "spectral, kmeans, or a clusterer as MODULE:NAME.", CLUSTERING.default),
    _part_option("--disambiguator", "disambiguator", "Your f(X, candidates) in place of propagation, as MODULE:NAME."),
    _part_option("--make-candidates", "candidate_maker", "Your f(X, y) that makes candidates, as MODULE:NAME."),
    *map(_choice_option, (PREPROCESSING, CLASSIFIER, SOLVER)),
    seed_option,
)
imbalance_option = click.option(
    "--imbalance", type=value_type(IMBALANCE.name), default=IMBALANCE.default, help=IMBALANCE.explanation
)
select_by_option = _choice_option(SELECT_BY)
live_method_option = click.option(
    "--method",
    type=click.Choice(list(LIVE_METHOD.options)),
    help=f"{LIVE_METHOD.explanation}  [default: jury; or ucl, if one of its options is given]",
)
running_options = _together(
    click.option("--folds", "n_folds", type=click.IntRange(2), default=N_FOLDS.default, help=N_FOLDS.explanation),
    click.option(
        "--train-size",
        type=click.IntRange(2),
        help="Train on this many drawn rows and test on the others, in place of cross-validation.",
    ),
    click.option(
        "--folds-file", "folds_files", multiple=True, type=FILE, help="Each row's test fold. One per dataset."
    ),
    click.option("--jobs", type=click.IntRange(1), help="Local processes.  [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster."),
)


def settings_from(options: dict[str, Any], seed: int = SEED.default) -> Settings:
    given = {field.name: options[field.name] for field in fields(Settings) if options.get(field.name) is not None}
    settings = Settings(seed=seed, **given)
    if settings.candidate_maker and len(flags := _flags_for_candidates(options)) > 1:
        raise click.UsageError(f"--make-candidates takes the place of {flags[0]}. Leave one out.")
    if settings.tau_low > settings.tau_high:
        raise click.UsageError("--tau-low is above --tau-high. Lower the one or raise the other.")
    if (settings.epsilon is not None) + (settings.q is not None) + (settings.r != 1 or settings.look_alike) > 1:
        raise click.UsageError(
            "--epsilon and --q each make candidates by their own rule. Leave --r, --look-alike and the other out."
        )
    return settings


def _flags_for_candidates(options: dict[str, Any]) -> list[str]:
    given = [name for name in CANDIDATE_SETTINGS if options.get(name) not in (None, getattr(Settings, name))]
    return [f"--{name.replace('candidate_maker', 'make_candidates').replace('_', '-')}" for name in given]


def settings_for(data: "Dataset", options: dict[str, Any], seed: int) -> Settings:
    from ucl.trials.preparation import ignored_settings, usual_r

    if warning := ignored_settings(data, _flags_for_candidates(options)):
        click.echo(warning, err=True)
    settings = settings_from(options, seed).with_changes(dataset=data.name)
    has_own_r = options.get(FALSE_CANDIDATES.name) or not settings.uses_r
    return settings if has_own_r else settings.with_changes(r=usual_r(data.name))


def open_data(name: str, options: dict[str, Any], seed: int = SEED.default) -> "Dataset":
    """A built-in dataset, or else a file."""
    from ucl.trials.preparation import open_source

    return open_source(name, settings_from(options, seed), seed, **read_options(options).as_arguments())


def read_options(options: dict[str, Any], prefix: str = "") -> "ReadOptions":
    from ucl.datasets.readers.label_text import parse_groups
    from ucl.datasets.readers.options import ReadOptions
    from ucl.datasets.readers.text import decode

    names = [part.name for part in fields(ReadOptions) if options.get(prefix + part.name) is not None]
    given = {name: options[prefix + name] for name in names}
    if malformed := [pair for pair in given.get("roles", ()) if "=" not in pair]:
        raise click.UsageError(f"--role takes COLUMN=ROLE; got {malformed[0]!r}.")
    given["roles"] = dict(pair.rsplit("=", 1) for pair in given.get("roles", ()))
    if "groups" in given:
        given["groups"] = parse_groups(decode(given["groups"].read_bytes(), None).text)
    return ReadOptions(**given)


def open_all(names: tuple[str, ...], options: dict[str, Any]) -> tuple[list["Variant"], Splits]:
    """Return a start for a study on each dataset, and the study's splits."""
    from ucl.experiments.designs import starts_on

    splits = Splits(options["n_folds"], tuple(dict.fromkeys(options["seeds"])))
    sources = _open_with_folds(names, options, splits.seeds[0])
    specs = [settings_for(source, options, splits.seeds[0]).data for source in sources]
    # A generator that is given folds must keep the rows that those are for.
    generators = [name if source.folds is None else source for name, source in zip(names, sources, strict=True)]
    return starts_on(generators, sources, specs[0], has_usual_r=not options.get(FALSE_CANDIDATES.name)), splits


def _open_with_folds(names: tuple[str, ...], options: dict[str, Any], seed: int) -> list["Dataset"]:
    """Each folds file goes to the only dataset, or to the one that its name starts with."""
    from ucl.datasets.readers.folds import read_folds

    if options["folds_files"] and options["train_size"]:
        raise click.UsageError("--folds-file and --train-size are two ways to choose the test rows. Leave one out.")
    datasets = [open_data(name, options, seed) for name in names]
    for path in options["folds_files"]:
        owners = [
            i for i, data in enumerate(datasets) if len(datasets) == 1 or path.name.startswith(Path(data.name).stem)
        ]
        if len(owners) != 1:
            raise click.UsageError(f"It is unclear which dataset {path.name} is for. Name it like lost-folds.csv.")
        datasets[owners[0]] = replace(datasets[owners[0]], folds=read_folds(path, len(datasets[owners[0]].X)))
    return datasets
