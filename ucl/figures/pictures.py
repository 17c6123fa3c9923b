"""Rows' pictures, as images that a page can hold."""

import base64
import io

import numpy as np
from PIL import Image

from ucl.datasets.record import Dataset


def as_image(pixels: np.ndarray) -> Image.Image:
    """Grey values are ink on white, as in Fashion-MNIST."""
    values = np.clip(pixels, 0, 255).astype(np.uint8)
    return Image.fromarray(values if values.ndim == 3 else 255 - values)


def encoded(image: Image.Image) -> bytes:
    image.save(content := io.BytesIO(), "WEBP", quality=85, lossless=image.mode == "L", method=1)
    return content.getvalue()


def data_uri(pixels: np.ndarray) -> str:
    return f"data:image/webp;base64,{base64.b64encode(encoded(as_image(pixels))).decode()}"


def picture_of(data: Dataset, row: int) -> str:
    """Empty if the data has none."""
    return "" if data.images is None else data_uri(data.images[row])
