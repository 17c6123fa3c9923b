"""What the name of a column or variable says about its role."""

import re

from ucl.datasets.readers.options import Role

ADDED_LABEL, ADDED_CHECK, ADDED_FLAG = "ucl_label", "ucl_checked", "ucl_flagged"
ADDED_COLUMNS = (ADDED_LABEL, "ucl_confidence", "ucl_runner_up", ADDED_CHECK, ADDED_FLAG)
"""What an export adds to the owner's table."""

_FLAG = re.compile(r"(?:is[ _])?(?:cand|candidate|candidates|partial)[ _:.=-]+(.+)", re.IGNORECASE)
_COUNT = re.compile(
    r"(?:n(?:um)?[ _])?votes?(?:[ _]for)?[ _:.=-]+(.+)|(.+?)[ _:.(-]+vote(?:s|[ _]count)\)?", re.IGNORECASE
)
_PREFIXED = re.compile(r"(?:counts?|n|num|label|class|is)[ _:.=-]+(.+)|(.+?)[ _:.-]+counts?", re.IGNORECASE)
_PERSON = "annotator|rater|worker|coder|judge|labell?er|reviewer|expert|assessor|observer|turker|volunteer"
_HEADINGS = {
    Role.CANDIDATES: r"cands?|candidates?(labels?|class(es)?)?(sets?)?"
    r"|(partial|p|possible)(labels?|targets?|y)|ypartial",
    Role.LABEL: r"(true|actual|gold)?(labels?|class|targets?)|(ground)?truth|ytrue|truey|classlabel",
    Role.FOLD: r"(test|cv)?folds?",
    Role.ANNOTATOR: rf"({_PERSON})(id|name)?|(annotated|labell?ed|completed)by",
    Role.NAME: r"|u?u?id|idx|index|indexlevel\d|unnamed\d+|(row|sample|file)(id|names?|number)?|names?"
    r"|(item|task|image|doc|question|example|instance)id",
}
# These say too little to outrank a column's content, or another column's heading.
_HINTS = {
    Role.LABEL: r"labels?|answers?|responses?|choices?|annotations?|votes?|(vote|label)?counts|judge?ments?"
    r"|tags?|categor(y|ies)|classes|gold|accept|sentiment|label(set|name)s?",
    Role.ITEM: r"item|task|question|example|instance|object|subject|unit|image|doc(ument)?|key",
    Role.ANNOTATOR: r"user(id|name)?|voter(id)?|who",
    Role.REMARK: r"comments?|remarks?|notes?",
    Role.TEXT: r"text|sentence|review|tweet|body|content|utterance|abstract|message|title|description",
}


def squeezed(heading: str) -> str:
    """Lower case, with no punctuation and no suffix that told a repeated heading apart."""
    return re.sub(r" \(\d+\)$|[\W_]", "", heading.strip().casefold())


def role_of_heading(heading: str) -> Role | None:
    if heading in ADDED_COLUMNS:
        return Role.CHECKED if heading == ADDED_CHECK else Role.IGNORE
    for role, pattern in _HEADINGS.items():
        if re.fullmatch(pattern, squeezed(heading)):
            return role
    if _FLAG.fullmatch(heading.strip()):
        return Role.CANDIDATE_FLAG
    return Role.NAME if re.search(r"[ _]id$", heading, re.IGNORECASE) else None


def hint_of(heading: str) -> Role | None:
    last_part = squeezed(heading.rpartition(".")[2])
    return next((role for role, pattern in _HINTS.items() if re.fullmatch(pattern, last_part)), None)


def is_numbered_candidate(heading: str) -> bool:
    stem = "cand|candidate|option|choice|guess|alt|alternative"
    return bool(re.fullmatch(rf"({stem})(label)?(\d+|[a-e])|(first|second|third|fourth)({stem})", squeezed(heading)))


def is_of_an_annotator(heading: str) -> bool:
    person, answer = (
        rf"({_PERSON})[ _:.#-]+\w.*",
        r"(label|annotation|answer|vote)[ _:.#-]+\w.*|.+[ _:.-](label|answer)",
    )
    numbered = rf"({_PERSON}|label|annotation|answer|vote|ann|lf)\d+"
    return bool(re.fullmatch(f"{person}|{answer}", heading, re.IGNORECASE) or re.fullmatch(numbered, squeezed(heading)))


def is_of_votes(heading: str) -> bool:
    return bool(re.search("vote|count|annotat|answers|responses|judg", heading, re.IGNORECASE))


def counts_votes(heading: str) -> bool:
    return bool(_COUNT.fullmatch(heading))


def class_in_heading(heading: str) -> str:
    """The class of a column that holds one class's flags or counts."""
    match = _FLAG.fullmatch(heading) or _COUNT.fullmatch(heading) or _PREFIXED.fullmatch(heading)
    return match[match.lastindex or 0] if match else heading
