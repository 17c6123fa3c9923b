"""A data owner's way from her votes to checked labels, and back to her file."""

import io
import os

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.benchmarks.common import synthetic
from tests.browser.driver import Visitor
from tests.dashboard.server import free_port, serve
from tests.datasets.samples import archive
from tests.datasets.test_annotations import png
from ucl.datasets.template import TEMPLATE

DATA = synthetic(120, 2, 3)  # data with two features needs no UMAP
NAMES = np.array(["<b>crow</b>", "owl", "wren"])
TABLE = pd.DataFrame(DATA.X.round(3)).add_prefix("x")
TABLE["id"], TABLE["comment"] = [f"bird-{row}" for row in range(120)], [f"seen on day {row}" for row in range(120)]
TABLE["rater 1"], TABLE["rater 2"] = NAMES[DATA.y], NAMES[(DATA.candidates * [1, 2, 3]).argmax(axis=1)]
VOTES = TABLE.to_csv(index=False).encode()


def item(visitor):
    return visitor.page.locator(".ucl-review").get_attribute("data-row")


def press(visitor, *keys):
    """The rows that the keys were pressed on."""
    rows = []
    for key in keys:
        rows.append(int(item(visitor)))
        visitor.page.keyboard.press(key)
    visitor.settle()
    return rows


def own_table(visitor):
    return visitor.download(visitor.page.get_by_role("button", name="Download your table"))


def test_keys_settle_items_and_her_table_comes_back_and_resumes(visitor, new_visitor):
    visitor.open("data?dataset=iris").upload("votes.csv", VOTES).go("Your data", "Results")
    assert all(words in visitor.text for words in ("seen on day", "vote", ": rater 1", "<b>crow</b>"))
    rows = press(visitor, "1", "2", "3", "ArrowRight", "2", "1")
    assert len(set(rows)) == 6 and visitor.stat("checked") == "5" and "The last refit changed" in visitor.text
    press(visitor, "ArrowLeft")
    assert (item(visitor), visitor.stat("checked")) == (str(rows[-1]), "4")

    table = pd.read_csv(io.BytesIO(content := own_table(visitor)))
    assert table.iloc[:, :-6].equals(TABLE) and table.loc[rows[:3], "ucl_label"].tolist() == NAMES.tolist()
    colleague = new_visitor().open("data?dataset=iris").upload("votes-resolved.csv", content).go("Your data", "Results")
    assert colleague.stat("checked") == "4"


def test_she_finds_her_work_on_her_return_and_can_change_or_reopen_any_check(visitor):
    visitor.open("data?dataset=iris").upload("votes.csv", VOTES).go("Your data", "Results")
    first, second, _ = press(visitor, "2", "2", "2")
    assert "Your file votes.csv is here, with its 3 checks." in visitor.open("?dataset=iris").text
    page = visitor.click("Go on checking").page
    page.get_by_label(f"The class of bird-{first}", exact=True).focus()
    page.get_by_label(f"The class of bird-{first}", exact=True).select_option("wren")
    waiting = item(visitor.settle())
    page.keyboard.press("ArrowRight")
    assert item(visitor.settle()) != waiting
    for key in ("ArrowLeft", "ArrowUp", "o"):
        page.get_by_label(f"The class of bird-{first}", exact=True).press(key)
    page.get_by_role("button", name=f"Reopen bird-{second}", exact=True).click()
    assert (item(visitor.settle()), visitor.stat("checked")) == (str(second), "2")
    press(visitor, "1")
    labels = pd.read_csv(io.BytesIO(own_table(visitor)))["ucl_label"]
    assert labels[[first, second]].tolist() == ["wren", NAMES[0]]

    visitor.click("Pin").go("Your data", "Data").upload("v2.csv", TABLE.drop(index=first).to_csv(index=False).encode())
    assert "2 carried over and 1 did not" in visitor.text
    visitor.go("Your data", "Results").click("Pinned runs").click("Return to it")
    assert "Jury" in visitor.text and visitor.click("Review").stat("checked") == "3"
    assert visitor.choose("Dataset", "v2.csv").stat("checked") == "2"


def test_keys_count_during_a_change_of_method_and_a_digit_means_its_class(distant, line):
    digits = TABLE.replace(dict(zip(NAMES, "017", strict=True))).to_csv(index=False).encode()
    page = distant.open("data?dataset=iris").upload("digits.csv", digits).go("Your data", "Results").page
    line.delay = 0.1
    for method in ("UCL", "UCL+"):
        page.get_by_text(method, exact=True).click()
        for _ in range(5):
            page.keyboard.press("7")
            page.wait_for_timeout(120)
        distant.settle()
    table = pd.read_csv(io.BytesIO(own_table(distant)))
    assert distant.stat("checked") == "10" and table["ucl_label"][table["ucl_checked"].notna()].tolist() == [7] * 10


