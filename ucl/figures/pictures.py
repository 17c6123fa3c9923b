"""Rows' pictures, as images that a page can hold: one by one, or all on one sheet for the maps."""

import io
import math
from typing import NamedTuple

import numpy as np
from PIL import Image, WebPImagePlugin  # noqa: F401  (or Pillow would import every format to find this one)

from ucl._formats.files import data_uri
from ucl._runtime.environment import cached, key_part
from ucl.datasets.record import Dataset

_LARGEST_SHEET, _LARGEST_TILE = 3000, 64


def _as_image(pixels: np.ndarray, darkest: float) -> Image.Image:
    """Grey values are ink on white, as in Fashion-MNIST and the digits."""
    if pixels.ndim == 3:
        return Image.fromarray(pixels.astype(np.uint8))
    return Image.fromarray((255 - np.clip(pixels * (255 / darkest), 0, 255)).astype(np.uint8))


def _darkest(images: np.ndarray) -> float:
    return float(images[:100].max()) or 1.0


def _encoded(image: Image.Image, quality: int) -> bytes:
    image.save(content := io.BytesIO(), "WEBP", quality=quality, method=2)
    return content.getvalue()


def picture_of(data: Dataset, rows: int | np.ndarray) -> str:
    """A data URI of one row's picture, or of the mean of several. It is empty if the data has none."""
    if data.images is None:
        return ""
    images, chosen = data.images, np.atleast_1d(rows)
    pixels, darkest = images[chosen].mean(axis=0), _darkest(images)
    return cached(("picture", key_part(pixels), darkest), lambda: _as_uri(_as_image(pixels, darkest)))


def _as_uri(image: Image.Image) -> str:
    return data_uri("row.webp", _encoded(image, 90))


class SheetShape(NamedTuple):
    columns: int
    side: int
    """Of one picture, in pixels."""


def sheet_shape(images: np.ndarray) -> SheetShape:
    columns = math.ceil(math.sqrt(len(images)))
    return SheetShape(columns, min(images.shape[1], _LARGEST_TILE, _LARGEST_SHEET // columns))


def sheet_of(images: np.ndarray) -> bytes:
    (columns, side), darkest = sheet_shape(images), _darkest(images)
    sheet = Image.new("RGB" if images.ndim == 4 else "L", (columns * side, columns * side), "white")
    for index, pixels in enumerate(images):
        sheet.paste(_as_image(pixels, darkest).resize((side, side)), (index % columns * side, index // columns * side))
    return _encoded(sheet, 80)


def strip_of(data: Dataset, rows: np.ndarray) -> str:
    """Return a data URI of these rows' pictures side by side. It is empty if the data has none."""
    if data.images is None:
        return ""
    return _as_uri(_as_image(np.hstack(list(data.images[rows])), _darkest(data.images)))
