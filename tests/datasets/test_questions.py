"""A table is read on plain evidence, and otherwise asked about."""

import json
import shlex

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from tests.datasets.samples import as_file, read
from tests.datasets.test_annotations import BALLOTS, NAMES, SAID, SETS, VOTES, X, Y
from ucl.cli.data_commands import inspect
from ucl.datasets import DatasetError, read_dataset
from ucl.datasets.readers.dispatch import read_with
from ucl.datasets.readers.options import Question, ReadOptions

RNG = np.random.default_rng(5)
TRUTH, ITEM = np.array(NAMES)[Y], np.repeat(np.arange(24), 3)
FEATURES = pd.DataFrame(X, columns=list("abc"))
WIDE = FEATURES.join(pd.DataFrame(SAID, columns=["rater 1", "rater 2", "rater 3"]))
LONG = FEATURES.iloc[ITEM].reset_index(drop=True).assign(item=ITEM, worker=["p", "q", "r"] * 24, label=np.ravel(SAID))
OF_SETS = FEATURES.assign(candidates=["|".join(names) for names in SETS])
TEXTS = [f"I saw a {name} on day {item}" for item, name in enumerate(TRUTH)]


def read_frame(frame, **options):
    return read(frame.to_csv(index=False), **options)


def in_cells(spell, heading="votes"):
    return FEATURES.assign(**{heading: [json.dumps(spell(said)) for said in SAID]})


