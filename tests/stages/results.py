from functools import partial

from ucl.trials.live import StageResults
from ucl.trials.trial import run_stages


def stages_of(model, X, candidates):
    """A model's stages, as the dashboard computes them."""
    return StageResults(partial(run_stages, model, X, candidates), X, candidates)
