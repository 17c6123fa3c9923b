"""Every button, toggle and tab of every page is pressed once. The fixtures fail the test on any error of the page."""

from urllib.parse import urlsplit

import pytest

from tests.browser.test_never_stale import PAGES
from tests.datasets.samples import VOTES
from ucl.dashboard.page_list import PAGES as ALL_PAGES

STARTS = PAGES | {"story": "story", "list of lessons": "lessons", "results": "results?v=2&dataset=upload&folds=2"}

# A control is known by its panel and its words, less numbers and icons, so that like buttons count once.
# Those that the pages share, in the header, the sidebar, the menus and the toolbars, are pressed on one page only.
CONTROLS = """() => {
  const kinds = `button, summary, [role=tab], .modebar-btn, label:has(input[type=checkbox], input[type=radio])`;
  const places = "[data-testid=stMain], [data-testid=stSidebarUserContent], [data-testid=stPopoverBody]";
  const shared = ".st-key-header, [data-testid=stSidebar], .modebar, [popover], [data-testid=stPopoverBody]";
  const notOurs = "[data-testid=stSelectbox], [data-testid=stMultiSelect], [data-testid=stFileUploader], [inert]";
  window.controls = new Map();
  for (const node of document.querySelectorAll(kinds)) {
    const label = node.ariaLabel || node.innerText || node.title || node.dataset.title || "";
    const words = label.replace(/[0-9]+|expand_\\w+|keyboard_\\w+/g, "");
    const isUsable = node.checkVisibility({ visibilityProperty: true }) && !node.matches(":disabled, :has(:disabled)");
    if (!isUsable || !node.closest(places) || node.closest(notOurs) || words.startsWith("Help for")) continue;
    const panel = node.closest("[data-panel]")?.dataset.panel ?? "";
    const name = node.closest(".ucl-gallery, .ucl-sketches") ? node.parentNode.tagName : words.trim();
    window.controls.set(node.closest(shared) ? `shared: ${name}` : `${panel}: ${name}`, node);
  }
  return [...window.controls.keys()];
}"""
PRESS = "(name) => window.controls.get(name)?.click()"


@pytest.fixture(scope="module")
def shared_and_pressed():
    return set()


def test_every_page_has_a_start():
    assert set(ALL_PAGES) <= set(STARTS)


def press_all_in_reach(visitor, pressed):
    """Press what each press reveals before the rest, since a later press may hide it again."""
    page, order = visitor.page, {}
    path = urlsplit(page.url).path
    while urlsplit(page.url).path == path:
        waiting = [name for name in page.evaluate(CONTROLS) if name not in pressed]
        if not waiting:
            return
        newest = max(order.values(), default=0) + 1
        name = max(waiting, key=lambda name: order.setdefault(name, newest))
        pressed.add(name)
        page.evaluate(PRESS, name)
        visitor.settle(jobs=False)
        assert not visitor.problems, name


@pytest.mark.parametrize("start", STARTS)
def test_every_button_and_toggle_works(visitor, start, shared_and_pressed):
    visitor.page.context.grant_permissions(["clipboard-write"])
    pressed, n_before = set(shared_and_pressed), -1
    while len(pressed) > n_before:
        n_before = len(pressed)
        if start == "results":
            visitor.open("data").upload("votes.csv", VOTES.to_csv(index=False).encode())
        press_all_in_reach(visitor.open(STARTS[start]), pressed)
    assert pressed - shared_and_pressed
    shared_and_pressed.update(name for name in pressed if name.startswith("shared: "))