UNCLEAR = {
    "a verdict": (WIDE.assign(expert=TRUTH), {"expert": "ignore"}),
    "a verdict headed like a vote": (WIDE.assign(final_label=TRUTH), {"final_label": "ignore"}),
    "classes beside votes": (WIDE.assign(Art=TRUTH), {"Art": "ignore"}),
    "the truth as numbers": (LONG.assign(code=Y[ITEM] + 7), {"code": "ignore"}),
    "the label as numbers": (FEATURES.assign(label=TRUTH, kind=Y), {"kind": "ignore"}),
    "a mark on gold items": (LONG.assign(gold=ITEM < 5), {"gold": "ignore"}),
    "a label beside gold": (FEATURES.assign(label=TRUTH[::-1], gold=TRUTH), {"label": "ignore"}),
    "a prediction as numbers": (
        FEATURES.assign(label=TRUTH, Vorhersage=np.r_[2, Y[1:]]),
        {"Vorhersage": "ignore"},
    ),
    "a poor model's prediction": (
        OF_SETS.assign(model_prediction=np.r_[Y[1:3], Y[2:]] + 5),
        {"model_prediction": "ignore"},
    ),
    "rows numbered class by class": (
        FEATURES.assign(label=TRUTH, Zeile=np.argsort(np.argsort(Y, kind="stable")) + 100),
        {"Zeile": "ignore"},
    ),
    "a model's scores": (OF_SETS.assign(p_crow=RNG.random(24)), {"p_crow": "ignore"}),
    "a duration": (WIDE.assign(duration=RNG.random(24)), {"duration": "ignore"}),
    "an agreement": (OF_SETS.assign(agreement=RNG.random(24)), {"agreement": "ignore"}),
    "an id by another name": (WIDE.assign(Bild=np.arange(24) * 3 + 50), {"Bild": "ignore"}),
    "who voted, in pairs": (
        FEATURES.assign(worker_1=["p", "q"] * 12, label_1=TRUTH, worker_2=["q", "p"] * 12, label_2=TRUTH),
        {"worker_1": "ignore", "worker_2": "ignore"},
    ),
    "a text beside a category": (
        pd.DataFrame({"Satz": TEXTS, "source": ["web", "book"] * 12, "label": TRUTH}),
        {"Satz": "text", "source": "ignore"},
    ),
    "unknown headings": (
        pd.DataFrame({"Bild": [f"b{item}" for item in ITEM], "Person": LONG["worker"], "label": LONG["label"]}),
        {"label": "vote", "Person": "annotator", "Bild": "item"},
    ),
    "votes under an unknown heading, beside the truth": (
        LONG.rename(columns={"label": "Antwort"}).assign(gold=TRUTH[ITEM]),
        {"gold": "label", "worker": "annotator", "Antwort": "vote", "item": "item"},
    ),
    "no known label": (FEATURES.assign(species=TRUTH), {"species": "label"}),
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_a_question_gives_the_roles_that_settle_it(case):
    frame, proposed = UNCLEAR[case]
    with pytest.raises(Question) as asked:
        read_frame(frame)
    assert next(iter(asked.value.replies.values())) == {"roles": proposed} and f"roles={proposed!r}" in str(asked.value)
    roles = read_frame(frame, roles=proposed).roles
    assert roles == read_frame(frame, reply=1).roles == read_frame(frame, roles=roles).roles
    for reply in asked.value.replies.values():
        assert len(read_frame(frame, **reply).X) >= 24
    stored = read_with(as_file(frame.to_csv(index=False)), ReadOptions(n_stored_items=0))
    assert stored.roles == roles and asked.value.reason in " ".join(stored.notes)


def test_the_flags_in_a_question_can_be_pasted(tmp_path):
    WIDE.assign(**{"it's final": TRUTH}).to_csv(path := tmp_path / "votes.csv", index=False)
    flags = str(CliRunner().invoke(inspect, [str(path)]).exception).splitlines()[1].rpartition(", or ")[2]
    assert "3 annotators" in CliRunner().invoke(inspect, [str(path), *shlex.split(flags)]).output


@pytest.mark.parametrize(
    "frame",
    [
        FEATURES.assign(duration=RNG.random(24), day=RNG.integers(30, size=24), gold=RNG.random(24), label=TRUTH),
        OF_SETS.assign(duration=RNG.random(24), score=RNG.random(24), model=["T", "A"] * 12),
        WIDE.assign(legs=RNG.integers(3, size=24), colour=["red", "blue"] * 12),
    ],
)
def test_ordinary_measurements_are_not_asked_about(frame):
    assert not {"ignore", "remark", "name"} & set(read_frame(frame).roles.values())


def test_a_slip_in_one_of_an_items_rows_is_reported():
    assert "'a' varies within an item" in " ".join(read_frame(LONG.assign(a=np.r_[9, LONG["a"][1:]])).notes)


def test_replies_keep_the_options_that_were_given():
    with pytest.raises(DatasetError) as asked:
        read_frame(WIDE.assign(expert=TRUTH), roles={"a": "ignore"}, decimal=".")
    assert asked.value.replies["Leave out 'expert'"] == {"roles": {"a": "ignore", "expert": "ignore"}, "decimal": "."}


@pytest.mark.parametrize("n_items", [24, 72])
def test_a_stored_file_keeps_its_items(n_items):
    content = UNCLEAR["unknown headings"][0].assign(size=X[ITEM, 0]).to_csv(index=False)
    assert len(read_with(as_file(content), ReadOptions(n_stored_items=n_items)).X) == n_items


@pytest.mark.parametrize(
    "frame",
    [
        LONG.assign(gold=TRUTH[ITEM]),
        LONG.rename(columns={"label": "answer"}).assign(truth=TRUTH[ITEM]),
        LONG.assign(correct_answer=TRUTH[ITEM], batch_id=ITEM // 12),
        WIDE.assign(gold_label=TRUTH),
        WIDE.rename(columns={"rater 1": "ann", "rater 2": "bo", "rater 3": "cy"}).assign(bird_gold=TRUTH),
    ],
)
def test_a_gold_column_is_the_truth(frame):
    data = read_frame(frame)
    assert np.array_equal(data.X, X) and np.array_equal(data.votes, VOTES) and np.array_equal(data.y, Y)


def more_rows(**cells):
    return pd.concat([LONG, LONG.iloc[::6].assign(**cells)])


@pytest.mark.parametrize(
    "frame",
    [
        *(more_rows(worker="s", label=word) for word in ("n/a", "Skip", "-", "NA", "#DIV/0!")),
        *(WIDE.assign(**{"rater 4": [word, ""] * 12}) for word in ("n/a", "Skip", "-")),
        more_rows(),
        more_rows(label="n/a"),
        more_rows(worker="s", status="Rejected").fillna({"status": "Approved"}),
        more_rows(worker="s", was_cancelled=1).fillna({"was_cancelled": 0}),
        LONG.astype({"a": str}).assign(a=lambda frame: frame["a"].where(frame.index % 9 > 0, "#DIV/0!")),
        LONG.assign(
            label=["ｃｒｏｗ" if (row, name) == (3, "crow") else name for row, name in enumerate(LONG["label"])]
        ),
        in_cells(
            lambda said: [
                *({"user": who, "label": name} for who, name in zip("pqr", said, strict=True)),
                {"user": "s", "label": "crow", "skipped": True},
            ]
        ),
    ],
)
def test_only_each_annotators_real_answer_counts(frame):
    data = read_frame(frame)
    assert (
        np.array_equal(data.X, X)
        and np.array_equal(data.votes, VOTES)
        and np.array_equal(data.answers.counts(3), VOTES)
    )
    assert len(data.answers.annotator_names) == 3


def test_a_changed_answer_replaces_the_first_and_many_are_asked_about():
    assert read_frame(pd.concat([LONG, LONG[:1].assign(label="wren")])).votes[0].tolist() == [1, 1, 1]
    several_each = pd.concat([LONG, LONG.assign(label="crow")])
    with pytest.raises(Question, match="second, different class"):
        read_frame(several_each)
    assert read_frame(several_each, roles={"worker": "ignore"}).votes.sum() == 144


def test_minus_one_is_a_class_only_if_people_agree_on_it():
    on_a_scale = LONG.assign(label=np.ravel(BALLOTS) - 1)
    abstaining = LONG.assign(label=np.where(RNG.random(72) < 0.25, -1, ITEM % 2))
    assert (read_frame(on_a_scale).class_names, read_frame(abstaining).class_names) == (("-1", "0", "1"), ("0", "1"))
    assert read_frame(on_a_scale, no_answer=["-1"]).class_names == ("0", "1")
    assert read_frame(abstaining, no_answer=[]).class_names == ("-1", "0", "1")
    with pytest.raises(Question, match=r"no_answer=\['-1'\], or --reply 1"):
        read_frame(LONG.assign(label=RNG.integers(-1, 2, size=72)))


@pytest.mark.parametrize(
    ("name", "is_reported"),
    [("wren.", True), ("wrenn", True), ("barn-owl", True), ("tern", False), ("not barn owl", False)],
)
def test_a_rare_near_copy_of_a_class_is_reported(name, is_reported):
    data = read_frame(LONG.assign(label=[name, *LONG["label"][1:]]))
    assert name in data.class_names and (f"{name!r} is rare" in " ".join(data.notes)) == is_reported


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (in_cells(lambda said: {name: said.count(name) / 3 for name in NAMES}), "shares are not counts"),
        (in_cells(lambda said: [round(said.count(name) / 3, 2) for name in NAMES]), "shares are not counts"),
        (in_cells(lambda said: [{"label": name, "count": said.count(name)} for name in NAMES]), "nested"),
        (in_cells(lambda said: [[who, name] for who, name in zip("pqr", said, strict=True)]), "nested"),
        (in_cells(lambda said: {"p": said[0], "q": said[1], "gold": said[0]}), "nested"),
        (in_cells(lambda said: {"kind": said[0], "colour": "red"}, "label"), "nested"),
        (in_cells(lambda said: [[0, 5, said[0]]], "label"), "nested"),
        (FEATURES.assign(votes=[";".join(map(":".join, zip("pqr", said, strict=True))) for said in SAID]), "nested"),
    ],
)
def test_shares_and_unknown_nestings_never_become_classes(frame, words):
    with pytest.raises(DatasetError, match=rf"Row \d+, column '\w+'.*{words}"):
        read_frame(frame)


def test_a_parquet_map_holds_counts():
    counts = pa.array([list(zip(NAMES, row, strict=True)) for row in VOTES.tolist()], pa.map_(pa.string(), pa.int32()))
    parquet.write_table(
        pa.Table.from_pandas(FEATURES).append_column("votes", counts), stream := pa.BufferOutputStream()
    )
    assert np.array_equal(read(stream.getvalue().to_pybytes()).votes, VOTES)


def test_votes_need_no_features():
    data = read_dataset(LONG[["item", "worker", "label"]])
    assert data.X.shape == (24, 0) and np.array_equal(data.votes, VOTES)


def test_text_without_spaces_gives_features():
    texts = ["".join(RNG.choice(list(("鸟羽巢鸣", "鱼鳞鳍礁", "兽爪毛穴")[y]), 12)) for y in Y]
    data = read_dataset(pd.DataFrame({"内容": texts, "label": TRUTH}))
    assert np.array_equal(Y[np.argsort(data.X @ data.X.T)[:, -2]], Y)


def test_a_gap_is_no_item():
    with pytest.raises(DatasetError, match="Row 2, column 'item': 'n/a' names no item"):
        read_frame(LONG.assign(item=["n/a", *ITEM[1:]]))
