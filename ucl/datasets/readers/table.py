"""A table of text cells, found among the titles, blank rows and footers that surround it in people's files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from ucl._numerics.arrays import BoolArray, IntArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import role_of_heading
from ucl.datasets.readers.options import Role, quoted
from ucl.datasets.record import DatasetError

NumberedRow = tuple[int, Sequence[str]]
TEXT = pd.StringDtype("pyarrow")
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", "-", "--", "–", "—", ".")
_HEADER_SEARCH = 60
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)


@dataclass
class Table:
    columns: dict[str, pd.Series]
    """Trimmed text; "" for an empty cell."""
    lines: IntArray
    """Each row's number as its owner would count it."""
    notes: list[str] = field(default_factory=list)
    declared: dict[str, Role] = field(default_factory=dict)
    """Roles that the format itself states."""
    decimal: str | None = None
    """The decimal mark, where the format fixes it."""

    def refuse(self, column: str, bad: BoolArray, problem: str) -> None:
        """Raise for the first marked cell, if there is one."""
        if bad.any():
            row = int(np.argmax(bad))
            value = quoted(self.columns[column].iloc[row])
            raise DatasetError(f"Row {self.lines[row]}, column {quoted(column)}: {value} {problem}")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def as_text(cells: pa.Array | pa.ChunkedArray) -> pd.Series:
    return pd.Series(pd.array(cells, dtype=TEXT)).fillna("").str.strip()


def unique_names(headings: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, heading in enumerate(headings, start=1):
        name = base = tidy(heading) or f"column {position}"
        while name in names:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        names[name] = None
    return list(names)


def table_from_rows(rows: Iterable[NumberedRow]) -> Table:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    head = list(islice(filled, _HEADER_SEARCH))
    if not head:
        raise DatasetError("It is empty: no cell holds anything. Save it again with its data.")
    position, width = _find_header(head), max(len(cells) for _, cells in head)
    limits.check_shape(1, width)
    header = [cell.strip() for cell in head[position][1]]
    notes = [f"The header is in row {head[position][0]}; the text above it was skipped."] if position else []
    if _is_data(header):
        header, position, notes = [], position - 1, ["There is no header row, so the columns are numbered."]
    body = head[position + 1 :]
    # R's write.table gives the column of row names no heading.
    if header and body and all(len(cells) == len(header) + 1 and cells[-1].strip() for _, cells in body):
        header.insert(0, "")
    skipped = [body.pop(0)[0]] if header and _starts_with_units(body) else []
    table = table_from_cells(header + [""] * (width - len(header)), _data_rows(chain(body, filled), header, skipped))
    if skipped:
        notes.append(
            f"{len(skipped)} row(s) of comments, units, totals or headings were skipped, first row {skipped[0]}."
        )
    if header:
        _drop_margins(table, header)
    table.notes = notes
    return table


def table_from_cells(header: Sequence[str], rows: Iterable[NumberedRow]) -> Table:
    """Collect rows in Arrow chunks, which take a tenth of the memory of Python strings."""
    width, lines, chunks, pending = len(header), [], [], []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            raise DatasetError(_too_long(line))
        lines.append(line)
        pending += [*cells[:width], *[""] * (width - len(cells))]
        if len(pending) > 500_000:
            limits.check_shape(len(lines), width)
            chunks.append(pa.array(pending, pa.large_string()))
            pending = []
    limits.check_shape(len(lines), width)
    flat = pa.concat_arrays([*chunks, pa.array(pending, pa.large_string())])
    starts = np.arange(len(lines)) * width
    columns = {name: as_text(flat.take(starts + offset)) for offset, name in enumerate(unique_names(header))}
    return Table(columns, np.array(lines, dtype=int))


def names_labels(cells: Sequence[str]) -> bool:
    return any(role_of_heading(cell) in (Role.CANDIDATES, Role.CANDIDATE_FLAG, Role.LABEL) for cell in cells)


def _too_long(line: int) -> str:
    return (
        f"Row {line} has more cells than the header. "
        "Put quotes around a cell that holds the separator, or name the column."
    )


def _find_header(head: Sequence[NumberedRow]) -> int:
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    wide = [index for index, count in enumerate(counts) if count > np.median(counts[len(counts) // 2 :]) / 2]
    for index in wide:
        if names_labels(head[index][1]):
            return index
        if _is_data(head[index][1]):
            break
    return wide[0]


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


def _data_rows(rows: Iterable[NumberedRow], header: list[str], skipped: list[int]) -> Iterable[NumberedRow]:
    """Leave out repeated headers, comments, and remarks or totals that no data follows."""
    held: list[NumberedRow] = []
    for line, cells in rows:
        first = next(cell.strip() for cell in cells if cell.strip())
        is_short = len(cells) < len(header) or not any(cell.strip() for cell in cells[1:])
        is_remark = len(header) > 2 and not _NUMBER.fullmatch(first) and sum(bool(cell.strip()) for cell in cells) == 1
        if (first in header and [cell.strip() for cell in cells] == header) or (first.startswith("#") and is_short):
            skipped.append(line)
        elif is_remark or (_TOTAL.fullmatch(first) and (is_short or not cells[-1].strip())):
            held.append((line, cells))
        else:
            yield from held
            held = []
            yield line, cells
    skipped += [line for line, _ in held]


def _drop_margins(table: Table, header: Sequence[str]) -> None:
    """Drop empty columns with no heading. An unnamed first column is an index; one past the header is a slip."""
    named = [position for position, heading in enumerate(header) if heading]
    for position, (name, cells) in enumerate(list(table.columns.items())):
        if position < len(header) and header[position]:
            continue
        filled = (cells != "").to_numpy(bool)
        if not filled.any():
            del table.columns[name]
        elif position >= len(header):
            raise DatasetError(_too_long(table.lines[filled.argmax()]))
        else:
            table.declared[name] = Role.NAME if position < named[0] else Role.IGNORE
