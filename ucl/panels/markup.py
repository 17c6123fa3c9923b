"""The one renderer: a panel's value as HTML, and as data for the scripts that draw its charts.

All text is escaped here, so a dataset's names stay text on every page.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from typing import Any, assert_never

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from ucl._formats.prose import formula_as_html, markdown_as_html
from ucl._formats.tables import as_text, to_csv, to_latex
from ucl.figures.for_browser import as_sketch, to_json, to_sections
from ucl.figures.style import DARK
from ucl.panels import values
from ucl.panels.choices import Changes
from ucl.panels.phrases import percent
from ucl.panels.picks import read_pick
from ucl.panels.values import Value

_MOST_ROWS_UNSCROLLED = 20
_LONGEST_UNBROKEN_CELL = 20
_MOST_SKETCHED_ROWS = 600


@dataclass
class Rendered:
    html: str = ""
    widgets: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each chart or widget by name, its data as sections of JSON, which can be sent one without the other."""
    handlers: dict[str, Callable[[Mapping[str, Any]], Changes | None]] = field(default_factory=dict)
    """What to do with an event of each chart, by its name, and of each button, by its label."""
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """How to make each file that the browser may ask for, by its name."""
    caption: str = ""
    """The settings, for a slide."""
    upload: str = ""
    """The name of the visitor's own file, if that is what the panel shows."""


def render(value: Value, name: str = "", file_prefix: str = "") -> Rendered:
    """`name` is that of the value's panel. `file_prefix` keeps its files' names apart from another panel's."""
    renderer = _Renderer(name, file_prefix)
    renderer.result.html = renderer.html_of(value)
    return renderer.result


def _element(tag: str, content: str = "", css: str = "", **attributes: object) -> str:
    """`content` is HTML already. Attributes that are empty are left out."""
    named = {"class": css.strip()} | {name.replace("_", "-"): given for name, given in attributes.items()}
    opening = " ".join([tag, *(f'{name}="{escape(str(given))}"' for name, given in named.items() if given != "")])
    return f"<{opening}>{content}</{tag}>"


def _text(tag: str, words: str, css: str = "", **attributes: object) -> str:
    return _element(tag, escape(words), css, **attributes)


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(_text(tag, words) for words in texts)


def _image(source: str, description: str = "", css: str = "") -> str:
    return f'<img class="{css}" src="{escape(source)}" alt="{escape(description)}">' if source else ""


