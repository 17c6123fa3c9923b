"""The dashboard on a server: behind the docs' own nginx recipe, and when visitors or the server leave."""

import re
import shutil
import signal
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.conftest import require
from tests.dashboard.server import ROOT, free_port, serve
from ucl.datasets.template import TEMPLATE

FITTING = re.compile("Fitting 4,998 rows.*: (neighbours|propagation|prototypes)")


@pytest.fixture
def proxied(address, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    require(nginx, "no nginx on PATH")
    recipe = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    port, location = free_port(), recipe.replace("8501", str(urlsplit(address).port))
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    http = f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    (tmp_path / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} {http}")
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        wait_until((tmp_path / "pid").exists)
        yield f"http://127.0.0.1:{port}/explorer"
        process.kill()


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_behind_a_proxy_that_strips_a_prefix(new_visitor, proxied):
    visitor = new_visitor(proxied).open("partitions?v=2&dataset=iris&folds=2")
    visitor.go("Learn", "Overview").grab("beta", 0.3)
    expect(visitor.page.locator("[data-chart=partitions][data-previews]")).to_be_visible()
    visitor.page.mouse.up()
    assert visitor.settle().page.url.startswith(f"{proxied}/?") and "beta" in visitor.query
    assert "Resolve and check its labels" in visitor.go("Your data", "Data").upload("birds.csv", TEMPLATE).text
    assert [each["path"] for each in visitor.page.context.cookies() if each["name"] == "ucl_visitor"] == ["/explorer"]
    assert "Your file birds.csv is here" in visitor.open("").text
    visitor.page.goto("about:blank")


def is_idle(server):
    try:
        return all(child.cpu_percent(0.5) < 10 for child in psutil.Process(server.pid).children())
    except psutil.NoSuchProcess:
        return False


def test_a_costly_link_asks_first_and_its_work_stops_with_the_tab_and_with_ctrl_c(new_visitor, shared, tmp_path):
    errors = tmp_path / "errors"
    with errors.open("w") as log, serve(stderr=log) as (address, server):
        for leaving in ("tab", "server"):
            visitor = new_visitor(address).open("prototypes?v=1&dataset=birdsong&solver=exact")
            assert "so it has not started" in visitor.text
            visitor.page.get_by_role("button", name="Run it").click()
            expect(visitor.page.get_by_text(FITTING)).to_be_visible()
            if leaving == "tab":
                visitor.page.goto("about:blank")
                wait_until(lambda: is_idle(server))
        children = psutil.Process(server.pid).children()
        server.send_signal(signal.SIGINT)
        server.wait(20)
        visitor.page.goto("about:blank")
        visitor.problems.clear()
    assert children and not any(child.is_running() for child in children)
    assert not re.search("Traceback|Fatal", errors.read_text())


def test_an_upload_goes_when_its_visitor_has(new_visitor, tmp_path):
    script = f"""
import gc, os, pathlib, threading, time
os.environ["STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL"] = "4"
from ucl.cli import main
from ucl.datasets import Dataset
def count():
    while not time.sleep(1.5):
        n = sum(type(each) is Dataset and "hawk" in getattr(each, "class_names", ())
                for each in gc.get_referrers(Dataset))
        pathlib.Path({str(tmp_path / "count")!r}).write_text(str(n))
gc.freeze = lambda: None
threading.Thread(target=count, daemon=True).start()
main()
"""
    with serve((sys.executable, "-c", script, "--no-browser", "--port")) as (address, _):
        visitor = new_visitor(address).open("data?dataset=iris").upload("birds.csv", TEMPLATE).go("Learn", "Overview")
        wait_until(lambda: (tmp_path / "count").read_text() not in ("0", ""))
        visitor.page.goto("about:blank")
        wait_until(lambda: (tmp_path / "count").read_text() == "0")
