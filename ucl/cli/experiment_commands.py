"""Commands that cross-validate into a result file, and the one that reports on it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ucl._parameters import EPSILON, EQUAL_PROTOTYPES, FLIP, SELECT_BY
from ucl.cli.methods import checked_values, read_methods, read_values, to_ablate
from ucl.cli.options import (
    FILE,
    FOLDER,
    OUTPUT,
    imbalance_option,
    model_options,
    open_all,
    reading_options,
    running_options,
    seed_option,
    select_by_option,
    settings_from,
)
from ucl.stages.strategies import STRATEGIES
from ucl.trials.axes import maker_parameters
from ucl.trials.methods import METHODS, PAPERS_METHOD
from ucl.trials.metrics import METRICS
from ucl.trials.settings import model_for
from ucl.trials.tuning import tuned

if TYPE_CHECKING:
    from ucl.experiments.study import Study

# The commands import the rest of what they need as they start, so that --help answers at once.
PAPER_DATASETS = ("zoo", "glass", "yeast", "lost", "msrcv2", "mirflickr", "birdsong", "soccer")
PARTS = ("tables", "figure1", "figure2", "figure3")
_METHOD_HELP = f"One of {', '.join(METHODS)}; or your own estimator or rule as MODULE:NAME."
_output_option = click.option(
    "-o", "--output", type=OUTPUT, default="ucl-results.jsonl", help="The result file; resumed if it exists."
)
_reference_option = click.option(
    "--reference", metavar="NAME", help="The method or strategy that changes are measured from.  [default: the first]"
)
_measure_option = click.option(
    "--measure",
    type=click.Choice(list(METRICS)),
    help="What to judge by.  [default: accuracy; without true labels, covering]",
)


def _can_draw(context: click.Context, option: click.Parameter, image_format: str | None) -> str | None:
    """Refuse before any fit is run."""
    if image_format:
        from ucl.figures.converting import require_kaleido

        require_kaleido()
    return image_format


_figures_option = click.option(
    "--figures",
    type=click.Choice(["pdf", "svg"]),
    callback=_can_draw,
    help="Also write each chart in this format, sized for a paper. It needs the extra “figures”.",
)


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "-m", "--method", "methods", multiple=True, default=[PAPERS_METHOD.name], help=f"{_METHOD_HELP} Repeatable, or all."
)
@click.option("--papers-setup", is_flag=True, help="Give unit rows to UCL alone, as the paper does.")
@click.option("--ablation", is_flag=True, help="Compare the partition strategies instead of methods.")
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(list(STRATEGIES)),
    help="With --ablation: one to run beside P/U/N. Repeatable.  [default: all]",
)
@click.option("--equal-prototypes", is_flag=True, help=f"With --ablation. {EQUAL_PROTOTYPES.explanation}")
@click.option("--tune", is_flag=True, help="Choose each method's main arguments within each fold.")
@click.option("--tune-over", multiple=True, metavar="NAME=V1,V2,…", help="Tune these arguments instead. Repeatable.")
@select_by_option
@_reference_option
@_measure_option
@_output_option
@model_options
@imbalance_option
@reading_options
@running_options
def evaluate(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    papers_setup: bool,
    ablation: bool,
    strategies: tuple[str, ...],
    tune: bool,
    tune_over: tuple[str, ...],
    reference: str | None,
    output: Path,
    **options: Any,
) -> None:
    """Test methods on the same rows of built-in datasets or files."""
    from ucl.experiments import designs

    if (tune or tune_over) if ablation else (options["equal_prototypes"] or strategies):
        raise click.UsageError(
            "--equal-prototypes goes with --ablation, as --strategy does, and tuning goes without it. Leave one out."
        )
    if ablation and papers_setup:
        raise click.UsageError("--papers-setup is for a comparison of methods. Leave it or --ablation out.")
    if options["select_by"] != SELECT_BY.default and not (tune or tune_over):
        raise click.UsageError("--select-by says how tuning judges a setting. Add --tune, or leave it out.")
    tuning = tuple((name, tuple(values)) for name, values in map(read_values, tune_over))
    if not all(values for _, values in tuning):
        raise click.UsageError("--tune-over takes NAME=V1,V2,…. Give it the values to try.")
    chosen, settings, (starts, splits) = read_methods(methods), settings_from(options), open_all(datasets, options)
    if ablation:
        model, tried, estimators = to_ablate(settings, chosen, strategies)
        study = designs.ablation(designs.of_model(starts, model), tried, splits, estimators)
        if unusable := set(strategies) - {variant.name for variant in study.variants}:
            raise click.UsageError(f"{unusable.pop()} needs true labels, which the data lacks. Leave it out.")
    else:
        models = [replace(model_for(settings, each), tuning=tuning, select_by=options["select_by"]) for each in chosen]
        models = list(map(tuned, models)) if tune and not tuning else models
        study = designs.comparison(starts, {model.name: model for model in models}, splits, papers_setup=papers_setup)
    names = [variant.name for variant in study.variants]
    _run(replace(study, reference=_called(reference, names) if reference else names[0]), output, options)


def _called(name: str, variants: list[str]) -> str:
    """A tuned method, or UCL with a user's rule, may be named as it was after -m."""
    matches = [variant for variant in variants if name.lower() in (variant.lower(), *variant.lower().split("+"))]
    if not matches:
        raise click.UsageError(
            f"The reference {name!r} is not being run. Choose from {', '.join(dict.fromkeys(variants))}."
        )
    return name if name in matches else matches[0]


