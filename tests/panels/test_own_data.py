"""A data owner's way from her votes to checked labels, and back to her file."""

import csv
import io
import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd

from tests.datasets.samples import TRUE_BIRDS, VOTES, archive
from tests.datasets.test_annotations import png
from tests.datasets.test_tools import choice, tasks
from tests.panels.tab import Tab, never, parts, uploaded
from tests.panels.test_every_panel import NAMES, OWN
from ucl.dashboard.forms.files import _as_one_file
from ucl.dashboard.state.contents import Pin
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions
from ucl.panels import picks
from ucl.panels.own_data import resolved, resolving, review, review_queue
from ucl.panels.own_data.pins import pinned_runs
from ucl.panels.own_data.resolved import annotators
from ucl.panels.own_data.review_queue import check_list
from ucl.panels.values import Widget


def items(tab):
    return tab.value(review_queue.queue).data["items"]


def check(tab, chosen):
    """Give each item its true label."""
    new = {item["row"]: (str(TRUE_BIRDS[item["row"]]), item["isRandom"]) for item in chosen}
    return tab.change(reviews={resolving.review_key(tab.view): resolving.review_in(tab.view) | new})


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_checks_estimate_what_is_left_and_her_table_comes_back_and_resumes():
    tab = Tab(**uploaded("votes.csv", VOTES.to_csv(index=False).encode()))
    first = items(tab)[0]
    assert first["text"].startswith("seen on day")
    assert "The last refit changed" in check(tab, items(tab)[:5]).text(review.last_refit)
    for _ in range(4):
        check(tab, items(tab)[:11])
    standing = tab.text(review.standing)
    assert "Checked 49" in standing and "Wrong labels left about" in standing and "and the majority" in standing

    table = pd.read_csv(io.BytesIO(content := tab.download(resolved.own_table, "votes-resolved.csv")))
    checked = list(resolving.checks_in(tab.view))
    assert table.iloc[:, :-6].equals(VOTES) and table.loc[checked, "ucl_label"].tolist() == TRUE_BIRDS[checked].tolist()
    assert Tab(**uploaded("votes-resolved.csv", content)).text(review.standing) == standing


def test_a_refit_under_way_is_not_stopped_for_a_newer_check():
    launches = iter([lambda job: job.run(), never])
    tab = Tab(launch=lambda job: next(launches)(job))
    key, name = resolving.review_key(tab.view), tab.view.source.class_names[0]
    assert resolving.refits(tab.view).latest.checks == {}
    for rows in ([0], [0, 1]):
        tab.change(reviews={key: dict.fromkeys(rows, (name, False))})
        assert resolving.refits(tab.view).latest.checks == {}
    assert tab.text(resolved.labels) == "Refitting with your latest checks…"


def test_items_can_be_searched_filtered_and_lassoed_and_show_their_pictures():
    files = {f"img/{row}.png": png("red") for row in range(120)}
    content = archive(files | {"votes.csv": VOTES.assign(file=list(files)).to_csv(index=False)})
    tab = Tab(**uploaded("votes.zip", content))
    assert items(tab)[0]["picture"].startswith("data:image")
    assert [item["row"] for item in items(tab.change(review_search="DAY 117"))] == [117]
    tab.press(review.narrowing, "Show all").change(review_label=2)
    assert {item["choice"] for item in items(tab)} == {2}
    tab.press(review.narrowing, "Show all").pick(review.review_map, picks.RowsLassoed(np.array([3, 4])))
    assert "Showing only 2 items" in tab.text(review.narrowing) and {item["row"] for item in items(tab)} == {3, 4}
    assert [item["row"] for item in items(tab.change(review_skipped=frozenset({3})))] == [4]
    assert len(items(tab.press(review.narrowing, "Bring back 1"))) == 2


