import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from ucl import AGGD, CENDA, DELIN, IPAL, PLKNN, PLLE, PLSVM, SURE, UCL, Jury, PLNet, UCLPlus
from ucl._parameters import STAGE_PARAMETERS

CLASSIFIERS = [
    UCL(),
    UCLPlus(),
    SURE(),
    PLKNN(),
    PLSVM(max_iter=100),
    IPAL(unit_rows=False),
    AGGD(n_rounds=2),
    PLLE(),
    Jury(),
    PLNet(n_steps=60),
    PLNet("lws", 8, n_steps=60, batch_size=40),
]
REDUCERS = [CENDA(n_rounds=3), DELIN(max_rounds=3)]
pytestmark = pytest.mark.filterwarnings("ignore:X is too small, too large or too far", "ignore:PLSVM ended")
MODELS = [
    *CLASSIFIERS,
    UCL(classifier=Jury()),
    UCL(classifier=PLKNN()),
    UCL(classifier=PLSVM(max_iter=100)),
    *(make_pipeline(reducer, SURE()) for reducer in REDUCERS),
]


@parametrize_with_checks(CLASSIFIERS + REDUCERS)
@pytest.mark.slow
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_learns_from_candidates_and_survives_pickling(blobs, model):
    X, candidates, y = blobs
    fitted = pickle.loads(
        pickle.dumps(make_pipeline(StandardScaler(), clone(model)).fit(X[:72], sparse.csr_array(candidates[:72])))
    )
    predicted = fitted.predict(X[72:])
    assert fitted.score(X[72:], y[72:]) == np.mean(predicted == y[72:]) > 0.8
    assert fitted.score(X[72:], candidates[72:]) == candidates[np.arange(72, 90), predicted].mean()


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_probabilities_follow_the_scores_and_no_other_row(blobs, model):
    X, candidates, _ = blobs
    fitted = clone(model).fit(X[:72], candidates[:72])
    shares = fitted.predict_proba(X[72:])
    assert (shares >= 0).all()
    assert np.allclose(shares.sum(axis=1), 1)
    assert np.array_equal(shares.argmax(axis=1), fitted.predict(X[72:]))
    assert np.allclose(shares[:1], fitted.predict_proba(X[72:73]), atol=1e-5)
    assert shares.max(axis=1).mean() > 0.45


def test_grid_search_by_covering_rate(blobs):
    X, candidates, _ = blobs
    grid = {"rho": [0.1, 0.3], "classifier__n_neighbors": [3, 9]}
    search = GridSearchCV(UCL(classifier=PLKNN()), grid, cv=KFold(3, shuffle=True, random_state=0)).fit(X, candidates)
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("model", "change", "words"),
    [
        (UCL(tau_low=0.7), lambda Y: Y, "tau_low .* above tau_high"),
        (UCL(sigma=0), lambda Y: Y, "sigma must be a number above 0"),
        (UCL(partition="np"), lambda Y: Y, "one of .*'pun'"),
        (UCL(classifier=IPAL()), lambda Y: Y, "SURE, Jury, PLKNN or PLSVM"),
        (UCL(classifier=SURE(ridge=-1)), lambda Y: Y, "ridge"),
        (UCLPlus(classifier=PLKNN()), lambda Y: Y, "a SURE"),
        (SURE(), lambda Y: Y.T, "transposing"),
        (SURE(), lambda Y: Y * 2, "0 and 1"),
        (SURE(), lambda Y: Y * (np.arange(90) != 4)[:, None], "Row 4 of y has no candidate"),
    ],
)
def test_errors_name_the_cause(blobs, model, change, words):
    with pytest.raises(ValueError, match=words):
        model.fit(blobs[0], change(blobs[1]))


@st.composite
def awkward_data(draw):
    """Duplicate and zero rows, constant columns, a class that is never offered, and rows that offer everything."""
    n, d, n_classes = (
        draw(st.sampled_from([1, 2, 3, 9, 40, 130, 330])),
        draw(st.integers(1, 8)),
        draw(st.integers(2, 5)),
    )
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    X = rng.normal(size=(n, d)) * draw(st.sampled_from([1, 1e-8, 1e8]))
    X = X[rng.integers(min(draw(st.sampled_from([1, 3, 1000])), n), size=n)]
    X[rng.random(n) < draw(st.sampled_from([0, 0.5]))] = 0
    X[:, : draw(st.integers(0, 1))] = 7
    candidates = rng.random((n, n_classes)) < draw(st.sampled_from([0, 0.4, 1]))
    candidates[:, -1] &= draw(st.booleans())
    candidates[np.arange(n), rng.integers(n_classes - 1, size=n)] = True
    return X, candidates


@st.composite
def slider_positions(draw):
    values = {}
    for name, parameter in STAGE_PARAMETERS.items():
        stops = parameter.stops or [
            type(parameter.step)(round(value, 2))
            for value in np.arange(parameter.low, parameter.high + parameter.step / 2, parameter.step)
        ]
        values[name] = draw(st.sampled_from([parameter.low, parameter.high]) | st.sampled_from(stops))
    values["tau_low"], values["tau_high"] = sorted([values["tau_low"], values["tau_high"]])
    choices = {
        "partition": ["pun", "pun", "pn", "none"],
        "clustering": ["spectral", "kmeans"],
        "solver": ["auto", "auto", "exact"],
    }
    return values | {name: draw(st.sampled_from(options)) for name, options in choices.items()}


@settings(max_examples=200)
@given(
    awkward_data(),
    slider_positions(),
    st.sampled_from([UCL(), UCLPlus(), UCL(classifier=PLKNN()), UCL(classifier=PLSVM(max_iter=5))]),
)
@pytest.mark.slow
def test_every_slider_position_gives_a_finite_result(data, sliders, model):
    X, candidates = data
    model = clone(model).set_params(**sliders).fit(X, candidates)
    assert np.isfinite(model.class_scores(np.vstack([X, X + 1]))).all()
    assert np.allclose(model.confidence_.sum(axis=1), 1)
    assert not model.confidence_[~candidates].any()
    assert all(len(centres) and np.isfinite(centres).all() for centres in model.prototypes_)


@settings(max_examples=100)
@given(awkward_data(), st.sampled_from([IPAL(), *CLASSIFIERS[2:], UCL(classifier=Jury(n_rounds=3)), *MODELS[-2:]]))
@pytest.mark.slow
def test_baselines_are_finite_on_awkward_data(data, model):
    assert np.isfinite(clone(model).fit(*data).decision_function(data[0])).all()


@pytest.mark.slow
def test_importing_the_library_loads_no_dashboard():
    code = (
        "import sys; from ucl import *; import ucl.datasets; print({'streamlit', 'plotly', 'umap'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
