"""A study of a page, a command or a notebook opens in the other two, with the same numbers."""

import html
import re
import shlex
import warnings

import pandas as pd
import pytest
from click.testing import CliRunner

from tests.panels.tab import Tab, parts, uploaded, words_in
from tests.panels.test_every_panel import OWN
from ucl import SURE, UCL
from ucl._formats.tables import as_text
from ucl.cli import main
from ucl.experiments import ablate, compare, explain, importance, load_results, save_results, summarize, sweep
from ucl.experiments.results.result_file import parse_fits
from ucl.experiments.setup.known_methods import JURY
from ucl.experiments.studies import tasks
from ucl.panels.choices import ResultFile
from ucl.panels.experiments import ablation, lead_grid, result_files, saved_sweeps, sensitivity
from ucl.panels.experiments import compare as comparing
from ucl.panels.experiments.report import report_html
from ucl.panels.values import Chart, Notice

ZOO = "v=2&dataset=zoo&folds=2&r=2&k=7"
STUDIES = {
    "sweep": ("sensitivity", "sensitivity_parameter=rho&rho=0.33&sensitivity_repeats=2", sensitivity.curve, []),
    "grid": ("sensitivity", "sensitivity_x=alpha&sensitivity_y=r&sensitivity_repeats=1", sensitivity.grid, []),
    "ablation": ("ablation", "ablation_strategies=pn,top&ablation_equal=1", ablation.strategies, []),
    "jury": ("ablation", "ablation_repeats=1", ablation.switches, [JURY]),
    "comparison": (
        "compare",
        "compare_methods=ucl,sure,pl-knn&compare_reference=sure&compare_papers_setup=1&partition=top",
        comparing.methods,
        [],
    ),
}
SAVED = {
    "sensitivity": saved_sweeps.saved_sweep,
    "ablation": result_files.saved_ablation,
    "compare": result_files.saved_comparison,
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ucl(line):
    result = CliRunner().invoke(main, shlex.split(line)[1:])
    assert result.exit_code == 0, result.output
    return result.output


def opened(content):
    file = ResultFile("study.jsonl", parse_fits(content, "study.jsonl"))
    return Tab(result_file=file, **result_files.opening(file, "id"))


def changes_in(value):
    """Each row of the first table, with its change and its finding."""
    headings, rows = as_text(next(chart.table for chart in parts(value, Chart) if chart.table), percent=True)
    kept = [at for at, heading in enumerate(headings) if re.match("Held-out|Change|Finding", heading)]
    return sorted(tuple(row[at] for at in kept) for row in rows)


def text_of(report):
    return words_in(report.decode().partition("<main>")[2].partition("</main>")[0])


def code_in(report):
    blocks = re.findall("<pre>(.*?)</pre>", report.decode().partition("</main>")[0], re.DOTALL)
    return [line for block in blocks for line in html.unescape(re.sub("<[^>]+>", "", block)).splitlines()]


@pytest.mark.parametrize("name", STUDIES)
def test_a_pages_study_opens_everywhere_and_its_command_repeats_it(name, tmp_path, monkeypatch):
    page, link, panel, arguments = STUDIES[name]
    tab = Tab(f"{ZOO}&{link}", page)
    live, (verdict, *_) = tab.value(panel, *arguments), parts(tab.value(panel, *arguments), Notice)
    content, report = (tab.download(panel, file, *arguments) for file in (f"{name}.jsonl", "report.html"))
    (path := tmp_path / "study.jsonl").write_bytes(content)
    with monkeypatch.context() as patch:
        patch.delattr(tasks, "evaluate")
        assert changes_in(opened(content).value(SAVED[page])) == changes_in(live)
        ucl("ucl report study.jsonl -o out")
        assert (tmp_path / "out/report.html").read_bytes() == report
        saved, summary = load_results(path), summarize(path).table
    assert verdict.text.partition(". This")[0][:60] in text_of(report)
    assert sorted(f"{mean:.1%}" for mean in summary["mean"]) == sorted(row[0].split()[0] for row in changes_in(live))
    commands = [line for line in code_in(report) if line.startswith("ucl ")]
    if name == "jury":
        assert not commands and "No command repeats this study" in text_of(report)
        return
    for command in commands:
        ucl(f"{command} --jobs 1")
    assert sorted(load_results("ucl-results.jsonl")["accuracy"]) == sorted(saved["accuracy"])
    if name != "comparison":
        assert changes_in(opened((tmp_path / "ucl-results.jsonl").read_bytes()).value(SAVED[page])) == changes_in(live)


def test_the_lead_grids_report_has_its_intervals():
    tab = Tab(f"{ZOO}&ablation_view=when&ablation_y=kind&ablation_repeats=1&ablation_leader=top", "ablation")
    report = text_of(tab.download(lead_grid.lead_grid, "report.html"))
    headings, rows = as_text(tab.charts(lead_grid.lead_grid)["leads"].table, percent=True)
    assert len(rows) > 4 and all(row[headings.index("Finding") - 1] in report for row in rows)


def test_a_notebooks_tables_come_back_whole_and_open_on_the_pages(tmp_path):
    def lenient(confidence, candidates, slack=0.1):
        return 1 * (confidence < slack)

    tables = {
        "compare": compare({"z <b>mine</b>": UCL(rho=0.4), "sure": SURE(ridge=1)}, "fashion", folds=4, train_size=100),
        "sensitivity": sweep(UCL(partition=lenient), {"partition__slack": [0.1, 0.4]}, "zoo", folds=4, r=2),
        "ablation": ablate("zoo", [lenient], folds=2, seeds=2),
    }
    for page, table in tables.items():
        content = save_results(table, "study.jsonl").read_bytes()
        pd.testing.assert_frame_equal(load_results("study.jsonl"), table)
        summary = summarize(table, by="partition__slack" if page == "sensitivity" else "method").table.iloc[1]
        words, report = (
            f"{100 * summary['change']:.1f} ± {100 * summary['interval']:.1f}".lstrip("-"),
            parse_fits(content, ""),
        )
        assert words in opened(content).text(SAVED[page]) and words in text_of(report_html(report))
        assert "Published" not in text_of(report_html(report))
    assert code_in(report_html(report)) == ["ablate(datasets=['zoo'], strategies=[lenient], seeds=2, folds=2)"]
    report = report_html(parse_fits(save_results(tables["compare"], "study.jsonl").read_bytes(), ""))
    assert b"<b>mine" not in report and "UCL(rho=0.4)" in code_in(report)[0]
    joined = load_results(save_results(pd.concat(tables.values()), "all.jsonl"))
    assert set(joined["study"]) == {"compare", "ablation", "sweep of partition__slack"}
    assert "Wrote table.csv, table.tex, table-2.csv, table-2.tex, report.html" in ucl("ucl report all.jsonl -o out")


def test_an_explanation_and_a_ranking_are_saved_without_rows_and_open_everywhere(tmp_path):
    found = explain(UCL(rho=0.02, alpha=0.1), UCL(), "zoo", folds=3)
    content, again = save_results(found, "why.jsonl").read_bytes(), load_results("why.jsonl")
    assert repr(again) == repr(found) and again.rows.empty and found.rows["name"].iloc[0].encode() not in content
    assert save_results(again, "again.jsonl").read_bytes() == content
    assert f"{100 * abs(found.change):.1f} points" in opened(content).text(result_files.saved_conclusions)
    assert "UCL(alpha=0.1, rho=0.02) is" in ucl("ucl report why.jsonl -o out")
    assert code_in((tmp_path / "out/report.html").read_bytes()) == [
        "explain(UCL(alpha=0.1, rho=0.02), UCL(), 'zoo', folds=3)"
    ]
    shares = importance("sure", "fashion", fits=32, folds=2, train_size=200)
    pd.testing.assert_frame_equal(load_results(save_results(shares, "shares.jsonl")), shares)


def test_the_ranking_pages_file_has_all_that_the_page_shows(tmp_path):
    tab = Tab(f"{ZOO}&sensitivity_method=sure&sensitivity_repeats=1", "sensitivity")
    live, content = tab.value(sensitivity.ranking), tab.download(sensitivity.ranking, "sweeps.jsonl")
    report, (_, of_shares, of_why) = text_of(tab.download(sensitivity.ranking, "report.html")), parts(live, Notice)
    assert of_shares.text in report and of_why.text in report
    assert of_shares.text in opened(content).text(result_files.saved_conclusions)
    (tmp_path / "sweeps.jsonl").write_bytes(content)
    drawn = tab.traces(sensitivity.ranking, "shares")[0]["x"]
    assert load_results("sweeps.jsonl", "importance")["alone"].tolist() == drawn.tolist()
    assert load_results("sweeps.jsonl", "sweep of ridge")["ridge"].nunique() == 7


def test_joined_tables_are_saved_once_their_methods_are_named_apart():
    first, second = (compare({"UCL": UCL(rho=rho)}, "iris", folds=2) for rho in (0.1, 0.3))
    with pytest.raises(ValueError, match="same fit twice"):
        save_results(pd.concat([first, second]), "study.jsonl")
    save_results(pd.concat([first, second.assign(method="finer")]), "study.jsonl")
    assert summarize("study.jsonl").table["method"].tolist() == ["UCL", "finer"]


def test_a_commands_file_tells_its_conditions_apart_in_a_notebook():
    for rho in (0.1, 0.3):
        ucl(f"ucl evaluate iris -m ucl -m sure --folds 2 --jobs 1 --rho {rho} --reference sure")
    summary = summarize(load_results("ucl-results.jsonl"))
    assert summary.reference == "SURE" and len(summary.table) == 4
    assert summary.table["mean"].sum() == pytest.approx(summarize("ucl-results.jsonl").table["mean"].sum())


@pytest.mark.parametrize("name", ["results-v1.jsonl", "f13b3e6/results-v1.jsonl", "f13b3e6/sweep-v1.jsonl"])
def test_released_files_make_a_report_and_a_table(name, shared, tmp_path, compile_latex):
    ucl(f"ucl report {shared / 'released' / name} -o out")
    with warnings.catch_warnings(action="ignore"):
        means = summarize(load_results(shared / "released" / name), by="rho" if "sweep" in name else "method").table[
            "mean"
        ]
    report = (tmp_path / "out/report.html").read_bytes()
    assert all(f"{mean:.1%}" in text_of(report) for mean in means)
    assert code_in(report)[0].startswith(
        ("ucl evaluate zoo -m ucl -m", "ucl sweep fashion --vary rho=0.05,0.2 --folds 2")
    )
    compile_latex((tmp_path / "out/table.tex").read_text(encoding="utf-8"))


def test_the_report_of_an_upload_has_its_name_as_text_and_none_of_its_rows():
    tab = Tab(**uploaded("<b>x $(y).csv", OWN), compare_methods=("ucl", "pl-knn"), compare_repeats=1)
    report = tab.download(comparing.methods, "report.html")
    assert b"<b>x" not in report and b"row 1" not in tab.download(comparing.methods, "comparison.jsonl")
    assert shlex.split(code_in(report)[0])[:3] == ["ucl", "evaluate", "<b>x $(y).csv"]


def test_the_pages_tables_fit_one_column_of_a_paper(compile_latex):
    wide = Tab(
        "v=2&dataset=glass&folds=2&compare_methods=ucl,sure,sure-cenda&compare_repeats=1&compare_own_ridge=1", "compare"
    )
    files = [wide.download(comparing.methods, "comparison.tex")]
    for name in ("sweep", "grid", "ablation"):
        page, link, panel, _ = STUDIES[name]
        files.append(Tab(f"{ZOO}&{link}", page).download(panel, f"{name}.tex"))
    assert rb"\tiny" not in b"".join(files)
    compile_latex(*(file.decode() for file in files))
