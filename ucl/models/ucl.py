"""UCL: label-specific features for partial-label learning."""

from typing import Any, ClassVar

from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray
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
from ucl.models.constraints import (
    COUNT,
    FRACTION,
    POSITIVE,
    POSITIVE_FRACTION,
    Constraint,
    as_seed,
    check_parameters,
    one_of,
)
from ucl.models.sure import SURE
from ucl.stages.partition import STRATEGIES
from ucl.stages.runner import StageParameters, Stages


class UCL(PartialLabelClassifier):
    """Uncertainty-aware label-specific features (Dong, Hang, Wei and Zhang, AAAI 2023).

    Parameters
    ----------
    n_neighbors : k, the neighbours of each row in the graph.
    sigma : σ, the bandwidth as a multiple of the mean distance between rows.
    beta : β, the share of a row's confidence that comes from its neighbours.
    tau_high, tau_low : τh and τl. Confidences above τh are positive, those below τl negative, the rest uncertain.
    alpha : α, the weight of distances to uncertain prototypes.
    rho : ρ, prototypes per row of a region.
    partition : "pun", "pn" (no uncertain region) or "none" (one set of prototypes for all classes).
    clustering : "spectral" or "kmeans".
    classifier : a `SURE` (the default), `PLKNN` or `PLSVM`. It is cloned.
    solver : "exact" follows the paper in float64; "auto" approximates by size and says so in `notes_`.
    random_state : seeds the clustering.

    Attributes
    ----------
    confidence_ : (n, L), after propagation.
    regions_ : (n, L); 0 is positive, 1 negative, 2 uncertain and 3 unpartitioned.
    prototypes_ : one (m_j, d) array per class, ordered positive, negative, uncertain.
    classifier_ : the fitted classifier.
    notes_ : sentences on every approximation, cap and fallback of this fit.
    """

    _constraints: ClassVar[dict[str, Constraint]] = {
        "n_neighbors": COUNT,
        "sigma": POSITIVE,
        "beta": FRACTION,
        "tau_high": FRACTION,
        "tau_low": FRACTION,
        "alpha": FRACTION,
        "rho": POSITIVE_FRACTION,
        "partition": one_of(*STRATEGIES),
        "clustering": one_of(*CLUSTERING.options),
        "classifier": Constraint(
            lambda value: isinstance(value, PerClassClassifier | None), "None, a SURE, PLKNN or PLSVM"
        ),
        "solver": one_of(*SOLVER.options),
    }

    def __init__(
        self,
        *,
        n_neighbors: int = N_NEIGHBORS.default,
        sigma: float = SIGMA.default,
        beta: float = BETA.default,
        tau_high: float = TAU_HIGH.default,
        tau_low: float = TAU_LOW.default,
        alpha: float = ALPHA.default,
        rho: float = RHO.default,
        partition: str = "pun",
        clustering: str = CLUSTERING.default,
        classifier: PerClassClassifier | None = None,
        solver: str = SOLVER.default,
        random_state: Any = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.beta = beta
        self.tau_high = tau_high
        self.tau_low = tau_low
        self.alpha = alpha
        self.rho = rho
        self.partition = partition
        self.clustering = clustering
        self.classifier = classifier
        self.solver = solver
        self.random_state = random_state

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        stages = self._stages(X, candidates)
        self.confidence_ = stages.confidence
        self.regions_ = stages.regions
        self.prototypes_ = stages.features.centres
        self.classifier_ = self._new_classifier(stages.parameters.seed)
        self.classifier_.classes_, self.classifier_.n_features_in_ = self.classes_, X.shape[1]
        self._train(self.classifier_, stages)
        self.notes_ = stages.notes + getattr(self.classifier_, "notes_", [])

    def _train(self, classifier: PerClassClassifier, stages: Stages) -> None:
        classifier._fit_features(stages.X, stages.candidates, stages.features)

    def _scores(self, X: FloatArray) -> FloatArray:
        return self.classifier_._scores(X)

    def _stages(self, X: FloatArray, candidates: BoolArray) -> Stages:
        """The stages, not yet computed. The dashboard draws from these, so it shows what `fit` uses."""
        return Stages(X, candidates, self._stage_parameters())

    def _stage_parameters(self) -> StageParameters:
        if self.tau_low > self.tau_high and self.partition == "pun":
            raise ValueError(
                f"tau_low ({self.tau_low}) is above tau_high ({self.tau_high}). Lower it or raise tau_high."
            )
        return StageParameters(
            n_neighbors=self.n_neighbors,
            sigma=self.sigma,
            beta=self.beta,
            tau_high=self.tau_high,
            tau_low=self.tau_low,
            alpha=self.alpha,
            rho=self.rho,
            partition=self.partition,
            clustering=self.clustering,
            exact=self.solver == "exact",
            seed=as_seed(self.random_state),
        )

    def _new_classifier(self, seed: int) -> PerClassClassifier:
        classifier = SURE(random_state=seed) if self.classifier is None else clone(self.classifier)
        if self.solver == "exact" and isinstance(classifier, SURE):
            classifier.set_params(solver="exact")
        check_parameters(classifier, classifier._constraints)
        return classifier
