"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner

from tests.panels.tab import Tab
from ucl.cli import main
from ucl.dashboard.state import address
from ucl.datasets import read_dataset
from ucl.datasets.catalog import CATALOG
from ucl.datasets.template import TEMPLATE
from ucl.lessons import course
from ucl.lessons import facts as lesson_facts

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
DOCS = {
    path.name: path
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*/*.md")), *sorted((ROOT / "docs").glob("*.md"))]
}
TUTORIALS = sorted(path.name for path in (ROOT / "docs/tutorials").iterdir())


def read(name):
    return DOCS[name].read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", read(name), re.DOTALL)


@pytest.mark.parametrize(
    "name", [name for name in DOCS if blocks(name, "python") and name not in [*TUTORIALS, "paper.md"]]
)
def test_python_examples(name):
    namespace = {}
    exec("\n".join(blocks(name, "python")), namespace)
    if name == "architecture.md":
        assert Tab().stat(namespace["mean_confidence"]).endswith("%")
    elif f"media/{name.removesuffix('.md')}.webp" in read(name) and name != "data.md":
        assert namespace["figure"].data


@pytest.mark.parametrize("name", ["commands.md", "your-own-ideas.md", "review.md"])
def test_command_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    (tmp_path / "birds.csv").write_bytes(TEMPLATE)
    (tmp_path / "mine.py").write_text(blocks("your-own-ideas.md", "python")[0], encoding="utf-8")
    run_commands("".join(blocks(name, "sh")))
    sys.modules.pop("mine", None)


def test_one_script_takes_a_rule_to_a_compiled_paper(tmp_path, monkeypatch, kaleido, compile_latex):
    monkeypatch.chdir(tmp_path)
    exec(blocks("paper.md", "python")[0], namespace := {})
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "(1 page" in log and "Overfull" not in log and "curve.pdf" in log and "ablation.pdf" in log
    assert all("partition__lead" in chosen for chosen in namespace["fits"].query("method == 'Margin'")["chosen"])
    run_commands(blocks("paper.md", "sh")[0])


def run_commands(lines):
    for line in lines.splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.output)


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_runs_from_top_to_bottom(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps, namespace = re.findall(r"```(python|sh)\n(.*?)```", read(name), re.DOTALL), {"__name__": "tutorial"}
    assert steps
    for language, code in steps:
        if language == "sh":
            run_commands(code)
        else:
            exec(code, namespace)


def test_the_example_table_and_lesson(tmp_path):
    (tmp_path / "table.csv").write_text(
        next(block for block in blocks("data.md", "text") if "candidates" in block), encoding="utf-8"
    )
    assert read_dataset(tmp_path / "table.csv").class_names == ("crow", "hawk", "owl")
    (tmp_path / "9-more.md").write_text(blocks("teaching.md", "markdown")[0], encoding="utf-8")
    lesson = course.read_lesson(tmp_path / "9-more.md")
    assert lesson_facts.holds(lesson.claims[0], dict(lesson_facts.measure(lesson)))
    assert lesson.settings_when(is_revealed=True) != lesson.settings


@pytest.mark.parametrize("name", DOCS)
def test_links(name):
    for link in map(urlsplit, re.findall(r"\]\(([^)]+)\)", read(name))):
        if link.hostname == "localhost":
            _, others, notices = address.from_query(dict(parse_qsl(link.query)))
            assert (ROOT / "pages" / f"{link.path[1:] or 'overview'}.py").exists()
            assert not notices
            assert "lesson" not in others or course.find_lesson(others["lesson"])
        elif not link.hostname:
            target = DOCS[name].parent / link.path if link.path else DOCS[name]
            assert target.exists(), link
            if link.fragment:
                assert f"# {link.fragment.replace('-', ' ')}\n" in read(target.name).lower().replace("-", " "), link


def test_every_dataset_page_and_link_key_is_documented():
    assert all(f"`{name}`" in read("data.md") for name in CATALOG)
    assert all(f"`{key}`" in read("links.md") for key in address._KEYS.values())
    assert all(
        f"`/{path.stem.replace('overview', '')}`" in read("dashboard.md") for path in (ROOT / "pages").glob("*.py")
    )
