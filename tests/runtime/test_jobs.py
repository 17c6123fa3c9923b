import threading
import time

from ucl._runtime.environment import checkpoint
from ucl._runtime.jobs import Job, JobBoard, State


def start_endless(name="a"):
    """Return a board, its running job, and the job's thread."""
    started, threads = threading.Event(), []

    def endless():
        yield "first"
        started.set()
        while True:
            checkpoint("working")
            time.sleep(0.005)

    def launch(job):
        threads.append(threading.Thread(target=job.run, daemon=True))
        threads[-1].start()

    board = JobBoard(launch)
    job = board.ensure(Job(name, 1, endless(), 2))
    assert started.wait(20)
    return board, job, threads[0]


def has_ended(thread):
    thread.join(20)
    return not thread.is_alive()


def test_the_same_signature_keeps_its_job_and_another_ends_it():
    board, old, thread = start_endless()
    assert board.ensure(Job("a", 1, iter([]), 0)) is old
    new = board.ensure(Job("a", 2, iter([1, 2]), 2), is_instant=True)
    assert has_ended(thread)
    assert (old.results, old.is_discarded, new.results, new.state) == (["first"], True, [1, 2], State.COMPLETE)


def test_a_stopped_job_stays_on_its_board_with_its_results():
    board, job, thread = start_endless()
    job.stop()
    assert has_ended(thread)
    assert (board.find("a", 1), job.state, job.results) == (job, State.STOPPED, ["first"])


def test_an_error_keeps_the_results_before_it():
    job = JobBoard().ensure(Job("a", 1, map(int, ["1", "x"]), 2))
    assert (job.state, job.results, "invalid literal" in job.error) == (State.FAILED, [1], True)


def test_an_unexpected_error_is_logged(caplog):
    assert JobBoard().ensure(Job("a", 1, (1 / zero for zero in [0]), 1)).state is State.FAILED
    assert "ZeroDivisionError" in caplog.text
