import numpy as np
import pytest
from scipy import stats

from tests.models.test_own_stages import lead
from ucl import UCL
from ucl._parameters import MODEL_PARAMETERS
from ucl.experiments import importance
from ucl.experiments.ranking import influence

pytestmark = pytest.mark.filterwarnings("ignore:The fit is too poor")


def test_the_shares_are_scipys_and_the_interacting_pair_is_found():
    def score(x):
        return 2 * x[0] + 8 * (x[1] - 0.5) * (x[3] - 0.5)

    at = stats.qmc.Sobol(4, seed=0).random(64)
    found = influence(at, score(at.T) + np.random.default_rng(0).normal(0, 0.1, 64))
    known = stats.sobol_indices(func=score, n=2**13, dists=[stats.uniform()] * 4, rng=0)
    np.testing.assert_allclose(found.shares.alone, known.first_order, atol=0.04)
    np.testing.assert_allclose(found.shares.with_others, known.total_order, atol=0.04)
    assert (np.abs(found.shares.alone - known.first_order) <= found.intervals.alone + 0.01).all()
    assert divmod(found.shares.of_pairs.argmax(), 4) == (1, 3) and found.r2 > 0.9


@pytest.mark.parametrize("scores", [np.random.default_rng(0).normal(size=48), np.zeros(48)], ids=["noise", "flat"])
def test_noise_is_not_ranked(scores):
    assert not influence(stats.qmc.Sobol(4, seed=0).random(64)[:48], scores).can_rank


def test_a_poor_fit_is_warned_of():
    with pytest.warns(UserWarning, match="too poor to rank"):
        table = importance(
            "ucl", "iris", fits=16, folds=2, ranges=dict.fromkeys(MODEL_PARAMETERS) | {"alpha": (0.5, 0.51)}
        )
    assert not table["can_rank"].any()


@pytest.mark.slow
def test_the_ridge_matters_most_on_the_default_data():
    table = importance(UCL(), "fashion", fits=64)
    assert set(table["parameter"]) == set(MODEL_PARAMETERS) and table.index[0] == "ridge"
    assert table["alone"].sum() <= 1 and (table["alone"] <= table["with_others"]).all()
    assert table.loc["ridge", ["low", "high", "scale"]].tolist() == [0.003, 0.8, "log"]


def test_a_rules_own_parameters_are_varied_and_the_cuts_that_it_lacks_are_not():
    table = importance(UCL(partition=lead), "zoo", fits=16, folds=2, own_ridge=True, ranges={"margin": (0.0, 0.5)})
    assert set(table["parameter"]) == {"n_neighbors", "sigma", "beta", "alpha", "rho", "margin"}
    assert table.loc["margin", "high"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"fits": 4}, "at least 16"),
        ({"ranges": {"rho": (0.5, 0.1)}}, "the lower first"),
        ({"ranges": {"tau_low": (0.1, 0.8)}}, "don't overlap"),
        ({"ranges": {"nothing": (0, 1)}}, "nothing"),
        ({"dataset": ["iris", "wine"]}, "one dataset"),
    ],
)
def test_errors(arguments, words):
    with pytest.raises(ValueError, match=words):
        importance(**{"method": UCL(), "dataset": "iris", "folds": 2, "fits": 16} | arguments)
