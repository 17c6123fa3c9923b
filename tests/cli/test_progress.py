import io
import threading

from tqdm import tqdm

from ucl.cli import progress


def test_a_bar_that_nobody_reads_any_more_holds_nothing_up(monkeypatch):
    has_broken = threading.Event()

    class Pipe(io.StringIO):
        def write(self, text):
            has_broken.set()
            raise BrokenPipeError

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    with progress.ticking(tqdm(total=1, file=Pipe(), delay=100)) as bar:
        assert has_broken.wait(30)
        assert bar.get_lock().locks[-1].acquire(timeout=30)
        bar.get_lock().locks[-1].release()
        assert bar.disable
