from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.models.test_own_stages import lead
from ucl import PLKNN, SURE, UCL, UCLPlus
from ucl.experiments import compare, explain, summarize
from ucl.experiments.attributing import step_weights

QUICK = {"folds": 2, "r": 3}


def test_a_share_is_the_mean_of_a_settings_two_steps():
    protocol = {"folds": 3, "train_size": 150}
    models = {(rho, beta): UCL(rho=rho, beta=beta) for rho in (0.02, 0.2) for beta in (0, 0.95)}
    table = compare({str(key): model for key, model in models.items()}, "fashion", **protocol)
    both, rho, beta, neither = (table.groupby("method")["accuracy"].mean()[str(key)] for key in models)
    found = explain(models[0.02, 0], UCL(), "fashion", **protocol)
    assert found.change == pytest.approx(both - neither)
    assert found.settings.loc["rho", "change"] == pytest.approx((both - beta + rho - neither) / 2)
    ends = table[table["method"].isin(["(0.02, 0)", "(0.2, 0.95)"])]
    assert found.interval == pytest.approx(summarize(ends, "(0.2, 0.95)").table["interval"][0])
    assert (found.rows["won"] - found.rows["lost"]).sum() / (3 * 2850) == pytest.approx(found.change)
    assert (found.rows["first"][:5] == found.rows["class"][:5]).all()
    assert (found.rows["second"][-5:] == found.rows["class"][-5:]).all()
    assert "points behind the second" in repr(found)


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        (UCL(), SURE(), {"features"}),
        ("sure", UCL(classifier=SURE(ridge=0.5)), {"features", "ridge"}),
        (UCL(classifier=SURE(ridge="auto"), rho=0.4), "ucl", {"ridge", "rho"}),
        (UCL(classifier=PLKNN()), UCL(), {"classifier"}),
        (UCLPlus(), UCL(), {"blend", "cooccurrence"}),
        (UCL(partition=lead), UCL(), {"partition"}),
        (UCL(partition=partial(lead, margin=0.5)), UCL(partition=lead), {"margin"}),
        (UCL(tau_low=0.7, tau_high=0.9), UCL(), {"tau_low", "tau_high"}),
        (
            UCL(n_neighbors=3, sigma=2, beta=0.5, alpha=0, rho=0.4),
            UCL(),
            {"n_neighbors", "sigma", "beta", "alpha", "rho"},
        ),
        (make_pipeline(StandardScaler(), SURE(ridge=1)), make_pipeline(StandardScaler(), SURE()), {"ridge"}),
        (make_pipeline(StandardScaler(), SURE()), make_pipeline(PLKNN()), {"method"}),
        (Ridge(), "ipal", {"method"}),
        (UCL(), "ucl", set()),
    ],
)
def test_any_two_models_are_explained_and_the_parts_add_up(first, second, names):
    found = explain(first, second, "zoo", seeds=2, **QUICK)
    means = compare({"first": first, "second": second}, "zoo", seeds=2, **QUICK).groupby("method")["accuracy"].mean()
    assert set(found.settings["setting"]) == names
    for total in (found.change, found.settings["change"].sum(), found.classes["change"].sum()):
        assert total == pytest.approx(means["first"] - means["second"], abs=1e-9)
    assert repr(found)


def test_among_many_settings_one_without_effect_gets_no_share_and_each_adds_its_own():
    worth = dict(zip("abcdefg", [3, 0, 1, 4, 1, 5, 9], strict=True))
    for name, weights in step_weights(list(worth)).items():
        total = sum(weight * sum(map(worth.get, switched)) for switched, weight in weights.items())
        assert total == pytest.approx(worth[name])


def test_without_true_labels_it_explains_the_covering_rate(blobs):
    from ucl.datasets import Dataset

    data = Dataset(name="blind", X=blobs[0], candidates=blobs[1], class_names=("a", "b", "c"))
    found = explain(PLKNN(n_neighbors=1), SURE(), data, folds=3)
    assert found.metric == "covering" and found.classes["change"].sum() == pytest.approx(found.change)
    assert found.change < 0 and not np.isin(found.rows["class"], list("abc")).any()
