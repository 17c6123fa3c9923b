"""From the settings to each built-in method's estimator."""

from typing import TYPE_CHECKING, Any

import ucl
from ucl._parameters import JURY_SWITCHES, STAGE_PARAMETERS
from ucl.experiments.setup.rule_parameters import strategy_to_fit
from ucl.experiments.setup.settings import Settings, UserPart

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset


def _stage_arguments(settings: Settings) -> dict[str, Any]:
    arguments = {name: getattr(settings, name) for name in (*STAGE_PARAMETERS, "solver")}
    for name in ("clustering", "disambiguator"):
        part = getattr(settings, name)
        arguments[name] = part.value if isinstance(part, UserPart) else part or None
    return arguments | {"partition": strategy_to_fit(settings), "random_state": settings.seed}


def papers(settings: Settings, data: "Dataset", classifier: Any = None) -> Any:
    return ucl.UCL(**_stage_arguments(settings), classifier=classifier)


def ucl_plus(settings: Settings, data: "Dataset") -> Any:
    return ucl.UCLPlus(**_stage_arguments(settings), blend=settings.blend, cooccurrence=settings.cooccurrence)


def jury(settings: Settings, data: "Dataset") -> Any:
    switches = {switch.name: getattr(settings, switch.name) for switch in JURY_SWITCHES}
    return ucl.Jury(**switches, solver=settings.solver, random_state=settings.seed)


def sure(settings: Settings, data: "Dataset") -> Any:
    return ucl.SURE(solver=settings.solver, random_state=settings.seed)


def then_sure(reducer: Any, settings: Settings, data: "Dataset") -> Any:
    from sklearn.pipeline import make_pipeline  # here, so that the command line can list the methods at once

    return make_pipeline(reducer, sure(settings, data))


def ipal(settings: Settings, data: "Dataset") -> Any:
    return ucl.IPAL(unit_rows=data.X.shape[1] > 2)


def network(loss: str, settings: Settings, data: "Dataset") -> Any:
    """Linear, but for 2-D data, where straight lines can part few classes."""
    if data.X.shape[1] > 2:
        return ucl.PLNet(loss, random_state=settings.seed)
    return ucl.PLNet(loss, 64, learning_rate=0.05, weight_decay=0.0001, random_state=settings.seed)
