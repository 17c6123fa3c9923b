"""The addresses that people have bookmarked and sent."""

from playwright.sync_api import expect

from ucl.dashboard.page_list import HOME, PAGES

TITLES = {
    "": "Overview",
    "data": "Data",
    "lessons": "Lessons",
    "results": "Results",
    "propagation": "Propagation",
    "partitions": "Partitions",
    "prototypes": "Prototypes",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "ablation": "Ablation",
    "compare": "Compare",
    "suggest": "Sensitivity",
    "lift": "LIFT",
}


def test_every_address_opens_its_page_with_the_links_settings(visitor):
    for address, title in TITLES.items():
        visitor.open(f"{address}?v=1&dataset=iris&k=7&folds=2", jobs=False)
        expect(visitor.page.locator(".ucl-title")).to_contain_text(title)
        assert visitor.query["k"] == "7"
        if PAGES[address if address in PAGES else HOME].sliders:
            expect(visitor.page.get_by_role("slider", name="k · neighbours")).to_have_value("7")
        assert "Page not found" not in visitor.page.content()


def test_a_link_shows_the_numbers_that_it_did(visitor):
    visitor.open("?v=1&dataset=zoo&r=2&k=5&folds=4")
    assert (visitor.stat("disambiguation"), visitor.stat("uncertain")) == ("95.0%", "3.6%")
    assert "Glass · 214 rows" in visitor.open("?k=5&folds=2").text
    assert "Moons (2-D) · 360 rows" in visitor.open("?v=1&dataset=moons&folds=2").text
