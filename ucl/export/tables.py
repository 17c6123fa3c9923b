"""Tables as CSV and LaTeX."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "±": r"$\pm$",
        "−": "$-$",
        "·": r"$\cdot$",
        **{
            letter: f"$\\{name}$"
            for letter, name in zip(
                "σβταρεφ", ("sigma", "beta", "tau", "alpha", "rho", "varepsilon", "phi"), strict=True
            )
        },
    }
)

TEMPLATE = b"""name,length,width,colour,candidates,label
first,5.1,3.5,brown,owl|hawk,owl
second,4.9,3.0,grey,owl|crow,
third,6.3,2.9,black,crow,crow
fourth,6.5,,black,crow|hawk,crow
fifth,5.8,2.7,brown,hawk|owl,hawk
sixth,5.9,2.8,grey,hawk|crow|owl,
"""


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps spreadsheets from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def to_csv(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def format_cell(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def to_latex(table: pd.DataFrame) -> bytes:
    """A tabular that needs the booktabs package."""
    header, *rows = (
        " & ".join(format_cell(cell).translate(_LATEX) for cell in row) + r" \\"
        for row in (table.columns, *table.itertuples(index=False))
    )
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join([*lines, ""]).encode()
