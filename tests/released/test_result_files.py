"""Result files, as each release wrote them."""

import json

import pytest
from click.testing import CliRunner

from ucl.cli import main
from ucl.experiments.results.records import to_table
from ucl.experiments.results.result_file import parse_results

COMMANDS = {
    "results-v1.jsonl": "evaluate zoo -m ucl -m sure --folds 3",
    "f13b3e6/results-v1.jsonl": "evaluate zoo -m ucl -m jury -m proden --folds 3",
    "f13b3e6/sweep-v1.jsonl": "sweep fashion --vary rho=0.05,0.2 --folds 2",
    "87d8a49/ablation-v1.jsonl": "evaluate zoo --ablation --strategy pn --strategy none --folds 3",
    "87d8a49/grid-v1.jsonl": "sweep fashion --vary rho=0.05,0.2 --vary alpha=0,0.5 --folds 3",
}
FIRST = next(iter(COMMANDS))
each_file = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def stored(shared, name):
    return (shared / "released" / name).read_bytes()


def run(name, path, *more):
    result = CliRunner().invoke(main, [*COMMANDS[name].split(), "--jobs", "1", "-o", str(path), *more])
    assert result.exit_code == 0, result.output
    return result.output.replace(str(path.parent), "")


def lines_of(content):
    return [json.loads(line) for line in content.splitlines()[1:]]


@each_file
def test_it_opens_whole(stored, name):
    table = to_table(parse_results(stored, name))
    for column in ("dataset", "method", "rho", "fold", "n_folds", "accuracy", "covering", "features", "seconds"):
        assert table[column].tolist() == [line[column] for line in lines_of(stored)]


@each_file
def test_it_resumes_without_a_new_fit(stored, name, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    output = run(name, path)
    means = to_table(parse_results(stored, name)).groupby(["method", "partition", "rho", "alpha"])["accuracy"].mean()
    assert all(f"{mean:.3f}" in output for mean in means)
    assert path.read_bytes() == stored


@pytest.mark.parametrize("name", [FIRST])
def test_resuming_it_with_a_new_method_says_that_releases_are_mixed(stored, name, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    assert "These results mix releases: 6 fit(s) by 0.1.0 and 3 fit(s) by" in run(name, path, "-m", "pl-knn")
    assert path.read_bytes().startswith(stored)
    assert "release" not in run(name, tmp_path / "new.jsonl")


@each_file
def test_the_same_command_writes_the_same_lines(stored, name, tmp_path):
    run(name, path := tmp_path / "results.jsonl")
    assert path.read_bytes().splitlines()[0] == stored.splitlines()[0]
    written = {line["key"]: line for line in lines_of(path.read_bytes())}
    assert len(written) == len(lines_of(stored))
    for old in lines_of(stored):
        new = written[old["key"]]
        # Another BLAS may cluster differently, and so get a row or two of Zoo's 34 the other way.
        for metric in ("accuracy", "covering"):
            assert new[metric] == pytest.approx(old.pop(metric), abs=0.06)
        for column in old.keys() - {"seconds", "release"}:
            assert new[column] == pytest.approx(old[column]), column


@pytest.mark.parametrize("name", ["87d8a49/explanation-v1.jsonl", "87d8a49/importance-v1.jsonl"])
def test_a_saved_analysis_is_reported_with_its_sentence(stored, name, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    (line,) = lines_of(stored)
    result = CliRunner().invoke(main, ["report", str(path)])
    assert result.exit_code == 0 and json.loads(line["conclusion"])["sentence"] in result.output
