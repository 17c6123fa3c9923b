"""Weka's ARFF, dense or sparse, with Mulan's and MEKA's ways of naming several labels.

SciPy's reader takes neither sparse rows nor string attributes, which those datasets use.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ucl.datasets.readers import limits
from ucl.datasets.readers.options import Role, listed
from ucl.datasets.readers.table import NumberedRow, Table, names_labels, table_from_cells
from ucl.datasets.record import DatasetError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")


class _Attribute(NamedTuple):
    name: str
    levels: list[str]
    """Empty unless nominal."""


def read_arff(text: str, label_file: Path | None) -> Table:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), start=1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("%")]
    start = next((index for index, (_, line) in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = [_attribute(match) for _, line in lines[: start or 0] if (match := _ATTRIBUTE.match(line))]
    if start is None or not attributes:
        raise DatasetError("An ARFF file needs @attribute lines and then @data. Check that it is whole.")
    limits.check_shape(len(lines) - start - 1, len(attributes))
    table = table_from_cells([attribute.name for attribute in attributes], _rows(lines[start + 1 :], attributes))
    table.decimal = "."
    levels = dict(zip(table.columns, (attribute.levels for attribute in attributes), strict=True))
    _declare_roles(table, levels, lines[0][1], label_file)
    return table


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value


def _attribute(match: re.Match[str]) -> _Attribute:
    levels = _VALUE.findall(match[2][1:].rpartition("}")[0]) if match[2].startswith("{") else []
    return _Attribute(_unquote(match[1]), [_unquote(level) for level in levels])


def _rows(lines: list[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[NumberedRow]:
    defaults = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    for number, line in lines:
        if line.startswith("{"):
            cells = defaults.copy()
            for item in filter(str.strip, _VALUE.findall(line.strip("{}"))):
                pair = re.fullmatch(r"([0-9]{1,9})\s+(.+)", item.strip())
                if not pair or int(pair[1]) >= len(cells):
                    raise DatasetError(
                        f"Row {number}: {item[:40]!r} is not an attribute's index and a value. Correct it."
                    )
                cells[int(pair[1])] = _unquote(pair[2])
        else:
            cells = [_unquote(cell) for cell in _VALUE.findall(line)] if "'" in line or '"' in line else line.split(",")
        if len(cells) != len(attributes):
            raise DatasetError(f"Row {number} has {len(cells)} values for {len(attributes)} attributes. Correct it.")
        yield number, cells


def _declare_roles(table: Table, levels: dict[str, list[str]], relation: str, label_file: Path | None) -> None:
    names = list(levels)
    is_flag = [sorted(levels[name]) == ["0", "1"] for name in names]
    trailing_flags = names[len(names) - [*is_flag[::-1], False].index(False) :]
    labels: list[str] = []
    if label_file is not None and label_file.exists():
        labels = _mulan_labels(label_file, names)
    elif meka := re.search(r"-C\s+(-?[0-9]{1,6})", relation):
        labels = names[: int(meka[1])] if int(meka[1]) > 0 else names[int(meka[1]) :]
    elif not names_labels(names) and len(trailing_flags) > 1:
        labels = trailing_flags
        table.notes.append(f"With no XML file of labels, the last {len(labels)} attributes (all 0/1) are the labels.")
    elif not names_labels(names) and levels[names[-1]]:
        table.declared[names[-1]] = Role.LABEL
    table.declared.update(dict.fromkeys(labels, Role.LABEL_FLAG))
    for name, flag in zip(names, is_flag, strict=True):
        if levels[name] and not flag:
            table.declared.setdefault(name, Role.CATEGORY)


def _mulan_labels(path: Path, names: list[str]) -> list[str]:
    try:
        labels = [node.attrib["name"] for node in ElementTree.parse(path).iter() if "name" in node.attrib]
    except (ElementTree.ParseError, OSError, LookupError, ValueError) as error:
        raise DatasetError(f"Its label file {path.name} can't be read ({error}). Repair or remove it.") from error
    if absent := [label for label in labels if label not in names]:
        raise DatasetError(f"Its label file {path.name} names {listed(absent)}, which it lacks. Use the matching file.")
    return labels
