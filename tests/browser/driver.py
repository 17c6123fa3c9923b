"""A real browser, for the tests, the benchmarks and the README's pictures."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect, sync_playwright

_BUSY = """(waitForJobs) => !document.querySelector('[data-arrangement=current]')
  || !!document.querySelector('.ucl-chart:not([data-draws]), [data-testid=stSkeleton]')
  || [...document.querySelectorAll('.ucl-panel')].some(({ dataset }) => dataset.behind.includes('everything'))
  || document.querySelector('[data-testid=stApp]').dataset.testScriptState !== 'notRunning'
  || (waitForJobs && !!document.querySelector(`.ucl-panel[aria-busy=true], .ucl-provisional, .ucl-undrawn,
    .ucl-panel:not([data-behind=""], [data-behind="a slow fit"], [data-panel=slider-curves])`))"""
_SETTLED = f"""(wait) => {{
  wait.quiet = ({_BUSY})(wait.jobs) ? 0 : wait.quiet + 1;
  return wait.quiet > 5 || !!document.querySelector('[data-testid=stException]');
}}"""
_PLAIN = "(key, value) => ArrayBuffer.isView(value) ? [...value] : value"
expect.set_options(timeout=45_000)


@contextmanager
def launch(chromium=None):
    chromium = chromium or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-gpu"]
        )


def new_tab(browser, **options):
    """Return a tab in a browser profile of its own."""
    return browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | options)


class Visitor:
    """Drives one tab. It collects console errors and requests that leave the server."""

    def __init__(self, page, address):
        self.address, self.problems, self.page = address, [], page
        self._listeners = {"console": self._note_console, "request": self._note_request}
        page.set_default_timeout(45_000)
        for event, listener in self._listeners.items():
            page.on(event, listener)

    def vacate(self):
        """Return the tab as a new visitor would find it, apart from its cache."""
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        self.page.mouse.up()
        self.page.goto("about:blank")
        self.page.context.clear_cookies()
        self.page.context.new_cdp_session(self.page).send("Page.resetNavigationHistory")
        return self.page

    def _note_console(self, message):
        # On a deep link Streamlit finds its root by trying the page's own path first, and gets a 404.
        is_probe = message.location["url"].endswith(("/_stcore/health", "/_stcore/host-config"))
        if message.type == "error" and not is_probe:
            self.problems.append(f"{message.text} ({message.location['url']})")

    def _note_request(self, request):
        if not request.url.startswith((self.address, "blob:", "data:")):
            self.problems.append(f"request to {request.url}")

    def open(self, path="", jobs=True):
        self.page.goto(f"{self.address}/{path}")
        return self.settle(jobs)

    def settle(self, jobs=True):
        """Wait until the page, and with `jobs` its background work, has been still for a moment."""
        try:
            self.page.wait_for_function(_SETTLED, arg={"jobs": jobs, "quiet": 0}, polling=80, timeout=120_000)
        except BrowserTimeout:
            raise AssertionError(f"the page never settled: {self.text}") from None
        errors = self.page.get_by_test_id("stException").all_inner_texts()
        assert not errors, errors[0]
        return self

    def go(self, group, title, jobs=True):
        self.page.get_by_test_id("stTopNavSection").filter(has_text=group).click()
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        expect(self.page.locator(".ucl-title")).to_contain_text(title)
        return self.settle(jobs)

    def click(self, text, jobs=True):
        self.page.get_by_text(text, exact=True).locator("visible=true").last.click()
        return self.settle(jobs)

    def within(self, menu, *texts):
        """Open a menu of the page, click these of its controls, and close it."""
        self.click(menu, jobs=False)
        for text in texts:
            self.click(text)
        return self.close_menus()

    def close_menus(self):
        self.page.keyboard.press("Escape")
        expect(self.page.get_by_test_id("stPopoverBody")).to_have_count(0)
        return self.settle()

    def menu_of(self, panel):
        """Open the menu of a panel, which is given by a locator or by its name."""
        panel = self.page.locator(f"[data-panel={panel}]") if isinstance(panel, str) else panel
        menu = panel.locator("xpath=following-sibling::*[contains(@class, 'ucl-menu')]")
        menu.get_by_label("Panel menu").click()
        return menu

    def file_button(self, chart, kind):
        menu = self.menu_of(self.page.locator(".ucl-panel").filter(has=self.plot(chart)))
        return menu.locator(f'[data-files-of="{chart}"]').get_by_label(f"Download as {kind}")

    def pick(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()

    def choose(self, label, option, jobs=True):
        self.pick(label, option)
        return self.settle(jobs)

    def slider(self, name, place="sidebar"):
        holder = {"sidebar": ".st-key-sidebar-body", "dock": ".ucl-dock"}.get(place, f".st-key-{place}-{name}")
        return self.page.locator(f'{holder} [data-slider="{name}"] input')

    def value(self, name, place="sidebar"):
        return float(self.slider(name, place).get_attribute("aria-valuetext"))

    def along(self, name, share, place="sidebar"):
        """The pixel at a share of a slider's track."""
        box = self.slider(name, place).bounding_box()
        return box["x"] + 7 + share * (box["width"] - 14), box["y"] + box["height"] / 2

    def grab(self, name, share, place="sidebar"):
        """Drag a slider to a share of its track, and keep holding it."""
        now = self.slider(name, place).evaluate("(input) => (input.value - input.min) / (input.max - input.min)")
        self.page.mouse.move(*self.along(name, now, place))
        self.page.mouse.down()
        self.page.mouse.move(*self.along(name, share, place), steps=3)

    def slide(self, name, share, place="sidebar", jobs=True):
        self.grab(name, share, place)
        self.page.mouse.up()
        return self.settle(jobs)

    def upload(self, name, content):
        self.page.locator("input[type=file]").first.set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )
        self.page.wait_for_timeout(500)
        return self.settle()

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        return Path(download.value.path()).read_bytes()

    def plot(self, name):
        return self.page.locator(f'[data-chart="{name}"] .js-plotly-plot')

    def legend(self, name):
        return self.page.locator(f'[data-chart="{name}"] .ucl-legend').locator("span, small").all_text_contents()

    def painting(self, name):
        return self.page.locator(f'[data-chart="{name}"] canvas').first.evaluate("(map) => map.toDataURL()")

    def figure(self, name, part="data"):
        return self.plot(name).evaluate(f"(plot) => JSON.parse(JSON.stringify(plot.{part}, {_PLAIN}))")

    def pixel(self, name, x, y):
        """Where a chart's point is on the screen."""
        self.plot(name).scroll_into_view_if_needed()
        script = """(plot, [x, y]) => { const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
          return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)]; }"""
        return self.plot(name).evaluate(script, [x, y])

    def click_chart(self, name, x, y, jobs=True):
        self.page.mouse.move(*self.pixel(name, x, y), steps=2)
        self.page.wait_for_timeout(150)
        self.page.mouse.click(*self.pixel(name, x, y))
        return self.settle(jobs)

    def stat(self, name):
        return self.page.locator(f'[data-stat="{name}"] strong').inner_text()

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def link(self):
        """The address without its server, as `open` takes it."""
        return self.page.evaluate("location.href").removeprefix(f"{self.address}/")

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))
