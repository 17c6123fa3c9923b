from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ucl.dashboard.page_list import PAGES
from ucl.dashboard.state import commands
from ucl.dashboard.state.address import _KEYS, START, defaults_on, from_query, to_query
from ucl.dashboard.state.navigation import opening
from ucl.datasets.drawing import preset
from ucl.lessons import course
from ucl.panels.choices import Choices
from ucl.trials.settings import Settings

EVERYTHING = (
    "v=2&dataset=moons&overlap=0.5&p=0.8&epsilon=0.7&noise=0.1&subsample=0&truth=0&preprocessing=none&seed=4&folds=5"
    "&train_size=100&method=ucl-plus&k=7&sigma=0.3&beta=0.5&tau_high=0.7&tau_low=0.1&alpha=1.0&rho=0.4&partition=top"
    "&clustering=kmeans&classifier=pl-knn&solver=exact&blend=0&cooccurrence=0&focus=2&sample=0&lesson=features&large=1"
    "&ablation_strategies=pn,none&equal_prototypes=1&ablation_x=noise"
)


def read(link):
    return from_query(dict(parse_qsl(link)))


def test_every_field_has_a_key():
    on_pages = {name for page in PAGES for name in defaults_on(page)}
    assert set(_KEYS) == {*vars(Settings()), *on_pages, "upload_id"}


def test_a_link_with_everything_round_trips():
    settings, others, notices = read(EVERYTHING)
    assert (settings.n_neighbors, others["sample"], others["ablation_strategies"], notices) == (
        7,
        0,
        ("pn", "none"),
        [],
    )
    assert to_query(Choices(settings, **defaults_on("ablation") | others), "ablation") == dict(parse_qsl(EVERYTHING))


@pytest.mark.parametrize(
    ("link", "dataset", "r", "train_size"),
    [
        ("v=2", "fashion", 4, 500),
        ("v=2&dataset=glass", "glass", 1, 0),
        ("v=2&dataset=moons", "moons", 1, 500),
        ("v=1", "glass", 1, 0),
        ("rho=0.2", "glass", 1, 0),
        ("v=1&dataset=moons", "moons", 1, 0),
    ],
)
def test_a_links_version_says_whose_defaults_it_means(link, dataset, r, train_size):
    settings = read(link).settings
    assert settings == Settings(dataset=dataset, r=r, train_size=train_size, subsample=True)
    assert from_query(to_query(Choices(settings), "overview")).settings == settings


def test_nonsense_falls_back_with_a_notice():
    settings, _, (notice,) = read(
        "v=2&k=2.5&beta=nan&rho=0.3&dataset=../x&tau_low=0.9&tau_high=0.1&what=1&partition=os:x"
    )
    assert settings == START.with_changes(rho=0.3)
    assert all(word in notice for word in ("k=2.5", "beta=nan", "dataset", "tau_low", "what", "os:x"))


def test_a_later_versions_link_is_not_misread():
    link = read("v=3&k=3")
    assert (link.settings, len(link.notices)) == (START, 1)


@given(
    st.sampled_from("12"),
    st.dictionaries(
        st.sampled_from(list(_KEYS.values())),
        st.text(max_size=5) | st.floats().map(str) | st.integers().map(str) | st.floats(0, 1).map(str),
    ),
)
def test_any_query_gives_settings_that_round_trip(version, query):
    settings, others, _ = from_query(query | {"v": version})
    assert settings.tau_low <= settings.tau_high
    written = to_query(Choices(settings, **others), "playground")
    again = from_query(written)
    assert (again.settings, again.notices) == (settings, [])
    assert to_query(Choices(settings, **again.others), "playground") == written


def opened(link, page):
    return Choices().with_changes(**opening(Choices(), page, dict(parse_qsl(link))))


def test_a_link_made_with_an_upload_keeps_all_but_the_file():
    link = f"v=2&dataset=upload&rho=0.4&sample=3&large=1&drawing={preset('rings')}"
    playground, overview = opened(link, "playground"), opened(link, "overview")
    assert (playground.drawing, playground.large, playground.notices) == (preset("rings"), True, ())
    assert to_query(overview, "overview") == {"v": "2", "rho": "0.4", "large": "1"}
    assert "a link can't carry" in overview.notices[0]


def test_a_scenario_and_a_lesson_do_not_follow_to_other_data():
    start = opened("v=2&folds=2", "overview")
    broken = start.with_changes(**commands.play_scenario(start, course.scenarios()[3]))
    for taught in (broken, opened("lesson=features", "lessons")):
        assert taught.settings != start.settings
        wine = taught.with_changes(**commands.choose_dataset(taught, "wine"), lesson="")
        assert to_query(wine, "overview") == {"v": "2", "dataset": "wine"}


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("lift", "v=2&lift_dataset=emotions&lift_label=2&lift_ratio=0.3"),
        ("results", "v=2&results_method=ucl&results_makes_candidates=0"),
    ],
)
def test_a_pages_own_choices_are_in_its_address_and_in_no_other(page, link):
    assert to_query(opened(link, page), page) == dict(parse_qsl(link))
    assert to_query(opened(link, page), "overview") == {"v": "2"}


def test_reset_clears_what_changes_a_fit_and_keeps_what_is_looked_at():
    choices = opened("v=2&dataset=zoo&k=3&focus=1&ablation_equal=1&ablation_view=when", "ablation")
    kept = to_query(choices.with_changes(**commands.reset(choices)), "ablation")
    assert kept == {"v": "2", "dataset": "zoo", "focus": "1", "ablation_view": "when"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("v=2&n_neighbors=7", "v=2&k=7"),
        ("v=2&ablation_equal=1&ablation_own_ridge=1", "v=2&equal_prototypes=1&ridge=auto"),
        ("v=2&compare_own_ridge=0&file_sweep=2", "v=2"),
        ("compare_reference=ucl%2Bmine:rule%2Btuned", "v=2&dataset=glass&compare_reference=mine:rule"),
    ],
)
def test_a_link_of_an_earlier_release_means_what_it_did(old, new):
    assert read(old) == read(new) and not read(old).notices
