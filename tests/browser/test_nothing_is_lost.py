"""Two tabs on two servers, which are killed and run out of disk. Whatever a page confirmed is stored afterwards."""

import os
import random
import sys
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor
from tests.browser.test_review import NAMES, TABLE, item
from tests.dashboard.server import free_port, serve
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.workspace import Workspace

SEED = 20
STEPS = {"check": 22, "undo": 6, "pin": 4, "upload": 2, "kill": 2, "fill_disk": 3}


def file_number(number):
    """Its rows differ from those of every other number, so no checks carry over."""
    return f"batch{number}.csv", TABLE.assign(x0=TABLE["x0"] + number).to_csv(index=False).encode()


class Confirmed:
    def __init__(self):
        self.checks, self.pins, self.files, self.n_refused = {}, set(), set(), 0


class Seat:
    """One tab on a server of its own. Each step notes what the page said was stored, and only that."""

    def __init__(self, page, stack, confirmed, chance):
        self.stack, self.confirmed, self.chance, self.port = stack, confirmed, chance, free_port()
        self.visitor, self.file = Visitor(page, self.start()), "batch0.csv"
        self.status = page.locator(".ucl-review > [role=status]")

    def start(self):
        address, self.server = self.stack.enter_context(serve(port=self.port))
        return address

    def decide(self, key, meanwhile=lambda: None):
        before = item(self.visitor)
        self.visitor.page.keyboard.press(key)
        meanwhile()
        expect(self.status).not_to_contain_text("Saving…")
        said = self.status.inner_text()
        title, _, outcome = said.partition(" is ")
        if said.endswith("Saved."):
            name = next((name for name in NAMES if f"“{name}”" in outcome), None)
            self.confirmed.checks[self.file, int(title.removeprefix("bird-"))] = name
        elif "was not saved" in said:
            self.confirmed.n_refused += 1
            self.visitor.page.get_by_role("alert").get_by_role("button", name="Close").click()
        else:
            assert key == "ArrowLeft" and item(self.visitor) == before, said

    def check(self):
        self.decide(self.chance.choice("123"))

    def undo(self):
        self.check()
        self.decide("ArrowLeft")

    def pin(self):
        method = self.chance.choice(["UCL", "Jury"])
        page = self.visitor.click(method).page
        page.get_by_role("button", name="Pin", exact=True).click()
        if "The run was not pinned" in self.visitor.settle().text:
            self.confirmed.n_refused += 1
        else:
            expect(page.get_by_text("Pinned. Compare").last).to_be_attached()
            self.confirmed.pins.add((self.file, method.lower()))

    def upload(self):
        name, content = file_number(len(self.confirmed.files))
        if f"{name} was not stored" in self.visitor.go("Your data", "Data").upload(name, content).text:
            self.confirmed.n_refused += 1
            assert "are kept" not in self.visitor.text
        else:
            assert f"{name}: 120 rows" in self.visitor.text
            self.confirmed.files.add(name)
            self.file = name
        self.visitor.go("Your data", "Results")

    def kill(self):
        """Kill the server with a key on its way. The page repeats that key to the next server."""

        def restart():
            self.server.kill()
            self.server.wait()
            self.start()

        self.decide(self.chance.choice("123"), meanwhile=restart)
        expect(self.visitor.page.get_by_text("connection to the server is")).to_be_hidden()
        self.visitor.settle()

    def fill_disk(self, step):
        server, n_refused = psutil.Process(self.server.pid), self.confirmed.n_refused
        usual = server.rlimit(psutil.RLIMIT_FSIZE)
        server.rlimit(psutil.RLIMIT_FSIZE, (100, usual[1]))
        getattr(self, step)()
        server.rlimit(psutil.RLIMIT_FSIZE, usual)
        assert self.confirmed.n_refused == n_refused + 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the size of a running process's files")
def test_every_action_that_a_page_confirmed_is_stored(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("UCL_STATE_DIR", str(tmp_path))
    chance, confirmed = random.Random(int(os.environ.get("UCL_TEST_SEED", SEED))), Confirmed()
    steps = [step for step, count in STEPS.items() for _ in range(count)]
    chance.shuffle(steps)
    on_a_full_disk = iter(["upload", "check", "pin"])
    with ExitStack() as stack, browser.new_context(viewport={"width": 1366, "height": 768}) as profile:
        seats = [Seat(profile.new_page(), stack, confirmed, chance) for _ in range(2)]
        seats[0].visitor.open("data?dataset=iris").upload(*file_number(0)).go("Your data", "Results")
        seats[1].visitor.open("results?dataset=upload")
        confirmed.files.add("batch0.csv")
        for step in steps:
            getattr(chance.choice(seats), step)(*[next(on_a_full_disk)] if step == "fill_disk" else [])
        secret = next(cookie["value"] for cookie in profile.cookies() if cookie["name"] == "ucl_visitor")

    contents = Workspace(Folder(secret)).contents
    uploads = contents.uploads.values()
    stored = {(each.name, row): name for each in uploads for row, (name, _) in contents.checks_of(each).items()}
    assert stored == {place: name for place, name in confirmed.checks.items() if name} and len(stored) > 12
    assert {each.name: each.content() for each in uploads} == dict(map(file_number, range(len(confirmed.files))))
    assert {(pin.upload.name, pin.settings.method) for pin in contents.pins} == confirmed.pins
