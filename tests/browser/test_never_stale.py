"""Settings are moved on each page, over a slow line. No frame may show an unfaded result of other settings."""

import pytest

from tests.dashboard.client import fresh_load
from ucl._parameters import PARAMETERS

SMALL = "v=2&dataset=iris&folds=2"
PAGES = {
    "overview": f"?{SMALL}&sample=3&focus=0",
    "data": "data?v=2&dataset=moons&folds=2",
    "graph": f"graph?{SMALL}",
    "classify": f"classify?{SMALL}",
    "propagation": f"propagation?{SMALL}",
    "partitions": f"partitions?{SMALL}",
    "prototypes": f"prototypes?{SMALL}",
    "accuracy": f"accuracy?{SMALL}",
    "sensitivity": f"sensitivity?{SMALL}",
    "ablation": f"ablation?{SMALL}&ablation_strategies=pun,pn",
    "compare": f"compare?{SMALL}&compare_methods=ucl,pl-knn",
    "lift": "lift?v=2&folds=2",
    "playground": "playground?v=2&folds=2",
    "results": f"results?{SMALL}&results_method=ucl",
    "lessons": "lessons?lesson=uncertainty",
}
# The last move's effect depends on the way to the settings, which a fresh load has not gone.
OF_THE_WAY = {"last-move"}
LINE_DELAY = 0.1
MENUS = {
    "Class in focus": "virginica",
    "Partition": "Quantile",
    "False candidates": "look-alike",
    "Preprocessing": "None",
    "Dataset": "Wine",
}
SWITCHES = ("Jury", "True labels")

# From a gesture on, this notes every different look that an unfaded panel has in any frame.
WATCH = """async () => {
  const { panelCalled } = await import("/ucl/web/panels.js");
  const outbox = await import("/ucl/web/outbox.js");
  const looks = new Map();
  let actedAt = 0;
  outbox.events.addEventListener("change", () => outbox.pendingActions().length && (actedAt = performance.now()));
  const withoutWidgets = (node) => {
    const copy = node.cloneNode();
    if (!node.dataset?.widget) copy.append?.(...[...node.childNodes].map(withoutWidgets));
    return copy;
  };
  const lookOf = (root) => {
    const isPreviewed = root.dataset.behind !== "";
    const isDrawn = isPreviewed || !root.querySelector(".ucl-undrawn");
    return {
      name: root.dataset.panel,
      html: withoutWidgets(root).innerHTML,
      sections: isPreviewed ? null : panelCalled(root.dataset.panel).sections,
      legend: isDrawn ? [...root.querySelectorAll(".ucl-legend span")].map((entry) => entry.textContent) : [],
    };
  };
  const unfaded = () => document.querySelectorAll(".ucl-panel:not(.ucl-outdated, [aria-busy=true], :empty)");
  let frame;
  const note = () => {
    frame = 0;
    for (const look of [...unfaded()].map(lookOf)) looks.set(JSON.stringify(look), look);
  };
  const observer = new MutationObserver(() => (frame ||= requestAnimationFrame(note)));
  window.startWatching = async () => {
    // Streamlit sends a widget's change a moment after the click, and nothing is outdated until then.
    for (let n = 0; performance.now() - actedAt > 400 && n < 100; n++) await new Promise(requestAnimationFrame);
    frame = requestAnimationFrame(() => (frame = requestAnimationFrame(note)));
    observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  };
  window.stopWatching = () => {
    observer.disconnect();
    cancelAnimationFrame(frame);
    note();
    const seen = [...looks.values()];
    looks.clear();
    return { seen, legends: Object.fromEntries([...unfaded()].map(lookOf).map(({ name, legend }) => [name, legend])) };
  };
}"""
AS_PARSED = """(texts) => Object.fromEntries(Object.entries(texts).map(([name, innerHTML]) =>
  [name, Object.assign(document.createElement("div"), { innerHTML }).innerHTML]))"""


def gestures_on(visitor, name_of_page):
    """Yield the name of each setting that is changed, just after changing it.

    The Overview uses all the sidebar's controls. The other pages take turns at a third of them, which keeps CI short;
    test_every_panel.py holds each panel to all that it reads.
    """
    page = visitor.page
    controls = [*PARAMETERS, *MENUS, *SWITCHES]
    skipped = set(controls) - set(controls[list(PAGES).index(name_of_page) % 3 :: 3])
    moved = set() if name_of_page in ("overview", "lessons") else skipped

    def sliders():
        for root in page.locator("[data-slider]:visible").all():
            if (name := root.get_attribute("data-slider")) not in moved:
                moved.add(name)
                slider = root.locator("input")
                slider.scroll_into_view_if_needed()
                box = slider.bounding_box()
                share = slider.evaluate("({ value, min, max }) => (value - min) / (max - min)")
                page.mouse.move(box["x"] + box["width"] * (0.15 if share > 0.4 else 0.8), box["y"] + box["height"] / 2)
                page.mouse.down()
                yield name

    for folded in ("More settings", "Preparation"):
        if page.get_by_text(folded, exact=True).count():
            visitor.click(folded).page.wait_for_timeout(500)  # it slides open
    yield from sliders()
    for label, option in MENUS.items():
        if label not in moved and page.get_by_test_id("stSelectbox").get_by_role("combobox", name=label).count():
            visitor.pick(label, option)
            yield label
    for label in (label for label in SWITCHES if label not in moved):
        if label == "True labels":
            page.locator(".st-key-header").get_by_text("View", exact=True).click()
            visitor.settle()
        places = page.locator(".st-key-sidebar-body, [data-testid=stPopoverBody], .st-key-resolving")
        if (control := places.get_by_text(label, exact=True)).count():
            control.click()
            yield label


@pytest.mark.parametrize("name", PAGES)
def test_no_unfaded_result_differs_from_a_fresh_load(distant, line, address, name):
    page, settings = distant.open(PAGES[name]).page, []
    page.evaluate(WATCH)
    line.delay, link = LINE_DELAY, page.url
    for setting in gestures_on(distant, name):
        page.evaluate("startWatching()")
        page.wait_for_timeout(3000 * LINE_DELAY)
        page.mouse.up()
        watched = distant.settle().page.evaluate("stopWatching()")
        assert distant.link != link, f"{setting} did not move"
        link, settings = distant.link, [*settings, setting]
        fresh = fresh_load(address, link).panels
        html = page.evaluate(AS_PARSED, {panel: content["html"] for panel, content in fresh.items()})
        for look in (look for look in watched["seen"] if look["name"] not in OF_THE_WAY):
            panel = look["name"]
            assert look["html"] == html.get(panel), (setting, panel)
            assert look["sections"] in (None, fresh[panel]["widgets"]), (setting, panel)
            assert set(look["legend"]) <= set(watched["legends"][panel]), (setting, panel)
        assert watched["seen"]
    assert settings
