"""The exports of labelling tools, in the layouts that their makers document."""

import base64
import json

import numpy as np
import pandas as pd
import pytest

from tests.datasets.samples import archive, as_file, read
from tests.datasets.test_annotations import NAMES, SAID, VOTES, Y, png
from ucl.datasets import DatasetError, read_dataset
from ucl.datasets.readers.dispatch import read_new_rows

TEXTS = [f"I saw a {NAMES[y]} on day {item}" for item, y in enumerate(Y)]
ROWS = [(item, who, said) for item in range(24) for who, said in zip(("ann", "bo", "cy"), SAID[item], strict=True)]


def csv(records):
    return pd.DataFrame(records).to_csv(index=False)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def choice(name, question="bird"):
    return {"from_name": question, "to_name": "text", "type": "choices", "value": {"choices": [name]}}


def tasks(more=lambda item: [], data=lambda item: {"text": TEXTS[item]}, also=()):
    box = {"from_name": "box", "value": {"x": 1, "y": 2, "rectanglelabels": ["wing"]}}
    return [
        {
            "id": item,
            "data": data(item),
            "annotations": [
                {"completed_by": {"id": 1, "email": who}, "result": [choice(said), box, *also], "updated_at": "2025-02"}
                for row, who, said in ROWS
                if row == item
            ]
            + more(item),
            "predictions": [{"result": [choice("crow")]}],
            "total_annotations": item % 4,
        }
        for item in range(24)
    ]


def cancelled_and_earlier(item):
    earlier = {"completed_by": {"email": "ann"}, "result": [choice("crow")], "updated_at": "2025-01"}
    return [earlier, {"completed_by": {"email": "di"}, "result": [choice("crow")], "was_cancelled": True}]


def studio_row(item, who, said):
    return dict(annotation_id=item * 7, annotator=who, bird=said, id=item, lead_time=2.5, text=TEXTS[item])


def decision(item, who, **fields):
    return dict(
        text=TEXTS[item], meta={"score": item / 9}, _input_hash=-item, _task_hash=item, _annotator_id=who, **fields
    )


def assignment(item, who, status="Approved", **answers):
    return {"HITId": f"H{item}", "WorkerId": who, "AssignmentStatus": status, "Input.text": TEXTS[item], **answers}


def classification(item, who, value, gold=""):
    drawing = {"task": "T1", "value": [{"x": 3, "y": 4, "tool": 0}]}
    answers = json.dumps([{"task": "T0", "value": value}, drawing])
    return dict(classification_id=item, user_name=who, gold_standard=gold, annotations=answers, subject_ids=item + 500)


def response(item):
    votes = [{"value": said, "user_id": who} for row, who, said in ROWS if row == item]
    why = [{"value": f"it looks like number {item} to me", "user_id": "ann"}]
    return {
        "id": item,
        "fields": {"text": TEXTS[item]},
        "metadata": {"n": item},
        "responses": {"bird": votes, "why": why},
    }


