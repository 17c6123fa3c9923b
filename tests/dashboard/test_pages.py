"""The pages and the channel on a real server, without a browser."""

import asyncio
import gzip
import json
import sys
import urllib.error
import urllib.request

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.dashboard.client import fresh_load, visiting
from tests.dashboard.server import serve
from tests.user_code import sample
from ucl.paths import ASSETS

pytestmark = pytest.mark.slow
QUICK = "?v=2&dataset=iris&folds=2"
RELEASED_TITLES = {
    "": "Overview",
    "data": "Data",
    "lessons": "Lessons",
    "playground": "Playground",
    "results": "Results",
    "propagation": "Propagation",
    "partitions": "Partitions",
    "prototypes": "Prototypes",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "ablation": "Ablation",
    "compare": "Compare",
    "lift": "LIFT",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = sample.write_to(tmp_path_factory.mktemp("server"))
    lesson = next((ASSETS / "lessons").glob("*-propagation.md")).read_text(encoding="utf-8")
    (folder / "lessons").mkdir()
    (folder / "lessons/20-mine.md").write_text(lesson, encoding="utf-8")
    (folder / "lessons/21-slip.md").write_text(lesson.replace("+++", "", 2), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    command = (sys.executable, "-m", "ucl", "-m", "mine", "-m", "faulty:crashing", "--lessons", "lessons")
    with (folder / "log").open("w") as log, serve((*command, "--no-browser", "--port"), folder, stderr=log) as running:
        yield running[0]


@pytest.mark.parametrize("page", RELEASED_TITLES)
def test_every_address_opens_its_page_with_the_links_settings(address, page):
    client = fresh_load(address, f"{page}?v=1&dataset=iris&k=7&folds=2")
    assert RELEASED_TITLES[page] in client.text and "could not be computed" not in client.text
    assert (client.query["k"], client.report["values"]["n_neighbors"]) == ("7", 7)


@pytest.mark.parametrize("page", RELEASED_TITLES)
def test_every_page_works_without_true_labels(address, page):
    text = fresh_load(address, f"{page}{QUICK}&truth=0").text
    assert RELEASED_TITLES[page] in text and "could not be computed" not in text and "Held-out accuracy" not in text


def test_a_link_without_a_version_is_rewritten_and_its_nonsense_is_named(address):
    client = fresh_load(address, "partitions?k=many&rho=0.3")
    assert client.query == {"v": "2", "dataset": "glass", "rho": "0.3"}
    assert "k=many made no sense" in client.text and "Glass · 214 rows" in client.text


def test_a_page_offers_only_the_sliders_that_its_panels_read(address):
    offered = {
        page: fresh_load(address, page + QUICK).dock["offered"] for page in ("data", "propagation", "partitions")
    }
    assert offered["data"] == [] and offered["propagation"] == ["n_neighbors", "sigma", "beta"]
    assert offered["partitions"] == [*offered["propagation"], "tau_high", "tau_low"]


def test_the_pages_run_the_modules_that_the_server_was_started_with_and_no_others(address):
    text = fresh_load(address, f"ablation{QUICK}").text
    assert "top_only (mine)" in text and "This rule failed. ZeroDivisionError" in text
    assert fresh_load(address, f"partitions{QUICK}&partition=mine:top_only").query["partition"] == "mine:top_only"
    assert "made no sense" in fresh_load(address, f"partitions{QUICK}&method=broken:Thing&partition=broken:rule").text


def test_a_lecturers_lessons_are_listed_and_a_slip_spares_the_others(address):
    text = fresh_load(address, "lessons").text
    assert "21-slip.md" in text and "Traceback" not in text
    assert "watched-start" in fresh_load(address, "lessons?lesson=mine&revealed=1").panels


def test_a_repeated_action_counts_once_and_a_bad_one_is_logged_and_blocks_nothing(address, folder):
    def move(**values):
        return {"kind": "set", "values": values, "isDragging": False}

    async def act():
        async with visiting(address, f"partitions{QUICK}") as client:
            await client.send(move(beta=0.5), move(beta=5), {"kind": "dance"})
            client.n_actions = 0
            await client.send(move(beta=0.1), move(beta=0.1), move(beta=0.1), move(tau_low=0.3))
            await client.settle()
            return client.query

    assert {"beta": "0.5", "tau_low": "0.3"}.items() <= asyncio.run(act()).items()
    assert all(words in (folder / "log").read_text() for words in ("beta must be from", "'dance'"))


@pytest.mark.parametrize("message", [{"token": "unknown"}, []])
def test_a_strangers_message_closes_the_channel(address, folder, message):
    with connect(f"{address.replace('http', 'ws')}/ucl/live") as socket:
        socket.send(json.dumps(message))
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=30)
    assert message or "did not speak its protocol" in (folder / "log").read_text()


def test_plotly_is_sent_packed_to_those_who_accept_that_and_only_once(address):
    def fetch(headers):
        request = urllib.request.Request(f"{address}/ucl/plotly/plotly.min.js", headers=headers)
        with urllib.request.urlopen(request, timeout=30) as answer:
            return answer.read(), answer.headers["ETag"]

    script, tag = fetch({})
    assert gzip.decompress(fetch({"Accept-Encoding": "gzip"})[0]) == script
    with pytest.raises(urllib.error.HTTPError, match="304"):
        fetch({"If-None-Match": tag})
