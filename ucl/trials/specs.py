"""What to fit, as three small records: the data, its splits and the model."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from ucl._formats.names import as_plain
from ucl._parameters import (
    AMBIGUOUS_SHARE,
    AUTO,
    CLUSTERING,
    EPSILON,
    FALSE_CANDIDATES,
    FLIP,
    IMBALANCE,
    LOOK_ALIKE,
    N_FOLDS,
    NOISE,
    OVERLAP,
    PREPROCESSING,
    RIDGE,
    SEED,
    SELECT_BY,
    TRAIN_SIZE,
)
from ucl.stages.strategies import (
    PAPERS_STRATEGY,
    RULE_PREFIX,
    STRATEGIES,
    Strategy,
    as_strategy,
    is_oracle,
    own_parameters,
)
from ucl.trials.methods import METHODS, PAPERS_METHOD, USUAL_WIDTH, Method, method_called, user_method
from ucl.trials.user_code import NAME_SEPARATOR, UserPart, as_partition, new_fingerprint, plain, user_part

CANDIDATE_SETTINGS = ("p", "r", "epsilon", "q", "look_alike", "noise", "candidate_maker")
"""The fields of a `DataSpec` by which candidates are made from labels."""
PARTITION, CLASSIFIER_PREFIX = "partition", "classifier__"
WAYS_TO_COUNT = (FALSE_CANDIDATES.name, EPSILON.name, FLIP.name)
"""The settings that say how many false candidates a row gets. Only one of them acts at a time."""
RIDGES_TO_TRY = (RIDGE.default, 0.0125, 0.2, 0.003, 0.8)
"""Those that tuning tries for every method alike. The first wins a tie."""
_USUAL_EPSILON, _USUAL_FLIP = 0.5, 0.3
_PLAIN = (str, int, float, type(None))
Tuning = tuple[tuple[str, tuple[Any, ...]], ...]


class CandidateKind(StrEnum):
    """How false candidates are chosen."""

    EVEN = "even"
    LOOK_ALIKE = "look-alike"
    PARTNER = "partner"
    FLIP = "flip"


CANDIDATE_KINDS = {
    CandidateKind.EVEN: "At random",
    CandidateKind.LOOK_ALIKE: LOOK_ALIKE.title,
    CandidateKind.PARTNER: "Fixed partner",
    CandidateKind.FLIP: "Each by chance",
}


@dataclass(frozen=True)
class DataSpec:
    """A dataset, and how its candidates are made if it has only labels.

    Attributes
    ----------
    dataset : str
        A built-in dataset's name, or what tables call your own.
    overlap : float
        How far the classes of a generated dataset run into each other.
    p : float
        The share of rows that get false candidates.
    r : int
        How many each of those gets.
    epsilon : float or None
        If given, each gets one, which with this probability is its class's fixed partner.
    q : float or None
        If given, each wrong class is a candidate with this probability.
    look_alike : bool
        Whether false candidates are the wrong classes that a row most resembles.
    noise : float
        η, the share of rows whose candidates lack the true label.
    candidate_maker : object
        A user's function that makes the candidates in place of the six settings above; or "".
    train_size : int
        How many rows each draw trains on. With 0, the data is split in its own way.
    imbalance : float
        γ, by which the training rows of data with true labels are thinned into a long tail.
    subsample : bool
        Whether data that is too large to follow a slider is cut down.
    truth : bool
        Whether true labels are used for scoring. If not, they only make the candidates.

    References
    ----------
    docs/data.md describes the datasets and the ways of making candidates.

    Examples
    --------
    >>> from ucl.experiments import DataSpec
    >>> DataSpec("glass", r=2).with_changes(epsilon=0.5).r
    1
    """

    dataset: str = ""
    overlap: float = OVERLAP.default
    p: float = AMBIGUOUS_SHARE.default
    r: int = FALSE_CANDIDATES.default
    epsilon: float | None = EPSILON.default
    q: float | None = FLIP.default
    look_alike: bool = LOOK_ALIKE.default
    noise: float = NOISE.default
    candidate_maker: str | UserPart = ""
    train_size: int = TRAIN_SIZE.default
    imbalance: float = IMBALANCE.default
    subsample: bool = False
    truth: bool = True

    def __post_init__(self) -> None:
        if callable(self.candidate_maker):
            object.__setattr__(self, "candidate_maker", user_part("candidate_maker", self.candidate_maker))

    @property
    def candidate_kind(self) -> CandidateKind:
        if self.epsilon is not None:
            return CandidateKind.PARTNER
        if self.q is not None:
            return CandidateKind.FLIP
        return CandidateKind.LOOK_ALIKE if self.look_alike else CandidateKind.EVEN

    @property
    def uses_r(self) -> bool:
        """Whether r says how many false candidates a row gets, and not ε or q."""
        return self.epsilon is None and self.q is None

    def with_changes(self, **changes: Any) -> Self:
        """Make a changed copy. ε and q exclude each other, r and look-alikes, so setting one resets the others.

        Parameters
        ----------
        **changes : dict
            New values for its fields. `candidate_kind` sets the fields of "even", "look-alike", "partner" or "flip".

        Returns
        -------
        DataSpec
            The copy.
        """
        if (kind := changes.pop("candidate_kind", None)) is not None:
            epsilon, q = _USUAL_EPSILON if self.epsilon is None else self.epsilon, self.q or _USUAL_FLIP
            own = {CandidateKind.PARTNER: {"epsilon": epsilon}, CandidateKind.FLIP: {"q": q}}.get(kind, {})
            changes |= {"candidate_maker": "", "epsilon": None, "q": None, **own}
            changes["look_alike"] = kind == CandidateKind.LOOK_ALIKE
        new = replace(self, **changes)
        if changes.get("epsilon") is not None:
            return replace(new, r=1, look_alike=False, q=None)
        if changes.get("q") is not None:
            return replace(new, r=1, look_alike=False, epsilon=None)
        return replace(new, epsilon=None, q=None) if new.r != 1 or new.look_alike else new


class Splitting(StrEnum):
    """How rows are divided into training and test sets. It decides how two models' scores are compared."""

    DRAWS = "draws"
    """A few hundred training rows are drawn, and all the others tested."""
    FOLDS = "folds"
    GIVEN_FOLDS = "given folds"
    """The data's own, which are the same for every seed."""


