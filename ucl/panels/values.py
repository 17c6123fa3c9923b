"""The values that a panel can return. All their text is plain text, except for `Prose` and `Equation`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import pandas as pd

from ucl._formats.tables import Columns
from ucl.figures.style import Figure
from ucl.panels.choices import Changes
from ucl.panels.picks import Pick, select


@dataclass(frozen=True)
class Heading:
    title: str
    detail: str = ""
    anchor: str = ""
    """A heading with an anchor opens a section that links can lead to."""


@dataclass(frozen=True)
class Caption:
    text: str
    link: tuple[str, str] | None = None
    """Words to follow the text, and the anchor that they lead to."""


@dataclass(frozen=True)
class Notice:
    text: str
    kind: Literal["info", "warning", "error", "verdict"] = "info"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Details:
    """A value that is folded away until it is asked for."""

    summary: str
    content: "Value"


@dataclass(frozen=True)
class Prose:
    """Markdown, for the texts of lessons. A dataset's own words never go into it."""

    markdown: str


@dataclass(frozen=True)
class Code:
    text: str
    language: Literal["python", "shell", "text"] = "python"


@dataclass(frozen=True)
class Equation:
    title: str
    parts: Sequence[str]
    """LaTeX. A narrow screen breaks the line between two parts."""


@dataclass(frozen=True)
class Stat:
    label: str
    value: float | str
    """A float is a share, and is shown as a percentage."""
    detail: str = ""
    _: KW_ONLY
    name: str = ""
    """By default, that of its panel."""
    is_provisional: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    content: Columns | pd.DataFrame
    _: KW_ONLY
    marked: int | None = None
    """A row to highlight."""
    buttons: Sequence["Button | None"] = ()
    """One for each row, at its end."""


@dataclass(frozen=True, eq=False)
class TableFiles:
    """The buttons that save a table as CSV and as LaTeX."""

    content: Columns | pd.DataFrame
    name: str
    latex: Callable[[], bytes] | None = None
    """Makes the LaTeX, if a paper arranges the table otherwise than the page does."""


@dataclass(frozen=True)
class Captioned:
    """Values whose saved files carry a caption, since they leave the page that says what they are of."""

    caption: str
    items: Sequence["Value"]


@dataclass(frozen=True, eq=False)
class Chart:
    figure: Figure
    reading: str
    """The sentence on how to read it, which stands beneath it."""
    _: KW_ONLY
    name: str = ""
    """By default, that of its panel. Its zoom lasts while the name stays, and its saved files are called so."""
    label: str = ""
    """The fuller account that its panel's menu gives and a screen reader says; by default, `reading`."""
    height: int | str | None = None
    """In pixels, or as a length of CSS; by default, the height that the page gives its panel."""
    table: Columns | None = None
    """What its CSV button saves, if not its points."""
    on_pick: Callable[[Pick], Changes] = select

    def without_caption(self) -> "Chart":
        """Return a copy whose reading is only in its panel's menu."""
        return replace(self, reading="", label=self.label or self.reading)


SQUARE = "100cqw"
"""The height of a chart that is as high as it is wide."""


@dataclass(frozen=True, eq=False)
class Sketch:
    """A small map that can't be hovered over or zoomed, and so costs the browser little."""

    figure: Figure
    label: str
    name: str = ""


class SketchCell(NamedTuple):
    sketch: Sketch
    words: str
    tint: float
    """From −1, for a large loss, to 1 for a large gain."""
    press: Changes


@dataclass(frozen=True, eq=False)
class SketchTable:
    headings: Sequence[str]
    rows: Mapping[str, Sequence[SketchCell]]
    marked_column: int


class Card(NamedTuple):
    """A row or a prototype, as a gallery shows it."""

    picture: str
    words: str
    lines: Sequence[str]
    press: Changes | None = None
    members: str = ""
    """A picture of the rows that it stands for, side by side."""


@dataclass(frozen=True)
class Gallery:
    cards: Sequence[Card]
    kind: Literal["small", "large", "clusters"] = "small"


@dataclass(frozen=True)
class Example:
    """One row with its candidates, of which the chosen one is marked."""

    picture: str
    opening: str
    candidates: Sequence[str]
    chosen: int
    sentence: str


@dataclass(frozen=True)
class Picture:
    source: str
    """A data URI."""
    description: str = ""
    is_thumbnail: bool = False


@dataclass(frozen=True)
class Progress:
    share: float
    label: str


@dataclass(frozen=True)
class Button:
    label: str
    press: Changes | Callable[[], Changes | None]
    """What a press changes among the visitor's choices; or a function that acts on a job, and may return changes."""
    kind: Literal["primary", "secondary", "tertiary"] = "secondary"
    is_disabled: bool = False
    key: str = ""
    """It tells apart two buttons of one panel that have the same label."""
    anchor: str = ""
    """That of a heading to scroll to, once the page has it."""


@dataclass(frozen=True)
class Download:
    label: str
    file_name: str
    make: Callable[[], bytes]
    """Called at the click."""
    kind: Literal["secondary", "tertiary"] = "tertiary"


@dataclass(frozen=True)
class Widget:
    """Something that a script in assets/web draws from JSON data, such as the Playground's boards."""

    kind: str
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Line:
    """Items side by side, each as wide as it needs, such as a sentence and its button."""

    items: Sequence["Value"]


@dataclass(frozen=True)
class Row:
    """Cells side by side, which wrap on a narrow screen."""

    cells: Sequence["Value"]
    weights: Sequence[int] = ()
    """The cells' relative widths; by default, they are equal."""
    narrowest: int = 270
    """The width in pixels under which a cell takes a line of its own."""


@dataclass(frozen=True)
class Grid:
    """Cells of equal width, in as many lines as they need."""

    cells: Sequence["Value"]
    most_in_a_line: int
    narrowest: int = 190

    @classmethod
    def of(cls, cells: Sequence["Value"], count: int, most_in_a_line: int) -> "Grid":
        """Return a grid with room for `count` cells in lines of equal length, of which `cells` are the first."""
        n_lines = math.ceil(count / most_in_a_line) or 1
        return cls(cells, max(math.ceil(count / n_lines), 2))


Value: TypeAlias = (
    "Heading | Caption | Notice | Bullets | Details | Prose | Code | Equation | Stat | Table | Chart | Gallery"
    " | Sketch | SketchTable | Example | Picture | Progress | Button | Download | Widget | Line | Row | Grid"
    " | TableFiles | Captioned | Sequence[Value] | None"
)
"""A sequence stands for its values one beneath the other, and None for nothing."""


def table_to_keep(
    content: Columns | pd.DataFrame, name: str, marked: int | None = None, buttons: Sequence[Button | None] = ()
) -> Value:
    return [Table(content, marked=marked, buttons=buttons), TableFiles(content, name)]
