"""Where the user's cache is; and app.py, pages/ and assets/, which a wheel has inside the package."""

from pathlib import Path

import platformdirs

PACKAGE_ROOT = Path(__file__).parent
APP_ROOT = PACKAGE_ROOT / "_app" if (PACKAGE_ROOT / "_app").is_dir() else PACKAGE_ROOT.parent
ASSETS = APP_ROOT / "assets"


def cache_directory() -> Path:
    return platformdirs.user_cache_path("ucl-explorer")
