"""A folder or a zip with a subfolder of pictures or texts for each class, as the table that lists them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.label_text import natural_order
from ucl.datasets.readers.options import ReadOptions, Role, listed, quoted
from ucl.datasets.readers.pictures import SUFFIXES, is_picture
from ucl.datasets.readers.table import TEXT, FileTable, Place
from ucl.datasets.readers.text import decode

_TEXTS = (".txt", ".md", ".text", "")
_ABOUT_THE_DATA = re.compile(r"(?i)(read.?me|licen[cs]e)(\.|$)")
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validation", "dev"), "validation")
_ROLES = {"label": Role.LABEL, "text": Role.TEXT, "fold": Role.FOLD}


def paths_in(folder: Path) -> list[str]:
    paths: list[str] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = filter(_is_visible, subfolders)
        paths += [Path(parent, name).relative_to(folder).as_posix() for name in names]
        limits.check_limit(len(paths), limits.MAX_ROWS, "files or more")
    return paths


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~", "__MACOSX", "@eaDir", "$")) and name.lower() not in (
        "thumbs.db",
        "desktop.ini",
    )


def items_among(paths: Iterable[str]) -> list[PurePosixPath]:
    """Return the pictures or the texts that lie in subfolders, whichever are more."""
    files = [file for file in map(PurePosixPath, paths) if len(file.parts) > 1 and all(map(_is_visible, file.parts))]
    files = [file for file in files if not _ABOUT_THE_DATA.match(file.name)]
    return max(([file for file in files if file.suffix.lower() in kind] for kind in (SUFFIXES, _TEXTS)), key=len)


def as_table(paths: list[str], read: Companions, options: ReadOptions) -> FileTable:
    """New rows need no classes, so for those the folder itself may hold the files."""
    top, notes = "new/" if options.headings else "", []
    files = natural_order(str(file).removeprefix(top) for file in items_among(top + path for path in paths))
    if others := sorted({path for path in paths if all(map(_is_visible, path.split("/")))} - {*files}):
        notes.append(f"Passed over: {listed(others, 3)}.")
    are_pictures = any(file.lower().endswith(SUFFIXES) for file in files[:1])
    if damaged := dict.fromkeys(file for file in files if are_pictures and not is_picture(read(file))):
        notes.append(f"Left out, since damaged: {listed(damaged)}.")
    table = pd.DataFrame({"file": [file for file in files if file not in damaged]})
    folders = [PurePosixPath(file).parent.parts for file in table["file"]]
    while len({parts[:1] for parts in folders}) == 1 and folders[0][1:]:  # a zip often has one folder around all
        folders = [parts[1:] for parts in folders]
    splits = [_SPLITS.get(parts[0].lower()) if parts[1:] else None for parts in folders]
    table["label"] = ["".join(parts[all(splits) :][:1]) for parts in folders] if not top else ""
    if table.empty or (table["label"].nunique() < 2 and not top):
        raise DatasetError(" ".join(["It needs a subfolder of pictures or text files for each class.", *notes]))
    if all(splits) and len(set(splits)) > 1:
        tested = "test" if "test" in splits else "validation"
        table["fold"] = ["test" if split == tested else "train" for split in splits]
    if not are_pictures:
        table["text"] = [_text_of(file, read, options) for file in table["file"]]
    columns = {str(name): cells.astype(TEXT) for name, cells in table.items()}
    roles = _ROLES | {"file": Role.IMAGE if are_pictures else Role.NAME}
    declared, place = {name: roles[name] for name in columns}, Place(takes_columns=False)
    return FileTable(columns, np.arange(1, len(table) + 1), notes, declared, declarations_come_first=True, place=place)


def _text_of(file: str, read: Companions, options: ReadOptions) -> str:
    try:
        return decode(read(file) or b"", options.encoding).text.strip()
    except DatasetError as error:
        raise DatasetError(f"{quoted(file)} can't be read. {error}") from error
