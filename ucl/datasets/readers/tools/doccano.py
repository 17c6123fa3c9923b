"""doccano: a zip with a file for each annotator, in which every item has the same id."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, as_column, as_names, choices, values_in

_FILE = "annotator's file"
_ITEM_COLUMNS = ("text", "data", "filename")


def is_file_of_all(member: str) -> bool:
    """A project whose members share their annotations has this one file."""
    return PurePosixPath(member).stem == "all"


def is_annotators_file(table: FileTable) -> bool:
    has_item = any(name in table.columns for name in _ITEM_COLUMNS)
    return has_item and {"id", "label"} <= set(table.columns) and ("Comments" in table.columns or _has_lists(table))


def joined(tables: Mapping[str, FileTable]) -> FileTable | None:
    """Return the files as one table, in their order; or None if they are not about the same items."""
    frames = (pd.DataFrame(table.columns).assign(**{_FILE: PurePosixPath(name).stem}) for name, table in tables.items())
    whole = pd.concat(frames, ignore_index=True).fillna("")
    items = whole.drop_duplicates(["id", *(name for name in _ITEM_COLUMNS if name in whole)])
    if not items["id"].is_unique or (len(items) == len(whole) and "Comments" not in whole):
        return None
    lines = np.concatenate([table.lines for table in tables.values()])
    return FileTable({name: as_column(cells) for name, cells in whole.items()}, lines, decimal=".")


def read_annotators(table: FileTable) -> Export | None:
    if _FILE not in table.columns:
        return None
    if _has_lists(table):
        said = [as_names(labels) for labels in values_in(table, "label")]
    else:
        said = [list(filter(None, cell.split("#"))) for cell in table.columns["label"]]
    questions = {} if None in said else {"label": [choices(names or []) for names in said]}
    content = [name for name in table.columns if name not in ("id", "label", "Comments", _FILE)]
    if set(table.columns[_FILE]) == {"all"}:
        has_sets = any(len(names or []) > 1 for names in said)
        return Export(questions, content, {"id": Role.NAME}, answer_role=Role.VOTE if has_sets else Role.LABEL)
    return Export(questions, content, {"id": Role.ITEM, _FILE: Role.ANNOTATOR})


def _has_lists(table: FileTable) -> bool:
    return bool(table.filled_sample("label").str.startswith("[").all())
