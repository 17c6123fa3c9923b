import pytest

from tests.browser.driver import Visitor, launch
from tests.browser.lines import line_to
from tests.dashboard.server import serve


@pytest.fixture(scope="package")
def browser(chromium):
    with launch(chromium) as browser:
        yield browser


@pytest.fixture(scope="package")
def address(chromium):
    with serve() as (address, _):
        yield address


@pytest.fixture
def new_visitor(browser, request):
    """Every visitor must end with no console error and no request to another machine."""
    visitors = []

    def make(address=None, **options):
        visitors.append(Visitor(browser, address or request.getfixturevalue("address"), **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.page.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture
def line(address):
    with line_to(address) as line:
        yield line


@pytest.fixture
def distant(line, new_visitor):
    visitor = new_visitor(line.address)
    yield visitor
    visitor.page.goto("about:blank")
