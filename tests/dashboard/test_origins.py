"""Only the server's own pages may talk to it."""

import asyncio
import os
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from starlette.datastructures import Headers

from tests.dashboard.client import visiting
from tests.dashboard.server import serve
from ucl.dashboard import admission
from ucl.dashboard.admission import secret_in

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBsZXR0ZXJzIQ==",
}


@pytest.fixture(scope="module")
def own():
    env = dict(os.environ, STREAMLIT_SERVER_ALLOWED_HOSTS="class.example")
    with serve(env=env) as (address, _):
        yield urlsplit(address).netloc


def ask(server, path, method="GET", **headers):
    connection = HTTPConnection(server, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


@pytest.mark.parametrize("path", ["/ucl/live", "/_stcore/stream"])
def test_a_socket_opens_only_for_the_servers_own_pages(own, path):
    def status(**headers):
        return ask(own, path, **UPGRADE | headers).status

    assert status(Origin=f"http://{own}") == status(Host="class.example", Origin="https://class.example") == 101
    for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
        assert status(Origin=origin) == 403
    assert status(Host="other.example", Origin="http://other.example") == 403


def test_plain_requests_are_held_to_the_same(own):
    assert ask(own, "/ucl/live", "POST", Origin="https://other.example").status == 403
    assert ask(own, "/ucl/files/key", Host="other.example").status == ask(own, "/", Host="other.example").status == 403
    assert ask(own, "/", Host="localhost:8501").status == 200


def test_the_cookie_of_the_longest_path_counts():
    assert (
        secret_in({"cookie": f"not_ucl_visitor={'c' * 43}; ucl_visitor={'a' * 43}; ucl_visitor={'b' * 43}"}) == "a" * 43
    )
    assert secret_in({"cookie": f"ucl_visitor={'a' * 44}"}) is None


@pytest.mark.parametrize(
    ("listening_on", "host", "is_answered"),
    [
        *(("0.0.0.0", host, True) for host in ("192.168.1.20:8501", "[fe80::1]:8501", "localhost", "Desk.local:8501")),
        *(("0.0.0.0", host, False) for host in ("other.example", "desk.other.example", "1.2.3.4.example", "", "[")),
        ("0.0.0.0", "desk.school.example", True),
        ("127.0.0.1", "[::1]:8501", True),
        ("127.0.0.1", "desk.local", False),
    ],
)
def test_by_default_it_answers_to_addresses_and_its_own_names(monkeypatch, listening_on, host, is_answered):
    options = {"server.address": listening_on, "server.allowedHosts": [], "server.corsAllowedOrigins": []}
    monkeypatch.setattr(admission.st, "get_option", options.get)
    monkeypatch.setattr(socket, "gethostname", lambda: "desk")
    monkeypatch.setattr(socket, "getfqdn", lambda: "desk.school.example")
    monkeypatch.setattr(admission, "_machine_names", admission._machine_names.__wrapped__)
    assert (admission._reason_to_refuse("/", Headers({"host": host})) == "") == is_answered


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the limit on descriptors is POSIX's")
def test_closed_tabs_leave_no_descriptors_behind():
    async def open_and_close(address):
        async with visiting(address, "lessons"):
            pass

    script = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)); from ucl.cli import main; main()"
    with serve((sys.executable, "-c", script, "--no-browser", "--port")) as (address, server):
        for _ in range(100):
            asyncio.run(open_and_close(address))
        assert psutil.Process(server.pid).num_fds() < 100
