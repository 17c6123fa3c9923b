"""Prodigy: a line for each decision, on a choice among options or on a proposed label."""

import pandas as pd

from ucl.datasets.readers.headings import names_the_truth
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, as_column, choices, columns_under, values_in

_ANNOTATOR_FIELDS = ["_annotator_id", "_session_id"]


def read_decisions(table: FileTable) -> Export | None:
    if not {"_input_hash", "answer"} <= set(table.columns):
        return None
    who = [name for name in _ANNOTATOR_FIELDS if name in table.columns][:1]
    extra = [*columns_under(table, "meta"), *table.columns]
    content = [name for name in extra if name in ("text", "image") or names_the_truth(name)]
    roles = {"_input_hash": Role.ITEM, **dict.fromkeys(who, Role.ANNOTATOR)}
    if "accept" in table.columns:
        return Export({"accept": _chosen(table)}, content, roles | {"answer": Role.STATUS})
    if "label" not in table.columns:
        return Export({}, content, roles)
    labels, answers = table.columns["label"], table.columns["answer"]
    table.columns["status"] = answers.where(answers == "ignore", "")  # here a rejection is an answer
    roles |= {"status": Role.STATUS}
    if labels[labels != ""].nunique() > 1:
        table.notes.append("An accepted label is the item's only candidate. A rejected one leaves all the others.")
        return Export({"label": _not_ruled_out(table, who)}, content, roles, answer_role=Role.CANDIDATES)
    said = labels.where((answers != "reject") | (labels == ""), "not " + labels)
    return Export({"label": [choices([name] if name else []) for name in said]}, content, roles)


def _chosen(table: FileTable) -> list[str]:
    """An option goes by its id, unless that is only a number."""
    offered = values_in(table, "options") if "options" in table.columns else [None] * len(table.lines)
    cells = []
    for accepted, options in zip(values_in(table, "accept"), offered, strict=True):
        texts = {option["id"]: option["text"] for option in options or [] if option.get("text")}
        cells.append(choices([key if isinstance(key, str) else texts.get(key, key) for key in accepted or []]))
    return cells


def _not_ruled_out(table: FileTable, who: list[str]) -> list[str]:
    """Give each row its item's candidates, from everybody's last decision on each label."""
    decisions = pd.DataFrame({name: table.columns[name] for name in ("_input_hash", *who, "label", "answer")})
    every = sorted(set(decisions["label"]) - {""})
    made = decisions[decisions["answer"].isin(("accept", "reject")) & (decisions["label"] != "")]
    last = made.drop_duplicates(["_input_hash", *who, "label"], keep="last")
    if len(last) < len(made):
        table.notes.append(f"{len(made) - len(last):,} repeated decision(s) are left out. The last one counts.")
    said: dict[str, dict[str, set[str]]] = {
        item: {"accept": set(), "reject": set()} for item in decisions["_input_hash"]
    }
    for item, label, answer in zip(last["_input_hash"], last["label"], last["answer"], strict=True):
        said[item][answer].add(label)
    cells = {item: choices(sorted(its["accept"] or set(every) - its["reject"])) for item, its in said.items()}
    return as_column(cells[item] for item in decisions["_input_hash"]).tolist()
