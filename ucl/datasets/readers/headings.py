"""What the name of a column or variable says about its role."""

import re
from functools import lru_cache

from ucl.datasets.readers.options import Role

ADDED_LABEL, ADDED_CHECK, ADDED_FLAG = "ucl_label", "ucl_checked", "ucl_flagged"
ADDED_CONFIDENCE, ADDED_RUNNER_UP, ADDED_KIND = "ucl_confidence", "ucl_runner_up", "ucl_confidence_is"
ADDED_COLUMNS = (ADDED_LABEL, ADDED_CONFIDENCE, ADDED_RUNNER_UP, ADDED_CHECK, ADDED_FLAG, ADDED_KIND)
"""What an export adds to the owner's table."""

_FLAG = re.compile(r"(?:is[ _])?(?:cand|candidate|candidates|partial)[ _:.=-]+(.+)", re.IGNORECASE)
_COUNT = re.compile(
    r"(?:n(?:um)?[ _])?votes?(?:[ _]for)?[ _:.=-]+(.+)|(.+?)[ _:.(-]+vote(?:s|[ _]count)\)?", re.IGNORECASE
)
_PREFIXED = re.compile(r"(?:counts?|n|num|label|class|is)[ _:.=-]+(.+)|(.+?)[ _:.-]+counts?", re.IGNORECASE)
TOTALS = "total|sum|all"
PERSON = "annotator|rater|worker|coder|judge|labell?er|reviewer|expert|assessor|observer|turker|volunteer|contributor"
_HEADINGS = {
    Role.CANDIDATES: r"cands?|candidates?(labels?|class(es)?)?(sets?)?"
    r"|(partial|p|possible)(labels?|targets?|y)|ypartial",
    Role.LABEL: r"(true|actual|gold)?(labels?|class|targets?)|(ground)?truth|ytrue|truey|classlabel",
    Role.FOLD: r"(test|cv)?folds?",
    Role.ANNOTATOR: rf"(?!expert$)({PERSON})(id|name|email)?|(annotated|labell?ed|completed)by",
    Role.NAME: r"|u?u?id|idx|index|indexlevel\d|unnamed\d+|(row|sample|file)(id|names?|number)?|names?"
    r"|(item|task|image|doc|question|example|instance)id",
    Role.IGNORE: r"leadtime|(created|updated)at|annotationid|worktimeinseconds",
}
# These say too little to outrank a column's content, or another column's heading.
_HINTS = {
    Role.LABEL: r"labels?|answers?|responses?|choices?|annotations?|votes?|(vote|label)?counts|judge?ments?"
    r"|tags?|categor(y|ies)|classes|gold(standard)?|accept|sentiment|label(set|name)s?",
    Role.ITEM: r"(item|task|question|example|instance|object|subject|unit|image|doc(ument)?)(id|no|nr|number)?|key",
    Role.ANNOTATOR: rf"(?!expert$)(user|voter|participant|respondent|{PERSON})(id|name)?|who|createdby",
    Role.REMARK: r"comments?|remarks?|notes?|feedback|explanation|rationale",
    Role.TEXT: r"text|sentence|review|tweet|body|content|utterance|abstract|message|title|description",
}
_TRUTH = r"gold|golden|truth|groundtruth|gt|true|actual|correct (label|answer|class|category)"
_VERDICT = (
    rf"{_TRUTH}|correct|reference|ref|expected|solution|answer key|verified|validated|confirmed|adjudicat\w+|final|"
    r"consensus|majority|mv|aggregated?|resolved|master|official|pred|predict\w+|model|suggest\w+|auto|llm|gpt|guess\w*|"
    r"expert(?! \w$| \d+)"
)
_WORK_RECORDS = (
    r"(time|seconds|secs|ms) (spent|taken|on task|to \w+)|(lead|work|annotation|labell?ing|review) (time|duration)|"
    r"(created|updated|started|finished|submitted|completed|modified) (at|on|time)|timestamp|hash|uuid|"
    rf"(n|num|number of|total) (votes|annotations|judge?ments|labels|candidates|({PERSON})s)|({PERSON}|user)s"
)
_SCORES_OF_WORK = r"confidence|agreement|certainty|trust|elapsed|batch|session|difficulty"
_MAYBE_OF_WORK = (
    r"times?|seconds|secs?|ms|duration|date|day|started|finished|submitted|created|updated|scores?|status|state|"
    r"version|order|round|attempt|reward|bonus|ip|ids?|no|nr|project|job|assignment|workflow|"
    r"cancell?ed|skipped|rejected|approved|accepted|tainted|entropy|votes|total"
)


