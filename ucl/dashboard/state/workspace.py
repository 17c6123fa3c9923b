"""What a visitor would hate to lose: her upload, her checks and her pins. Her tabs share it, and the disk keeps it."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ucl._runtime.environment import offload
from ucl._runtime.lazy import lazy
from ucl.dashboard.state import address
from ucl.dashboard.state.storage import Folder, StorageError
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.record import Dataset
from ucl.experiments.setup.settings import Settings
from ucl.panels.choices import Choices, Review


@dataclass(eq=False)
class Upload:
    name: str
    digest: str
    options: dict[str, Any]
    """The arguments that `read_dataset` is given."""
    folder: Folder | None
    data: Dataset | None = None
    """None until a stored file has been read again."""
    unstored: bytes | None = None
    """The file's content, while the disk does not have it."""

    def content(self) -> bytes:
        content = self.unstored or (self.folder.file(self.digest) if self.folder else None)
        if content is None:
            raise DatasetError(f"The server no longer has {self.name}. Upload it again; your checks are kept.")
        return content

    def read(self) -> Dataset:
        if self.data is None:
            self.data = offload(reading(self.content(), self.name, ReadOptions(**self.options)))
        return self.data


@dataclass(frozen=True)
class Pin:
    query: dict[str, str]
    """Its settings as a link, since links keep their meaning from release to release."""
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


@dataclass(eq=False)
class Workspace:
    folder: Folder | None = None
    """None if nothing can be stored."""
    upload: Upload | None = None
    multi_label_upload: Upload | None = None
    pins: list[Pin] = field(default_factory=list)
    reviews: Mapping[str, Review] = field(default_factory=dict)
    """By the key of each dataset's rows. It is replaced and never changed, so that panels can tell a new one."""
    answers: dict[str, bool | None] = field(default_factory=dict)
    """For each lesson that she has revealed, whether her prediction was right; None if she made none."""
    problem: str = ""
    """Why something could not be stored or restored."""
    _lock: threading.RLock = field(default_factory=threading.RLock)
    _is_read_only: bool = False

    @classmethod
    def restored(cls, folder: Folder) -> "Workspace":
        try:
            return _from_record(folder, folder.load())
        except (StorageError, LookupError, TypeError, ValueError) as error:
            cause = str(error) if isinstance(error, StorageError) else "What this browser had stored is damaged."
            remedy = "It is left as it is, and new work is not stored until you clear it."
            return cls(folder, problem=f"{cause} {remedy}", _is_read_only=True)

    @property
    def uploads(self) -> list[Upload]:
        held = [self.upload, self.multi_label_upload, *(pin.upload for pin in self.pins)]
        return list(dict.fromkeys(upload for upload in held if upload))

    @property
    def is_empty(self) -> bool:
        return not (self.uploads or self.pins or self.reviews or self._is_read_only)

    @contextmanager
    def changing(self) -> Iterator["Workspace"]:
        """Whatever is changed within is then stored."""
        with self._lock:
            yield self
            if self.folder is not None and not self._is_read_only:
                self._store(self.folder)

    def _store(self, folder: Folder) -> None:
        try:
            folder.save(_as_record(self), {upload.digest for upload in self.uploads})
            for upload in self.uploads:
                if upload.unstored is not None:
                    folder.add_file(upload.digest, upload.unstored)
                    upload.unstored = None
            self.problem = ""
        except StorageError as error:
            self.problem = f"{error} Download your table before you leave."

    def clear(self) -> None:
        with self._lock:
            self.upload, self.multi_label_upload, self.pins, self.reviews = None, None, [], {}
            self.answers = {}
            self.problem, self._is_read_only = "", False
            if self.folder is not None:
                self.folder.clear()

    def record_check(self, key: str, brought: Review, row: int, check: tuple[str, bool] | None) -> None:
        """None undoes the row's check. `brought` is the review to start from if none is stored under `key`."""
        with self.changing():
            review = {other: kept for other, kept in self.reviews.get(key, brought).items() if other != row}
            self.reviews = {**self.reviews, key: review if check is None else review | {row: check}}

    def record_answer(self, slug: str, is_right: bool | None) -> None:
        """A lesson keeps the best mark that it was ever given."""
        with self.changing():
            self.answers[slug] = max(self.answers.get(slug), is_right, key=[None, False, True].index)


def _as_record(workspace: Workspace) -> dict[str, Any]:
    uploads = workspace.uploads

    def place(upload: Upload | None) -> int | None:
        return uploads.index(upload) if upload else None

    return {
        "uploads": [{"name": upload.name, "file": upload.digest, "options": upload.options} for upload in uploads],
        "upload": place(workspace.upload),
        "multi_label_upload": place(workspace.multi_label_upload),
        "pins": [{"query": pin.query, "title": pin.title, "upload": place(pin.upload)} for pin in workspace.pins],
        "reviews": {key: [[row, *check] for row, check in checks.items()] for key, checks in workspace.reviews.items()},
        "answers": workspace.answers,
    }


def _from_record(folder: Folder, record: Mapping[str, Any]) -> Workspace:
    if not record:
        return Workspace(folder)
    uploads = [Upload(entry["name"], entry["file"], entry["options"], folder) for entry in record["uploads"]]

    def upload_at(place: int | None) -> Upload | None:
        return None if place is None else uploads[place]

    return Workspace(
        folder,
        upload_at(record["upload"]),
        upload_at(record["multi_label_upload"]),
        [Pin(pin["query"], pin["title"], upload_at(pin["upload"])) for pin in record["pins"]],
        {
            key: {row: (name, is_random) for row, name, is_random in rows}
            for key, rows in dict(record["reviews"]).items()
        },
        dict(record["answers"]),
    )
