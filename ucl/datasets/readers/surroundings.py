"""Finding a table among the titles, blank rows and footers that surround it in people's files."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import ADDED_COLUMNS, role_of_heading
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.options import ReadOptions, Role
from ucl.datasets.readers.prose import has_words
from ucl.datasets.readers.table import MISSING, FileTable, Grid, as_text, unique_names

Rows = Sequence[Sequence[str]]
HEADER_SEARCH = 60
_MOST_FOOTERS, _LONGEST_FOOTER, _ROWS_COMPARED = 200, 5, 200
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_MEASUREMENT = r"[-+−]?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?"
_REMARK = r"(?i)(sources?|notes?) ?:|(exported|generated|printed) (on|by|at|from|\d)|(grand )?totals?:?$|#+( |$)|©"


def table_from_grid(grid: Grid, options: ReadOptions) -> FileTable:
    columns = [as_text(column) for column in grid.cells.columns]
    n_filled = np.zeros(len(grid.lines), np.int8)
    for cells in columns:  # it only matters whether a row has no cell, one, or more
        n_filled += (cells != "").to_numpy(bool) & (n_filled < 2)
        if n_filled.min(initial=2) == 2:
            break
    filled = np.flatnonzero(n_filled)
    if not len(filled):
        raise DatasetError("It is empty: no cell holds anything. Save it again with its data.")
    head = grid.rows(filled[:HEADER_SEARCH])
    position = _find_header(head, options.headings)
    header, header_line = head[position], int(grid.lines[filled[position]])
    notes = [f"The header is in row {header_line}; the text above it was skipped."] if position else []
    if not _is_header(header, head[position + 1 :], options):
        header, position, notes = [], position - 1, ["There is no header row, so the columns are numbered."]
    body, below = head[position + 1 :], filled[position + 1 :]
    # R's write.table gives the column of row names no heading.
    is_short = bool(header and body) and all(len(row) == len(header) + 1 and row[-1] for row in body)
    header = ["", *header] if is_short else header

    is_item = _items_without_labels(columns, n_filled, below)
    is_skipped = (_comments_and_repeated_headers(columns, n_filled, grid.widths, header) & ~is_item)[below]
    is_skipped[:1] |= bool(header) and _starts_with_units(body)
    last = np.flatnonzero(~is_skipped)[-_MOST_FOOTERS:]
    from_the_end = zip(grid.rows(below[last])[::-1], is_item[below[last]][::-1], strict=True)
    n_footers = len(list(takewhile(lambda row: not row[1] and _may_be_a_footer(row[0], header), from_the_end)))
    is_skipped[last[len(last) - n_footers :]] = True
    if len(skipped := grid.lines[below[is_skipped]]):
        notes.append(
            f"{len(skipped)} row(s) of comments, units, totals or headings were skipped, first row {skipped[0]}."
        )

    names = unique_names([*header, *[""] * (len(columns) - len(header))])
    table = FileTable(dict(zip(names, columns, strict=True)), grid.lines, notes).take(below[~is_skipped])
    table.has_header, table.n_blank_rows = bool(header), int(np.ptp(filled)) + 1 - len(filled)
    table.place.positions = {name: place for place, name in enumerate(names)}
    if header:
        table.place.header_line, table.place.header_lacks_first = header_line, is_short
    _drop_margins(table, header or names[: max(map(len, head))])
    limits.check_shape(len(table.lines), len(table.columns))
    return table


def names_labels(cells: Sequence[str]) -> bool:
    return any(role_of_heading(cell) in (Role.CANDIDATES, Role.CANDIDATE_FLAG, Role.LABEL) for cell in cells)


def has_headings(cells: Sequence[str], headings: Collection[str]) -> bool:
    found = {class_name(cell).casefold() for cell in cells} & {class_name(name).casefold() for name in headings}
    return len(found) > len(headings) / 2


def _find_header(head: Rows, headings: Collection[str]) -> int:
    counts = [sum(map(bool, cells)) for cells in head]
    wide = [index for index, count in enumerate(counts) if count > np.median(counts[len(counts) // 2 :]) / 2]
    for index in wide:
        if names_labels(head[index]) or has_headings(head[index], headings):
            return index
        if _is_data(head[index]):
            break
    return wide[0]


def _is_header(cells: Sequence[str], below: Rows, options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    if has_headings(cells, options.headings):
        return True
    if options.headings and any(_NUMBER.fullmatch(cell) for cell in cells):
        return _counts_up(cells, below)
    return not _is_data(cells) or _counts_up(cells, below)


def _counts_up(cells: Sequence[str], below: Rows) -> bool:
    """Whether this row alone rises in even steps, as headings of wavelengths or of column numbers do."""

    def rises_evenly(row: Sequence[str]) -> bool:
        steps = np.diff([float(cell) for cell in row if re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]+)?\s*", cell)])
        return len(steps) >= 3 and steps[0] > 0 and np.allclose(steps, steps[0])

    return bool(below) and rises_evenly(cells) and not any(rises_evenly(row) for row in below)


def _is_data(cells: Sequence[str]) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return not names_labels(cells) and numbers >= sum(map(bool, cells)) / 2


def _starts_with_units(body: Rows) -> bool:
    """Whether the first row has only dashes; or words, and no number, where the second has its numbers."""
    if len(body) < 2 or any(map(_NUMBER.fullmatch, body[0])):
        return False
    above = [cell.lower() for cell, below in zip(body[0], body[1], strict=False) if _NUMBER.fullmatch(below)]
    has_words = any(cell not in MISSING for cell in above) and not any(re.match("[-+]?[0-9]", cell) for cell in above)
    return has_words or all(re.fullmatch(r"[\[(:]?[-–—=]*[\]):]?", cell) for cell in body[0])


def _comments_and_repeated_headers(
    columns: list[pd.Series], n_filled: np.ndarray, widths: IntArray, header: list[str]
) -> BoolArray:
    is_comment = columns[0].str.startswith("#").to_numpy(bool) & ((n_filled == 1) | (widths < len(header)))
    is_header = np.full(len(widths), bool(header))
    for cells, heading in zip(columns, header, strict=False):
        if heading not in ADDED_COLUMNS and is_header.sum() > 1:  # one row is the header itself
            is_header &= (cells == heading).to_numpy(bool)
    return is_comment | (is_header & (is_header.sum() > 1))


def _items_without_labels(columns: list[pd.Series], n_filled: np.ndarray, below: IntArray) -> BoolArray:
    """Mark the rows whose one cell is an item's text or id, which nobody has labelled yet, and no remark.

    That takes a column of such cells, in a table without measurements, since the item would have those too.
    """
    is_item, full = np.zeros(len(n_filled), dtype=bool), below[n_filled[below] > 1]
    if len(full) in (0, len(below)):
        return is_item
    samples = [cells.iloc[full[:_ROWS_COMPARED]] for cells in columns]
    if any(sample.str.fullmatch(_MEASUREMENT).mean() > 0.5 for sample in samples):
        return is_item
    lone = below[n_filled[below] == 1]
    last = below[-_LONGEST_FOOTER - 1 :]
    # A few last rows beneath an empty one are a footer, whatever they say.
    lone = lone[lone < last[1:][np.diff(last) > 1].min(initial=len(n_filled))]
    for cells, sample in zip(columns, samples, strict=True):
        if sample.nunique() > len(sample) / 20 and sample.str.contains(r"[^\d.,]").mean() > 0.5:
            own = cells.iloc[lone]
            fits = (own != "") & ~own.str.match(_REMARK) & (has_words(sample) | ~own.str.contains(" "))
            is_item[lone] |= fits.to_numpy(bool)
    return is_item


def _may_be_a_footer(cells: list[str], header: list[str]) -> bool:
    first, *others = filter(None, cells)
    is_remark = len(header) > 2 and not others and not _NUMBER.fullmatch(first)
    return is_remark or bool(_TOTAL.fullmatch(first) and (len(cells) < len(header) or not others or not cells[-1]))


def _drop_margins(table: FileTable, header: Sequence[str]) -> None:
    """Drop empty columns with no heading. An unnamed first column is an index; one past the header is a slip."""
    named = [position for position, heading in enumerate(header) if heading]
    for position, (name, cells) in enumerate(list(table.columns.items())):
        if position < len(header) and header[position]:
            continue
        filled = (cells != "").to_numpy(bool)
        if not filled.any():
            del table.columns[name]
        elif position >= len(header):
            raise DatasetError(
                f"Row {table.lines[filled.argmax()]} has more cells than the header. "
                "Put quotes around a cell that holds the separator, or name the column."
            )
        else:
            table.declared[name] = Role.NAME if position < named[0] else Role.IGNORE
