"""Which release made a fit."""

import hashlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from ucl.paths import PACKAGE_ROOT

FIRST_RELEASE = "0.1.0"
"""Its result files name no release."""


@cache
def this_release() -> str:
    """The version, and a digest of the source, since two installs from git can differ under one version."""
    source = hashlib.sha256()
    for path in sorted(PACKAGE_ROOT.rglob("*.py"), key=lambda path: path.parts):
        if "_app" not in path.relative_to(PACKAGE_ROOT).parts:  # only a wheel has the pages here
            source.update(path.read_bytes().replace(b"\r\n", b"\n"))
    try:
        number = version("ucl-explorer")
    except PackageNotFoundError:
        number = "uninstalled"
    return f"{number}+{source.hexdigest()[:8]}"
