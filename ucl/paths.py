"""Where app.py, pages/ and assets/ are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).parent
APP_ROOT = PACKAGE_ROOT / "_app" if (PACKAGE_ROOT / "_app").is_dir() else PACKAGE_ROOT.parent
ASSETS = APP_ROOT / "assets"
