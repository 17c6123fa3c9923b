from dataclasses import asdict

from hypothesis import given
from hypothesis import strategies as st

from ucl.dashboard.state.address import _KEYS, View, from_query, to_query
from ucl.experiments.setup.settings import Settings

RELEASED_LINK = (
    "v=1&dataset=moons&overlap=0.5&p=0.8&epsilon=0.7&subsample=0&truth=0&preprocessing=none&seed=4&folds=5&method=ucl-plus"
    "&k=7&sigma=0.3&beta=0.5&tau_high=0.7&tau_low=0.1&alpha=1.0&rho=0.4&partition=pn&clustering=kmeans&classifier=pl-knn"
    "&solver=exact&blend=0&cooccurrence=0&focus=2&sample=0&lesson=features&large=1"
)


def test_every_field_has_a_key():
    assert set(_KEYS) == set(asdict(Settings()) | asdict(View()))


def test_a_link_with_everything_round_trips():
    query = dict(pair.split("=") for pair in RELEASED_LINK.split("&"))
    settings, view, notices = from_query(query, Settings())
    assert (settings.n_neighbors, settings.truth, view.sample, notices) == (7, False, 0, [])
    assert to_query(settings, view) == query


def test_nonsense_falls_back_with_a_notice():
    query = {
        "k": "2.5",
        "beta": "nan",
        "rho": "0.3",
        "dataset": "../x",
        "tau_low": "0.9",
        "tau_high": "0.1",
        "what": "1",
    }
    settings, _, (notice,) = from_query(query, Settings())
    assert settings == Settings(rho=0.3)
    assert all(word in notice for word in ("k=2.5", "beta=nan", "dataset", "tau_low", "what"))


def test_a_later_versions_link_is_not_misread():
    settings, _, notices = from_query({"v": "2", "k": "3"}, Settings())
    assert (settings, len(notices)) == (Settings(), 1)


@given(
    st.dictionaries(
        st.sampled_from(list(_KEYS.values())),
        st.text(max_size=5) | st.floats().map(str) | st.integers().map(str) | st.floats(0, 1).map(str),
    )
)
def test_any_query_gives_settings_that_round_trip(query):
    settings, view, _ = from_query(query, Settings())
    assert settings.tau_low <= settings.tau_high
    assert from_query(to_query(settings, view), Settings()) == (settings, view, [])
