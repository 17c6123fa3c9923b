"""Finding a table among the titles, blank rows and footers that surround it in people's files."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import cast

import numpy as np
import pyarrow.compute as pc

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import ADDED_COLUMNS, role_of_heading
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.options import ReadOptions, Role
from ucl.datasets.readers.table import MISSING, Block, FileTable, NumberedRow, table_from_cells, too_many_cells

HEADER_SEARCH = 60
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)


@dataclass
class _LeftOut:
    lines: list[int] = field(default_factory=list)
    n_blank: int = 0


def table_from_rows(rows: Iterable[NumberedRow | Block], options: ReadOptions) -> FileTable:
    """No block may come among the rows that are searched for the header."""
    left_out = _LeftOut()
    filled = _without_blanks(rows, left_out)
    head = cast(list[NumberedRow], [row for _, row in zip(range(HEADER_SEARCH), filled, strict=False)])
    if not head:
        raise DatasetError("It is empty: no cell holds anything. Save it again with its data.")
    position, width = _find_header(head, options.headings), max(len(cells) for _, cells in head)
    limits.check_shape(1, width)
    header_line, header = head[position][0], [cell.strip() for cell in head[position][1]]
    notes = [f"The header is in row {header_line}; the text above it was skipped."] if position else []
    if not _is_header(header, head[position + 1 :], options):
        header, position, notes = [], position - 1, ["There is no header row, so the columns are numbered."]
    body = head[position + 1 :]
    # R's write.table gives the column of row names no heading.
    is_short = bool(header and body) and all(len(row) == len(header) + 1 and row[-1].strip() for _, row in body)
    if is_short:
        header.insert(0, "")
    if header and _starts_with_units(body):
        left_out.lines.append(body.pop(0)[0])
    data_rows = _data_rows(chain(body, filled), header, left_out.lines)
    table = table_from_cells(header + [""] * (width - len(header)), data_rows)
    if skipped := left_out.lines:
        notes.append(
            f"{len(skipped)} row(s) of comments, units, totals or headings were skipped, first row {skipped[0]}."
        )
    table.place.positions = {name: place for place, name in enumerate(table.columns)}
    if header:
        table.place.header_line, table.place.header_lacks_first = header_line, is_short
        _drop_margins(table, header)
    table.notes, table.has_header, table.n_blank_rows = notes, bool(header), left_out.n_blank
    return table


def names_labels(cells: Sequence[str]) -> bool:
    return any(role_of_heading(cell) in (Role.CANDIDATES, Role.CANDIDATE_FLAG, Role.LABEL) for cell in cells)


def has_headings(cells: Sequence[str], headings: Collection[str]) -> bool:
    found = {class_name(cell).casefold() for cell in cells} & {class_name(name).casefold() for name in headings}
    return len(found) > len(headings) / 2


def _without_blanks(rows: Iterable[NumberedRow | Block], left_out: _LeftOut) -> Iterator[NumberedRow | Block]:
    """It counts the blank rows that stand between filled ones."""
    n_waiting = None
    for row in rows:
        if isinstance(row, Block) or any(cell.strip() for cell in row[1]):
            left_out.n_blank, n_waiting = left_out.n_blank + (n_waiting or 0), 0
            yield row
        elif n_waiting is not None:
            n_waiting += 1


def _find_header(head: Sequence[NumberedRow], headings: Collection[str]) -> int:
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    wide = [index for index, count in enumerate(counts) if count > np.median(counts[len(counts) // 2 :]) / 2]
    for index in wide:
        if names_labels(head[index][1]) or has_headings(head[index][1], headings):
            return index
        if _is_data(head[index][1]):
            break
    return wide[0]


def _is_header(cells: Sequence[str], below: Sequence[NumberedRow], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    if has_headings(cells, options.headings):
        return True
    if options.headings and any(_NUMBER.fullmatch(cell) for cell in cells):
        return _counts_up(cells, below)
    return not _is_data(cells) or _counts_up(cells, below)


def _counts_up(cells: Sequence[str], below: Sequence[NumberedRow]) -> bool:
    """Whether this row alone rises in even steps, as headings of wavelengths or of column numbers do."""

    def rises_evenly(row: Sequence[str]) -> bool:
        steps = np.diff([float(cell) for cell in row if re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]+)?\s*", cell)])
        return len(steps) >= 3 and steps[0] > 0 and np.allclose(steps, steps[0])

    return bool(below) and rises_evenly(cells) and not any(rises_evenly(row) for _, row in below)


def _is_data(cells: Sequence[str]) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(cell.strip())) for cell in cells)
    return not names_labels(cells) and numbers >= sum(bool(cell.strip()) for cell in cells) / 2


def _starts_with_units(body: Sequence[NumberedRow]) -> bool:
    """Whether the first row has words, and no number, where the second has its numbers."""
    if len(body) < 2 or any(_NUMBER.fullmatch(cell.strip()) for cell in body[0][1]):
        return False
    above = [
        cell.strip().lower()
        for cell, below in zip(body[0][1], body[1][1], strict=False)
        if _NUMBER.fullmatch(below.strip())
    ]
    return any(cell not in MISSING for cell in above) and not any(re.search(r"^[-+]?[0-9]", cell) for cell in above)


def _data_rows(
    rows: Iterable[NumberedRow | Block], header: list[str], skipped: list[int]
) -> Iterator[NumberedRow | Block]:
    """Leave out repeated headers, comments, and remarks or totals that no data follows."""
    held: list[NumberedRow] = []
    own_header = [heading for heading in header if heading not in ADDED_COLUMNS]
    for row in _opening_odd_blocks(rows, header):
        if not isinstance(row, Block):
            line, cells = row[0], [cell.strip() for cell in row[1]]
            is_comment = next(filter(None, cells)).startswith("#") and _is_short(cells, header)
            if is_comment or (own_header and cells[: len(own_header)] == own_header):
                skipped.append(line)
                continue
            if _may_be_a_footer(cells, header):
                held.append(row)
                continue
        yield from held
        held = []
        yield row
    skipped += [line for line, _ in held]


def _is_short(cells: list[str], header: list[str]) -> bool:
    return len(cells) < len(header) or not any(cells[1:])


def _may_be_a_footer(cells: list[str], header: list[str]) -> bool:
    first, *others = filter(None, cells)
    is_remark = len(header) > 2 and not others and not _NUMBER.fullmatch(first)
    return is_remark or bool(_TOTAL.fullmatch(first) and (_is_short(cells, header) or not cells[-1]))


def _opening_odd_blocks(rows: Iterable[NumberedRow | Block], header: list[str]) -> Iterator[NumberedRow | Block]:
    for row in rows:
        if isinstance(row, Block) and not _is_all_data(row, header):
            yield from (single for single in row.rows() if any(cell.strip() for cell in single[1]))
        else:
            yield row


def _is_all_data(block: Block, header: list[str]) -> bool:
    """Whether no row is blank, a comment or the header, and the last is no footer."""
    first = pc.ascii_trim_whitespace(block.columns[0])
    marks = [pc.starts_with(first, "#"), *([pc.equal(first, header[0])] if header and header[0] else [])]
    last_row = [column[-1].as_py().strip() for column in block.columns]
    if any(pc.any(mark).as_py() for mark in marks) or not any(last_row) or _may_be_a_footer(last_row, header):
        return False
    is_blank = pc.equal(first, "")
    for column in block.columns[1:]:
        if not pc.any(is_blank).as_py():
            break
        is_blank = pc.and_(is_blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
    return not pc.any(is_blank).as_py()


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
            raise too_many_cells(table.lines[filled.argmax()])
        else:
            table.declared[name] = Role.NAME if position < named[0] else Role.IGNORE
