"""The dataset that a visitor's choices name."""

from collections.abc import Sequence

from ucl._runtime.environment import cached
from ucl.datasets.catalog import CATALOG
from ucl.datasets.drawing import as_dataset
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import Dataset
from ucl.panels.choices import DRAWING, Choices, OwnData
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import UPLOAD

DATASETS = [name for name, entry in CATALOG.items() if not entry.is_multi_label]
"""The built-in ones that have one true label a row."""


def source_of(choices: Choices) -> Dataset:
    if choices.settings.dataset == DRAWING:
        return drawn(choices.drawing)
    if choices.settings.dataset != UPLOAD:
        return load_built_in(choices.settings, choices.settings.seed)
    if choices.upload is None:
        raise DatasetError("Your file has been removed. Upload it again on the Data page.")
    return choices.upload.read()


def drawn(code: str) -> Dataset:
    return cached(("drawing", code), lambda: as_dataset(code))


def dataset_title(choices: Choices) -> str:
    name = choices.settings.dataset
    if name in CATALOG:
        return CATALOG[name].title
    if name == DRAWING:
        return "Your drawing"
    return choices.upload.name if choices.upload else name


def upload_titles(uploads: Sequence[OwnData]) -> dict[str, str]:
    """Return each upload's name by its id. Files of the same name are numbered in the order of their arrival."""

    def title(upload: OwnData) -> str:
        numbers = sorted(other.number for other in uploads if other.name == upload.name)
        return upload.name if len(numbers) == 1 else f"{upload.name}, version {numbers.index(upload.number) + 1}"

    return {upload.id: title(upload) for upload in uploads}


def is_at_hand(name: str) -> bool:
    """Return False for a built-in dataset that has yet to be downloaded."""
    return name not in CATALOG or not CATALOG[name].missing