OPTIONS = [{"id": number, "text": name} for number, name in enumerate(NAMES)]
EXPORTS = {
    "Label Studio": (json.dumps(tasks(cancelled_and_earlier)), "24 cancelled, 24 repeated"),
    "Label Studio, as Parquet": (pd.DataFrame(tasks()).to_parquet(), ""),
    "Label Studio, by pandas": (csv(tasks()), ""),
    "Label Studio, CSV": (csv(studio_row(*row) | {"note": f"why I think so, {at}"} for at, row in enumerate(ROWS)), ""),
    "Prodigy": (
        lines(
            [
                decision(item, who, options=OPTIONS, accept=[NAMES.index(said)], answer="accept")
                for item, who, said in ROWS
            ]
            + [decision(0, "di", options=OPTIONS, accept=[1], answer=answer) for answer in ("ignore", "reject")]
        ),
        "1 cancelled, 1 rejected",
    ),
    "Mechanical Turk": (
        csv(
            [assignment(item, who, **{"Answer.bird": said, "Answer.comment": "{}"}) for item, who, said in ROWS]
            + [assignment(0, "di", "Rejected", **{"Answer.bird": "spam"})]
        ),
        "1 rejected",
    ),
    "Mechanical Turk, a form": (
        csv(
            assignment(
                item, who, **{"Answer.taskAnswers": json.dumps([{"bird": {name: name == said for name in NAMES}}])}
            )
            for item, who, said in ROWS
        ),
        "",
    ),
    "Zooniverse": (csv(classification(*row) for row in [(0, "ann", "wren"), *ROWS]), "1 repeated"),
    "Zooniverse, a survey": (csv(classification(item, who, [{"choice": said}]) for item, who, said in ROWS), ""),
    "Argilla": (json.dumps(list(map(response, range(24)))), ""),
    "Argilla, flattened": (
        lines(
            {
                "id": item,
                "text": TEXTS[item],
                "bird.responses": [*SAID[item], "crow"],
                "bird.responses.users": ["ann", "bo", "cy", "di"],
                "bird.responses.status": ["submitted"] * 3 + ["discarded"],
                "bird.suggestion": "crow",
            }
            for item in range(24)
        ),
        "24 cancelled",
    ),
    "doccano": (
        archive(
            {
                f"{name}.jsonl": lines(
                    dict(id=item, text=TEXTS[item], label=[said], Comments=[])
                    for item, who, said in ROWS
                    if who == name
                )
                for name in ("ann", "bo", "cy", "idle")
            }
        ),
        "",
    ),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_every_export_gives_its_votes_and_says_what_is_left_out(form):
    content, left_out = EXPORTS[form]
    data, tool = read(content), form.partition(",")[0]
    assert (list(data.class_names), data.y, data.answers.annotator_names) == (NAMES, None, ("ann", "bo", "cy"))
    assert np.array_equal(data.votes, VOTES) and np.array_equal(data.answers.counts(3), VOTES)
    assert data.notes[0] == f"It is an export from {tool}."
    assert f"left out: {left_out}." in " ".join(data.notes) if left_out else "left out" not in " ".join(data.notes)
    assert not {"feature", "category"} & set(data.roles.values())
    assert data.X.shape[1] == 0 if tool == "Zooniverse" else list(data.texts) == TEXTS


def test_of_several_questions_she_picks_one():
    content = json.dumps(tasks(also=[choice("big", "size")], more=lambda item: [{"result": [choice("tiny", "size")]}]))
    with pytest.raises(DatasetError, match=r"roles=\{'bird': 'vote'\}, or --reply 1\n2. Use 'size'"):
        read(content)
    assert np.array_equal(read(content, roles={"bird": "vote"}).votes, VOTES)
    assert read(content, roles={"size": "vote"}).class_names == ("big", "tiny")


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(tasks(lambda item: [{"result": [choice(NAMES[Y[item]])], "ground_truth": True}])),
        json.dumps(tasks(data=lambda item: {"text": TEXTS[item], "gold": NAMES[Y[item]]})),
        csv(
            [
                *(classification(*row) for row in ROWS),
                *(classification(i, "pi", NAMES[Y[i]], "true") for i in range(24)),
            ]
        ),
        csv(assignment(item, who, **{"Input.gold": NAMES[Y[item]], "Answer.a": said}) for item, who, said in ROWS),
    ],
    ids=["marked", "in the data", "Zooniverse", "Mechanical Turk"],
)
def test_a_gold_answer_is_the_truth_and_no_vote(content):
    data = read(content)
    assert np.array_equal(data.y, Y) and np.array_equal(data.votes, VOTES)


def test_a_task_that_nobody_answered_keeps_its_row_and_gets_every_class():
    data = read(json.dumps([*tasks(), {"id": 24, "data": {"text": "I saw a crow"}, "annotations": []}]))
    assert data.candidates[24].all() and not data.votes[24].any()


def test_prodigys_rejections_rule_labels_out():
    asked = [
        (0, "owl", "accept"),
        (1, "owl", "reject"),
        (1, "crow", "reject"),
        (2, "wren", "reject"),
        (3, "owl", "ignore"),
    ]
    data = read(lines(decision(item, "ann", label=label, answer=answer) for item, label, answer in asked))
    assert (data.class_names, data.votes, data.y) == (("crow", "owl", "wren"), None, None)
    assert data.candidates.astype(int).tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]
    one_label = lines(decision(item, "ann", label="owl", answer=("accept", "reject")[item % 2]) for item in range(4))
    assert read(one_label).class_names == ("not owl", "owl")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lines(decision(item, "ann", spans=[], answer="accept") for item in range(4)), "no question in it has classes"),
        (csv([classification(0, "ann", "owl") | {"annotations": "[{"}] * 2), "Zooniverse, but not their usual content"),
        (
            archive({f"{part}.jsonl": lines([dict(id=1, text=part, label=["a"])]) for part in ("train", "test")}),
            "could each be the data",
        ),
    ],
    ids=["spans", "damaged", "not doccano"],
)
def test_what_is_no_classification_is_refused(content, words):
    with pytest.raises(DatasetError, match=words):
        read(content)


COLOURS = ["red", "blue", "lime"]


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/3/1a2b3c4d-{}.png",
        "/data/local-files/?d=my%20birds/{}.png",
        "https://example.org/birds/{}.png?signature=7",
    ],
)
def test_pictures_on_a_tools_server_are_found_in_the_zip(address):
    content = json.dumps(tasks(data=lambda item: {"image": address.format(COLOURS[Y[item]])}))
    data = read(archive({"project.json": content} | {f"images/{name}.png": png(name) for name in COLOURS}))
    assert data.images[:3, 5, 5].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


@pytest.mark.parametrize(
    "embed",
    [
        bytes,
        lambda content: {"bytes": content, "path": "a.png"},
        lambda content: f"data:image/png;base64,{base64.b64encode(content).decode()}",
    ],
)
def test_pictures_may_be_embedded(embed):
    data = read_dataset(pd.DataFrame({"picture": [embed(png(name)) for name in COLOURS], "label": NAMES}))
    assert data.images[:, 5, 5].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]] and data.row_names == ()