@dataclass(frozen=True)
class Splits:
    """How often each model is trained and tested.

    Attributes
    ----------
    n_folds : int
        The number of folds, unless the data brings its own; or of draws, where training sets are drawn.
    seeds : tuple of int
        A seed makes the candidates and seeds the model. Each also shuffles the folds anew, whereas all seeds share
        the draws of the first, which lets the test tell chance from the choice of training rows.
    limit : int or None
        If given, only this many of each seed's folds or draws are run.

    References
    ----------
    docs/statistics.md says how differences are measured.

    Examples
    --------
    >>> from ucl.experiments import Splits
    >>> Splits(n_folds=5, seeds=(0, 1))
    Splits(n_folds=5, seeds=(0, 1), limit=None)
    """

    n_folds: int = N_FOLDS.default
    seeds: tuple[int, ...] = (SEED.default,)
    limit: int | None = None


@dataclass(frozen=True)
class ModelSpec:
    """A method and its parameters. `ModelSpec.of` makes one from a name or an estimator.

    Attributes
    ----------
    method : object
        A built-in method, or a user's estimator.
    parameters : tuple of (str, object)
        The values that differ from the method's own, under scikit-learn's paths such as ``classifier__ridge``.
    preprocessing : {"auto", "none", "standardize", "unit"}
        What is fitted to the training rows before the model.
    tuning : tuple of (str, tuple)
        Parameters to choose within each fold, with the values to try.
    equal_prototypes : bool
        Whether its partition strategy gets as many prototypes for each class as P/U/N has in that fit.
    select_by : {"covering", "approximated", "oracle"}
        How tuning judges a setting on validation rows.
    tunes_in_turn : bool
        Whether tuning settles one parameter after another, from their first values, or tries every combination.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl import SURE, UCL
    >>> from ucl.experiments import ModelSpec
    >>> ModelSpec.of(UCL(rho=0.1, classifier=SURE(ridge=0.2))) == ModelSpec.of("ucl", rho=0.1, ridge=0.2)
    True
    """

    method: Method = PAPERS_METHOD
    parameters: tuple[tuple[str, Any], ...] = ()
    preprocessing: str = PREPROCESSING.default
    tuning: Tuning = ()
    equal_prototypes: bool = False
    select_by: str = SELECT_BY.default
    tunes_in_turn: bool = False

    @classmethod
    def of(cls, method: Any, **parameters: Any) -> "ModelSpec":
        """Describe a model.

        Parameters
        ----------
        method : str or estimator
            A built-in method's name, or an estimator, or its class.
        **parameters : dict
            Values for its parameters. A part's parameter may go by its last name, where that is unambiguous.

        Returns
        -------
        ModelSpec
            The model.
        """
        if isinstance(method, str | Method):
            return with_parameters(cls(method_called(method) if isinstance(method, str) else method), parameters)
        return with_parameters(_of_estimator(method() if inspect.isclass(method) else method), parameters)

    @property
    def title(self) -> str:
        """With another rule or stage, a method is not the one that the paper describes, and its title says so."""
        stages = " and ".join(stage if isinstance(stage, str) else stage.title for stage in self._replaced_stages)
        tuning = ", oracle-tuned" if is_tuned_by_oracle(self) else ", tuned"
        return f"{self.method.title}{f' with {stages}' if stages else ''}{tuning if self.tuning else ''}"

    @property
    def name(self) -> str:
        """What flags and result files call it, as in ucl+pn+tuned."""
        return "+".join([self.method.name, *map(plain, self._replaced_stages), *(["tuned"] if self.tuning else [])])

    @property
    def _replaced_stages(self) -> list[Any]:
        given = dict(self.parameters) if self.method.has_stages else {}
        partition = given.get(PARTITION)
        stages = (given.get("disambiguator"), STRATEGIES.get(str(partition), partition), given.get("clustering"))
        return [stage for stage in stages if stage and stage not in CLUSTERING.options]


