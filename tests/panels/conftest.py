import pytest

from ucl._runtime.environment import StageCache, working_with
from ucl.panels.experiments import sensitivity

CACHE = StageCache(2**29)


@pytest.fixture(autouse=True)
def _one_cache():
    """Panels share their fits, as they do on a server."""
    with working_with(cache=CACHE):
        yield


@pytest.fixture(autouse=True)
def _only_the_first_ranking(monkeypatch):
    monkeypatch.setattr(sensitivity, "_RANKED_AT", sensitivity._RANKED_AT[:1])
