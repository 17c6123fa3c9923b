"""When the fits can't go on, the command says so once, and says that a rerun resumes."""

import subprocess
import sys
import time
from contextlib import suppress

import dask
import psutil
import pytest

pytestmark = pytest.mark.slow

COMMAND = "import ucl.experiments.running as w; w._PATIENCE_SECONDS = 3; from ucl.cli import main; main()"
LONG_RUN = ["evaluate", "yeast", "--folds", "200", "-o", "results.jsonl"]


def start(folder, *options):
    return psutil.Popen(
        [sys.executable, "-c", COMMAND, *LONG_RUN, *options], cwd=folder, stderr=subprocess.PIPE, text=True
    )


def wait_for_a_fit(process, folder):
    path = folder / "results.jsonl"
    while process.poll() is None and not (path.exists() and path.read_bytes().count(b"\n") > 1):
        time.sleep(0.05)


def assert_one_message(process, words):
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert (errors.count("Error"), errors.count(words), errors.count("rerun of this command resumes")) == (1, 1, 1), (
        errors
    )
    assert "Traceback" not in errors


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    cluster = LocalCluster(
        host="127.0.0.1", n_workers=0, processes=False, dashboard_address="127.0.0.1:0", protocol="tcp"
    )
    yield cluster
    # A cluster that has lost its scheduler would wait half a minute for it.
    with dask.config.set({"distributed.comm.timeouts.connect": 1}), suppress(OSError):
        cluster.close(timeout=2)


def test_a_killed_local_worker(tmp_path):
    process = start(tmp_path, "--jobs", "2")
    wait_for_a_fit(process, tmp_path)
    max(process.children(), key=lambda child: child.memory_info().rss).kill()
    assert_one_message(process, "A worker process was killed")


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_killed_command_leaves_no_process_behind(tmp_path, stop):
    process = start(tmp_path, "--jobs", "2")
    wait_for_a_fit(process, tmp_path)
    helpers = process.children(recursive=True)
    getattr(process, stop)()
    process.communicate(timeout=30)  # the helpers hold its standard error open
    left = psutil.wait_procs(helpers, timeout=3)[1]
    assert len(helpers) >= 2 and [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_scheduler_without_workers(tmp_path, cluster):
    assert_one_message(start(tmp_path, "--scheduler", cluster.scheduler_address), "has no workers")


def test_a_lost_scheduler(tmp_path, cluster):
    cluster.scale(1)
    process = start(tmp_path, "--scheduler", cluster.scheduler_address)
    wait_for_a_fit(process, tmp_path)
    cluster.sync(cluster.scheduler.close)
    assert_one_message(process, "was lost")
