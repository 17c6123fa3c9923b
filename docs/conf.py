"""Sphinx's settings for the manual: sphinx-build -W docs build/manual"""

from typing import Any

project = html_title = "UCL Explorer"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,object,int,str,tuple,BaseException"}
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
strip_signature_backslash = True  # without it, an attribute such as classes_ loses its underscore


def _is_from_scikit_learn(app: Any, kind: str, name: str, member: Any, skip: bool, options: Any) -> bool:
    """scikit-learn's own methods refer to pages of its manual, which this one lacks."""
    return skip or str(getattr(member, "__module__", "")).startswith("sklearn") or name.endswith("_request")


def setup(app: Any) -> None:
    app.connect("autodoc-skip-member", _is_from_scikit_learn)
