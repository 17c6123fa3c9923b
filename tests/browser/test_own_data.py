import csv
import io

import numpy as np
from playwright.sync_api import expect

from tests.benchmarks.common import synthetic
from tests.datasets.samples import text

NAMES = np.array(["=1+1", "<b>x</b>", "a_b% *c* $d$ :smile:", 'say "hi"'])
DATA = synthetic(60, 2, 4)
OWN = text(
    [
        ["<i>w</i>", "h", "candidates"],
        *(
            [str(a), str(b), "|".join(NAMES[offered])]
            for (a, b), offered in zip(DATA.X.tolist(), DATA.candidates, strict=True)
        ),
    ]
).encode()


def test_names_stay_text_in_charts_and_menus(visitor):
    visitor.open("data?folds=2&sample=1").upload("own.csv", OWN)
    assert "no true labels" in visitor.text
    assert set(NAMES) <= {*visitor.page.locator('[data-chart="class-sizes"] .ytick').all_text_contents()}
    assert "“<b>x</b>”" in visitor.go("Learn", "Overview").choose("Class in focus", "<b>x").text
    for place in (("Pipeline", "Accuracy"), ("Your data", "Results")):
        assert "<b>x</b>" in visitor.go(*place).text
        assert not visitor.page.locator("[data-testid=stMain] :is(b, i, em):text-is('x')").count()


def test_a_refusal_changes_nothing_and_uploads_are_private(visitor, new_visitor):
    visitor.open("data?rho=0.4").upload("own.csv", OWN).upload("bad.csv", b"w,label\n1,a\n2,b\n1.2.3,a\n")
    expect(visitor.page.get_by_role("alert")).to_contain_text("Row 4, column 'w'")
    assert "own.csv · 60 rows" in visitor.text
    assert visitor.query == {"v": "2", "dataset": "upload", "rho": "0.4"}
    stranger = new_visitor().open("data?v=1&dataset=upload&rho=0.4")
    assert "a link can't carry" in stranger.text
    assert "own.csv" not in stranger.page.content()
    assert stranger.query == {"v": "2", "rho": "0.4"}


def test_proposed_roles_are_corrected_or_confirmed_and_votes_need_no_features(visitor):
    visitor.open("data").upload("plain.csv", b"a,b,kind\n1,2,p\n2,1,q\n4,4,p\n5,1,q\n")
    assert "4 items, 2 classes ('p', 'q'), one label each, in 'kind'" in visitor.text
    visitor.click("Correct how it is read").choose("Role of column 1", "Ignore").click("Read it again")
    assert "plain.csv: 4 rows, 1 feature, 2 classes" in visitor.text
    visitor.upload("votes.csv", b"item,worker,kind\n1,x,p\n1,y,q\n2,x,q\n2,y,q\n").page.get_by_role(
        "button", name="4 votes from 2 annotators"
    ).click()
    visitor.page.get_by_text("votes.csv: 2 rows").wait_for()
    assert "This page needs features" in visitor.go("Learn", "Overview").text
    assert "Agrees" in visitor.click("Resolve and review them on Results").click("Annotators").text


def test_taking_results_away(visitor):
    page = visitor.open("data?folds=3").upload("own.csv", OWN).page
    saved = {kind: visitor.download(visitor.file_button("class-sizes", kind)) for kind in ("SVG", "PNG", "CSV")}
    assert (saved["SVG"][:4], saved["PNG"][1:4]) == (b"<svg", b"PNG")
    escaped = {"'=1+1", *NAMES[1:]}
    assert {row["y"] for row in csv.DictReader(io.StringIO(saved["CSV"].decode("utf-8-sig")))} == escaped

    visitor.go("Learn", "Overview").click("Pin").slide("rho", 0.5).click("Pin").go("Your data", "Results").click(
        "Resolved labels"
    )
    resolved = list(
        csv.DictReader(io.StringIO(visitor.download(page.get_by_role("button", name="CSV")).decode("utf-8-sig")))
    )
    assert (len(resolved), {row["label"] for row in resolved}) == (60, escaped)
    assert rb"a\_b\%" in visitor.download(page.get_by_role("button", name="LaTeX"))
    visitor.click("Predict new rows").upload("new.csv", b"h,<i>w</i>\n0,1\n2,3\n")
    assert page.locator(".ucl-table tbody tr:visible").count() == 2

    script = visitor.click("Show as Python").download(page.get_by_role("button", name="Download the script"))
    assert b"own.csv" in script

    assert visitor.click("Pinned runs").page.locator(".ucl-table tbody tr:visible").count() == 2
    assert "rho" not in visitor.click("Return to it").query