def test_labels_alone_get_false_candidates_only_on_request():
    table = VOTES.iloc[:, :4].assign(label=np.where(np.arange(120) < 20, "", TRUE_BIRDS))
    tab = Tab(**uploaded("labels.csv", table.to_csv(index=False).encode()))
    assert "learns from 100 known labels, and resolves 20 other rows" in tab.text(resolving.task)
    assert "False candidates were added" in tab.change(results_makes_candidates=True).text(resolving.task)


def test_the_sliders_act_on_a_review_only_under_a_method_with_stages():
    tab = Tab()
    assert "rho" not in resolving.problem_reads(tab.choices)
    assert "rho" in resolving.problem_reads(tab.change(results_method="ucl").choices)


def test_labels_and_predictions_can_be_taken_away_and_names_stay_text():
    tab, escaped = Tab(**uploaded("own.csv", OWN)), {"'=1+1", *NAMES[1:]}
    labels = rows_of(tab.download(resolved.labels, "resolved-labels.csv"))
    assert (len(labels), {row["label"] for row in labels}) == (40, escaped)
    assert rb"a\_b\%" in tab.download(resolved.labels, "resolved-labels.tex")
    new_rows = reading(b"h,<i>w</i>\n0,1\n2,3\n", "new.csv", ReadOptions(), tab.view.source).run_here()
    assert len(rows_of(tab.download(resolved.predictions, "predictions.csv", new_rows))) == 2


def test_the_script_prints_the_mean_that_stands_beside_it(tmp_path):
    tab = Tab(**uploaded("own.csv", OWN), rho=0.5)
    (tmp_path / "own.csv").write_bytes(OWN)
    (tmp_path / "run.py").write_bytes(tab.download(resolved.script, "ucl_run.py"))
    printed = subprocess.check_output([sys.executable, "run.py"], cwd=tmp_path, text=True)
    assert printed.split()[-1] == tab.stat(resolved.script).split()[0]


def test_pins_are_set_against_the_first_with_the_same_rows():
    zoo = Tab().settings
    pins = tuple(
        Pin.of(each, "Data", None) for each in (zoo, zoo.with_changes(dataset="iris"), zoo.with_changes(rho=0.5))
    )
    on_zoo, on_iris = (rows_of(Tab(pins=pins).download(pinned_runs, f"{each}pinned-runs.csv")) for each in ("", "2-"))
    assert [row["Method"] for row in on_zoo] == ["Pin 1: folds = 2", "Pin 3: folds = 2, ρ = 0.5"]
    assert "Change from Pin 1: folds = 2" in on_zoo[1] and [row["Dataset"] for row in on_iris] == ["iris"]


def test_an_item_shows_its_measurements_beside_its_notes():
    table = VOTES.assign(tone=np.where(np.arange(120) % 2, "dark", "pale"))
    first = items(Tab(**uploaded("votes.csv", table.to_csv(index=False).encode())))[0]
    row = table.iloc[first["row"]]
    measured = [f"{name} {row[name]:g}" for name in VOTES.columns[:4]]
    assert (first["text"], first["features"]) == (row["comment"], ", ".join([*measured, f"tone = {row['tone']}"]))


def test_her_checks_are_listed_and_a_reopened_one_comes_up_at_once():
    def listed():
        return [entry["row"] for entry in parts(tab.value(check_list), Widget)[0].data["checks"]]

    tab = Tab(**uploaded("votes.csv", VOTES.to_csv(index=False).encode()))
    check(tab, [{"row": row, "isRandom": False} for row in range(12)])
    assert listed() == list(range(11, 1, -1))
    assert "11 to 12 of 12" in tab.press(check_list, "Older").text(check_list) and listed() == [1, 0]
    assert "3 of which match" in tab.change(review_search="day 1").text(check_list) and listed() == [11, 10, 1]
    reopened = tab.change(review_reopened=(50, True)).value(review_queue.queue).data["reopened"]
    assert (reopened["row"], reopened["isRandom"]) == (50, True)


def test_the_queue_stays_on_the_page_while_there_is_no_fit():
    assert "items" not in Tab(launch=never).value(review_queue.queue).data


