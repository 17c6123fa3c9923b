import hashlib
import os
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.dashboard.server import ROOT, serve

WAYS = {
    "streamlit run": (
        (sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"),
        ROOT,
    ),
    # .ci/run points this at the command of an installed wheel.
    "ucl": ((*os.environ.get("UCL_COMMAND", f"{sys.executable}|-m|ucl").split("|"), "--no-browser", "--port"), None),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_deep_link_works_on_a_fresh_server_that_listens_on_loopback_alone(new_visitor, way, tmp_path):
    with serve(*WAYS[way], env=os.environ | {"UCL_DATA_DIR": str(tmp_path), "UCL_CURVES": "1"}) as (address, process):
        visitor = new_visitor(address, color_scheme="dark").open("partitions?dataset=iris&folds=2&tau_high=0.8")
        assert visitor.figure("cuts", "layout.meta.cuts") == [0.2, 0.8]
        assert visitor.figure("cuts", "layout.paper_bgcolor") == "#11151c"
        expect(visitor.page.get_by_role("img", name="Held-out accuracy along")).to_have_count(5)
        assert str(tmp_path / "lost.mat") in visitor.choose("Dataset", "Lost").text
        assert "Candidate sets" in visitor.go("Learn", "Lessons").text
        connections = psutil.Process(process.pid).net_connections()
        assert {end.ip for connection in connections for end in (connection.laddr, connection.raddr) if end} == {
            "127.0.0.1"
        }
        visitor.page.goto("about:blank")


def test_a_dataset_is_downloaded_on_request(new_visitor, served, tmp_path):
    checksum = hashlib.sha256((tmp_path / "file.mat").read_bytes()).hexdigest()
    script = f"""
from ucl.cli import main
from ucl.datasets.catalog import CATALOG, Entry, Remote
CATALOG["lost"] = Entry("Lost", "", remotes=(Remote("lost.mat", "{served}/file.mat", "{checksum}"),))
main()
"""
    with serve((sys.executable, "-c", script, "--no-browser", "--port")) as (address, _):
        visitor = new_visitor(address).open("data?dataset=lost")
        assert not (tmp_path / "data").exists()
        assert "Lost · 18 rows" in visitor.click("Download").text
        visitor.page.goto("about:blank")
