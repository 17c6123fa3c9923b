"""Markdown and LaTeX formulas as HTML that runs no script, whoever wrote them."""

from html import escape, unescape
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

_MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd "
    "mtext mtr munder munderover"
)
_MATH_ATTRIBUTES = (
    "accent columnalign columnlines columnspacing depth display displaystyle fence form height largeop linebreak "
    "linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize minsize movablelimits notation "
    "rowlines rowspacing rspace scriptlevel separator stretchy voffset width"
)
_CLEANER = nh3.Cleaner(
    tags={*nh3.ALLOWED_TAGS, *_MATH_TAGS.split()},
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
        "th": {"style"},
        "td": {"style"},
    },
    filter_style_properties={"text-align"},
    # A lesson may hold its pictures as data: addresses. markdown-it admits those only for raster images.
    url_schemes={*nh3.ALLOWED_URL_SCHEMES, "data"},
)


def _mathml(latex: str) -> str:
    """Return a formula as MathML, or as its source if it is not valid LaTeX."""
    try:
        formula = convert_to_element(latex)
    except Exception:  # the converter's errors share no base class
        return f"<code>{escape(latex)}</code>"
    # The converter's own output leaves "<" unescaped, because its texts mix raw characters with entities.
    for element in formula.iter():
        element.text = element.text and unescape(element.text)
    return tostring(formula, encoding="unicode", short_empty_elements=False)


_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, allow_space=False, renderer=lambda latex, _: _mathml(latex))


def formula_as_html(latex: str) -> str:
    return _CLEANER.clean(_mathml(latex))


def markdown_as_html(markdown: str) -> str:
    return _CLEANER.clean(_MARKDOWN.render(markdown))