def values_of(model: ModelSpec, n_features: int = USUAL_WIDTH) -> dict[str, Any]:
    """Return all of a model's parameters, by their paths."""
    return model.method.defaults(n_features) | dict(model.parameters)


def path_of(model: ModelSpec, name: str) -> str:
    from ucl.models.foreign import full_name  # here, so that the command line starts without scikit-learn

    return full_name(values_of(model), name)


def paths_named(model: ModelSpec, name: str) -> list[str]:
    """Return the paths of this parameter in all parts of the model."""
    return [path for path in values_of(model) if path.rpartition("__")[2] == name and not path.startswith(RULE_PREFIX)]


def with_parameters(model: ModelSpec, values: Mapping[str, Any]) -> ModelSpec:
    """Return the model with these values. Equal models come out equal, so that they share their fits."""
    parameters = dict(model.parameters)
    if PARTITION in values and model.method.has_stages:
        strategy = as_strategy(partition := as_partition(values[PARTITION]))
        parameters = {path: value for path, value in parameters.items() if not path.startswith(RULE_PREFIX)}
        parameters |= {RULE_PREFIX + name: _held(name, each.default) for name, each in own_parameters(strategy).items()}
        model, values = replace(model, parameters=tuple(parameters.items())), {**values, PARTITION: partition}
    parameters |= {path_of(model, name): _held(name, value) for name, value in values.items()}
    defaults = [model.method.defaults(width) for width in (USUAL_WIDTH - 1, USUAL_WIDTH)]

    def is_default(path: str, value: Any) -> bool:
        return all(path in each and isinstance(each[path], _PLAIN) and each[path] == value for each in defaults)

    return replace(model, parameters=tuple(sorted(item for item in parameters.items() if not is_default(*item))))


def _held(name: str, value: Any) -> Any:
    """Return a value that can be compared and hashed."""
    if isinstance(value, UserPart | Strategy):
        return value
    is_plain = isinstance(value, _PLAIN) or getattr(value, "ndim", None) == 0
    is_plain = is_plain or (isinstance(value, tuple) and all(isinstance(each, _PLAIN) for each in value))
    return as_plain(value) if is_plain else user_part(name, value)


