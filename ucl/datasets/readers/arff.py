"""Weka's ARFF, dense or sparse, with Mulan's and MEKA's ways of naming several labels.

SciPy's reader takes neither sparse rows nor string attributes, which those datasets use.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import ADDED_COLUMNS, counts_votes, is_of_an_annotator, role_of_heading
from ucl.datasets.readers.options import Role, listed
from ucl.datasets.readers.surroundings import names_labels
from ucl.datasets.readers.table import FileTable, NumberedRow, table_from_cells

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*[0-9.eE+-]+\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    levels: list[str]
    """Empty unless nominal."""

    @property
    def is_flag(self) -> bool:
        return sorted(self.levels) == ["0", "1"]


class LabelFile(NamedTuple):
    name: str
    content: bytes


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s|%[^\r\n]*+)*+@relation\s", text, re.IGNORECASE))


def read_arff(text: str, label_file: LabelFile | None) -> FileTable:
    numbered = enumerate(re.split(r"\r\n|\r|\n", text), start=1)
    lines = [(number, code) for number, line in numbered if (code := without_comment(line).strip())]
    start = next((index for index, (_, line) in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = [_attribute(match) for _, line in lines[: start or 0] if (match := _ATTRIBUTE.match(line))]
    if start is None or not attributes:
        raise DatasetError("An ARFF file needs @attribute lines and then @data. Check that it is whole.")
    limits.check_shape(len(lines) - start - 1, len(attributes))
    table = table_from_cells([attribute.name for attribute in attributes], _rows(lines[start + 1 :], attributes))
    table.decimal, table.declarations_come_first, table.place.header_line = ".", True, lines[start][0]
    named = zip(table.columns, attributes, strict=True)
    _declare_roles(table, {name: kind for name, kind in named if name not in ADDED_COLUMNS}, lines[0][1], label_file)
    return table


def without_comment(line: str) -> str:
    match = _BEFORE_COMMENT.match(line) if "%" in line else None
    return match[0] if match else line


def split_row(code: str, width: int) -> tuple[list[str], str]:
    """A row's values as they are written, and any weight after them. A sparse row's indices and values alternate."""
    weight = _WEIGHT.search(code) if code.endswith("}") else None
    code, ending = (code[: weight.start()], weight[0]) if weight else (code, "")
    if code.startswith("{"):
        return _TOKEN.findall(code[1:].removesuffix("}")), ending
    values = _TOKEN.findall(code)
    # Weka wants quotes around a value with a space, but many files have none.
    return (values if len(values) == width or "," not in code else _BETWEEN_COMMAS.findall(code)), ending


def _unquote(value: str) -> str:
    value = value.strip()
    if value[:1] not in ("'", '"') or not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])


def _attribute(match: re.Match[str]) -> _Attribute:
    name, kind = _unquote(match[1]), match[2]
    if kind.lower().startswith("relational"):
        raise DatasetError(f"The attribute {name!r} is relational: it holds a table for each row. Flatten it in Weka.")
    inside = kind[1:].rpartition("}")[0] if kind.startswith("{") else ""
    levels = (_BETWEEN_COMMAS if "," in inside else _TOKEN).findall(inside)
    return _Attribute(name, kind.lower().startswith(("numeric", "real", "integer")), list(map(_unquote, levels)))


def _rows(lines: list[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[NumberedRow]:
    defaults = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    for number, line in lines:
        values, _ = split_row(line, len(attributes))
        if line.startswith("{"):
            cells = defaults.copy()
            for index, value in zip(values[::2], [*values[1::2], None], strict=False):
                if value is None or not re.fullmatch("[0-9]{1,9}", index) or int(index) >= len(cells):
                    raise DatasetError(f"Row {number}: {index[:40]!r} is not an index with a value. Correct it.")
                cells[int(index)] = _unquote(value)
        else:
            cells = list(map(_unquote, values))
        if len(cells) != len(attributes):
            raise DatasetError(f"Row {number} has {len(cells)} values for {len(attributes)} attributes. Correct it.")
        yield number, cells


def _declare_roles(
    table: FileTable, attributes: dict[str, _Attribute], relation: str, label_file: LabelFile | None
) -> None:
    """Numbers and nominal values are features unless they are the labels. Strings are left to inference."""
    labels = _several_labels(table, attributes, relation, label_file)
    undecided = set() if labels else _one_label(table, attributes)
    table.declared |= dict.fromkeys(labels, Role.LABEL_FLAG)
    for name, attribute in attributes.items():
        if name not in undecided and (attribute.is_numeric or attribute.levels):
            table.declared.setdefault(
                name, Role.FEATURE if attribute.is_numeric or attribute.is_flag else Role.CATEGORY
            )
    features = [name for name, role in table.declared.items() if role in (Role.FEATURE, Role.CATEGORY)]
    if misleading := [name for name in features if role_of_heading(name)]:
        table.notes.append(f"{listed(misleading)} are features, as declared. If one is not, give it another role.")


def _several_labels(
    table: FileTable, attributes: dict[str, _Attribute], relation: str, label_file: LabelFile | None
) -> list[str]:
    names = list(attributes)
    if label_file is not None:
        return _mulan_labels(label_file, names)
    if meka := re.search(r"-C\s+(-?[0-9]{1,6})", relation):
        return names[: int(meka[1])] if int(meka[1]) > 0 else names[int(meka[1]) :]
    n_flags = [*(attributes[name].is_flag for name in reversed(names)), False].index(False)
    has_named_label = any(names_labels([name]) and not attributes[name].is_flag for name in names)
    if n_flags < 2 or has_named_label or names_labels(names[-1:]):
        return []
    if n_flags == len(names):
        raise DatasetError("All its attributes are 0/1, so any could be labels. Give it with its XML file of labels.")
    table.notes.append(f"With no XML file of labels, the last {n_flags} attributes (all 0/1) are the labels.")
    return names[-n_flags:]


def _one_label(table: FileTable, attributes: dict[str, _Attribute]) -> set[str]:
    """Weka's class is the last nominal attribute. This returns the attributes that their headings must decide."""
    of_sets = {name for name in attributes if role_of_heading(name) == Role.CANDIDATE_FLAG or counts_votes(name)}
    of_sets |= {name for name, attribute in attributes.items() if is_of_an_annotator(name) and attribute.levels}
    of_sets = of_sets if len(of_sets) > 1 else set()
    named = [name for name in attributes if names_labels([name]) and name not in of_sets]
    last = next(reversed(attributes), "")
    if last in named:
        named = [name for name in named if name == last or role_of_heading(name) != role_of_heading(last)]
    is_text = [not (attributes[name].is_numeric or attributes[name].is_flag) for name in named]
    if last and attributes[last].levels and last not in {*named, *of_sets} and not any(is_text):
        table.declared[last] = Role.LABEL
        return of_sets
    return of_sets | set(named)


def _mulan_labels(file: LabelFile, names: list[str]) -> list[str]:
    try:
        labels = [node.attrib["name"] for node in ElementTree.fromstring(file.content).iter() if "name" in node.attrib]
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise DatasetError(f"Its label file {file.name} can't be read ({error}). Repair or remove it.") from error
    if absent := [label for label in labels if label not in names]:
        raise DatasetError(f"Its label file {file.name} names {listed(absent)}, which it lacks. Use the matching file.")
    return labels