def test_a_flagged_row_goes_out_with_its_flag_and_its_likeliest_class():
    labels = np.where(np.arange(120) % 10 == 5, np.where(TRUE_BIRDS == "owl", "wren", "owl"), TRUE_BIRDS)
    tab = Tab(**uploaded("labels.csv", VOTES.iloc[:, :4].assign(label=labels).to_csv(index=False).encode()))
    own = rows_of(tab.download(resolved.own_table, "labels-resolved.csv"))
    flagged = [row for row, cells in enumerate(own) if cells["ucl_flagged"] == "yes"]
    assert 5 in flagged and (own[5]["ucl_label"], own[5]["ucl_runner_up"]) == (TRUE_BIRDS[5], labels[5])
    assert not items(tab)[0]["isRandom"] and items(tab)[0]["row"] in flagged
    cards = {item["row"]: item for item in items(tab.change(review_only_flagged=True))}
    offered = tab.view.source.class_names[cards[5]["choice"]]
    assert sorted(cards) == flagged and offered == TRUE_BIRDS[5] and f"point to “{offered}”" in cards[5]["reason"]
    listed = rows_of(tab.download(resolved.labels, "resolved-labels.csv"))
    assert sorted(int(cells["row"]) - 1 for cells in listed if cells["flagged"]) == flagged


def test_votes_alone_are_resolved_reviewed_and_given_back():
    long = VOTES.melt("id", ["rater 1", "rater 2"], "annotator", "label").replace({"rater 2": "<b>Bo</b>"})
    tab = Tab(**uploaded("votes.csv", long.to_csv(index=False).encode()), results_method="ucl")
    before = pd.read_csv(io.BytesIO(tab.download(annotators, "annotators.csv"))).set_index("annotator")["agreement"]
    check(tab, items(tab))
    after = pd.read_csv(io.BytesIO(tab.download(annotators, "annotators.csv"))).set_index("annotator")["agreement"]
    assert after["rater 1"] > before["rater 1"] and after["<b>Bo</b>"] < before["<b>Bo</b>"]
    assert "<b>Bo" not in tab.rendered(annotators).html and tab.value(review.review_map) is None
    table = pd.read_csv(io.BytesIO(tab.download(resolved.own_table, "votes-resolved.csv")))
    assert table.iloc[:, :3].equals(long) and ((table["ucl_confidence"] == 1) == table["ucl_checked"].notna()).all()


def test_each_question_of_an_export_has_its_own_checks():
    content = json.dumps(tasks(also=[choice("big", "size")], more=lambda item: [{"result": [choice("tiny", "size")]}]))
    tabs = [Tab(**uploaded("p.json", content.encode(), roles={name: "vote"})) for name in ("bird", "size")]
    assert len({resolving.review_key(tab.view) for tab in tabs}) == 2


def test_the_script_names_the_file_that_she_chose():
    def chosen(name, content):
        return SimpleNamespace(name=name, getvalue=lambda: content)

    table = chosen("the %22best%22 v1.2.csv", VOTES.to_csv(index=False).encode())
    for files in ([table], [table, chosen("notes.png", b"x")]):
        offered = _as_one_file(files)
        script = Tab(**uploaded(offered.name, offered.content)).download(resolved.script, "ucl_run.py").decode()
        assert """read_dataset('the "best" v1.2.csv')""" in script


def test_a_card_of_a_tools_export_names_its_picture_and_who_voted_for_what():
    export = tasks(data=lambda item: {"image": f"/data/upload/3/bird%20{item}.png", "text": f"seen on day {item}"})
    tab = Tab(**uploaded("p.json", json.dumps(export).encode()))
    item = items(tab)[0]
    assert item["title"] == f"bird {item['row']}.png ({item['row']})"
    for annotation in export[item["row"]]["annotations"]:
        said, who = annotation["result"][0]["value"]["choices"][0], annotation["completed_by"]["email"]
        assert any(part.startswith(f"“{said}”") and who in part for part in item["voters"].split(" · "))
