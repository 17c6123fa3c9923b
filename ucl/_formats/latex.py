"""Tables as LaTeX for a two-column paper. Any text compiles, with no package but booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_COLUMN_POINTS = 219
"""The narrowest column among the usual conference styles."""
_USUAL_GAP, _TIGHT_GAP = 12, 4
_LARGEST_BODY_SIZE = 11
# What a size of type multiplies widths in ems by. Computer Modern, the widest usual font, is wider in its small sizes.
_POINTS_AN_EM = {r"\footnotesize": 8.6, r"\scriptsize": 8.1, r"\fontsize{6}{7}\selectfont": 7.5, r"\tiny": 7.0}
_BY_WIDTH = {
    0.28: "il.,:;!'|[]",
    0.39: " -fjrstI()",
    0.45: "cez",
    0.5: "0123456789ago",
    0.78: "±−+<>=&w",
    1.03: "mMW%…—",
}
_EMS = {character: width for width, characters in _BY_WIDTH.items() for character in characters}
_LONGEST_UNBROKEN = 12
_LONGEST_HEADING_LINE, _LONGEST_NAME_LINE = 18, 20
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


class Bold(str):
    """A cell of a wide table that is set in bold."""


class Block(NamedTuple):
    """A part of a wide table, under its own headings."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    last_row: Sequence[str] = ()


def wide_tabular(blocks: Sequence[Block], note: str) -> str:
    """Return a table in footnote size that spans its line, whether that is one column or both."""
    n_columns = max(len(block.headings) for block in blocks)

    def line(cells: Sequence[str], longest: int = _LONGEST_NAME_LINE) -> str:
        return " & ".join([_wide_cell(cell, longest) for cell in cells] + [""] * (n_columns - len(cells))) + r" \\"

    lines: list[str] = []
    for headings, rows, last_row in blocks:
        lines += [
            r"\midrule" if lines else r"\toprule",
            line(headings, _LONGEST_UNBROKEN + 3),
            r"\midrule",
            *map(line, rows),
        ]
        lines += [r"\addlinespace", line(last_row)] if last_row else []
    opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{'l' * n_columns}@{{}}}}"
    start = r"\begin{minipage}{\linewidth}\footnotesize\raggedright\setlength{\tabcolsep}{2pt}%"
    ending = [r"\bottomrule", r"\end{tabular*}\par\smallskip", _breakable(note), r"\end{minipage}", ""]
    advice = ["% This table may be too wide for one column. If so, put it in a table*."] if n_columns > 4 else []
    return "\n".join([*advice, start, opening, *lines, *ending])


def _wide_cell(cell: str, longest: int) -> str:
    text = _stack(textwrap.wrap(cell, longest), "[l]").replace(r" $\pm$ ", r"$\pm$")
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text


def tabular(headings: Sequence[str], rows: Sequence[Sequence[str]], are_texts: Sequence[bool], note: str) -> str:
    """Return a table that fits one column. A narrow one keeps its natural width. A wide one wraps, in small type."""
    columns = [[row[at] for row in rows] for at in range(len(headings))]
    stacked = [textwrap.wrap(heading, _LONGEST_HEADING_LINE, break_long_words=False) for heading in headings]
    ems = sum(_widest([*lines, *cells]) for lines, cells in zip(stacked, columns, strict=True))
    if _LARGEST_BODY_SIZE * ems + _USUAL_GAP * len(headings) <= _COLUMN_POINTS:
        alignment = "".join("l" if is_text else "r" for is_text in are_texts)
        lines = [list(map(_stack, stacked)), *([escape_latex(cell) for cell in row] for row in rows)]
        return _environment(alignment, lines, note, r"p{0.9\linewidth}")
    size, shares = _shares_of_the_line(headings, columns)
    alignment = "".join(rf"p{{{share:.3f}\linewidth}}" for share in shares)
    lines = [list(map(_breakable, row)) for row in (headings, *rows)]
    opening = [
        rf"{{{size}\setlength{{\tabcolsep}}{{{_TIGHT_GAP / 2:g}pt}}%",
        r"\renewcommand{\sloppy}{\rightskip=0pt plus 1fil\relax}% Every p cell starts with \sloppy, so all are ragged.",
    ]
    table = _environment(f"@{{}}{alignment}@{{}}", lines, note, r"@{}p{0.98\linewidth}@{}")
    return "\n".join([*opening, f"{table.rstrip()}}}", ""])


