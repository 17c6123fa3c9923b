import threading
import time

from ucl._runtime.environment import checkpoint
from ucl.dashboard.background.jobs import JobBoard


def endless(started):
    yield "first"
    started.set()
    while True:
        checkpoint("working")
        time.sleep(0.005)


def start_endless(board, name="a", **options):
    started = threading.Event()
    job = board.ensure(name, 1, lambda: endless(started), 2, **options)
    assert started.wait(20)
    return job


def finished(job):
    deadline = time.monotonic() + 20
    while not job.is_finished and time.monotonic() < deadline:
        time.sleep(0.005)
    return job.is_finished


def test_the_same_signature_keeps_its_job_and_another_cancels_it():
    board = JobBoard()
    old = start_endless(board)
    assert board.ensure("a", 1, list, 0) is old
    new = board.ensure("a", 2, lambda: iter([1, 2]), 2)
    assert finished(old)
    assert finished(new)
    assert (old.results, old.is_complete, new.results, new.is_complete) == (["first"], False, [1, 2], True)


def test_a_move_cancels_stale_work_but_not_a_download():
    board = JobBoard()
    download, stale = start_endless(board, "download", outlives_moves=True), start_endless(board)
    board.cancel_stale()
    assert finished(stale)
    assert download.is_running
    board.pause()
    assert finished(download)


def test_an_error_keeps_the_results_before_it():
    board = JobBoard()
    job = board.ensure("a", 1, lambda: map(int, ["1", "x"]), 2)
    assert finished(job)
    assert job.results == [1]
    assert "invalid literal" in job.error
