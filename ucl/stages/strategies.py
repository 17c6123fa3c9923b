"""Step 3: every class splits the rows into regions (Eq. 4), by the paper's rule or another.

To add a strategy, write its rule and give it an entry in `STRATEGIES`. Flags, links and pages read them from there.
"""

import copy
import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucl._formats.names import name_of_value
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._parameters import ALPHA, BETA, N_NEIGHBORS, TAU_HIGH, TAU_LOW
from ucl.stages.regions import Region, as_regions

Rule = Callable[..., ArrayLike]
RULE_PREFIX = "partition__"
"""Marks a rule's own parameter among an estimator's."""
_TRUE_LABELS, _ROWS = "true_labels", "X"


@dataclass(frozen=True)
class Strategy:
    """A partition rule, with the words that present it.

    Parameters
    ----------
    name : str
        Its name in arguments, flags and links.
    title : str
        Its name on pages and in tables.
    explanation : str
        One sentence on what it does.
    rule : callable
        ``rule(confidence, candidates)``, which takes two arrays of shape (n_samples, n_classes) and returns one of
        `Region`. It is also given ``tau_low``, ``tau_high`` or ``seed`` if it has such a parameter without a default,
        and the rows if it has one named ``X``. Its other parameters are its own, and can be swept.
    ignores : tuple of str, default=()
        Those of UCL's parameters, beside the cuts, that have no effect under it. Studies call them unused.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Figure 3.

    Examples
    --------
    >>> import numpy as np
    >>> from ucl.stages import STRATEGIES, Region, Strategy, partition
    >>> STRATEGIES["pun"].title
    'P/U/N'
    >>> def trusting(confidence, candidates):
    ...     return np.where(candidates, Region.POSITIVE, Region.NEGATIVE)
    >>> strategy = Strategy("trusting", "Trust all", "Every candidate is positive.", trusting)
    >>> partition([[0.9, 0.1, 0.0]], [[1, 1, 0]], strategy).tolist()
    [[0, 0, 1]]
    """

    name: str
    title: str
    explanation: str
    rule: Rule
    ignores: tuple[str, ...] = field(default=(), kw_only=True)


def _between_two_cuts(confidence: FloatArray, candidates: BoolArray, *, tau_low: float, tau_high: float) -> IntArray:
    # Five equal candidates must sit on τl = 0.2, not a rounding error below it.
    confidence = confidence.round(12)
    return np.select(
        [confidence > tau_high, confidence < tau_low], [Region.POSITIVE, Region.NEGATIVE], Region.UNCERTAIN
    )


def _one_cut(confidence: FloatArray, candidates: BoolArray, *, tau_high: float) -> IntArray:
    return np.where(confidence.round(12) > tau_high, Region.POSITIVE, Region.NEGATIVE)


def _doubt_is_positive(confidence: FloatArray, candidates: BoolArray, *, tau_low: float) -> IntArray:
    return np.where(confidence.round(12) < tau_low, Region.NEGATIVE, Region.POSITIVE)


def _doubt_is_dropped(confidence: FloatArray, candidates: BoolArray, *, tau_low: float, tau_high: float) -> IntArray:
    regions = _between_two_cuts(confidence, candidates, tau_low=tau_low, tau_high=tau_high)
    is_uncertain = regions == Region.UNCERTAIN
    # A class whose rows are all uncertain keeps them, since it needs some prototypes.
    return np.where(is_uncertain & ~is_uncertain.all(axis=0), Region.DROPPED, regions)


def _top_candidate(confidence: FloatArray, candidates: BoolArray) -> IntArray:
    confidence = confidence.round(12)
    return np.where(confidence == confidence.max(axis=1, keepdims=True), Region.POSITIVE, Region.NEGATIVE)


def _every_candidate(confidence: FloatArray, candidates: BoolArray) -> IntArray:
    return np.where(candidates, Region.POSITIVE, Region.NEGATIVE)


def _quantile_cuts(confidence: FloatArray, candidates: BoolArray, *, tau_low: float, tau_high: float) -> IntArray:
    return _cut_each_class(confidence, candidates, lambda values: np.quantile(values, [tau_low, tau_high]))


def _histogram_cuts(confidence: FloatArray, candidates: BoolArray) -> IntArray:
    return _cut_each_class(confidence, candidates, _otsu_cuts)


def _cut_each_class(confidence: FloatArray, candidates: BoolArray, find_cuts: Callable[[FloatArray], Any]) -> IntArray:
    """`find_cuts` gives a class's two cuts from its candidates' confidences. Its other rows are negative."""
    regions = np.full(confidence.shape, Region.NEGATIVE)
    for label in np.flatnonzero(candidates.any(axis=0)):
        rows = candidates[:, label]
        values = confidence[rows, label].round(12)
        low, high = find_cuts(values)
        regions[rows, label] = _between_two_cuts(values, rows, tau_low=low, tau_high=high)
    return regions