def _of_estimator(estimator: Any) -> ModelSpec:
    """An estimator that is made of the same parts as a built-in method's is that method."""
    from ucl.models.foreign import final_step, is_estimator, parameters_of, parts_of

    title = type(estimator).__name__
    if not is_estimator(estimator):
        raise ValueError(
            f"{title} is not an estimator, since it lacks fit or predict. Pass a rule as UCL(partition=rule)."
        )
    values = parameters_of(estimator)
    if any(path.endswith(PARTITION) and _is_an_oracle(value) for path, value in values.items()):
        raise ValueError("An estimator is never given true labels, so it can't have the oracle. Use ablate for that.")

    def built_in_like(model: Any) -> Method | None:
        alike = [each for each in METHODS.values() if parts_of(each.estimator(USUAL_WIDTH)) == parts_of(model)]
        return next((each for each in alike if each.defaults().get("loss") == getattr(model, "loss", None)), None)

    if method := built_in_like(estimator):
        return with_parameters(ModelSpec(method), values)
    own = user_method(estimator, NAME_SEPARATOR + title, title, new_fingerprint())
    like = built_in_like(final_step(estimator))
    return ModelSpec(replace(own, like=like, caveat=like.caveat) if like else own)


def _is_an_oracle(partition: Any) -> bool:
    return (
        partition in STRATEGIES
        if isinstance(partition, str)
        else callable(partition) or isinstance(partition, Strategy)
    ) and is_oracle(as_strategy(partition))


def build(model: ModelSpec, n_features: int, seed: int) -> Any:
    """Return the model as an unfitted estimator."""
    from ucl.models.foreign import seeded_copy, set_arguments

    tuned = tuning_of(model)
    values = {path: value.value if isinstance(value, UserPart) else value for path, value in model.parameters}
    values = {path: value for path, value in values.items() if not (path in tuned and value == AUTO)}
    return set_arguments(seeded_copy(model.method.estimator(n_features), seed), values)


def tuning_of(model: ModelSpec) -> dict[str, tuple[Any, ...]]:
    """Return the values to try within each fold, with any automatic ridge that the estimator can't choose itself."""
    automatic = [path for path in paths_named(model, RIDGE.name) if dict(model.parameters).get(path) == AUTO]
    if automatic:
        from ucl.models.ridges import can_choose_ridge

        automatic = [path for path in automatic if not can_choose_ridge(model.method.estimator(USUAL_WIDTH), path)]
    return dict.fromkeys(automatic, RIDGES_TO_TRY) | dict(model.tuning)


def tuning_fields(model: ModelSpec) -> dict[str, Any]:
    """Return the fields that say what is tuned, and how."""
    return {"tuning": model.tuning, "select_by": model.select_by, "tunes_in_turn": model.tunes_in_turn}


def is_tuned_by_oracle(model: ModelSpec) -> bool:
    return bool(model.tuning) and model.select_by == "oracle"


def with_own_ridge(model: ModelSpec) -> ModelSpec:
    """Return the model that chooses each of its ridges from its training rows."""
    return with_parameters(model, dict.fromkeys(paths_named(model, RIDGE.name), AUTO))


def strategy_of(model: ModelSpec) -> str | Strategy:
    return dict(model.parameters).get(PARTITION, PAPERS_STRATEGY.name) if model.method.has_stages else ""


def on_plain_features(model: ModelSpec) -> ModelSpec:
    """Return the classifier of a method with UCL's stages, without those stages."""
    kept = {
        path.removeprefix(CLASSIFIER_PREFIX): value
        for path, value in model.parameters
        if path.startswith(CLASSIFIER_PREFIX)
    }
    return with_parameters(ModelSpec(METHODS[model.method.classifier], (), model.preprocessing), kept)


def recorded_parameters(model: ModelSpec) -> dict[str, Any]:
    """Return the parameters as a file holds them. A user's estimator has no known defaults, so all of its are given."""
    given = values_of(model) if model.method.fingerprint else dict(model.parameters)
    return {path: plain(value) for path, value in given.items()}


def fingerprints_of(model: ModelSpec) -> list[str]:
    """Return those of all the user's code in the model."""
    tuned = (_held(name, each) for name, tried in model.tuning for each in tried)
    parts = (model.method, *dict(model.parameters).values(), *tuned)
    return [fingerprint for part in parts if (fingerprint := getattr(part, "fingerprint", ""))]


def has_user_code(data: DataSpec, model: ModelSpec) -> bool:
    return bool(data.candidate_maker or fingerprints_of(model))
