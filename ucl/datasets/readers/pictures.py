"""Thumbnails of the images that a column names or holds."""

import base64
import io
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ucl._runtime.environment import checkpoint
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.options import listed
from ucl.datasets.readers.table import FileTable

EMBEDDED = "data:image/"
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff")
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
_MOST_BYTES = 150 * 2**20
_SMALLEST_SIDE, _LARGEST_SIDE, _SIDE_FOR_ENCODERS = 16, 128, 512
_MOST_PIXELS = 60_000_000
_GREY = 128


def names_images(cells: pd.Series) -> bool:
    is_path = cells.str.contains(r"\.(?:png|jpe?g|gif|bmp|webp|tiff?)(?:\?\S*)?$", case=False)
    return bool(len(cells) and (is_path | cells.str.startswith(EMBEDDED)).mean() > 0.8)


def as_embedded(content: bytes) -> str:
    """Return a cell that holds a picture itself, as Prodigy and Argilla write one."""
    return f"{EMBEDDED}*;base64,{base64.b64encode(content).decode()}"


def is_picture(content: bytes | None) -> bool:
    return _thumbnail(content, _SMALLEST_SIDE) is not None


def content_of(cell: str, companions: Companions) -> bytes | None:
    if not cell.startswith(EMBEDDED):
        return companions(cell)
    with suppress(ValueError):
        return base64.b64decode(cell.partition(",")[2])
    return None


def read_pictures(table: FileTable, column: str, companions: Companions) -> np.ndarray | None:
    """(n, side, side, 3) bytes. The more rows there are, the smaller. One that can't be read is grey."""
    paths = table.columns[column].tolist()
    side = min(int((_MOST_BYTES / 3 / len(paths)) ** 0.5), _LARGEST_SIDE)
    if side < _SMALLEST_SIDE:
        table.notes.append(f"There are too many rows to keep the pictures in {column!r}.")
        return None
    pictures, absent = np.full((len(paths), side, side, 3), _GREY, np.uint8), []
    for row, path in enumerate(paths):
        checkpoint("pictures", row / len(paths))
        if (picture := _thumbnail(content_of(path, companions), side)) is None:
            absent.append(path)
        else:
            pictures[row] = picture
    if absent:
        table.notes.append(
            f"{len(absent):,} picture(s) in {column!r} can't be read: {listed(absent, 3)}. "
            "They are damaged, or not inside the same folder or zip."
        )
    return pictures if len(absent) < len(paths) else None


def _thumbnail(content: bytes | None, side: int) -> np.ndarray | None:
    from PIL import ImageOps

    picture = upright(content, side)
    return None if picture is None else np.asarray(ImageOps.pad(picture, (side, side), color=(_GREY,) * 3))


def upright(content: bytes | None, side: int = _SIDE_FOR_ENCODERS) -> Any:
    """Return a picture in RGB, turned as its camera was held; or None. A large JPEG is decoded to near `side`."""
    from PIL import Image, ImageOps

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content or b""), formats=_FORMATS) as image,
        ):
            image.draft("RGB", (side, side))
            if image.width * image.height > _MOST_PIXELS:
                return None
            turned = ImageOps.exif_transpose(image)
            if turned.mode.startswith("I;16"):  # converting would clip nearly every value to white
                turned = Image.fromarray((np.asarray(turned) / max(np.asarray(turned).max(), 1) * 255).astype(np.uint8))
            return Image.alpha_composite(Image.new("RGBA", turned.size, "white"), turned.convert("RGBA")).convert("RGB")
    except Exception:  # each decoder has errors of its own
        return None
