"""Choosing the partition strategy, and what to do when it can't be used."""

from ucl.dashboard.state.session import adopt, session
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.widgets import controls, text
from ucl.experiments.setup.local_modules import describe_error
from ucl.experiments.setup.user_code import UserStrategy
from ucl.experiments.studies import designs
from ucl.experiments.trials.trial import Trial
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy, as_strategy, is_oracle


def offered(has_truth: bool) -> dict[str, Strategy]:
    return {strategy.name: strategy for strategy in designs.ablation_strategies(has_truth, user_code())}


def select(has_truth: bool) -> None:
    settings = session().settings
    strategies = offered(has_truth or is_oracle(as_strategy(settings.partition)))
    binding = controls.Binding(
        "sidebar-partition",
        settings.by_name().partition,
        lambda name: adopt(designs.with_strategy(session().settings, strategies[name])),
    )
    controls.select("Partition", {name: strategy.title for name, strategy in strategies.items()}, binding)


def failure_of(trial: Trial) -> str:
    """Why a user's rule gives no regions on this data, if it doesn't."""
    if isinstance(trial.settings.partition, UserStrategy):
        try:
            _ = trial.stages.regions
        except Exception as error:  # the user's code may raise anything
            return f"This rule failed. {describe_error(error)}"
    return ""


def usable(trial: Trial) -> tuple[Trial, str]:
    """The trial; or where its strategy can't be used, that with the paper's, and a sentence on why."""
    if is_oracle(as_strategy(trial.settings.partition)) and trial.pool.y is None:
        problem = "The oracle needs true labels."
    elif not (problem := failure_of(trial)):
        return trial, ""
    return trial.with_settings(partition=PAPERS_STRATEGY.name), f"{problem} {PAPERS_STRATEGY.title} is shown instead."


def without_oracle(trial: Trial) -> Trial:
    """For results that a user takes away, which no true label may shape."""
    if not is_oracle(as_strategy(trial.settings.partition)):
        return trial
    text.notice(f"The oracle sees the true labels, so this page uses {PAPERS_STRATEGY.title} instead.", "warning")
    return trial.with_settings(partition=PAPERS_STRATEGY.name)
