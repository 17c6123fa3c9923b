import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tests.benchmarks.common import memory_growth, synthetic
from ucl import UCL
from ucl._runtime.environment import Cancelled, StageCache, digest, working_with
from ucl._runtime.threads import map_threads, single_threaded_blas, thread_pools


def computed_by(cache, data, **parameters):
    before = Counter(cache.computed)
    with working_with(cache=cache):
        UCL(**parameters).fit(data.X, data.candidates)
    return cache.computed - before


@pytest.fixture(scope="module")
def data():
    return synthetic(300, 8, 5)


@pytest.mark.parametrize(
    ("move", "stages"),
    [
        ({"alpha": 0.9}, set()),
        ({"rho": 0.3}, {"clusters"}),
        ({"tau_high": 0.7}, {"clusters"}),
        ({"tau_low": 0.3}, {"clusters"}),
        ({"beta": 0.7}, {"propagation", "clusters"}),
        ({"n_neighbors": 30}, {"graph", "propagation", "clusters"}),
        ({"sigma": 2.0}, {"graph", "propagation", "factor", "clusters"}),
    ],
)
def test_a_move_recomputes_only_what_it_changes(data, move, stages):
    cache = StageCache(2**26)
    computed_by(cache, data)
    assert set(computed_by(cache, data, **move)) == stages
    assert not computed_by(cache, data)


def test_regions_that_a_threshold_leaves_alone_keep_their_prototypes(data):
    cache = StageCache(2**26)
    first = computed_by(cache, data)["clusters"]
    assert computed_by(cache, data, tau_low=0.3)["clusters"] <= first - 5


def test_the_cache_does_not_change_results(data):
    cache = StageCache(2**26)
    computed_by(cache, data, n_neighbors=40, rho=0.6)
    with working_with(cache=cache):
        through_cache = UCL().fit(data.X, data.candidates).class_scores(data.X)
    assert np.array_equal(through_cache, UCL().fit(data.X, data.candidates).class_scores(data.X))


def test_the_cache_is_bounded_in_bytes_and_read_only():
    cache = StageCache(50_000)
    for index in range(10):
        array = cache.get(("stage", index), lambda: {"nested": [np.zeros(2000)]})["nested"][0]
        cache.get(("stage", 0), list)
    assert 30_000 < cache.n_bytes <= 50_000
    assert ("stage", 0) in cache
    assert ("stage", 1) not in cache
    assert not array.flags.writeable


def test_the_digest_sees_every_element():
    array = np.zeros(1_000_000)
    before = digest(array)
    array[123_457] = 1
    assert digest(array) != before


def test_an_observer_cancels_a_fit(data):
    with working_with(observer=lambda stage, _: stage == "classifier"), pytest.raises(Cancelled):
        UCL().fit(data.X, data.candidates)


def test_one_fit_does_not_hold_up_another(data):
    other = threading.Thread(target=UCL().fit, args=(data.X, data.candidates))

    def let_the_other_finish(*_):
        other.start()
        other.join(timeout=30)
        assert not other.is_alive()
        return True

    with working_with(observer=let_the_other_finish), pytest.raises(Cancelled):
        UCL().fit(data.X, data.candidates)


def test_threads_keep_order_and_pass_errors_on():
    assert map_threads(lambda item: item * 2, range(500), stage="") == list(range(0, 1000, 2))
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda item: 1 / item, range(-50, 50), stage="")


@pytest.mark.parametrize("last_to_end", [0, 1])
def test_overlapping_fits_restore_the_blas_threads(last_to_end):
    def counts():
        return {pool["num_threads"] for pool in thread_pools().select(user_api="blas").info()}

    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        before = threadpool_limits(2)
        fits = [(thread, single_threaded_blas()) for thread in (first, second)]
        for thread, fit in fits:
            thread.submit(fit.__enter__).result()
        for thread, fit in (fits[1 - last_to_end], fits[last_to_end]):
            assert counts() == {1}
            thread.submit(fit.__exit__, None, None, None).result()
        assert counts() == {2}
        with threadpool_limits(1):
            assert counts() == {1}
    before.restore_original_limits()


def threads_used(model):
    data, names = synthetic(700, 6, 8), set()
    with working_with(observer=lambda *_: names.add(threading.current_thread().name)):
        scores = model.fit(data.X, data.candidates).class_scores(data.X)
    return names, scores


def test_n_jobs_sets_the_threads_and_not_the_result():
    with threadpool_limits(2):  # the environment, or an earlier test, may have set a limit of one
        (one, alone), (every, together) = threads_used(UCL(n_jobs=1)), threads_used(UCL())
    assert len(one) == 1
    assert len(every) > 1 or joblib.cpu_count() == 1
    assert np.array_equal(alone, together)


@pytest.mark.parametrize("user_api", [None, "blas", "openmp"])
def test_a_limit_set_after_the_first_fit_is_respected(user_api):
    threads_used(UCL())
    with threadpool_limits(1, user_api=user_api):
        assert len(threads_used(UCL())[0]) == 1


@pytest.mark.slow
def test_large_data_is_approximated_openly_and_without_a_square_array():
    large = synthetic(16_000, 8, 3)
    with memory_growth() as grown:
        model = UCL().fit(large.X, large.candidates)
    assert grown() < 16_000**2 * 2
    for word in ("capped", "landmark", "sample", "low-rank"):
        assert word in " ".join(model.notes_)


@pytest.mark.parametrize("n_rows", [700, 2100])
def test_a_result_depends_neither_on_the_sliders_path_nor_on_the_threads(n_rows):
    """Along a path, other regions are in the cache, and so the remaining ones are clustered in other batches."""
    data, cache = synthetic(n_rows, 8, 6), StageCache(2**27)
    with working_with(cache=cache):
        for moved in ({"tau_low": 0.19}, {"tau_high": 0.61}, {"rho": 0.21}, {}):
            at_the_end = UCL(**moved).fit(data.X, data.candidates)
    directly = UCL(n_jobs=1).fit(data.X, data.candidates)
    assert np.array_equal(at_the_end.class_scores(data.X), directly.class_scores(data.X))