def _environment(alignment: str, lines: list[list[str]], note: str, note_alignment: str) -> str:
    header, *body = (" & ".join(cells) + r" \\" for cells in lines)
    beneath = (
        [rf"\multicolumn{{{len(lines[0])}}}{{{note_alignment}}}{{\scriptsize {_breakable(note)}}} \\"] if note else []
    )
    parts = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule", *beneath]
    return "\n".join([*parts, r"\end{tabular}", ""])


def _shares_of_the_line(headings: Sequence[str], columns: list[list[str]]) -> tuple[str, list[float]]:
    """Return the largest type in which every word fits, and each column's share of the line."""
    least = [
        _widest([piece for text in (heading, *cells) for piece in _pieces(text)])
        for heading, cells in zip(headings, columns, strict=True)
    ]
    points = _COLUMN_POINTS - _TIGHT_GAP * (len(headings) - 1)
    size = next((size for size, em in _POINTS_AN_EM.items() if em * sum(least) <= points), r"\tiny")
    spare, widths = points / _POINTS_AN_EM[size] - sum(least), list(least)
    # The columns that need least more to stay on one line get it first.
    for at in sorted(range(len(columns)), key=lambda at: _widest(columns[at]) - least[at]):
        added = max(min(_widest(columns[at]) - least[at], spare), 0)
        widths[at], spare = widths[at] + added, spare - added
    return size, [0.995 * width / sum(widths) * points / _COLUMN_POINTS for width in widths]


def _widest(texts: Sequence[str]) -> float:
    """Estimate the width in ems."""
    return max([1.0, *(sum(map(_width, text)) for text in set(texts))])


def _width(character: str) -> float:
    if is_printed_as_number(character):
        return 5.2
    return _EMS.get(character, 0.76 if character.isupper() or not character.isascii() else 0.56)


def _parts_of(word: str) -> list[str]:
    """Cut a word that is too long for a narrow column, and around each character that is printed as its number."""
    longest = _LONGEST_UNBROKEN if len(word) <= _LONGEST_UNBROKEN else _LONGEST_UNBROKEN - 4
    parts = []
    for is_numbered, characters in groupby(unicodedata.normalize("NFC", word), is_printed_as_number):
        run, step = "".join(characters), 1 if is_numbered else longest
        parts += [run[start : start + step] for start in range(0, len(run), step)]
    return parts


def _pieces(text: str) -> list[str]:
    """Return the parts of a text between which a line may break. A spread stays with its sign, a thin space apart."""
    return [
        piece for word in re.sub(r"([±<]) (?=\d)", r"\1|", text).replace("-", "- ").split() for piece in _parts_of(word)
    ]


def _breakable(text: str) -> str:
    words = (r"\allowbreak{}".join(map(escape_latex, _parts_of(word))) for word in text.split())
    return re.sub(r"(\$\\pm\$|\\textless\{\}) (?=\d)", r"\1\\,", " ".join(words))


def _stack(lines: list[str], alignment: str = "") -> str:
    escaped = list(map(escape_latex, lines))
    return "".join(escaped) if len(lines) < 2 else rf"\shortstack{alignment}{{" + r"\\".join(escaped) + "}"


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")  # Unicode's spelling
    return f"$\\{name.title() if letter.isupper() else name.lower()}$"


_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{letter: _greek_command(letter) for letter in _GREEK},
    "ε": r"$\varepsilon$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "•": r"$\bullet$",
    "○": r"$\circ$",
    "·": r"$\cdot$",
}
# What pdfLaTeX sets in its default font encoding.
_SAFE = set("ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž×°–—‘’“”…")


def escape_latex(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def is_printed_as_number(character: str) -> bool:
    """Return whether pdfLaTeX's default fonts lack the character."""
    return _character(character).startswith(r"\ifdefined")


def _character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isspace() or unicodedata.category(character) == "Cc":
        return " "
    if character.isascii() or character in _SAFE:
        return character
    # XeLaTeX and LuaLaTeX get the character. It would stop pdfLaTeX, which gets its number.
    return rf"\ifdefined\Umathchar {character}\else(U+{ord(character):04X})\fi{{}}"
