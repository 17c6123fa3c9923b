"""The public steps, UCL's fit and what the dashboard draws are one computation."""

import numpy as np
import pytest

from tests.stages.results import stages_of
from ucl import UCL
from ucl._runtime.environment import StageCache, working_with
from ucl.stages import Region, find_prototypes, label_specific_features, neighbour_graph, partition, propagate


def test_the_five_steps_give_what_the_fit_does(blobs):
    X, candidates, _ = blobs
    graph = neighbour_graph(X)
    regions = partition(propagate(graph, candidates), candidates)
    features = label_specific_features(find_prototypes(X, regions, graph.bandwidth))
    model = UCL().fit(X, candidates)
    assert np.array_equal(regions, model.regions_)
    assert all(map(np.array_equal, features.centres, model.prototypes_))


def test_an_unknown_choice_is_an_error(blobs):
    with pytest.raises(ValueError, match="solver must be one of"):
        neighbour_graph(blobs[0], solver="Exact")
    with pytest.raises(ValueError, match="clustering must be one of"):
        find_prototypes(blobs[0], np.zeros((90, 3)), 1, clustering="ward")


def test_the_dashboard_runs_the_fit_no_further_than_it_needs_and_shares_its_cache(blobs):
    X, candidates, _ = blobs
    cache, stages_seen = StageCache(2**26), set()
    with working_with(cache=cache, observer=lambda stage, _: stages_seen.add(stage)):
        stages = stages_of(UCL(), X, candidates)
        regions = stages.regions
        assert stages_seen == {"neighbours", "propagation"}
        centres = stages.features.centres
        assert stages_seen == {"neighbours", "propagation", "prototypes"}
        computed = cache.computed.copy()
        model = UCL().fit(X, candidates)
    assert cache.computed == computed
    assert np.array_equal(regions, model.regions_)
    assert all(map(np.array_equal, centres, model.prototypes_))


def test_steps_called_by_a_rule_are_not_mistaken_for_the_fits(blobs):
    def doubting(confidence, candidates):
        regions = partition(confidence, candidates)
        regions[:10] = Region.UNCERTAIN
        return regions

    assert (stages_of(UCL(partition=doubting), *blobs[:2]).regions[:10] == Region.UNCERTAIN).all()
