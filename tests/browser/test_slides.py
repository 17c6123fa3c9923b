import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.panels.test_every_panel import OWN

POSITIVE = (0x00, 0x72, 0xB2)
# The slide is laid out on the page for a moment, and this notes its words then.
WATCH = """() => new MutationObserver(() => {
  const slide = document.querySelector('.ucl-slide');
  if (slide) window.slideWords = slide.textContent;
}).observe(document.body, { childList: true, subtree: true })"""


def button_of(visitor, panel):
    return visitor.menu_of(panel).get_by_label("Save as a slide")


def test_a_maps_slide_has_its_points_title_legend_settings_and_link(visitor):
    page = visitor.open("partitions?v=2&dataset=moons&folds=2&tau_high=0.8").page
    page.evaluate(WATCH)
    before = visitor.painting("partitions")
    slide = Image.open(io.BytesIO(visitor.download(button_of(visitor, "partitions")))).convert("RGB")
    assert slide.size == (1920, 1080)
    assert (np.abs(np.asarray(slide) - np.array(POSITIVE)).max(axis=2) < 40).mean() > 0.002
    words = page.evaluate("slideWords")
    assert all(part in words for part in ("Partitions", "τh = 0.8", "Moons", page.url, *visitor.legend("partitions")))
    assert "ρ =" not in words and visitor.painting("partitions") == before
    expect(page.locator(".ucl-slide")).to_have_count(0)


def test_a_picture_of_an_upload_says_so_before_it_is_saved(visitor):
    page = visitor.open("data?v=2&folds=2").upload("<b>mine<b>.csv", OWN).go("Pipeline", "Partitions").page
    saved = []
    page.once("download", lambda download: saved.append(download))
    button_of(visitor, "partitions").click()
    expect(page.get_by_role("dialog")).to_contain_text("your file <b>mine<b>.csv, and may show its rows")
    page.get_by_role("button", name="Cancel").click()
    visitor.file_button("partitions", "SVG").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert not saved and visitor.download(page.get_by_role("button", name="Save it")).startswith(b"<svg")
    button_of(visitor, "partitions").click()
    assert Image.open(io.BytesIO(visitor.download(page.get_by_role("button", name="Save it")))).size == (1920, 1080)
