"""What all the site's pages share: their addresses, the menu above them, and the glossary and credits beneath."""

from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from ucl.datasets.catalog import CATALOG
from ucl.panels import standalone
from ucl.panels.values import Caption, Details, Prose
from ucl.paths import ASSETS

INDEX = "index"
TITLE = "Learning from candidate labels"
_MENU = {
    "Story": (INDEX, ""),
    "Lessons": (INDEX, "#lessons"),
    **{title: (title.lower(), "") for title in ("Overview", "Playground", "Sensitivity", "Ablation")},
    "Homework": (INDEX, "#homework"),
}


def address_of(name: str) -> str:
    return f"./{quote(name)}.html"


def link(name: str, words: str, anchor: str = "", css: str = "ucl-button") -> str:
    return f'<a class="{css}" href="{address_of(name)}{anchor}">{escape(words)}</a>'


def credits_for(datasets: Iterable[str]) -> str:
    entries = [CATALOG[name] for name in datasets]
    return standalone.fixed(Details("The data", [Caption(f"{entry.title}: {entry.about}") for entry in entries]))


def framed(title: str, body: str, prepared: str, script: str) -> str:
    """`prepared` is the element with all the page's states, and `script` the module that starts it."""
    menu = "".join(link(name, words, anchor, "") for words, (name, anchor) in _MENU.items())
    glossary = standalone.fixed(Details("Glossary", Prose((ASSETS / "glossary.md").read_text(encoding="utf-8"))))
    scripts = (
        f'<script src="{standalone.PLOTLY}"></script><script src="{standalone.VIEWER}" data-entry="{script}"></script>'
    )
    whole = f'<nav class="ucl-site-menu" aria-label="The course">{menu}</nav>{body}{glossary}'
    return standalone.page(f"{title} · {TITLE}", whole, prepared + scripts)
