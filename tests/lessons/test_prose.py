"""A lesson's text shows as it was written, and runs nothing."""

from html.parser import HTMLParser

import pytest

from ucl._formats.prose import markdown_as_html


class Parsed(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.attributes, self.text = set(), {}, ""
        self.feed(markdown_as_html(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes)

    def handle_data(self, data):
        self.text += data.replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    "markdown",
    [
        r'$\text{<img/src="x"/onerror="alert(1)">}$',
        r"$\text{&lt;script&gt;alert(1)&lt;/script&gt;}$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\style{position:fixed}{x}\class{ucl-dock}{y}$",
        r'$\color{red" onclick="alert(1)}{x}$',
        '$$x$$ ("><img/src=x/onerror=alert(1)>)',
        "<script>alert(1)</script> [link](javascript:alert(1)) [page](data:text/html,x)",
    ],
)
def test_nothing_in_a_text_can_run_or_cover_the_page(markdown):
    parsed = Parsed(markdown)
    assert not parsed.tags & {"img", "script"}
    assert not [name for name in parsed.attributes if name.startswith("on") or name in ("style", "class")]
    assert parsed.attributes.get("href", "#").startswith("#")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (r"$\text{if a<b}$ then", "if a<b then"),
        (r"$a<b \le \tau$", "a<b≤τ"),
        (r"$\text{</script> R&D}$", "</script> R&D"),
        (r"so $\left( x$ is", r"so \left( x is"),
    ],
)
def test_a_formula_keeps_its_characters_and_the_text_after_it(markdown, text):
    assert Parsed(markdown).text.strip() == text


def test_fractions_tables_and_pictures_survive():
    parsed = Parsed("$\\frac{0.5}{2}$ ![dot](data:image/png;base64,AAAA)\n\n| a |\n|--:|\n| 1 |")
    assert {"math", "mfrac", "table", "img"} <= parsed.tags
    assert (parsed.attributes["style"], parsed.attributes["src"]) == ("text-align:right", "data:image/png;base64,AAAA")
