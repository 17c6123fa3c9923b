"""Pages that need no server: panels that were rendered beforehand, drawn by the dashboard's own scripts."""

import base64
import gzip
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ucl._formats.files import data_uri
from ucl.figures.plotly_script import plotly_script
from ucl.panels.markup import Rendered, render
from ucl.panels.values import Value
from ucl.paths import APP_ROOT, ASSETS

PLOTLY, VIEWER = "plotly.min.js", "viewer.js"
_WEB = ASSETS / "web"
_RELATIVE_IMPORT = re.compile(r'(?<=from ")\./')


@dataclass
class Prepared:
    """What assets/web/prepared.js reads: a page's panels in each of its states. Equal texts are stored once."""

    states: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """Data URIs, by the names that the panels ask for."""
    _texts: dict[str, int] = field(default_factory=dict)

    def add_state(self, panels: Mapping[str, Rendered], **about: Any) -> None:
        self.states.append(about | {"panels": {name: self._stored(each) for name, each in panels.items()}})

    def add_files(self, files: Mapping[str, Callable[[], bytes]]) -> None:
        for name in files.keys() - self.files.keys():
            self.files[name] = data_uri(name, files[name]())

    def _stored(self, rendered: Rendered) -> dict[str, Any]:
        self.add_files(rendered.files)
        widgets = {
            name: {key: self._number_of(text) for key, text in sections.items()}
            for name, sections in rendered.widgets.items()
        }
        return {"html": self._number_of(rendered.html), "widgets": widgets, "caption": rendered.caption}

    def _number_of(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def as_element(self, **more: Any) -> str:
        """Base64 keeps every text of a user's out of the HTML parser's way."""
        content = json.dumps({"states": self.states, "files": self.files, "texts": list(self._texts)} | more)
        packed = base64.b64encode(gzip.compress(content.encode(), mtime=0)).decode()
        return f'<script type="application/gzip" id="ucl-prepared">{packed}</script>'


def title(words: str) -> str:
    return f'<h1 class="ucl-title">{escape(words)}</h1>'


def fixed(*values: Value) -> str:
    """Return the HTML of values that have no chart and no button."""
    return f'<div class="ucl-stack">{render(values).html}</div>'


def place(name: str, rendered: Rendered | None = None, height: str = "0px") -> str:
    """Return a panel's place. Until the scripts have run, it holds the words and tables of `rendered`."""
    words = f'<div class="ucl-stack">{rendered.html if rendered else ""}</div>'
    return f'<div data-place="{escape(name)}" data-height="{escape(height)}">{words}</div>'


def viewer_script() -> str:
    """Return all the modules as one classic script, since a page on disk may not import modules from beside it."""
    modules = {
        path.name: _RELATIVE_IMPORT.sub("ucl/", path.read_text(encoding="utf-8")) for path in sorted(_WEB.glob("*.js"))
    }
    as_json = json.dumps(modules).replace("<", "\\u003c")
    return (ASSETS / "loader.js").read_text(encoding="utf-8").replace("MODULES", as_json)


def page(heading: str, body: str, scripts: str) -> str:
    icon = data_uri("icon.svg", (ASSETS / "icon.svg").read_bytes())
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(heading)}</title><link rel="icon" href="{icon}"><style>{_style()}</style></head>\n'
        f"<body><main>{body}</main><noscript>The pictures need JavaScript.</noscript>\n{scripts}</body></html>\n"
    )


def script_alone(heading: str, module: str, body: str = "") -> str:
    """Return a page that only runs one module, which imports nothing."""
    script = (_WEB / module).read_text(encoding="utf-8")
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    head += f"<title>{escape(heading)}</title>"
    return f'<!doctype html>\n<html lang="en">{head}{body}<script type="module">{script}</script>'


def single_file(heading: str, body: str, prepared: Prepared) -> str:
    scripts = f'<script>{plotly_script()}</script><script data-entry="explorer.js">{viewer_script()}</script>'
    return page(heading, f'<div class="ucl-report ucl-stack">{body}</div>', prepared.as_element(controls=[]) + scripts)


def _style() -> str:
    """The dashboard's sheet takes its colours from Streamlit's variables, which come from the same theme here."""
    theme = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]

    def variables(colours: Mapping[str, Any]) -> str:
        names = {key: re.sub("[A-Z]", r"-\g<0>", key).lower() for key in colours if key.endswith("Color")}
        return ":root{" + "".join(f"--st-{name}:{colours[key]};" for key, name in names.items()) + "}"

    dark = f"@media screen and (prefers-color-scheme: dark){{{variables(theme['dark'])}}}"
    sheets = ((ASSETS / name).read_text(encoding="utf-8") for name in ("style.css", "standalone.css"))
    return "\n".join([variables(theme["light"]), dark, *sheets])
