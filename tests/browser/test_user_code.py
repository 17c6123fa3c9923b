import sys

from playwright.sync_api import expect

from tests.dashboard.server import serve
from tests.user_code import sample


def row(visitor, title):
    rows = visitor.page.locator(".ucl-table tbody tr").filter(has_text="%")
    return rows.filter(has=visitor.page.get_by_text(title, exact=True))


def test_the_pages_run_the_modules_that_the_server_was_started_with(new_visitor, tmp_path):
    command = (sys.executable, "-m", "ucl", "-m", "mine", "-m", "faulty:crashing", "--no-browser", "--port")
    with serve(command, cwd=sample.write_to(tmp_path)) as (address, _):
        visitor = new_visitor(address).open("ablation?dataset=zoo&folds=2")
        regions = [trace["name"].split()[1] for trace in visitor.figure("strategy-mine:top_only")[3:]]
        assert regions == ["negative", "positive"]
        assert "Only the <b>best</b> candidate is positive." in visitor.text
        assert "This rule failed. ZeroDivisionError: division by zero (faulty.py, line 3)" in visitor.text
        for title in ("top_only (mine)", "PLKNN (mine)"):
            expect(row(visitor, title)).to_contain_text("±")
            assert f"“{title}”" in visitor.text
        assert "only PLKNN (mine) right" in str(visitor.choose("P/U/N against", "PLKNN").figure("disagreements"))

        assert "P/U/N is shown instead" in visitor.choose("Partition", "crashing").text
        assert visitor.choose("Partition", "top_only").query["partition"] == "mine:top_only"

        visitor.open("compare?dataset=zoo&folds=2")
        titles = ("PL-KNN", "PLKNN (mine)", "UCL with top_only (mine)")
        assert [row(visitor, title).inner_text().count("±") for title in titles] == [3, 2, 2]

        assert "made no sense" in visitor.open("?method=broken:Thing&partition=broken:rule").text
        visitor.page.goto("about:blank")
