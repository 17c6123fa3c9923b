"""The browser's copy of Eq. 1 to 4 gives what the library does."""

import numpy as np
import pytest

from ucl.datasets import load_dataset
from ucl.panels.previews import neighbour_table
from ucl.stages import Region
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import usual_settings

RUN = """async ([table, settings]) => {
  const [{ propagate, regionOf }, { decode }] = await Promise.all([import("./propagation.js"), import("./theme.js")]);
  const confidence = [...propagate(decode(JSON.parse(table), {}, 1), settings)];
  return [confidence, [...confidence, 0].map((value) => regionOf(value, settings))];
}"""
CASES = [
    {},
    {"n_neighbors": 50, "beta": 0.99},
    {"n_neighbors": 1, "tau_low": 0.0},
    {"sigma": 0.02, "beta": 0.5},
    {"beta": 0.0, "tau_low": 0.2, "tau_high": 0.5},
    {"sigma": 4.0, "beta": 0.7, "tau_low": 0.4, "tau_high": 0.4},
]


@pytest.mark.parametrize("name", ["fashion", "zoo", "lost"])
def test_confidences_and_regions_agree(visitor, name, request):
    if name == "lost":
        request.getfixturevalue("shared")
    visitor.page.goto(f"{visitor.address}/ucl/web/theme.js")
    start = LiveTrial(load_dataset(name), usual_settings(name))
    for changes in CASES:
        trial = start.with_settings(**changes)
        settings = {key: value for key, value in vars(trial.settings).items() if isinstance(value, int | float)}
        confidence, regions = visitor.page.evaluate(RUN, [neighbour_table(start).decode(), settings])
        np.testing.assert_allclose(confidence, trial.stages.confidence[trial.candidates], atol=1e-4, err_msg=changes)
        expected = [*trial.stages.regions[trial.candidates], trial.stages.regions[~trial.candidates][0]]
        assert regions == [Region(value).name for value in expected], changes
    visitor.problems.clear()  # a script has no icon