def test_a_stale_tab_does_not_overwrite_a_check(browser, line, address):
    distant = Visitor((profile := browser.new_context()).new_page(), line.address)
    distant.open("data?dataset=iris").upload("votes.csv", VOTES).go("Your data", "Results")
    row = int(item(distant))
    other = Visitor(profile.new_page(), address).open("results?dataset=upload")
    line.delay = 2
    other.page.keyboard.press("2")
    distant.page.keyboard.press("3")
    expect(distant.page.get_by_role("alert")).to_contain_text("checked as “owl” in another tab")
    line.delay = 0
    assert pd.read_csv(io.BytesIO(own_table(other.settle())))["ucl_label"][row] == "owl"
    profile.close()


def test_items_can_be_searched_filtered_and_lassoed_and_show_their_pictures(visitor):
    files = {f"img/{row}.png": png("red") for row in range(120)}
    content = archive(files | {"votes.csv": TABLE.assign(file=list(files)).to_csv(index=False)})
    page = visitor.open("data?dataset=iris").upload("votes.zip", content).go("Your data", "Results").page
    expect(page.locator(".ucl-item img")).to_be_visible()
    visitor.click("Search and filter").page.get_by_role("textbox", name="Search").fill("DAY 117")
    page.keyboard.press("Enter")
    assert (item(visitor.settle()), visitor.stat("checked")) == ("117", "0")
    assert "The model says “wren”" in visitor.click("Show all").choose("Only the class", "wren").text
    visitor.click("Show all")
    box = visitor.plot("review-map").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 50)
    page.mouse.down()
    for x, y in ((200, 50), (200, 250), (20, 250)):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=4)
    page.mouse.up()
    assert "Showing only" in visitor.settle().text


def test_her_work_outlasts_a_restart_until_she_clears_it(new_visitor, tmp_path):
    options = {"env": dict(os.environ, UCL_STATE_DIR=str(tmp_path)), "port": free_port()}
    votes = TABLE.iloc[:9].to_csv(index=False).encode()  # too few rows for UMAP
    with serve(**options) as (address, _):
        visitor = new_visitor(address).open("data?dataset=iris").upload("votes.csv", votes)
        visitor.click("Correct how it is read").choose("Role of column 1", "Ignore")
        visitor.page.get_by_role("textbox", name="Encoding").fill("cp1252")
        press(visitor.click("Read it again").click("Pin").go("Your data", "Results"), "1", "2")
    banner = visitor.page.get_by_text("connection to the server is")
    expect(banner).to_be_visible()
    with serve(**options):
        expect(banner).to_be_hidden()
        press(visitor, "ArrowLeft")
        visitor.problems.clear()  # the refused connections, and the request to a session that is gone
        visitor.page.reload()
        assert visitor.settle().stat("checked") == "1" and "until you clear them" in visitor.text
        assert visitor.click("Pinned runs").page.locator(".ucl-table tbody tr:visible").count() == 1
        assert "9 rows, 1 feature" in visitor.go("Your data", "Data").text
        visitor.click("Clear them").click("Delete my upload, checks and pins")
        assert "votes.csv" not in visitor.text and not list(tmp_path.iterdir())
        visitor.page.goto("about:blank")


def test_the_data_page_says_which_file_is_in_use(visitor):
    visitor.open("data?dataset=iris").upload("birds.csv", TEMPLATE).upload("bad.csv", b"w,label\n1,a\n2,b\nx,a\n")
    assert all(words in visitor.text for words in ("Can't use bad.csv", "birds.csv: 6 rows", "Resolve and check"))
    assert "Resolve and check" not in visitor.choose("Dataset", "Iris").text


def test_labels_alone_get_false_candidates_only_on_request(visitor):
    content = TABLE.iloc[:, :2].assign(label=np.where(np.arange(120) < 20, "", NAMES[DATA.y])).to_csv(index=False)
    visitor.open("data?dataset=glass&r=2").upload("labels.csv", content.encode()).go("Your data", "Results")
    assert "learns from 100 known labels, and resolves 20 other rows" in visitor.text
    assert "False candidates were added" in visitor.click("Add false candidates").text


def test_new_rows_get_the_same_report_and_controls(visitor):
    visitor.open("data?dataset=iris").upload("birds.csv", TEMPLATE).go("Your data", "Results").click("Predict new rows")
    visitor.upload("new.csv", b"length;width;colour\n5,100;3;pink\n")
    visitor.click("Correct how it is read").choose("Decimal mark", "Comma").click("Read it again")
    assert "'colour' has 'pink'" in visitor.text
    assert visitor.page.locator(".ucl-table tbody tr:visible").count() == 1
