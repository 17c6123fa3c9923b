import pytest

from tests.browser.driver import Visitor, launch, new_profile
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


@pytest.fixture(scope="package")
def usual_profile(browser):
    """Most tests share this profile, whose cache saves each of them the loading of Streamlit and Plotly."""
    return new_profile(browser)


@pytest.fixture
def new_visitor(browser, request):
    """Every visitor must end with no console error and no request to another machine."""
    visitors = []

    def make(address=None, profile=None, **options):
        profile = profile or new_profile(browser, **options)
        visitors.append(Visitor(profile, address or request.getfixturevalue("address")))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.page.context.clear_cookies()
        visitor.page.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []


@pytest.fixture
def visitor(new_visitor, usual_profile):
    return new_visitor(profile=usual_profile)


@pytest.fixture(scope="package")
def usual_line(address):
    with line_to(address) as line:
        yield line


@pytest.fixture
def line(usual_line):
    usual_line.delay, usual_line.is_cut = 0, False
    return usual_line


@pytest.fixture
def distant(line, new_visitor, usual_profile):
    return new_visitor(line.address, usual_profile)