@lru_cache(100_000)
def squeezed(heading: str) -> str:
    """Lower case, with no punctuation and no suffix that told a repeated heading apart."""
    return re.sub(r" \(\d+\)$|[\W_]", "", heading.strip().casefold())


def words_of(heading: str) -> list[str]:
    """Split "Input.workTime_2" into input, work, time and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=Id$)", " ", heading).casefold())


@lru_cache(100_000)
def _has_phrase(heading: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", " ".join(words_of(heading))))


def names_the_truth(heading: str) -> bool:
    return _has_phrase(heading, _TRUTH) and not _has_phrase(heading, "is|has")


def may_be_a_verdict(heading: str) -> bool:
    """Whether a column of classes under this heading could be the truth, a model's guess or the votes' outcome."""
    return _has_phrase(heading, _VERDICT)


def is_only_bookkeeping(heading: str, has_sets: bool) -> bool:
    """Whether the heading is one that no measurement of an item would have. Sets show that people were asked."""
    return _has_phrase(heading, _WORK_RECORDS) or (has_sets and _has_phrase(heading, _SCORES_OF_WORK))


def is_bookkeeping(heading: str) -> bool:
    """Whether, beside votes, a column under this heading could be a record of the work."""
    is_known = is_only_bookkeeping(heading, has_sets=True) or _has_phrase(heading, _MAYBE_OF_WORK)
    return is_known or heading.startswith("_")


@lru_cache(100_000)
def role_of_heading(heading: str) -> Role | None:
    if heading in ADDED_COLUMNS:
        return Role.CHECKED if heading == ADDED_CHECK else Role.IGNORE
    for role, pattern in _HEADINGS.items():
        if re.fullmatch(pattern, squeezed(heading)):
            return role
    if _FLAG.fullmatch(heading.strip()):
        return Role.CANDIDATE_FLAG
    return Role.NAME if re.search(r"(?i:[ _.]id)$|[a-zA-Z]Id$|[a-z]ID$", heading) else None


@lru_cache(100_000)
def hint_of(heading: str) -> Role | None:
    last_part = squeezed(re.split("[.:]", heading)[-1])
    return next((role for role, pattern in _HINTS.items() if re.fullmatch(pattern, last_part)), None)


def is_numbered_candidate(heading: str) -> bool:
    stem = "cand|candidate|option|choice|guess|alt|alternative"
    return bool(re.fullmatch(rf"({stem})(label)?(\d+|[a-e])|(first|second|third|fourth)({stem})", squeezed(heading)))


def is_of_an_annotator(heading: str) -> bool:
    person = rf"({PERSON})[ _:.#-]+\w.*"
    answer = r"(label|annotation|answer|vote)[ _:.#-]+\w.*|.+[ _:.-](label|answer)"
    numbered = rf"({PERSON}|label|annotation|answer|vote|ann|lf)\d+"
    return bool(re.fullmatch(f"{person}|{answer}", heading, re.IGNORECASE) or re.fullmatch(numbered, squeezed(heading)))


def is_of_votes(heading: str) -> bool:
    return bool(re.search("vote|count|annotat|answers|responses|judg", heading, re.IGNORECASE))


def speaks_of_labels(heading: str) -> bool:
    return _has_phrase(heading, "labels?")


def prefix_of(heading: str) -> str:
    """Return the name of the JSON object, or of Potato's question, that a column is a part of."""
    return re.sub(r"((?:.*(?:\.(?! )|:::))?).*", r"\1", heading, count=1)


def counts_votes(heading: str) -> bool:
    return bool(_COUNT.fullmatch(heading) or re.search(r"(?i)(count(s|ers?)?|votes)\.$", prefix_of(heading)))


def class_in_heading(heading: str) -> str:
    """The class of a column that holds one class's flags or counts."""
    if counts_votes(heading) and not _COUNT.fullmatch(heading):
        return heading.removeprefix(prefix_of(heading))
    match = _FLAG.fullmatch(heading) or _COUNT.fullmatch(heading) or _PREFIXED.fullmatch(heading)
    return match[match.lastindex or 0] if match else heading
