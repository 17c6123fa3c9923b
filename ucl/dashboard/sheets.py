"""Sheets of pictures, which a browser fetches when a map first needs one. Only a page that shows them knows where."""

import hashlib
import secrets
from weakref import WeakValueDictionary

import numpy as np
from starlette.responses import Response

from ucl._runtime.cache import digest
from ucl._runtime.environment import cached
from ucl.figures.pictures import sheet_of

_SECRET = secrets.token_bytes()
_offered: WeakValueDictionary[str, np.ndarray] = WeakValueDictionary()


def offer(images: np.ndarray, data_key: str) -> str:
    """Returns the sheet's name. It can be fetched for as long as anyone holds these pictures."""
    name = cached(("sheet name", data_key), lambda: hashlib.sha256(_SECRET + digest(images).encode()).hexdigest())
    _offered[name] = images
    return name


def respond(name: str) -> Response:
    if (images := _offered.get(name)) is None:
        return Response(status_code=404)
    return Response(sheet_of(images), media_type="image/webp", headers={"Cache-Control": "private, max-age=86400"})
