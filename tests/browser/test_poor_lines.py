"""Nothing on screen is stale or lost, however slow or broken the connection."""

from playwright.sync_api import expect

QUICK = "v=2&folds=2&train_size=150"


def test_every_move_and_key_press_survives_the_lag(distant, line, new_visitor):
    distant.open(f"partitions?{QUICK}")
    line.delay, wanted = 0.3, {}
    for name, share in {"n_neighbors": 0.4, "beta": 0.7, "sigma": 0.6, "tau_low": 0.3}.items():
        distant.grab(name, share)
        distant.page.mouse.up()
        wanted[name] = distant.value(name)
        distant.page.wait_for_timeout(700)
    for _ in range(10):
        distant.slider("n_neighbors").press("ArrowRight", delay=40)
    wanted["n_neighbors"] += 10
    for _ in range(5):
        distant.page.get_by_role("slider", name="τh cut").press("ArrowRight", delay=40)
    wanted["tau_high"] = 0.65
    distant.page.get_by_role("button", name="Pin").click()
    distant.settle()
    assert {name: distant.value(name) for name in wanted} == wanted
    assert {name: float(distant.query[name.replace("n_neighbors", "k")]) for name in wanted} == wanted
    fresh = new_visitor().open(distant.link)
    assert fresh.figure("partitions") == distant.figure("partitions")
    line.delay = 0
    assert f"k = {wanted['n_neighbors']:g}" in distant.go("Your data", "Results").click("Pinned runs").text


def test_a_late_script_still_draws_the_newest_figure(visitor):
    held = []
    visitor.page.route("**/plotly.min.js", lambda route: held.append(route))
    visitor.page.goto(f"{visitor.address}/accuracy?v=2&dataset=glass&seed=31", wait_until="commit")
    expect(visitor.page.get_by_text("averaged over 10 tests")).to_have_count(2)
    held[0].continue_()
    assert len(visitor.settle().figure("folds")[0]["x"]) == 10
    assert sum(map(sum, visitor.figure("confusion")[0]["customdata"])) == 214
    visitor.page.close()


def test_a_lost_connection_is_announced_and_a_move_made_meanwhile_arrives(distant, line):
    before, banner = distant.open(f"?{QUICK}").stat("held-out"), distant.page.get_by_text("connection to the server is")
    line.cut()
    expect(banner).to_be_visible()
    distant.slider("rho").press("Home")
    line.is_cut = False
    expect(banner).to_be_hidden()
    assert distant.settle().query["rho"] == "0.02"
    assert distant.stat("held-out") != before
    distant.page.goto("about:blank")
    distant.problems.clear()  # the refused connections


def test_no_decision_of_a_review_waits_or_is_lost(distant, line):
    page, rows = distant.open("results?v=2&dataset=glass").page, set()
    line.delay = 0.3
    for press in range(9):
        if press == 5:
            line.cut()
        rows.add(page.locator(".ucl-review").get_attribute("data-row"))
        page.keyboard.press("Enter")
    expect(page.get_by_text("Saving…")).to_be_visible()
    line.is_cut = False
    expect(page.locator('[data-stat="checked"] strong')).to_have_text("9")
    assert len(rows) == 9
    distant.settle().page.keyboard.press("Enter")
    page.get_by_role("button", name="Download the labels").click()
    page.get_by_role("tab", name="Pinned runs").click()
    expect(page.get_by_text("You left before it was ready")).to_be_visible()
    distant.problems.clear()