def _otsu_cuts(values: FloatArray) -> tuple[float, float]:
    """The two cuts that leave the least variance within the three groups (Otsu's method)."""
    ordered = np.sort(values)
    # Cuts are tried only between bins that hold something, each bin being a fiftieth of the range of confidences.
    starts = np.flatnonzero(np.diff(np.floor(ordered * 50))) + 1
    if len(starts) < 2:
        return ordered[0] + (ordered[-1] - ordered[0]) / 3, ordered[-1] - (ordered[-1] - ordered[0]) / 3
    first, second = starts[np.array(np.triu_indices(len(starts), 1))]
    sums = np.concatenate([[0], ordered.cumsum()])
    groups = ((0, first), (first, second), (second, len(ordered)))
    best = np.argmax(sum((sums[end] - sums[start]) ** 2 / (end - start) for start, end in groups))
    return ordered[first[best]], ordered[second[best] - 1]


def _no_partition(confidence: FloatArray, candidates: BoolArray) -> IntArray:
    return np.full(confidence.shape, Region.ALL)


def _shuffled(confidence: FloatArray, candidates: BoolArray, *, tau_low: float, tau_high: float, seed: int) -> IntArray:
    regions = _between_two_cuts(confidence, candidates, tau_low=tau_low, tau_high=tau_high)
    return np.random.default_rng(seed).permuted(regions, axis=0)


def _by_true_label(
    confidence: FloatArray, candidates: BoolArray, *, tau_high: float, true_labels: IntArray
) -> IntArray:
    """A row whose true label is unknown (−1) is cut by its confidences."""
    is_true = true_labels[:, None] == np.arange(confidence.shape[1])
    certain = np.where(is_true.any(axis=1, keepdims=True), is_true, confidence)
    return _one_cut(certain, candidates, tau_high=tau_high)


_without_u = partial(Strategy, ignores=(ALPHA.name,))
_without_confidence = partial(Strategy, ignores=(N_NEIGHBORS.name, BETA.name, ALPHA.name))
PAPERS_STRATEGY = Strategy("pun", "P/U/N", "The paper's: doubt gets its own prototypes.", _between_two_cuts)
STRATEGIES: Mapping[str, Strategy] = MappingProxyType(
    {
        strategy.name: strategy
        for strategy in (
            PAPERS_STRATEGY,
            _without_u("pn", "PN", "One cut, at τh: doubt counts as negative.", _one_cut),
            _without_u("u-joins-p", "U joins P", "One cut, at τl: doubt counts as positive.", _doubt_is_positive),
            _without_u("u-dropped", "U dropped", "Doubtful rows get no prototypes, as with α = 0.", _doubt_is_dropped),
            _without_u(
                "top", "Top candidate", "Each row is positive for its most confident class alone.", _top_candidate
            ),
            _without_confidence(
                "candidates", "Every candidate", "All candidates are positive, as if all were true.", _every_candidate
            ),
            Strategy(
                "quantile", "Quantile cuts", "τl and τh are shares of each class's ranked candidates.", _quantile_cuts
            ),
            Strategy(
                "histogram", "Histogram cuts", "Each class is cut where its confidences part best.", _histogram_cuts
            ),
            _without_confidence("none", "No partition", "One set of prototypes for all classes.", _no_partition),
            Strategy("shuffled", "Shuffled (control)", "P/U/N's regions, dealt to the rows at random.", _shuffled),
            _without_u("oracle", "Oracle (sees true labels)", "Not a method: P is the true class.", _by_true_label),
        )
    }
)


