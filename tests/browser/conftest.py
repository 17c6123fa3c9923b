from collections import defaultdict

import pytest

from tests.browser.driver import Visitor, launch, new_tab
from tests.browser.lines import line_to
from tests.dashboard.server import serve


@pytest.fixture(scope="package")
def page_errors():
    """The uncaught exceptions of every tab, however it was opened."""
    return []


@pytest.fixture(scope="package")
def browser(chromium, page_errors):
    with launch(chromium) as browser:
        browser.on("context", lambda profile: profile.on("weberror", lambda error: page_errors.append(error.error)))
        yield browser


@pytest.fixture(autouse=True)
def _no_page_error(page_errors):
    page_errors.clear()
    yield
    assert [error.stack or str(error) for error in page_errors] == []


@pytest.fixture(scope="package")
def address(chromium):
    with serve() as (address, _):
        yield address


@pytest.fixture(scope="package")
def spare_tabs(browser):
    """Tabs that earlier tests left open, by their options. A used tab opens a page in half the time of a new one."""
    return defaultdict(list)


@pytest.fixture
def new_visitor(browser, spare_tabs, request):
    """Every visitor must end with no console error and no request to another machine.

    A test that changes how its tab behaves must close it, so that no other test gets it.
    """
    visitors = []

    def make(address=None, **options):
        spare = spare_tabs[str(options)]
        tab = spare.pop() if spare else new_tab(browser, **options)
        visitors.append((Visitor(tab, address or request.getfixturevalue("address")), spare))
        return visitors[-1][0]

    yield make
    for visitor, spare in reversed(visitors):
        if not visitor.page.is_closed():
            spare.append(visitor.vacate())
    assert [problem for visitor, _ in visitors for problem in visitor.problems] == []


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture(scope="package")
def usual_line(address):
    with line_to(address) as line:
        yield line


@pytest.fixture
def line(usual_line):
    usual_line.delay, usual_line.is_cut = 0, False
    return usual_line


@pytest.fixture
def distant(line, new_visitor):
    return new_visitor(line.address)
