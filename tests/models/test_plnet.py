import numpy as np
import pytest
from scipy.optimize import approx_fprime

from ucl import PLNet
from ucl.models.plnet import LOSSES, Network
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings


@pytest.mark.parametrize("name", ["cc", "proden", "lws", "cavl"])
def test_losses_and_gradients_match_the_reference(shared, name):
    reference, loss = np.load(shared / "reference" / "losses.npz"), LOSSES[name]
    logits, candidates = reference["logits"], reference["candidates"] > 0
    weights = reference[f"{name}_weights"] if loss.renew else loss.start(candidates)
    value, gradient = loss.measure(logits, candidates, weights)
    assert value == pytest.approx(reference[f"{name}_loss"], abs=1e-6)
    assert np.allclose(gradient, reference[f"{name}_gradient"], atol=1e-6)
    if loss.renew:
        ours = loss.renew(logits, candidates)
        differing = np.flatnonzero(~np.isclose(ours, weights, atol=1e-6).all(axis=1))
        assert differing.tolist() == ([3, 6, 7] if name == "cavl" else [])
        assert name == "lws" or not ours[~candidates].any()


@pytest.mark.parametrize("n_hidden", [0, 5])
@pytest.mark.parametrize("name", LOSSES)
def test_the_networks_gradients_are_those_of_its_loss(blobs, name, n_hidden):
    X, candidates, _ = blobs
    network, loss = Network(4, n_hidden, 3, np.random.default_rng(0)), LOSSES[name]
    network.parameters = [parameter + np.float64(0.1) for parameter in network.parameters]
    weights, first = loss.start(candidates), network.parameters[0].copy()
    last_inputs, logits = network.forward(X)
    gradient = network.gradients(X, last_inputs, loss.measure(logits, candidates, weights)[1])[0]

    def value(flat):
        network.parameters[0] = flat.reshape(first.shape)
        return loss.measure(network.forward(X)[1], candidates, weights)[0]

    assert np.allclose(approx_fprime(first.ravel(), value), gradient.ravel(), atol=1e-5)


def test_stepping_ends_where_fitting_does(blobs):
    X, candidates, _ = blobs
    arguments = {"hidden_units": 8, "n_steps": 25, "batch_size": 32}
    pauses = [(len(m.loss_curve_), m.class_scores(X)) for m in PLNet(**arguments).fit_in_steps(X, candidates, every=10)]
    assert [n_steps for n_steps, _ in pauses] == [10, 20, 25]
    assert np.array_equal(pauses[-1][1], PLNet(**arguments).fit(X, candidates).class_scores(X))
    with pytest.raises(ValueError, match="every must be"):
        PLNet().fit_in_steps(X, candidates, every=0)


@pytest.mark.parametrize(("name", "low", "high"), [("cc", 0.78, 1), ("proden", 0.78, 1), ("average", 0.5, 0.6)])
@pytest.mark.slow
def test_linear_losses_on_lost(lost, name, low, high):
    trial = LiveTrial(lost, Settings(method=name, preprocessing="standardize"))
    assert low <= np.mean([trial.fold(fold).metrics.accuracy for fold in range(10)]) <= high
