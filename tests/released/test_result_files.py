"""Result files, as each release wrote them."""

import json
import shlex

import pytest
from click.testing import CliRunner

from ucl.cli import main
from ucl.experiments.analyses import finding_of
from ucl.experiments.designs import PAPERS_SETUP
from ucl.experiments.result_file import format_results, parse_results

COMMANDS = {
    "results-v1.jsonl": "evaluate zoo -m ucl -m sure --folds 3",
    "f13b3e6/results-v1.jsonl": "evaluate zoo -m ucl -m jury -m proden --folds 3",
    "f13b3e6/sweep-v1.jsonl": "sweep fashion --vary rho=0.05,0.2 --folds 2",
    "87d8a49/ablation-v1.jsonl": "evaluate zoo --ablation --strategy pn --strategy none --folds 3",
    "87d8a49/grid-v1.jsonl": "sweep fashion --vary rho=0.05,0.2 --vary alpha=0,0.5 --folds 3",
}
ANALYSES = ["87d8a49/explanation-v1.jsonl", "87d8a49/importance-v1.jsonl"]
each_file = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def stored(shared, name):
    return (shared / "released" / name).read_bytes()


def figures_in(text):
    return list(map(float, text.split()))


def run(command, path):
    result = CliRunner().invoke(main, [*shlex.split(command), "--jobs", "1", "-o", str(path)])
    assert result.exit_code == 0, result.output
    return result.output


def lines_of(content):
    lines = map(json.loads, content.splitlines()[1:])
    return sorted(lines, key=lambda line: [line[name] for name in ("variant", "rho", "alpha", "fold")])


def version_1(*lines):
    header = {"format": "ucl-results", "version": 1}
    usual = {"study": "compare", "fold": 0, "accuracy": 0.5, "error": ""}
    return parse_results(
        "".join(f"{json.dumps(each)}\n" for each in (header, *(usual | line for line in lines))).encode(), "old"
    )


@each_file
def test_it_opens_whole(stored, name):
    for old, new in zip(lines_of(stored), lines_of(format_results(parse_results(stored, name))), strict=True):
        assert {field: new[field] for field in old} == old | {"key": ""}


@pytest.mark.parametrize("name", [*COMMANDS, *ANALYSES])
def test_it_says_the_same_once_it_is_written_anew(stored, name):
    (old,) = parse_results(stored, name)
    (new,) = parse_results(format_results([old]), name)
    assert repr(finding_of(new)) == repr(finding_of(old))


@each_file
def test_its_fits_stay_as_their_own_study_and_are_never_mixed_into_a_new_one(stored, name, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    assert "release" not in run(COMMANDS[name], path)
    (before,), (old, new) = parse_results(stored, name), parse_results(path.read_bytes(), name)
    assert old.fits == before.fits and len(new.fits) == len(old.fits) and new.release != old.release
    assert not {fit.metrics.seconds for fit in new.fits} & {fit.metrics.seconds for fit in old.fits}
    assert CliRunner().invoke(main, ["report", str(path)]).output.count("These fits were made by release") == 1


@each_file
@pytest.mark.parametrize("is_from_its_report", [False, True])
def test_the_same_command_gives_the_same_numbers(stored, name, tmp_path, is_from_its_report):
    (command,) = parse_results(stored, name)[0].study.origin
    run(command.removeprefix("ucl") if is_from_its_report else COMMANDS[name], path := tmp_path / "results.jsonl")
    for old, new in zip(lines_of(stored), lines_of(path.read_bytes()), strict=True):
        # Another BLAS may cluster differently, and so get a row or two of Zoo's 34 the other way.
        for metric in ("accuracy", "covering"):
            assert new[metric] == pytest.approx(old.pop(metric), abs=0.06)
            if blocks := old.pop(f"{metric}_by_block", None):
                assert figures_in(new[f"{metric}_by_block"]) == pytest.approx(figures_in(blocks), abs=0.06)
        assert new["conditions"].items() >= old.pop("conditions", {}).items()
        if old["disambiguation"] is None:  # only UCL had one
            assert 0.5 < new["disambiguation"] <= 1
            del old["disambiguation"]
        for field in old.keys() - {"seconds", "release", "key"}:
            # A sum of float32 leverages differs in its fourth digit from one processor to another.
            is_rounded = field == "effective_parameters" and old[field] is not None
            assert new[field] == pytest.approx(old[field], rel=0.01 if is_rounded else None), field


@pytest.mark.parametrize("name", ANALYSES)
def test_a_saved_analysis_is_reported_with_its_sentence(stored, name, tmp_path):
    (path := tmp_path / "results.jsonl").write_bytes(stored)
    (line,) = lines_of(stored)
    result = CliRunner().invoke(main, ["report", str(path)])
    assert result.exit_code == 0 and json.loads(line["conclusion"])["sentence"] in result.output


def test_a_missing_setting_has_the_first_releases_default_and_its_titles_become_names():
    studies = version_1(
        {"variant": "UCL-KNN", "classifier": "pl-knn"},
        {"study": "ablation", "variant": "Plain features", "method": "sure"},
        {"study": "ablation", "variant": "No partition", "partition": "none"},
        {"study": "grid", "variant": "rho,alpha", "rho": 0.3},
    )
    variants = [variant for results in studies for variant in results.study.variants]
    assert [variant.name for variant in variants] == ["ucl-knn", "none", "plain", "rho = 0.3, alpha = 0.5"]
    assert {variant.data.dataset for variant in variants} == {"glass"}


def test_two_set_ups_are_two_studies_and_the_papers_has_its_caveat():
    set_ups = (("ucl", "auto"), ("sure", "auto"), ("ucl", "unit"), ("sure", "standardize"))
    studies = version_1(*({"variant": name, "method": name, "preprocessing": how} for name, how in set_ups))
    assert [results.study.caveats for results in studies] == [(), (PAPERS_SETUP,)]
    assert all(finding_of(results).table["published"].notna().tolist() == [True, True] for results in studies)
