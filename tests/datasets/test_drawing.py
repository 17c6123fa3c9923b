import numpy as np
import pytest

from ucl.dashboard.state.address import from_query
from ucl.datasets.drawing import MOST_POINTS, PRESETS, as_dataset, decode, encode, preset
from ucl.playground_frames import N_FRAMES, STEPPED_METHODS, frames
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings


def test_version_1_of_the_code():
    places, y, candidates = decode("1f_9wAAAB")
    assert (places.tolist(), y.tolist()) == ([[127, 127], [0, 0]], [5, 0])
    assert [np.flatnonzero(row).tolist() for row in candidates] == [[4, 5], [0]]
    assert encode(places, y, candidates) == "1f_9wAAAB"


@pytest.mark.parametrize("code", ["1AAA", "2AAAB", "1AAAA", "1AAH_", "1" + "AAAB" * (MOST_POINTS + 1), "1<b>x"])
def test_a_damaged_drawing_gets_a_notice_and_the_default_data(code):
    link = from_query({"v": "2", "dataset": "drawing", "drawing": code})
    assert link.notices and (link.settings.dataset, link.others) == ("fashion", {})


@pytest.mark.parametrize("name", PRESETS)
def test_presets(name):
    data = as_dataset(preset(name))
    assert 240 <= len(data.X) <= 300 and data.candidates[np.arange(len(data.X)), data.y].all()


@pytest.mark.parametrize("method", STEPPED_METHODS)
def test_the_last_round_is_the_method_itself(method):
    trial = LiveTrial(as_dataset(preset("moons")), Settings(method=method))
    rounds = frames(trial, trial.data.X)
    assert len(rounds) == N_FRAMES and (rounds[0].beliefs == 0.5).all()
    assert np.array_equal(rounds[-1].winners, trial.predict(trial.data.X))