@dataclass
class _Renderer:
    name: str
    file_prefix: str
    result: Rendered = field(default_factory=Rendered)
    caption: str = ""
    """What the saved files of the present values are of."""

    def html_of(self, value: Value) -> str:
        match value:
            case None:
                return ""
            case Sequence():
                return "".join(map(self.html_of, value))
            case values.Heading(title, detail, anchor):
                content = f"{escape(title)} {_text('span', detail)}"
                return _element("h2" if anchor else "h3", content, "ucl-heading", id=anchor)
            case values.Caption(text, link):
                after = f" · {_text('a', link[0], href=f'#{link[1]}')}" if link else ""
                return _element("p", escape(text) + after, "ucl-caption") if text else ""
            case values.Notice(text, kind):
                return _text("div", text, f"ucl-notice ucl-{kind}", role="alert" if kind == "error" else "status")
            case values.Bullets(items):
                return _element("ul", _each("li", items), "ucl-list") if items else ""
            case values.Details(summary, content):
                folded = _element("div", self.html_of(content), "ucl-stack")
                return _element("details", _text("summary", summary) + folded, "ucl-details")
            case values.Prose(markdown):
                return _element("div", markdown_as_html(markdown), "ucl-prose")
            case values.Code(text, language):
                code = _element("pre", highlight(text, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
                return _element("div", code + _text("button", "Copy", "ucl-button", data_copy="1"), "ucl-code")
            case values.Equation(title, parts):
                formula = _element("div", " ".join(map(formula_as_html, parts)))
                return _element("div", _text("p", title, "ucl-caption") + formula, "ucl-equation")
            case values.Stat():
                return self._stat(value)
            case values.Table():
                return self._table(value)
            case values.TableFiles(content, name, own):
                csv = values.Download("CSV", f"{name}.csv", partial(to_csv, content, self.caption))
                latex = values.Download("LaTeX", f"{name}.tex", own or partial(to_latex, content, True, self.caption))
                return self.html_of(values.Line([csv, latex]))
            case values.Captioned(caption, items):
                self.result.caption = self.result.caption or caption
                return replace(self, caption=caption).html_of(items)
            case values.Chart():
                return self._chart(value)
            case values.Sketch():
                return self._sketch(value)
            case values.SketchTable():
                return self._sketch_table(value)
            case values.Gallery(cards, kind):
                return _element("ul", "".join(map(self._card, cards)), f"ucl-gallery ucl-{kind}") if cards else ""
            case values.Example():
                return _example(value)
            case values.Picture(source, description, is_thumbnail):
                css = "ucl-thumbnail" if is_thumbnail else "ucl-picture"
                return _image(source, description, css) or _element("div", "", css)
            case values.Progress(share, label):
                bar = _element("progress", value=f"{min(share, 1):.3f}")
                return _element("label", escape(label) + bar, "ucl-progress")
            case values.Button(label, press, kind, is_disabled, key, anchor):
                self.result.handlers[label + key] = lambda _: press() if callable(press) else press
                disabled = "disabled" if is_disabled else ""
                css = f"ucl-button ucl-{kind}"
                return _text("button", label, css, data_press=label + key, data_anchor=anchor, disabled=disabled)
            case values.Download(label, file_name, make, kind):
                return _text("button", label, f"ucl-button ucl-{kind}", data_file=self._offer(file_name, make))
            case values.Widget(kind, data):
                return self._widget(kind, kind, {"about": to_json(dict(data))})
            case values.Line(items):
                return _element("div", self.html_of(items), "ucl-line")
            case values.Row(cells, weights, narrowest):
                styles = [f"flex-grow:{weight}" for weight in weights or [1] * len(cells)]
                content = "".join(map(self._cell, cells, styles))
                return _element("div", content, "ucl-row", style=f"--narrowest:{narrowest}px")
            case values.Grid(cells, most_in_a_line, narrowest):
                style = f"--most:{most_in_a_line};--narrowest:{narrowest}px"
                return _element("div", "".join(map(self._cell, cells)), "ucl-grid", style=style)
        assert_never(value)

    def _offer(self, file_name: str, make: Callable[[], bytes]) -> str:
        """Return the name by which the browser asks for the file."""
        self.result.files[self.file_prefix + file_name] = make
        return self.file_prefix + file_name

    def _cell(self, value: Value, style: str = "") -> str:
        return _element("div", self.html_of(value), "ucl-cell", style=style)

    def _stat(self, stat: values.Stat) -> str:
        number = stat.value if isinstance(stat.value, str) else percent(stat.value)
        content = _text("div", stat.label) + _text("strong", number) + _text("small", stat.detail)
        css = "ucl-stat ucl-provisional" if stat.is_provisional else "ucl-stat"
        return _element("div", content, css, data_stat=stat.name or self.name)

    def _chart(self, chart: values.Chart) -> str:
        name = chart.name or self.name
        self.result.handlers[name] = lambda event: chart.on_pick(read_pick(event))
        csv = self._offer(f"{name}-chart.csv", partial(to_csv, chart.table, self.caption)) if chart.table else ""
        about = {"height": chart.height, "label": chart.label or chart.reading, "csv": csv, "dark": DARK}
        meta = chart.figure["layout"].get("meta", {})
        about |= {"isMap": meta.get("map", False), "isSmall": meta.get("small", False), "caption": self.caption}
        holder = self._widget("chart", name, to_sections(chart.figure) | {"about": to_json(about)})
        return holder + self.html_of(values.Caption(chart.reading))

    def _sketch(self, sketch: values.Sketch) -> str:
        about = to_json({"label": sketch.label, "dark": DARK})
        return self._widget(
            "sketch",
            sketch.name or self.name,
            to_sections(as_sketch(sketch.figure, _MOST_SKETCHED_ROWS)) | {"about": about},
        )

    def _sketch_table(self, table: values.SketchTable) -> str:
        def marked(column: int) -> str:
            return "ucl-opened" if column == table.marked_column else ""

        def cell(column: int, each: values.SketchCell) -> str:
            style = f"--tint:var(--ucl-{'gain' if each.tint > 0 else 'loss'});--strength:{abs(each.tint):.0%}"
            content = self._sketch(each.sketch) + _text("span", each.words, style=style)
            return _element("td", self._pressable(content, each.press), marked(column))

        headings = (_text("th", title, marked(column), scope="col") for column, title in enumerate(table.headings))
        rows = (
            _element("tr", _text("th", title, scope="row") + "".join(map(cell, range(len(cells)), cells)))
            for title, cells in table.rows.items()
        )
        head = _element("thead", _element("tr", _element("td") + "".join(headings)))
        content = _element("table", head + _element("tbody", "".join(rows)), style=f"--columns:{len(table.headings)}")
        return _element("div", content, "ucl-sketches")

    def _card(self, card: values.Card) -> str:
        first, *others = card.lines
        look = _image(card.picture) or _text("q", card.words)
        content = look + _text("b", first) + _each("span", others) + _image(card.members, css="ucl-members")
        return _element("li", content if card.press is None else self._pressable(content, card.press))

    def _pressable(self, content: str, changes: Changes) -> str:
        """The button is named by what it changes, so a click can't end on one that has come to mean something else."""
        target = " ".join(f"{name}={value}" for name, value in changes.items() if value is not None)
        self.result.handlers[target] = lambda _: changes
        return _element("button", content, data_press=target)

    def _widget(self, kind: str, name: str, sections: dict[str, str]) -> str:
        self.result.widgets[name] = sections
        return _element("div", data_widget=name, data_kind=kind)

    def _table(self, table: values.Table) -> str:
        headings, cells = as_text(table.content, percent=True)
        head = "".join(_text("th", heading, scope="col") for heading in headings)
        ends = [_element("td", self.html_of(button), "ucl-short") for button in table.buttons] or [""] * len(cells)
        rows = (
            _element("tr", "".join(map(_table_cell, row)) + end, "ucl-marked" if position == table.marked else "")
            for position, (row, end) in enumerate(zip(cells, ends, strict=True))
        )
        head = _element("thead", _element("tr", head + (_element("td") if table.buttons else "")))
        css = f"ucl-table {'ucl-long' if len(cells) > _MOST_ROWS_UNSCROLLED else ''}"
        return _element("div", _element("table", head + _element("tbody", "".join(rows))), css, tabindex=0)


def _table_cell(words: str) -> str:
    return _text("td", words, "ucl-short" if len(words) < _LONGEST_UNBROKEN_CELL else "")


def _example(example: values.Example) -> str:
    chips = (_text("mark" if at == example.chosen else "span", name) for at, name in enumerate(example.candidates))
    words = _element("p", f"{escape(example.opening)} {''.join(chips)}") + _text("p", example.sentence)
    return _element("div", _image(example.picture, "The example") + _element("div", words), "ucl-example")
