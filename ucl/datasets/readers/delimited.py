"""CSV and its relatives, parsed by Arrow."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.options import SEPARATORS, ReadOptions
from ucl.datasets.readers.surroundings import HEADER_SEARCH, names_labels, table_from_grid
from ucl.datasets.readers.table import FileTable, Grid

_MOST_LINES_AROUND = 100
_BLOCK, _LONGEST_ROW = 1 << 21, 1 << 24
_QUOTED = '"(?:[^"]++|"")*+"'


def read_delimited(text: str, options: ReadOptions) -> FileTable:
    text = text.rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    stated = re.match(r'"?sep=([\t;,| ])"?\n', text, re.IGNORECASE)
    if stated:
        text = text[stated.end() - 1 :]
    sample = text[: 1 << 20]
    likely = [mark for mark in SEPARATORS if mark in sample or mark == ","]
    separator = options.separator or (stated[1] if stated else max(likely, key=lambda mark: _merit(sample, mark)))
    if separator not in SEPARATORS:
        raise DatasetError(f"The separator must be one of {', '.join(map(repr, SEPARATORS))}; got {separator!r}.")
    _check_size(text, sample, separator)
    text = _without_padding(text, separator)
    grid, heights = _split(text, separator, _usual_width(_first_rows(sample, separator)))
    _check_quotes(text, separator, grid, heights)
    table = table_from_grid(grid, options)
    table.place.separator = separator
    table.place.heights = dict(zip(grid.lines[heights > 1].tolist(), heights[heights > 1].tolist(), strict=True))
    if separator != ",":
        table.notes.insert(0, f"Cells are separated by {SEPARATORS[separator]}.")
    return table


def _merit(sample: str, separator: str) -> tuple[bool, bool, bool, float, float]:
    """The right separator cuts no quoted cell in two, isolates a known heading, and gives most rows one width."""
    rows = _first_rows(sample, separator)
    width = _usual_width(rows)
    header = next((cells for cells in rows if sum(map(bool, cells)) > max(width / 2, 1)), [])
    n_cut = sum(any(cell.count('"') % 2 for cell in cells) for cells in rows)
    widths = np.array([len(cells) for cells in rows] or [0])
    has_header = width > 1 and len(header) >= width - 1 and names_labels(header)
    is_one_text = separator == " " and not has_header and widths[0] < width - 1
    return (
        width > 1 and not is_one_text,
        n_cut < 0.3 * len(rows),
        has_header,
        float(np.mean(widths >= width)),
        float(np.mean(widths == width)),
    )


def _first_rows(sample: str, separator: str) -> list[list[str]]:
    lines = [line[0] for line in islice(re.finditer(r".+\n?", sample), HEADER_SEARCH)]
    with suppress(DatasetError):
        grid = _split(_without_padding("".join(lines), separator), separator, 1)[0]
        return grid.rows(np.arange(len(grid.lines)))
    return []


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 1


def _check_size(text: str, sample: str, separator: str) -> None:
    """Before parsing, if the start of the file promises too many lines, and shows that each is a row."""
    if sample.count("\n") * len(text) < 1.05 * limits.MAX_ROWS * len(sample):
        return
    n_lines, lines = text.count("\n"), sample.split("\n")[_MOST_LINES_AROUND:-1]
    are_rows = all(line.strip(f"{separator} ") and line.count('"') % 2 == 0 for line in lines)
    if are_rows and n_lines > limits.MAX_ROWS + _MOST_LINES_AROUND:
        limits.check_limit(n_lines - 1, limits.MAX_ROWS, "rows")


def _without_padding(text: str, separator: str) -> str:
    """Arrow sees a quote only at the very start of a cell, and would make a cell of each further space."""
    if separator == " ":
        return re.sub(rf"(?<![^ \n])({_QUOTED})|^ +| +$|( ) +", r"\1\2", text, flags=re.MULTILINE)
    if '"' not in text or not re.search(rf'(?<![^{separator}\n]) +"', text):
        return text
    return re.sub(rf"(?<![^{separator}\n]) *({_QUOTED})", r"\1", text)


def _split(text: str, separator: str, width: int) -> tuple[Grid, IntArray]:
    """Return the cells, and how many lines each row takes. Arrow reads one width at a time, so odd rows come second."""
    content = text.encode() + b"\n"[: not text.endswith("\n")]
    n_lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    limits.check_limit(n_lines, 3 * limits.MAX_ROWS, "lines")
    if n_lines * width > limits.MAX_CELLS:  # Arrow fills each empty line with cells
        limits.check_cells(content.count(b"\n\n") * width)
    odd_rows: defaultdict[int, dict[int, str]] = defaultdict(dict)
    parts = [_parse(content, separator, width, odd_rows)]
    widths = np.full(len(parts[0]) + sum(map(len, odd_rows.values())), width)
    limits.check_shape(1, max([width, *odd_rows]))
    limits.check_cells(len(widths) * max([width, *odd_rows]) // 3)
    for odd_width, texts in sorted(odd_rows.items()):
        widths[list(texts)] = odd_width
        parts.append(_parse("".join(f"{row}\n" for row in texts.values()).encode(), separator, odd_width, {}))
    cells = pa.concat_tables(parts, promote_options="default")
    if odd_rows:
        cells = cells.take(np.argsort(np.argsort(np.where(widths == width, 0, widths), kind="stable")))
    heights = np.ones(len(widths), dtype=int)
    if len(widths) < n_lines:
        heights += sum(pc.count_substring(column, "\n").fill_null(0).to_numpy() for column in cells.columns)
    return Grid(cells, np.cumsum(heights) - heights + 1, widths), heights


def _parse(content: bytes, separator: str, width: int, odd_rows: dict[int, dict[int, str]]) -> pa.Table:
    """Rows of other widths go into `odd_rows`, by their width and their place."""

    def set_aside(row: csv.InvalidRow) -> str:
        odd_rows[row.actual_columns][row.number - 1] = row.text
        return "skip"

    def read(on_odd_row: Callable[[csv.InvalidRow], str] | None) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(
                column_names=names, block_size=_LONGEST_ROW if on_odd_row else _BLOCK, use_threads=not on_odd_row
            ),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )

    limits.check_shape(1, width)
    names = list(map(str, range(width)))
    with suppress(pa.ArrowInvalid):  # threads are faster, but Arrow numbers the odd rows only without them
        return read(None)
    try:
        return read(set_aside)
    except pa.ArrowInvalid as error:
        raise DatasetError(f"It can't be split into cells ({str(error)[:80]}). Check its quotes.") from error


def _check_quotes(text: str, separator: str, grid: Grid, heights: IntArray) -> None:
    """An unclosed quote swallows the rows after it into one cell."""
    if not len(tall := np.flatnonzero(heights > 1)):
        return
    all_lines, cell = text.split("\n"), f'(?:{_QUOTED}|(?!")[^{separator}\n]*+)'
    is_well_formed = re.compile(f"{cell}(?:[{separator}]{cell})*").fullmatch
    for start, height, width in zip(grid.lines[tall], heights[tall], grid.widths[tall], strict=True):
        lines = all_lines[start - 1 : start - 1 + height]
        are_rows = (
            separator != " " and min(height, width) > 2 and {line.count(separator) for line in lines} == {width - 1}
        )
        if are_rows or not is_well_formed("\n".join(lines)):
            raise DatasetError(f"Row {start} has a quote that is not closed in that row. Check its quotes.")
