"""Links that earlier releases wrote, in today's words. No other module knows of them."""

from collections.abc import Mapping

from ucl.trials.user_code import NAME_SEPARATOR

_DEFAULTS_OF_VERSION_1 = {"dataset": "glass", "train_size": "0"}
_SWITCHES = {
    "ablation_equal": {"equal_prototypes": "1"},
    "ablation_own_ridge": {"ridge": "auto"},
    "compare_own_ridge": {"ridge": "auto"},
}
"""The pages' former switches, and the settings that give the same study."""
_GONE = ("file_sweep", "file_sweep_part", "file_ablation", "file_comparison")


def upgraded(query: Mapping[str, str], has_own_defaults: bool) -> dict[str, str]:
    """A link without a version is of version 1. With `has_own_defaults`, as in a lesson, that version's don't apply."""
    new = {"k" if key == "n_neighbors" else key: text for key, text in query.items() if key not in (*_SWITCHES, *_GONE)}
    if query.get("v", "1") == "1":
        new = ({} if has_own_defaults else _DEFAULTS_OF_VERSION_1) | new | {"v": "2"}
    for key, settings in _SWITCHES.items():
        new |= settings if query.get(key) == "1" else {}
    for key in new.keys() & {"compare_reference", "compare_costly"}:
        new[key] = ",".join(map(_method_in, new[key].split(",")))
    return new


def _method_in(run: str) -> str:
    """Return the name in the menu for a run that is named in full, as in ucl+mine:rule+tuned."""
    method, *others = run.split("+")
    return next((name for name in others if NAME_SEPARATOR in name), method)
