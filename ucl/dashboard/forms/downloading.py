"""Offering to download a built-in dataset."""

from ucl.dashboard.widgets import page
from ucl.datasets.catalog import CATALOG
from ucl.panels.own_data.dataset import download
from ucl.panels.values import Caption, Heading, Notice


def offer(name: str) -> None:
    entry = CATALOG[name]
    # The page is laid out again once the files are there, whether they were downloaded or copied.
    page.read(lambda view: view.watch(lambda: len(entry.missing)))
    page.write([Heading(f"{entry.title} is not on this machine yet"), Notice(entry.about)])
    page.show(download, name)
    page.write([Caption(f"Offline? {remote.manual_steps}") for remote in entry.missing])