def partition(
    confidence: ArrayLike,
    candidates: ArrayLike,
    strategy: str | Strategy | Rule = PAPERS_STRATEGY.name,
    *,
    tau_low: float = TAU_LOW.default,
    tau_high: float = TAU_HIGH.default,
    seed: int = 0,
    X: ArrayLike | None = None,
) -> IntArray:
    """Give every row a region for every class.

    Parameters
    ----------
    confidence : array-like of shape (n_samples, n_classes)
        From `propagate`.
    candidates : array-like of shape (n_samples, n_classes)
        1 where a class is a candidate of a row.
    strategy : str, Strategy or callable, default="pun"
        A name from `STRATEGIES`, or your rule as `Strategy` describes it. "pun" is the paper's: positive above
        `tau_high`, negative below `tau_low`, and uncertain from one to the other.
    tau_low : float, default=0.2
        τl, the lower cut.
    tau_high : float, default=0.6
        τh, the upper cut.
    seed : int, default=0
        For a rule that draws at random.
    X : array-like of shape (n_samples, n_features), default=None
        The rows, for a rule that has a parameter of this name.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        Values of `Region`.

    Raises
    ------
    ValueError
        If no strategy has that name, or the rule returns something other than regions.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 4.

    Examples
    --------
    >>> from ucl.stages import Region, partition
    >>> [Region(value).name for value in partition([[0.7, 0.3, 0.0]], [[1, 1, 0]])[0]]
    ['POSITIVE', 'UNCERTAIN', 'NEGATIVE']
    """
    strategy = as_strategy(strategy)
    if is_oracle(strategy):
        raise ValueError(
            f"The strategy {strategy.name!r} needs true labels, which a fit never sees. "
            "Choose another, or see it in `ucl evaluate --ablation` or on the Ablation page."
        )
    cuts = {TAU_LOW.name: tau_low, TAU_HIGH.name: tau_high}
    cuts = {name: cuts[name] for name in cuts_of(strategy)}
    if len(cuts) == 2 and tau_low > tau_high:
        raise ValueError(f"tau_low ({tau_low}) is above tau_high ({tau_high}). Lower it or raise tau_high.")
    required = required_parameters(strategy.rule)
    extras: dict[str, Any] = {"seed": seed} if "seed" in required else {}
    # The rule gets copies, so that it may write to them.
    if X is not None and _ROWS in _parameters_of(strategy.rule):
        extras[_ROWS] = copy.deepcopy(X)
    elif _ROWS in required:
        raise ValueError(f"The rule {strategy.name} needs the rows. Pass them as X.")
    regions = strategy.rule(np.array(confidence, dtype=float), np.asarray(candidates) > 0, **cuts, **extras)
    checked = as_regions(regions, np.shape(confidence), f"The rule {strategy.name} returned")
    is_offered = np.asarray(candidates) > 0
    if strategy not in STRATEGIES.values() and not is_offered.all() and (checked[~is_offered] == Region.POSITIVE).all():
        message = f"The rule {strategy.name} made every non-candidate positive. Region.POSITIVE is 0, and not 1."
        warnings.warn(message, UserWarning, stacklevel=3)
    return checked


def as_strategy(value: str | Strategy | Rule) -> Strategy:
    """A bare function goes by its name, and is explained by the first line of its docstring."""
    if isinstance(value, Strategy):
        return value
    if callable(value):
        function = value.func if isinstance(value, partial) else value
        name = name_of_value(value)
        return Strategy(name, name, (inspect.getdoc(function) or "").partition("\n")[0], value)
    if isinstance(value, str) and value in STRATEGIES:
        return STRATEGIES[value]
    names = ", ".join(map(repr, blind_strategies()))
    raise ValueError(f"partition must be one of {names}, or a function rule(confidence, candidates); got {value!r}.")


def blind_strategies() -> dict[str, Strategy]:
    """Those that see no true label, and so can be used on any data."""
    return {name: strategy for name, strategy in STRATEGIES.items() if not is_oracle(strategy)}


def cuts_of(strategy: Strategy) -> list[str]:
    """The names of the cuts that its rule depends on."""
    required = required_parameters(strategy.rule)
    return [cut.name for cut in (TAU_LOW, TAU_HIGH) if cut.name in required]


def is_oracle(strategy: Strategy) -> bool:
    return _TRUE_LABELS in required_parameters(strategy.rule)


def with_true_labels(oracle: Strategy, true_labels: IntArray | None) -> Strategy:
    """The only way by which true labels reach a fit. `true_labels` are those of the rows to be fitted."""
    if true_labels is None:
        raise ValueError("The oracle partition needs true labels, and this dataset has none. Choose another strategy.")
    return replace(oracle, rule=partial(oracle.rule, **{_TRUE_LABELS: true_labels}))


def own_parameters(strategy: Strategy) -> dict[str, inspect.Parameter]:
    """Return the rule's parameters that have defaults. No fit sets them, unless it is told to."""
    later = list(_parameters_of(strategy.rule).values())[2:]
    return {each.name: each for each in later if each.default is not each.empty and each.name != _ROWS}


def with_rule_arguments(strategy: Strategy, arguments: Mapping[str, Any]) -> Strategy:
    if unknown := arguments.keys() - own_parameters(strategy).keys():
        offered = ", ".join(own_parameters(strategy)) or "none"
        raise ValueError(
            f"The rule {strategy.title} has no parameter {unknown.pop()!r} with a default. Its own are: {offered}."
        )
    return replace(strategy, rule=partial(strategy.rule, **arguments)) if arguments else strategy


def required_parameters(function: Callable[..., Any]) -> set[str]:
    """A parameter with a default is the function's own business, and is left alone."""
    return {name for name, each in _parameters_of(function).items() if each.default is each.empty}


def _parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # compiled functions may have no signature
        return {}
