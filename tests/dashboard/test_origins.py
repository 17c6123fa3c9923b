"""Only the server's own pages may talk to it."""

import os
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.dashboard.server import serve
from ucl.dashboard.cookie import secret_in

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
