"""What a workspace holds at one moment, as read from its tables. A damaged entry is named, and the rest is kept."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ucl._runtime.environment import offload
from ucl._runtime.lazy import lazy
from ucl.dashboard.state import address
from ucl.dashboard.state.storage.database import as_json, digest_of, upload_id
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions, is_valid_option
from ucl.datasets.record import Dataset
from ucl.panels.choices import Choices, Review
from ucl.trials.settings import Settings

FindFile = Callable[[str], bytes | None]
"""Returns the file that has a digest, if there is one."""

READ_AS = "read_as"
"""The key under which an upload's roles are stored among its options."""


@dataclass(eq=False)
class Upload:
    name: str
    digest: str
    options: dict[str, Any]
    """The arguments that `read_dataset` is given."""
    find_file: FindFile
    is_multi_label: bool = False
    data: Dataset | None = None
    """None until the file has been read."""
    id: str = ""
    number: int = 0
    """A file that was stored later has a higher one."""
    stored_key: str = ""
    """The key under which its checks were first stored."""
    read_as: dict[str, str] = field(default_factory=dict)
    """The role that each column got when it was stored, so that a later release reads it in the same way."""

    def __post_init__(self) -> None:
        self.id = self.id or upload_id(self.name, self.digest, self.options)

    @classmethod
    def of(cls, name: str, content: bytes, data: Dataset, find_file: FindFile) -> "Upload":
        """An encoder is not stored, since only the person who starts the dashboard may name one."""
        options = replace(data.reading.options, encoder=None).as_arguments() if data.reading else {}
        is_multi_label = data.label_sets is not None
        return cls(name, digest_of(content), options, find_file, is_multi_label, data, read_as=dict(data.roles))

    def content(self) -> bytes:
        content, remedy = self.find_file(self.digest), "Upload it again; your checks are kept."
        if content is None:
            raise DatasetError(f"The server no longer has {self.name}. {remedy}")
        if digest_of(content) != self.digest:
            raise DatasetError(f"The stored copy of {self.name} is damaged, so it is not used. {remedy}")
        return content

    def read(self) -> Dataset:
        n_items = self.stored_key.rpartition(" ")[2]
        options = ReadOptions(
            self.read_as, has_spare_roles=True, n_stored_items=int(n_items) if n_items.isdecimal() else 0
        )
        options = options.replying(self.options)
        data = self.data = self.data or offload(reading(self.content(), self.name, options))
        return data


@dataclass(frozen=True)
class Pin:
    query: dict[str, str]
    """The settings as a link, since links keep their meaning from release to release."""
    title: str
    upload: Upload | None

    @classmethod
    def of(cls, settings: Settings, title: str, upload: Upload | None, drawing: str = "") -> "Pin":
        return cls(address.to_query(Choices(settings, drawing=drawing), page=""), title, upload)

    @property
    def drawing(self) -> str:
        return self.query.get("drawing", "")

    @lazy
    def settings(self) -> Settings:
        return address.from_query(self.query).settings


class Damage(NamedTuple):
    what: str
    removal: str
    """The SQL statement that removes it."""
    arguments: tuple[Any, ...]

    @classmethod
    def of_row(cls, what: str, table: str, rowid: int) -> "Damage":
        return cls(what, f"DELETE FROM {table} WHERE rowid = ?", (rowid,))


@dataclass(eq=False)
class Contents:
    """It is never changed once it is loaded, so any thread may read it without a lock."""

    uploads: dict[str, Upload] = field(default_factory=dict)
    """By their ids, the last used first."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """For each upload's id, what the visitor should know beside how it was read."""
    review_keys: dict[str, str] = field(default_factory=dict)
    """For each upload's id, the key of its checks."""
    pins: list[Pin] = field(default_factory=list)
    reviews: dict[str, dict[int, tuple[str, bool]]] = field(default_factory=dict)
    answers: dict[str, bool | None] = field(default_factory=dict)
    """For each lesson that she has revealed, whether her prediction was right; None if she made none."""
    damage: list[Damage] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.uploads or self.pins or any(self.reviews.values()) or self.damage)

    def checks_of(self, upload: Upload) -> Review:
        return self.reviews.get(self.review_keys.get(upload.id, ""), {})

    def uploads_of_kind(self, is_multi_label: bool) -> tuple[Upload, ...]:
        return tuple(upload for upload in self.uploads.values() if upload.is_multi_label == is_multi_label)


def load(database: sqlite3.Connection, find_file: FindFile, known: Mapping[str, Upload]) -> Contents:
    """Read the tables. The `known` uploads are used again, so that their data is not read twice."""
    contents = Contents(reviews={str(key): {} for (key,) in database.execute("SELECT * FROM reviews")})

    @contextmanager
    def noting_damage(what: str, table: str, rowid: int) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError):
            contents.damage.append(Damage.of_row(what, table, rowid))

    for rowid, *row in database.execute("SELECT rowid, * FROM uploads ORDER BY last_use DESC, rowid DESC"):
        with noting_damage("a file", "uploads", rowid):
            _load_upload(contents, row, find_file, known).number = rowid
    for rowid, text, title, upload in database.execute("SELECT * FROM pins ORDER BY number"):
        with noting_damage("a pin", "pins", rowid):
            query = dict(json.loads(text))
            _require(str, title, *query, *query.values())
            contents.pins.append(Pin(query, title, contents.uploads[upload] if upload else None))
    for rowid, key, number, name, is_random in database.execute("SELECT * FROM checks ORDER BY position"):
        if isinstance(number, int) and isinstance(name, str):
            contents.reviews.setdefault(key, {})[number] = (name, bool(is_random))
        else:
            contents.damage.append(Damage.of_row("a check", "checks", rowid))
    for lesson, is_right in database.execute("SELECT * FROM answers"):
        contents.answers[lesson] = None if is_right is None else bool(is_right)
    for rowid, what in database.execute("SELECT rowid, what FROM unreadable"):
        contents.damage.append(Damage.of_row(str(what), "unreadable", rowid))
    return contents


def _load_upload(contents: Contents, row: list[Any], find_file: FindFile, known: Mapping[str, Upload]) -> Upload:
    stored_id, name, digest, text, is_multi_label, review_key, note, _ = row
    _require(str, stored_id, name, digest, review_key, note)
    stored = dict(json.loads(text))
    read_as = stored.pop(READ_AS) if is_valid_option("roles", stored.get(READ_AS)) else {}
    options = {option: value for option, value in stored.items() if is_valid_option(option, value)}
    upload = known.get(stored_id) or Upload(name, digest, options, find_file, bool(is_multi_label), id=stored_id)
    if not review_key:  # version 1 stored none, and only reading the file would give the key's last part
        of_file = f"{digest} {options.get('sheet', '')}"
        review_key = next((key for key in contents.reviews if key.rpartition(" ")[0] == of_file), "")
    contents.uploads[stored_id], contents.review_keys[stored_id] = upload, review_key
    upload.stored_key, upload.read_as = review_key, read_as
    contents.notes[stored_id] = note.splitlines()
    removal = ("UPDATE uploads SET options = ? WHERE id = ?", (as_json(options | {READ_AS: read_as}), stored_id))
    contents.damage += [Damage(f"the option {each!r} of {name}", *removal) for each in stored if each not in options]
    return upload


def _require(kind: type, *values: Any) -> None:
    if not all(isinstance(value, kind) for value in values):
        raise TypeError(f"Expected only values of the type {kind.__name__}.")
