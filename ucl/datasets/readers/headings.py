"""What the name of a column or variable says about its role."""

import re

from ucl.datasets.readers.options import Role

_FLAG = re.compile(r"(?:is[ _])?(?:cand|candidate|candidates|partial)[ _:.=-]+(.+)", re.IGNORECASE)
_HEADINGS = {
    Role.CANDIDATES: r"cands?|candidates?(labels?|class(es)?)?(sets?)?"
    r"|(partial|p|possible)(labels?|targets?|y)|ypartial",
    Role.LABEL: r"(true|actual|gold)?(labels?|class|targets?)|(ground)?truth|ytrue|truey|classlabel",
    Role.FOLD: r"(test|cv)?folds?",
    Role.NAME: r"|id|idx|index|indexlevel\d|unnamed\d+|(row|sample|file)(id|names?|number)?|names?",
}


def squeezed(heading: str) -> str:
    """Lower case, with no punctuation and no suffix that told a repeated heading apart."""
    return re.sub(r" \(\d+\)$|[\W_]", "", heading.strip().casefold())


def role_of_heading(heading: str) -> Role | None:
    for role, pattern in _HEADINGS.items():
        if re.fullmatch(pattern, squeezed(heading)):
            return role
    if _FLAG.fullmatch(heading.strip()):
        return Role.CANDIDATE_FLAG
    return Role.NAME if re.search(r"[ _]id$", heading, re.IGNORECASE) else None


def class_of_flag(heading: str) -> str:
    match = _FLAG.fullmatch(heading)
    return match[1] if match else heading
