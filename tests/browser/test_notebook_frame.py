"""`ucl.explore` in a notebook's frame, on her own machine and behind the proxy that a JupyterHub uses."""

import os
import sys

import pytest
from playwright.sync_api import expect

import ucl
from tests.dashboard.server import serve
from tests.datasets.samples import VOTES

FRAME = VOTES.set_axis(range(1000, 1120))
PREFIX = "/user/ann/"


@pytest.fixture
def jupyter(tmp_path):
    """A Jupyter server with jupyter-server-proxy, under the prefix that a hub would give it."""
    (tmp_path / "empty.html").write_text("")
    options = [f"--ServerApp.base_url={PREFIX}", "--IdentityProvider.token=secret", "--allow-root", "--ip=127.0.0.1"]
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = (sys.executable, "-m", "jupyter_server", *options, "--port")
    with serve(command, cwd=tmp_path, env=os.environ | folders, ready=f"{PREFIX}api") as (address, _):
        yield address.replace("127.0.0.1", "localhost")


@pytest.mark.parametrize("is_on_a_hub", [False, True])
def test_checks_made_in_the_frame_are_handed_back_and_kept(browser, jupyter, monkeypatch, tmp_path, is_on_a_hub):
    monkeypatch.setenv("UCL_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", PREFIX if is_on_a_hub else "")
    with ucl.explore(FRAME, browser=False) as running, browser.new_context() as profile:
        notebook = profile.new_page()
        notebook.goto(f"{jupyter}{PREFIX}?token=secret")
        notebook.set_content(running._repr_html_().replace("100%", "1260px"))
        frame = notebook.frame_locator("iframe")
        frame.get_by_test_id("stTopNavSection").filter(has_text="Your data").click(timeout=90_000)
        frame.get_by_role("menuitem", name="Results").click()
        card = frame.locator(".ucl-review")
        card.get_by_role("button", name="wren").click(timeout=90_000)
        expect(card).to_contain_text("Saved")
        assert ("/proxy/" in notebook.frames[1].url) == is_on_a_hub
    labels = running.labels()
    checked = labels[labels["checked"] == "yes"]
    assert labels["name"].equals(FRAME["id"]) and checked[["label", "confidence"]].values.tolist() == [["wren", 1]]
    with ucl.explore(FRAME.copy(), browser=False) as again:
        assert again.labels().equals(labels)
