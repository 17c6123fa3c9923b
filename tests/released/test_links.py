"""Links of versions 1 and 2, with the numbers that they showed. tests/dashboard/test_pages.py opens the pages."""

from urllib.parse import parse_qsl

import pytest

from ucl.dashboard.state.address import from_query
from ucl.datasets.drawing import as_dataset, decode
from ucl.lessons import course
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import mean_metrics
from ucl.trials.preparation import load_built_in

DRAWING = (
    "1MFwDNzxDOBiFSpQDLURGLOaFM3AFUUZGDK6FNnYDJVRGd4SGN4wFZXpDZkSFMnYFOzRGdq6GTHQFIFxDCmyGTGYFO85DCbaFTXAFSzpDYs6FLnAD"
    "XoJGU-SGR6YDHY5DZTiGMooFG45D"
)
# The means over the folds of accuracy, disambiguation accuracy, the share in U and the number of prototypes.
LINKS = {
    "v=1": (0.6697, 0.907841, 0.177060, 91.4),
    "dataset=zoo&r=2&k=5&folds=4": (0.8812, 0.937149, 0.048436, 88.5),
    "v=1&dataset=moons&overlap=0.6&epsilon=0.7&p=0.8&seed=4&folds=5&method=ucl-plus&blend=0": (
        0.8333,
        0.927083,
        0.109154,
        127.6,
    ),
    "v=1&dataset=wine&sigma=0.3&beta=0.5&tau_high=0.7&tau_low=0.1&alpha=1.0&rho=0.4&solver=exact"
    "&preprocessing=standardize&folds=3": (0.9494, 0.971870, 1.0, 215.0),
    "v=1&dataset=iris&partition=pn&clustering=kmeans&classifier=pl-knn&folds=3": (0.9333, 0.946667, 0.0, 40.0),
    "v=2&folds=2": (0.7446, 0.804, 0.1394, 213.0),
    "v=2&folds=2&train_size=150&look_alike=1&noise=0.2&partition=u-joins-p&k=20": (0.2047, 0.143333, 0.0, 292.0),
    "v=2&dataset=spirals&r=2&folds=2&beta=0.7&rho=0.1": (0.9114, 0.992, 0.914333, 338.5),
    "v=2&dataset=zoo&folds=3&classifier=jury&balance=0&focus=2&sample=19": (0.8907, 0.95537, 0.064384, 70.7),
    f"v=2&dataset=drawing&folds=3&k=3&drawing={DRAWING}": (0.8283, 0.600845, 0.306461, 15.7),
}
LESSONS = ("candidates", "propagation", "uncertainty", "prototypes", "features", "failures", "comparisons", "beyond")


@pytest.mark.parametrize("link", LINKS)
def test_a_link_gives_its_numbers(link):
    settings, others, notices = from_query(dict(parse_qsl(link)))
    trial = LiveTrial(
        as_dataset(others["drawing"]) if "drawing" in others else load_built_in(settings, settings.seed), settings
    )
    found = mean_metrics([trial.fold(fold).metrics for fold in range(len(trial.folds))])
    accuracy, disambiguation, uncertain, prototypes = LINKS[link]
    assert not notices
    assert found.disambiguation == pytest.approx(disambiguation, abs=1e-5)
    assert found.uncertain == pytest.approx(uncertain, abs=1e-5)
    # These two pass through k-means, which another BLAS may lead elsewhere.
    assert found.prototypes == pytest.approx(prototypes, abs=1)
    assert found.accuracy == pytest.approx(accuracy, abs=0.02)


def test_a_version_1_drawing_keeps_its_points():
    places, y, candidates = decode(DRAWING)
    assert (len(places), places[:2].tolist(), y[:2].tolist()) == (35, [[48, 46], [55, 30]], [0, 1])
    assert candidates[0].tolist() == [True, True, False, False, False, False]


@pytest.mark.parametrize("slug", LESSONS)
def test_a_lessons_link_finds_it(slug):
    assert course.find_lesson(slug).slug == slug
