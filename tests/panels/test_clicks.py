"""Numbers that stand side by side add up, and a click is answered by the model that it was about."""

import re
from urllib.parse import urlencode

import numpy as np
import pytest

from tests.panels.tab import SMALL_FASHION, Tab, parts
from ucl.dashboard.state import address
from ucl.panels import picks, studies
from ucl.panels.experiments import ablation
from ucl.panels.outcomes import Outcomes, flips_between
from ucl.panels.pipeline import confidences, mistakes, prototypes, regions, scores, selection
from ucl.panels.values import Equation, Gallery, Table
from ucl.trials import metrics

ZOO = "v=2&dataset=zoo&r=3&folds=4"
"""Its 101 rows make folds of unequal size."""


@pytest.mark.parametrize("link", [SMALL_FASHION, ZOO, f"{ZOO}&truth=0", "v=2&dataset=moons&train_size=0&folds=3"])
@pytest.mark.parametrize("move", [{"beta": 0.3}, {"tau_low": 0.05, "rho": 0.05}])
def test_fixed_less_broken_is_the_change_beside_it(link, move):
    tab = Tab(link, settings_before=Tab(link).settings, changes=True, **move)
    before = tab.view.showing(tab.choices.settings_before)
    study = studies.follow(tab.view, scores.MOVE, scores.of_the_move(tab.view, before))
    flips, change = flips_between(study.results, 0, 1), study.finding.table["change"].iloc[0]
    assert flips.fixed - flips.broken == pytest.approx(change, abs=1e-12)
    now, then = (scores.own_scores(each).scores.mean() for each in (tab.view, before))
    assert now - then == pytest.approx(change, abs=1e-12)
    assert f"{abs(100 * change):.1f}" in tab.stat(scores.last_move)
    legend = [trace["name"] for trace in tab.traces(mistakes.mistakes)[1:3]]
    assert legend == [f"{flips.fixed:.1%} fixed", f"{flips.broken:.1%} broken"]
    assert all(words.replace(" ", " of rows ") in tab.text(scores.what_changed) for words in legend)


@pytest.mark.parametrize("link", [ZOO, f"{ZOO}&method=jury", SMALL_FASHION])
def test_a_mistake_is_explained_by_the_model_that_made_it(link):
    tab = Tab(link)
    trial, names = tab.view.trial, tab.view.data.class_names
    outcomes = Outcomes.of(trial, [trial.fold(0), *([] if tab.view.has_draws else [trial.fold(1), trial.fold(2)])])
    assert outcomes.is_wrong.any()
    for row in np.flatnonzero(outcomes.is_wrong)[:4].tolist():
        said, truth = names[outcomes.predicted[row]], names[trial.pool.y[row]]
        words = tab.pick(mistakes.mistakes, picks.RowClicked(row)).text(mistakes.mistake_reason)
        assert words.startswith(f"Said “{said}”, truly “{truth}”")
        assert re.search("oracle|resolved wrongly|positive prototype", words)
        assert len(parts(tab.value(mistakes.mistake_reason), Gallery)[0].cards) == 5
        for table in parts(tab.value(selection.selection), Table):
            assert table.content["Class"][table.marked] == said
    right = int(np.flatnonzero(outcomes.is_right)[0])
    assert tab.pick(mistakes.mistakes, picks.RowClicked(right)).value(mistakes.mistake_reason) is None


def test_the_oracle_of_a_reason_has_the_same_rows_and_their_true_labels():
    trial = Tab(SMALL_FASHION).view.trial
    oracle = mistakes._oracle_of(trial)
    assert np.array_equal(oracle.X, trial.X) and np.array_equal(oracle.candidates, np.eye(10)[trial.data.y])


def test_a_lasso_a_prototype_and_a_mistake_leave_the_maps_on_the_followed_rows_class():
    tab = Tab(SMALL_FASHION)
    usual = tab.view.focus
    row = next(row for row in range(50) if tab.change(sample=row).view.focus != usual)
    focus = tab.view.focus
    clicks = {
        regions.partitions: picks.RowsLassoed(np.arange(9)),
        prototypes.prototypes: picks.PrototypeClicked(0),
        mistakes.mistakes: picks.RowClicked(7),
    }
    for panel, pick in clicks.items():
        assert tab.pick(panel, pick).view.focus == focus and "Following" not in tab.text(selection.pointer)
        assert tab.press(selection.pointer, "Clear").choices.sample == row


def test_the_ringed_row_has_its_equations_until_another_is_selected():
    tab = Tab(SMALL_FASHION)
    assert len(parts(tab.value(selection.example_equations), Equation)) == 6
    assert tab.change(sample=3).value(selection.example_equations) is None


def test_each_rounds_accuracy_runs_from_a_guess_to_the_final_one():
    tab = Tab(SMALL_FASHION, noise=0.1)
    accuracies = tab.charts(confidences.pies)["pies"].figure["layout"]["meta"]["accuracies"]
    ends = (tab.view.candidates / 5, tab.view.stages.confidence)
    assert [accuracies[0], accuracies[-1]] == pytest.approx(
        [metrics.disambiguation_accuracy(each, tab.view.data.y) for each in ends]
    )


def test_ablation_starts_with_the_papers_three_and_a_released_link_keeps_its_six():
    new = Tab("", "ablation")
    assert new.choices.ablation_strategies == ("pun", "pn", "none")
    shared = Tab(urlencode(address.to_query(new.choices, "ablation")), "ablation")
    assert shared.choices.ablation_strategies == new.choices.ablation_strategies
    assert len(Tab("v=2&dataset=zoo", "ablation").choices.ablation_strategies) == 6


def test_ablation_offers_data_that_tells_the_strategies_apart():
    tab = Tab("v=2&dataset=iris&folds=2&p=0", ablation_strategies=("pun", "pn"))
    assert "can't tell the strategies apart" in tab.text(ablation.strategies)
    assert "Try look-alike" not in tab.press(ablation.strategies, "Try look-alike").change(n_folds=2).text(
        ablation.strategies
    )
    assert (tab.settings.dataset, tab.settings.look_alike) == ("fashion", True)