def _run(study: "Study", output: Path, options: dict[str, Any]) -> None:
    from ucl.cli.running import finish, run_studies, show
    from ucl.experiments.analyses import finding_of

    (results,) = run_studies([replace(study, measure=options["measure"] or "")], output, options)
    show(finding_of(results))
    finish([results], output)


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "--vary", multiple=True, required=True, metavar="NAME[=V1,V2,…]", help="A parameter to sweep. Twice for a grid."
)
@click.option(
    "-m",
    "--method",
    "methods",
    multiple=True,
    default=[PAPERS_METHOD.name],
    help=f"{_METHOD_HELP} Repeat it to compare.",
)
@_measure_option
@_output_option
@model_options
@imbalance_option
@reading_options
@running_options
def sweep(
    datasets: tuple[str, ...], vary: tuple[str, ...], methods: tuple[str, ...], output: Path, **options: Any
) -> None:
    """Test methods along one parameter, or on a grid of two."""
    from ucl.experiments import designs, sweeping

    given, chosen = dict(map(read_values, vary)), read_methods(methods)
    if len(given) != len(vary) or len(vary) > 2:
        raise click.UsageError("Give --vary once, or twice for two different parameters.")
    if given.keys() & {EPSILON.name, FLIP.name} and not options["candidate_maker"]:
        options["r"] = options["r"] or 1  # these take the place of the dataset's usual r
    models, (starts, splits) = [model_for(settings_from(options), each) for each in chosen], open_all(datasets, options)
    of_maker = maker_parameters(starts[0].data)
    values = {
        n: (listed or None) if n in of_maker else checked_values(n, listed, models[0]) for n, listed in given.items()
    }
    try:
        study = sweeping.sweep([each for model in models for each in designs.of_model(starts, model)], values, splits)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    _run(study, output, options)


@click.command()
@click.argument("file", type=FILE)
@_reference_option
@_measure_option
@click.option("-o", "--output", type=FOLDER, help="A folder for report.html, and the tables as CSV and LaTeX.")
@_figures_option
def report(file: Path, reference: str | None, measure: str, output: Path | None, figures: str | None) -> None:
    """Summarise a result file as tables with corrected intervals, and as one page to send to others."""
    from ucl.cli.running import show, write_report
    from ucl.experiments.analyses import asking, finding_of, measures_in, references_in
    from ucl.experiments.fit_table import with_overviews
    from ucl.experiments.result_file import read_results

    if figures and not output:
        raise click.UsageError("--figures needs a folder to write to. Add -o FOLDER.")
    studies = with_overviews(read_results(file.read_bytes(), file.name))
    names = [name for each in studies if not each.study.axes for name in references_in(each)]
    if reference and not names:
        raise click.UsageError(
            "The file has no comparison or ablation, so there is nothing to choose from. Leave --reference out."
        )
    if measure and not any(measure in measures_in(each) for each in studies):
        raise click.UsageError(f"The file's fits have no {measure}. Choose another measure.")
    wanted = _called(reference, names) if reference else ""
    for position, results in enumerate(studies):
        own_reference = wanted if wanted in references_in(results) else ""
        studies[position] = asking(results, own_reference, measure if measure in measures_in(results) else "")
        show(finding_of(studies[position]))
    if output:
        write_report(studies, output, figures)


@click.command()
@click.argument("datasets", nargs=-1)
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Repeatable.  [default: all]")
@click.option("-o", "--output", type=FOLDER, default="ucl-reproduction", help="The folder to write.")
@_figures_option
@seed_option
@running_options
def reproduce(datasets: tuple[str, ...], parts: tuple[str, ...], output: Path, **options: Any) -> None:
    """Rerun the paper's Tables 2, 3, 5 and 6 and Figures 1–3, by default on its datasets that are on this machine."""
    from ucl.cli.running import finish, run_studies, write_paper
    from ucl.datasets.catalog import CATALOG
    from ucl.experiments.paper import paper_studies

    if not datasets:
        datasets = tuple(name for name in PAPER_DATASETS if not CATALOG[name].missing)
        if absent := [name for name in PAPER_DATASETS if name not in datasets]:
            click.echo(f"Not on this machine: {', '.join(absent)}. Name a dataset to download it.", err=True)
    if not (studies := paper_studies(*open_all(datasets, options), parts or PARTS)):
        raise click.UsageError("That leaves nothing to run. Check that the parts suit the data.")
    results = run_studies(list(studies.values()), output / "results.jsonl", options)
    write_paper(dict(zip(studies, results, strict=True)), output, options["figures"])
    finish(results, output / "results.jsonl")


COMMANDS = (evaluate, sweep, report, reproduce)
