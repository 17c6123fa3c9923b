"""The form in which a visitor corrects how a file is read."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ucl.dashboard.state.offered_file import OfferedFile
from ucl.dashboard.widgets import controls, page
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.groups import groups_text, parse_groups
from ucl.datasets.readers.options import SEPARATORS, Role
from ucl.datasets.readers.questions import Question, with_reply
from ucl.panels.values import Caption

_ROLE_TITLES = {
    Role.FEATURE: "Feature (number)",
    Role.CATEGORY: "Feature (category)",
    Role.VECTOR: "Features (a vector)",
    Role.TEXT: "Features (from text)",
    Role.CANDIDATES: "Candidate sets",
    Role.CANDIDATE_FLAG: "One class's candidates (0/1)",
    Role.VOTE: "Votes",
    Role.VOTE_COUNT: "One class's number of votes",
    Role.ITEM_VOTES: "One item's votes, as in a survey",
    Role.LABEL: "True label",
    Role.LABEL_FLAG: "One of several true labels (0/1)",
    Role.NAME: "Row name",
    Role.ITEM: "The item that a vote is for",
    Role.ANNOTATOR: "Who voted",
    Role.STATUS: "Whether a vote counts",
    Role.IMAGE: "Picture, or its path",
    Role.REMARK: "Text to show",
    Role.FOLD: "Test fold",
    Role.CHECKED: "Checked mark",
    Role.IGNORE: "Ignore",
}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "decimal": ("Decimal mark", {None: "Detect", ".": "Point (1.5)", ",": "Comma (1,5)"}),
    "header": ("First row", {None: "Detect", True: "Headings", False: "Data"}),
    "separator": ("Between cells", {None: "Detect"} | {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
}
_COLUMNS_A_PAGE = 12
Options = dict[str, Any]


def show_replies(question: Question, offered: OfferedFile, read_again: Callable[[Options], None]) -> None:
    for place, (title, reply) in enumerate(question.replies.items()):
        label, key, options = (
            controls.as_markdown(title),
            f"reply-{offered.attempt}-{place}",
            with_reply(offered.options, reply),
        )
        st.button(label, key, on_click=read_again, args=(options,), type="secondary" if place else "primary")


def show(
    key: str, roles: Mapping[str, str], options: Options, read_again: Callable[[Options], None], has_labels: bool = True
) -> None:
    """A form, so that two columns can swap roles in one step. `key` must be new for each reading."""
    columns = list(roles)
    if len(columns) > _COLUMNS_A_PAGE:
        unusual = [column for column in columns if roles[column] != Role.FEATURE][:_COLUMNS_A_PAGE]
        columns = st.multiselect("Columns to correct", columns, unusual, key=f"columns-{key}")
    role_keys = {column: f"role-{key}-{list(roles).index(column)}" for column in columns}
    with st.form(f"corrections-{key}", border=False):
        _role_selects(role_keys, roles)
        option_keys = _option_inputs(key, options, has_labels)
        st.form_submit_button(
            "Read it again", on_click=_submit, args=(roles, options, role_keys, option_keys, read_again)
        )


def _role_selects(role_keys: dict[str, str], roles: Mapping[str, str]) -> None:
    grid, every_role = st.columns(4), list(Role)
    for index, (column, key) in enumerate(role_keys.items()):
        with grid[index % 4], st.container(gap="xxsmall"):
            page.write(Caption(column))
            chosen, label = every_role.index(Role(roles[column])), f"Role of column {index + 1}"
            st.selectbox(label, every_role, chosen, _ROLE_TITLES.__getitem__, key, label_visibility="collapsed")


def _option_inputs(key: str, options: Options, has_labels: bool) -> dict[str, str]:
    """Return each option's widget key."""
    words = {"encoding": "Encoding", "sheet": "Sheet"} | ({"set_separator": "Set separator"} if has_labels else {})
    of_labels = ("groups", "no_answer", "unlabelled") if has_labels else ()
    keys = {name: f"{name}-{key}" for name in (*_CHOICES, *words, *of_labels)}
    places = iter(st.columns(len(_CHOICES) + len(words)))
    for name, (label, titles) in _CHOICES.items():
        chosen = list(titles).index(options.get(name))
        next(places).selectbox(label, list(titles), chosen, titles.__getitem__, keys[name])
    for name, label in words.items():
        next(places).text_input(label, options.get(name, ""), placeholder="Detect", key=keys[name])
    if has_labels:
        coarse = groups_text(options.get("groups", {}))
        left, right = st.columns(2)
        left.text_area("Coarse labels, a line each", coarse, 68, placeholder="raptor: owl, hawk", key=keys["groups"])
        no_answers = ", ".join(word or '""' for word in options.get("no_answer", ()))
        hint = 'With commas between them. Write "" to make every word a class.'
        right.text_input(
            "Words that mean no answer", no_answers, placeholder="Detect", key=keys["no_answer"], help=hint
        )
        st.checkbox("Rows without candidates are unlabelled", options.get("unlabelled", False), keys["unlabelled"])
    return keys


def _submit(
    roles: Mapping[str, str],
    before: Options,
    role_keys: dict[str, str],
    option_keys: dict[str, str],
    read_again: Callable[[Options], None],
) -> None:
    state = st.session_state
    if any(key not in state for key in (*role_keys.values(), *option_keys.values())):
        return  # a script that ran since the click has replaced the form
    options = {
        name: state[key]
        for name, key in option_keys.items()
        if state[key] or (name == "header" and state[key] is False)
    }
    changed = {column: str(state[key]) for column, key in role_keys.items() if state[key] != roles[column]}
    options["roles"] = before.get("roles", {}) | changed
    if "no_answer" in options:
        options["no_answer"] = [word.strip(' "') for word in options["no_answer"].split(",")]
    try:
        options["groups"] = parse_groups(options.get("groups", ""))
    except DatasetError as error:
        st.toast(controls.as_markdown(str(error)))
        return
    read_again(options)
