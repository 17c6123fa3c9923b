"""A result file and a lesson file, as users stored them."""

import json

import pytest
from click.testing import CliRunner

from ucl.cli import main
from ucl.dashboard.lessons import course
from ucl.dashboard.lessons import facts as lesson_facts
from ucl.experiments.results.records import to_table
from ucl.experiments.results.result_file import parse_results

COMMAND = ["evaluate", "zoo", "-m", "ucl", "-m", "sure", "--folds", "3", "--jobs", "1", "-o"]


@pytest.fixture(scope="module")
def stored(shared):
    return (shared / "released/results-v1.jsonl").read_bytes()


def lines_of(content):
    return [json.loads(line) for line in content.splitlines()[1:]]


def test_the_result_file_opens_whole(stored):
    table = to_table(parse_results(stored, "results-v1.jsonl"))
    for column in ("dataset", "method", "fold", "n_folds", "accuracy", "covering", "features", "seconds"):
        assert table[column].tolist() == [line[column] for line in lines_of(stored)]


def test_the_result_file_resumes_without_a_new_fit(stored, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    result = CliRunner().invoke(main, [*COMMAND, str(path)])
    assert result.exit_code == 0, result.output
    assert all(score in result.output for score in ("0.891 ± 0.069", "0.890 ± 0.077"))
    assert path.read_bytes() == stored


def test_resuming_it_with_a_new_method_says_that_releases_are_mixed(stored, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    result = CliRunner().invoke(main, [*COMMAND, str(path), "-m", "pl-knn"])
    assert "These results mix releases: 6 fit(s) by 0.1.0 and 3 fit(s) by" in result.output
    assert path.read_bytes().startswith(stored)
    assert "release" not in CliRunner().invoke(main, [*COMMAND, str(tmp_path / "new.jsonl")]).output.replace(
        str(tmp_path), ""
    )


def test_the_same_command_writes_the_same_lines(stored, tmp_path):
    CliRunner().invoke(main, [*COMMAND, str(path := tmp_path / "results.jsonl")])
    assert path.read_bytes().splitlines()[0] == stored.splitlines()[0]
    for old, new in zip(lines_of(stored), lines_of(path.read_bytes()), strict=True):
        # Another BLAS may cluster differently, and so get a row or two of the 34 the other way.
        for name in ("accuracy", "covering"):
            assert new[name] == pytest.approx(old.pop(name), abs=0.06)
        del old["seconds"]
        assert {name: new[name] for name in old} == pytest.approx(old)


def test_the_lesson_reads_and_its_claim_holds(shared):
    lesson = course.read_lesson(shared / "released/9-own-lesson.md")
    facts = dict(course.measure(lesson))
    assert (lesson.slug, lesson.title, lesson.shows) == ("own-lesson", "Few neighbours", "one")
    assert lesson_facts.holds(lesson.claims[0], facts)
    assert lesson_facts.fill(lesson.text, facts) == "With ten neighbours, 97% of the flowers find their true label."
