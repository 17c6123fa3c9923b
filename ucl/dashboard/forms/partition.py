"""Choosing the partition strategy."""

from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.widgets import controls, page
from ucl.stages.strategies import as_strategy, is_oracle
from ucl.trials.user_code import as_partition, offered_strategies


def select(offers_oracle: bool) -> None:
    chosen = as_strategy(page.choice("partition"))
    offered = {each.name: each for each in offered_strategies(offers_oracle or is_oracle(chosen), user_code())}
    report = page.command(lambda choices, name: {"partition": as_partition(offered[name])})
    titles = {name: strategy.title for name, strategy in offered.items()}
    controls.select("Partition", titles, controls.Binding("partition", chosen.name, report))
