"""UCL: label-specific features for partial-label learning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple, Self

from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.clustering import is_clusterer
from ucl._parameters import (
    ALPHA,
    BETA,
    CLUSTERING,
    N_NEIGHBORS,
    RHO,
    SIGMA,
    SOLVER,
    TAU_HIGH,
    TAU_LOW,
)
from ucl.models.base import PartialLabelClassifier, PerClassClassifier
from ucl.models.disambiguators import disambiguate, is_disambiguator
from ucl.models.estimator import (
    COUNT,
    FRACTION,
    JOBS,
    POSITIVE,
    POSITIVE_FRACTION,
    Constraint,
    as_seed,
    check_parameters,
    one_of,
    or_none,
)
from ucl.models.feature_maps import FeatureMap
from ucl.models.sure import SURE
from ucl.stages.features import LabelSpecificFeatures, label_specific_features
from ucl.stages.graph import Graph, neighbour_graph
from ucl.stages.propagation import Propagation, propagate_in_rounds
from ucl.stages.prototypes import Prototypes, find_prototypes, without_rows
from ucl.stages.strategies import (
    PAPERS_STRATEGY,
    RULE_PREFIX,
    Rule,
    Strategy,
    as_strategy,
    own_parameters,
    partition,
    with_rule_arguments,
)

_CLUSTERER = Constraint(
    lambda value: is_clusterer(value) or (isinstance(value, str) and value in CLUSTERING.options),
    "one of 'spectral', 'kmeans', or an instance of a scikit-learn clusterer",
)
_CLASSIFIER = Constraint(
    lambda value: isinstance(value, PerClassClassifier | None), "None, a SURE, Jury, PLKNN or PLSVM"
)
_DISAMBIGUATOR = Constraint(is_disambiguator, "a function f(X, candidates) or an estimator's instance")


class StagesSoFar(NamedTuple):
    graph: Graph
    propagation: Propagation
    regions: IntArray
    prototypes: Prototypes | None = None
    features: LabelSpecificFeatures | None = None


Callback = Callable[[StagesSoFar], bool | None]
"""Called once the regions are known, and again once the features are. It returns True to end the fit there."""


@dataclass(kw_only=True, eq=False, repr=False)
class UCL(PartialLabelClassifier):
    """Partial-label learning on uncertainty-aware label-specific features.

    It spreads confidence among neighbours, splits each class into positive, uncertain and negative regions, clusters
    those into prototypes, and learns each class's score on the distances to its prototypes. Scale the features first;
    the paper standardizes the columns and then gives each row unit length.

    Parameters
    ----------
    n_neighbors : int, default=10
        k, the neighbours of each row in the graph.
    sigma : float, default=1.0
        σ, the bandwidth as a multiple of the mean distance between rows.
    beta : float, default=0.95
        β, the share of a row's confidence that comes from its neighbours.
    tau_high : float, default=0.6
        τh. A row is positive for a class when its confidence is above this.
    tau_low : float, default=0.2
        τl. A row is negative below this, and uncertain from here to `tau_high`.
    alpha : float, default=0.5
        α, the weight of distances to uncertain prototypes.
    rho : float, default=0.2
        ρ, prototypes per row of a region.
    partition : str, Strategy or callable, default="pun"
        A name from `ucl.stages.STRATEGIES`, or your own ``rule(confidence, candidates)``, which takes two arrays of
        shape (n_samples, n_classes) and returns one of `ucl.stages.Region`. A rule with a parameter named ``X`` also
        gets the rows. `set_params` reaches its own parameters as ``partition__name``.
    clustering : {"spectral", "kmeans"} or clusterer, default="spectral"
        How a region's rows are grouped into prototypes. Any scikit-learn clusterer will do; `rho` sets its
        `n_clusters`.
    classifier : SURE, Jury, PLKNN or PLSVM, default=None
        What learns from the label-specific features. It is cloned. None is a `SURE`.
    solver : {"auto", "exact"}, default="auto"
        "exact" follows the paper in float64. "auto" takes shortcuts by size, and lists them in `notes_`.
    random_state : int, RandomState or None, default=0
        Seeds the clustering, and the default classifier.
    n_jobs : int, default=None
        The threads to use: None or −1 for all cores, −2 for all but one. Never more than 8, or than
        `threadpoolctl.threadpool_limits` allows. The result does not depend on it.
    n_prototypes : int or list of int, default=None
        If given, the number of prototypes for each class, in place of the number that `rho` gives.
    disambiguator : callable or estimator, default=None
        What takes the place of propagation: ``f(X, candidates)``, which returns confidences of shape
        (n_samples, n_classes), or an estimator whose fit sets `confidence_`. Each row is rescaled over its candidates.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences after propagation.
    regions_ : ndarray of shape (n_samples, n_classes)
        Their regions, as values of `ucl.stages.Region`.
    prototypes_ : list of ndarray of shape (n_prototypes, n_features)
        Each class's prototypes: positive, negative, then uncertain. They are sparse if X was large and sparse.
    classifier_ : estimator
        The fitted classifier.
    notes_ : list of str
        A sentence on each shortcut, cap and fallback of this fit.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023.

    Examples
    --------
    >>> from ucl import UCL
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> model = UCL().fit(data.X[::2], candidates[::2])
    >>> model.score(data.X[1::2], data.y[1::2]) > 0.9
    True
    >>> model.class_features(data.X, 0).shape == (150, len(model.prototypes_[0]))
    True
    """

    _works_on_sparse = True

    n_neighbors: Annotated[int, COUNT] = N_NEIGHBORS.default
    sigma: Annotated[float, POSITIVE] = SIGMA.default
    beta: Annotated[float, FRACTION] = BETA.default
    tau_high: Annotated[float, FRACTION] = TAU_HIGH.default
    tau_low: Annotated[float, FRACTION] = TAU_LOW.default
    alpha: Annotated[float, FRACTION] = ALPHA.default
    rho: Annotated[float, POSITIVE_FRACTION] = RHO.default
    partition: str | Strategy | Rule = PAPERS_STRATEGY.name
    clustering: Annotated[Any, _CLUSTERER] = CLUSTERING.default
    classifier: Annotated[PerClassClassifier | None, _CLASSIFIER] = None
    solver: Annotated[str, one_of(*SOLVER.options)] = SOLVER.default
    random_state: Any = 0
    n_jobs: Annotated[int | None, JOBS] = None
    n_prototypes: int | Sequence[int] | None = None
    disambiguator: Annotated[Any, or_none(_DISAMBIGUATOR)] = None

    def _fit(self, X: Rows, candidates: BoolArray, callback: Callback = lambda _: False) -> None:
        seed = as_seed(self.random_state)
        # Eq. 1: link each row to its nearest rows.
        graph = neighbour_graph(X, self.n_neighbors, self.sigma, solver=self.solver)
        # Eq. 2–3: let neighbours persuade each other about which candidate is true.
        if self.disambiguator is None:
            propagation = propagate_in_rounds(graph.neighbours, graph.weights, candidates, self.beta)
        else:
            propagation = disambiguate(self.disambiguator, X, candidates, seed)
        self.confidence_ = propagation.confidence
        # Eq. 4: for each class, split the rows into positive, uncertain and negative.
        self.regions_ = partition(
            self.confidence_, candidates, self.partition, tau_low=self.tau_low, tau_high=self.tau_high, seed=seed, X=X
        )
        if callback(StagesSoFar(graph, propagation, self.regions_)):
            return
        # Eq. 5: summarise each region by the means of its clusters.
        prototypes = find_prototypes(
            X,
            self.regions_,
            graph.bandwidth,
            rho=self.rho,
            clustering=self.clustering,
            solver=self.solver,
            seed=seed,
            n_prototypes=self.n_prototypes,
        )
        # Eq. 6: describe a row, for each class, by its distances to that class's prototypes.
        self._features = label_specific_features(prototypes, alpha=self.alpha)
        if callback(StagesSoFar(graph, propagation, self.regions_, prototypes, self._features)):
            return

        self.classifier_ = self._new_classifier(seed)
        self._settle_ridge(prototypes, X, candidates)
        self._fit_classifier(self._features, X, candidates)
        self.prototypes_ = [self._rescaling.undo(centres) for centres in self._features.centres]
        self.notes_ = [*graph.notes, *prototypes.notes, *getattr(self.classifier_, "notes_", [])]
        self._candidates, self._graph, self._prototypes = candidates, graph, prototypes  # for ucl.plot

    def _fit_with_callback(self, X: ArrayLike, y: Any, callback: Callback) -> Self:
        """Fit as `fit` does. A model whose callback ends the fit early can't predict."""
        rows, candidates = self._read_training_set(X, y)
        with self._threads():
            self._fit(rows, candidates, callback)
        return self

    def _new_classifier(self, seed: int) -> PerClassClassifier:
        classifier = SURE(random_state=seed) if self.classifier is None else clone(self.classifier)
        if self.solver == "exact" and "solver" in classifier.get_params():
            classifier.set_params(solver="exact")
        check_parameters(classifier)
        classifier._take_inputs_as(self)
        return classifier

    def _settle_ridge(self, prototypes: Prototypes, X: Rows, candidates: BoolArray) -> None:
        """Choose an automatic ridge. A row that is held out for that must not be part of a prototype either."""

        def views_without(rows: IntArray) -> list[FeatureMap]:
            return self._views(label_specific_features(without_rows(prototypes, rows, X), alpha=self.alpha))

        if isinstance(self.classifier_, SURE):
            self.classifier_.set_params(ridge=self.classifier_._ridge_for(views_without, X, candidates))

    def _views(self, features: FeatureMap) -> list[FeatureMap]:
        return [features]

    def _fit_classifier(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        self.classifier_._fit_per_class(features, X, candidates)

    def _scores(self, X: Rows) -> FloatArray:
        return self.classifier_._scores(X)

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        return self.classifier_._probabilities(scores)

    def class_features(self, X: ArrayLike, label: Any) -> FloatArray:
        """Compute φ_label(X), the features on which one class's score is learned (Eq. 6).

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        label : int or str
            One of `classes_`, or a heading of the DataFrame that was fitted.

        Returns
        -------
        ndarray of shape (n_samples, n_prototypes)
            The distances to the class's `prototypes_`, with those to the uncertain ones multiplied by `alpha`.
        """
        check_is_fitted(self)
        column = self._classes.column_of(label)
        return self._rescaling.unit * self._map_rows(partial(self._features.of_class, column), X)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, including the default classifier's and a rule's, such as ``classifier__ridge``.

        Parameters
        ----------
        **params : dict
            The new values, by name.

        Returns
        -------
        self
            The estimator.
        """
        is_nested = any(name.startswith("classifier__") for name in params)
        if is_nested and params.get("classifier", self.classifier) is None:
            params["classifier"] = SURE(random_state=params.get("random_state", self.random_state))
        of_rule = {
            name.removeprefix(RULE_PREFIX): params.pop(name) for name in list(params) if name.startswith(RULE_PREFIX)
        }
        if of_rule:
            params["partition"] = with_rule_arguments(as_strategy(params.get("partition", self.partition)), of_rule)
        return super().set_params(**params)

    def _default_classifier(self) -> SURE:
        return SURE(random_state=self.random_state)

    def _implied_params(self) -> dict[str, Any]:
        """Return what `set_params` takes and `get_params` leaves out, so that `UCL(**model.get_params())` works."""
        of_classifier = self._default_classifier().get_params() if self.classifier is None else {}
        of_rule = {} if isinstance(self.partition, str) else own_parameters(as_strategy(self.partition))
        return {f"classifier__{name}": value for name, value in of_classifier.items()} | {
            RULE_PREFIX + name: parameter.default for name, parameter in of_rule.items()
        }