def test_new_rows_need_only_the_text():
    like = read(EXPORTS["Mechanical Turk"][0])
    for content in (csv({"id": 1, "text": text} for text in TEXTS[:3]), csv({"text": text} for text in TEXTS[:3])):
        assert np.allclose(read_new_rows(as_file(content), like).X, like.X[:3])


@pytest.mark.parametrize("form", ["Label Studio, CSV", "Prodigy", "Mechanical Turk"])
@pytest.mark.parametrize("slip", ["I\u00a0saw", "<b>I</b> saw"])
def test_a_text_that_differs_in_one_row_still_gives_the_features(form, slip):
    data = read(EXPORTS[form][0].replace("I saw", slip, 1))
    assert data.X.shape[1] > 0 and np.array_equal(data.votes, VOTES)


def test_semicolons_in_unquoted_cells_beneath_a_longer_header():
    header, *rows = EXPORTS["Mechanical Turk"][0].splitlines()
    content = "\n".join([f"Note,{header},Approve,Reject", *(f"Batch:1;Template:2;,{row}" for row in rows)])
    assert np.array_equal(read(content).votes, VOTES)


def zooniverse(tasks_of):
    rows = [
        {
            "classification_id": 3 * item + who,
            "user_name": who,
            "subject_ids": item,
            "annotations": json.dumps(tasks_of(name, who)),
        }
        for item, said in enumerate(SAID)
        for who, name in enumerate(said)
    ]
    return pd.DataFrame(rows).to_csv(index=False)


def with_a_shortcut(name, _):
    is_pressed = name == "wren"
    return [
        {"task": "T0", "value": [{"choice": name}] * (not is_pressed)},
        {"task": "T1", "value": [name] * is_pressed},
    ]


def turk(columns_of):
    rows = [
        {
            "HITId": f"h{item}",
            "WorkerId": who,
            **{f"Answer.{key}": value for key, value in columns_of(name, item + who).items()},
        }
        for item, said in enumerate(SAID)
        for who, name in enumerate(said)
    ]
    return pd.DataFrame(rows).to_csv(index=False)


def radio_buttons(name, _):
    return {f"{each}.{each}": each == name for each in NAMES}


@pytest.mark.parametrize(
    "content",
    [
        zooniverse(with_a_shortcut),
        zooniverse(lambda name, _: [{"task": "T0", "value": [{"choice": name}, {"choice": name}]}]),
        zooniverse(
            lambda name, _: [
                {"task": "T0", "value": [{"select_label": "Bird", "option": True, "value": "4f", "label": name}]}
            ]
        ),
        zooniverse(
            lambda name, _: [
                {"task": "T0", "value": {"select_label": "Bird", "option": True, "value": 1, "label": name}}
            ]
        ),
        turk(radio_buttons),
        turk(lambda name, _: {f"button{at}.{each}": each == name for at, each in enumerate(NAMES)}),
    ],
    ids=["shortcut", "a choice twice", "dropdown", "simple dropdown", "radio buttons", "named radio buttons"],
)
def test_each_kind_of_control_gives_the_votes(content):
    data = read(content)
    assert list(data.class_names) == NAMES and np.array_equal(data.votes, VOTES)


@pytest.mark.parametrize(
    "content",
    [
        zooniverse(lambda name, who: [{"task": "T0", "task_label": f"Is it a {NAMES[who % 2]}?", "value": name}]),
        turk(lambda name, at: radio_buttons(name, at) | {"day.on": at % 5 > 1, "night.on": at % 5 < 2}),
    ],
    ids=["a task's key used again", "two groups of radio buttons"],
)
def test_different_questions_stay_apart(content):
    with pytest.raises(DatasetError) as asked:
        read(content)
    assert len(asked.value.replies) == 2


def test_options_may_be_decimals():
    grades = dict(zip(NAMES, ("0", "0.5", "1.5"), strict=True))
    of_turk = turk(lambda name, _: {f"grade.{grade}": each == name for each, grade in grades.items()})
    of_label_studio = [
        {"id": item, "annotator": who, "annotation_id": 3 * item + who, "lead_time": 1.5, "grade": grades[name]}
        for item, said in enumerate(SAID)
        for who, name in enumerate(said)
    ]
    for data in (read(of_turk), read(pd.DataFrame(of_label_studio).to_csv(index=False))):
        assert data.class_names == tuple(grades.values()) and np.array_equal(data.votes, VOTES)


def test_doccanos_shared_file_is_nobodys():
    labels = [*("#".join(dict.fromkeys(said)) for said in SAID[:-1]), ""]
    content = pd.DataFrame({"id": range(24), "text": TEXTS, "label": labels, "Comments": ""}).to_csv(index=False)
    data = read(archive({"all.csv": content}))
    assert np.array_equal(data.candidates[:-1], VOTES[:-1] > 0) and data.candidates[-1].all() and data.answers is None
