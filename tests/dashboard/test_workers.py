import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from ucl._runtime.environment import Cancelled, PrivateCache, StageCache, Work, working_with
from ucl._runtime.jobs import Urgency
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.background.workers import Ticket, Turns, Workers
from ucl.datasets import load_dataset
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings

pytestmark = pytest.mark.slow

GIB = 2**30


def granted(turns, *tickets):
    turns.waiting += tickets
    turns.grant()
    return [ticket.has_turn.is_set() for ticket in tickets]


def test_long_work_leaves_a_lane_for_moves_and_one_visitor_gets_one_lane():
    turns = Turns(2, 4 * GIB)
    long = [Ticket(visitor, Urgency.JOB, 100, GIB) for visitor in "aabc"]
    assert granted(turns, *long) == [True, False, True, False]
    assert turns.n_ahead_of(long[3]) == 3
    assert granted(turns, Ticket("d", Urgency.JOB, 0.1, 0), Ticket("e", Urgency.JOB, 0.1, 0)) == [True, False]
    assert granted(turns, Ticket("f", Urgency.PAGE, 0.1, 0)) == [True]


def test_a_server_stays_crowded_through_a_short_lull_but_one_visitor_never_leaves_it_so():
    turns, moves = Turns(1, GIB), [Ticket(visitor, Urgency.PAGE, 0.1, 0) for visitor in "abc"]
    granted(turns, moves[0])
    turns.leave(moves[0])
    assert not turns.is_crowded
    assert granted(turns, *moves[1:]) == [True, False]
    for move in moves[1:]:
        turns.leave(move)
    assert turns.is_crowded
    turns._queued_at -= 5
    assert not turns.is_crowded


def test_long_work_waits_for_memory():
    turns = Turns(2, 4 * GIB)
    first, second = (Ticket(visitor, Urgency.JOB, 100, 3 * GIB) for visitor in "ab")
    assert granted(turns, first, second) == [True, False]
    turns.leave(first)
    turns.grant()
    assert second.has_turn.is_set()


def test_pages_go_first_and_spare_work_waits_for_quiet():
    turns = Turns(1, GIB)
    spare, job, page = (Ticket("a", urgency, 0.1, 0) for urgency in reversed(Urgency))
    assert granted(turns, spare, job, page) == [False, False, True]
    for ticket in (page, job):
        turns.leave(ticket)
        turns.grant()
    assert not spare.has_turn.is_set()


def test_work_that_outlasts_its_estimate_frees_its_lane():
    turns, slow = Turns(1, GIB), Ticket("a", Urgency.JOB, 0.1, 0)
    granted(turns, slow)
    slow.started -= 5
    assert granted(turns, Ticket("b", Urgency.PAGE, 0.1, 0)) == [True]


@pytest.fixture(scope="module")
def workers():
    workers = Workers(2, GIB)
    yield workers
    workers.close()


def run(workers, source, **options):
    return workers.run(Work(eval, source, (), 2, 0), "visitor", Urgency.PAGE, **options)


def worker_id(workers, **options):
    return run(workers, "__import__('os').getpid()", **options)


def test_a_fit_in_a_worker_equals_one_here(workers):
    data, settings = load_dataset("glass"), Settings(solver="exact")
    assert worker_id(workers) != os.getpid()
    with working_with(runner=lambda work: workers.run(work, "visitor", Urgency.PAGE)):
        there = [LiveTrial(data, settings).fold(fold).predicted for fold in (0, 1)]
    assert all(np.array_equal(there[fold], LiveTrial(data, settings).fold(fold).predicted) for fold in (0, 1))


def test_only_surely_short_work_runs_in_the_server_while_a_worker_starts():
    fresh, process_id = Workers(1, GIB), "__import__('os').getpid()"
    try:
        assert fresh.run(Work(eval, process_id, (), 0, 0), "visitor", Urgency.PAGE) == os.getpid()
        assert fresh.run(Work(eval, process_id, (), 0, 0, reads_a_file=True), "visitor", Urgency.PAGE) != os.getpid()
    finally:
        fresh.close()


def test_errors_come_back_and_prints_do_no_harm(workers):
    assert run(workers, "print('noise') or 1") == 1
    with pytest.raises(ZeroDivisionError):
        run(workers, "1 / 0")


def test_work_without_a_checkpoint_is_stopped(workers):
    process, is_unwanted = worker_id(workers), threading.Event()

    def endless():
        with working_with(observer=lambda *_: is_unwanted.is_set()):
            run(workers, "__import__('time').sleep(1000)")

    with ThreadPoolExecutor(1) as threads:
        future = threads.submit(endless)
        time.sleep(0.3)
        is_unwanted.set()
        assert isinstance(future.exception(30), Cancelled)
    assert not psutil.pid_exists(process)


def test_memory_is_refused_beforehand_or_stopped_on_the_way(workers):
    with pytest.raises(WorkerFailed, match=r"needs about 2\.0 GB.*UCL_MEMORY_GB"):
        workers.run(Work(eval, "1", (), 2, 2 * GIB), "visitor", Urgency.PAGE)
    with pytest.raises(WorkerFailed, match="was stopped at"):
        run(workers, "(b'x' * 1_900_000_000, __import__('time').sleep(1000))")


def test_a_worker_that_saw_private_data_goes_with_its_visitor(workers):
    process = worker_id(workers, is_private=True)
    workers.forget("visitor")
    assert not psutil.pid_exists(process)


def test_work_for_a_slow_library_keeps_a_worker_of_its_own_and_has_a_time_limit(workers):
    def of_library(source, **limit):
        return workers.run(Work(eval, source, (), 2, 0, library="colorsys", **limit), "layouts", Urgency.JOB)

    process = of_library("__import__('sys').modules['colorsys'] and __import__('os').getpid()")
    assert worker_id(workers) != process == of_library("__import__('os').getpid()")
    with pytest.raises(TimeoutError):
        of_library("__import__('time').sleep(1000)", most_seconds=0.2)


def test_a_private_cache_shares_the_budget_and_is_emptied_alone():
    shared = StageCache(10**6)
    shared.get(("public",), lambda: np.zeros(10))
    before, mine = shared.n_bytes, PrivateCache(shared)
    mine.get(("mine",), lambda: np.zeros(1000))
    assert shared.n_bytes > before and ("mine",) not in shared and ("mine",) not in PrivateCache(shared)
    mine.clear()
    assert shared.n_bytes == before


def test_a_worker_ends_with_a_killed_server_even_while_it_imports(tmp_path):
    (tmp_path / "slow.py").write_text("print('importing', flush=True); sum(range(10**13))")
    script = "import time; from ucl._runtime.worker import Worker; Worker('slow', niceness=0); time.sleep(600)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE) as server:
        assert server.stderr.readline() == b"importing\n"
        server.kill()
        # The pipe closes once the worker, which shares it, has ended too.
        assert server.communicate(timeout=60)[1] == b""
