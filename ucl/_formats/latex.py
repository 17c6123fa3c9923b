"""Any text as LaTeX that compiles, with no package beyond LaTeX's own."""

import unicodedata

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")  # Unicode's spelling
    return f"$\\{name.title() if letter.isupper() else name.lower()}$"


_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{letter: _greek_command(letter) for letter in _GREEK},
    "ε": r"$\varepsilon$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "•": r"$\bullet$",
    "○": r"$\circ$",
    "·": r"$\cdot$",
}
# What pdfLaTeX sets in its default font encoding.
_SAFE = set("ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž×°–—‘’“”…")


def escape_latex(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def is_printed_as_number(character: str) -> bool:
    """Return whether pdfLaTeX's default fonts lack the character."""
    return _character(character).startswith(r"\ifdefined")


def _character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isspace() or unicodedata.category(character) == "Cc":
        return " "
    if character.isascii() or character in _SAFE:
        return character
    # XeLaTeX and LuaLaTeX get the character. It would stop pdfLaTeX, which gets its number.
    return rf"\ifdefined\Umathchar {character}\else(U+{ord(character):04X})\fi{{}}"
