"""The workspace of `ucl.explore`. Its checks are stored on disk, while its data stays with the notebook."""

import numpy as np

from ucl._runtime.environment import digest, text_array
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.storage.database import digest_of
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.workspace import Workspace
from ucl.datasets.record import Dataset, n_measurements
from ucl.panels.own_data.resolving import brought_review, upload_key


class _FolderOfData(Folder):
    """It is found by the data's values, since the bytes of its file change with the libraries that write them."""

    def __init__(self, data: Dataset, content: bytes) -> None:
        labels = [part for part in (data.candidates, data.votes, data.y) if part is not None]
        names = text_array(repr((data.class_names, data.row_names, data.texts)))
        super().__init__(f"notebook {digest(np.ascontiguousarray(data.X[:, : n_measurements(data)]), *labels, names)}")
        self._own = {digest_of(content): content}

    def file(self, digest: str) -> bytes | None:
        return self._own.get(digest) or super().file(digest)

    def keep_only(self, digests: set[str]) -> None:
        self._own = {digest: content for digest, content in self._own.items() if digest in digests}
        super().keep_only(digests)


def open_workspace(data: Dataset, content: bytes) -> tuple[Workspace, Upload]:
    """Return the workspace with the data as its newest upload, which has the checks that were made on it before."""
    workspace = Workspace(_FolderOfData(data, content))
    upload = Upload.of(data.name, content, data, workspace.store.file)
    in_other_bytes = [earlier for earlier in workspace.uploads if workspace.store.file(earlier.digest) is None]
    checks = workspace.contents.checks_of(in_other_bytes[0]) if in_other_bytes else brought_review(data)
    workspace.add_upload(upload, content, upload_key(upload, data), checks)
    for earlier in in_other_bytes:
        workspace.remove_upload(earlier)
    return workspace, upload
