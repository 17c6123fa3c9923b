"""A study says the same on its page, in the terminal, in a notebook, in each export, and after saving and opening."""

import html
import re
import shlex
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.panels.tab import Tab, parts, uploaded, words_in
from tests.panels.test_every_panel import OWN
from tests.user_code import sample
from ucl import SURE, UCL, plot
from ucl.cli import main
from ucl.experiments import ablate, compare, explain, importance, load_results, save_results, summarize, sweep
from ucl.experiments.designs import PAPERS_SETUP
from ucl.experiments.result_file import parse_results
from ucl.panels.experiments import ablation, lead_grid, result_files, sensitivity
from ucl.panels.experiments import compare as comparing
from ucl.panels.experiments.result_files import report_html
from ucl.panels.values import Notice
from ucl.trials.methods import JURY

ZOO = "v=2&dataset=zoo&folds=2&r=2&k=7"
MEASURES = st.sampled_from(["accuracy", "covering", "disambiguation", "prototypes"])


def some(*options):
    return st.lists(st.sampled_from(options), min_size=2, max_size=3, unique=True).map(",".join)


SETTINGS = st.fixed_dictionaries(
    {"dataset": st.sampled_from(["zoo", "iris", "moons"]), "folds": st.integers(2, 4), "seed": st.integers(0, 3)},
    optional={"r": st.just(2), "noise": st.just(0.1), "rho": st.sampled_from([0.05, 0.33]), "ridge": st.just(0.4)},
)
KINDS = {
    "sweep": (sensitivity.curve, [], {"parameter": st.sampled_from(["beta", "rho", "p"]), "metric": MEASURES}),
    "grid": (sensitivity.grid, [], {"x": st.just("p"), "y": st.sampled_from(["alpha", "noise"]), "metric": MEASURES}),
    "importance": (sensitivity.shares, [], {"method": st.sampled_from(["sure", "ipal"])}),
    "ablation": (ablation.strategies, [], {"strategies": some("pn", "top", "shuffled", "oracle")}),
    "leads": (
        lead_grid.lead_grid,
        [],
        {"leader": st.sampled_from(["pun", "top"]), "x": st.just("kind"), "y": st.just("p")},
    ),
    "jury": (ablation.switches, [JURY], {}),
    "comparison": (
        comparing.methods,
        [],
        {
            "methods": some("ucl", "sure", "pl-knn", "pl-le"),
            "reference": st.just("sure"),
            "papers_setup": st.integers(0, 1),
        },
    ),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ucl(line):
    result = CliRunner().invoke(main, shlex.split(line)[1:])
    assert result.exit_code == 0, result.output
    return result.output


def opened(content, **choices):
    return Tab(
        result_file=result_files.opened("study.jsonl", parse_results(content, "")), result_id="0-study.jsonl", **choices
    )


def text_of(report):
    return words_in(report.decode().partition("<main>")[2].partition("</main>")[0])


def code_in(report):
    blocks = re.findall("<pre>(.*?)</pre>", report.decode().partition("</main>")[0], re.DOTALL)
    return [line for block in blocks for line in html.unescape(re.sub("<[^>]+>", "", block)).splitlines()]


def verdicts(value):
    return [notice.text for notice in parts(value, Notice) if notice.kind == "verdict"]


def first_csv(rendered):
    return next(make() for name, make in rendered.files.items() if name.endswith(".csv") and "chart" not in name)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3)
@given(st.data())
def test_a_random_study_has_one_finding_everywhere(kind, data):
    panel, arguments, options = KINDS[kind]
    page = {"sweep": "sensitivity", "grid": "sensitivity", "importance": "sensitivity", "comparison": "compare"}.get(
        kind, "ablation"
    )
    own = data.draw(st.fixed_dictionaries(options | {"repeats": st.integers(1, 1 if kind in ("grid", "leads") else 2)}))
    link = {"v": 2, **data.draw(SETTINGS), **{f"{page}_{name}": value for name, value in own.items()}}
    tab = Tab(urlencode(link | ({"train_size": 60} if link["dataset"] == "moons" else {})), page)
    live, rendered = tab.value(panel, *arguments), tab.rendered(panel, *arguments)
    (sentence, *others), content, report = (
        verdicts(live),
        rendered.files[f"{kind}.jsonl"](),
        rendered.files["report.html"](),
    )
    assert len(sentence.split()) <= 25
    assert all(each in text_of(report) for each in (sentence, *others))

    saved = opened(content)
    assert verdicts(saved.value(result_files.saved_finding)) == [sentence]
    assert first_csv(saved.rendered(result_files.saved_finding)) == first_csv(rendered)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("study.jsonl").write_bytes(content)
        assert sentence in ucl("ucl report study.jsonl -o out")
        assert (Path("out/report.html").read_bytes(), Path("out/table.csv").read_bytes()) == (
            report,
            first_csv(rendered),
        )

        loaded = load_results("study.jsonl")
        draw = getattr(
            plot, {"grid": "sweep", "comparison": "compare", "importance": kind, "sweep": kind}.get(kind, "ablate")
        )
        assert sentence in html.unescape(draw(loaded).layout.title.subtitle.text).replace("<br>", " ")
        if kind != "importance":
            assert summarize("study.jsonl").finding.sentence == summarize(loaded).finding.sentence == sentence
        save_results(loaded, "again.jsonl")
        assert sentence in ucl("ucl report again.jsonl")

        commands = [line for line in code_in(report) if line.startswith("ucl ")]
        assert len(commands) == (kind not in ("importance", "leads", "jury"))
        assert all(sentence in ucl(f"{command} --jobs 1") for command in commands)


def test_a_sweeps_measure_is_in_its_report_and_on_its_saved_chart():
    tab = Tab("v=2&dataset=glass&folds=3&sensitivity_parameter=beta&sensitivity_metric=disambiguation", "sensitivity")
    (sentence,) = verdicts(tab.value(sensitivity.curve))
    assert re.match(r"Disambiguation accuracy is 3\d.\d points lower with β = 0 than with β = 0.95", sentence)
    assert sentence in text_of(tab.download(sensitivity.curve, "report.html"))
    assert (
        tab.charts(sensitivity.curve)["curves"].figure["layout"]["yaxis"]["title"]["text"].startswith("Disambiguation")
    )


def test_ablations_file_has_the_explanation_that_is_on_show():
    tab = Tab(f"{ZOO}&ablation_strategies=pn,top&ablation_rival=top", "ablation")
    (sentence,) = verdicts(tab.value(ablation.disagreements))
    assert sentence in text_of(tab.download(ablation.strategies, "report.html"))


def test_the_lead_grids_report_has_its_heat_map():
    tab = Tab(f"{ZOO}&ablation_view=when&ablation_y=kind&ablation_repeats=1", "ablation")
    charts = opened(tab.download(lead_grid.lead_grid, "leads.jsonl")).traces(result_files.saved_finding, "grid")
    assert charts[0]["text"].tolist() == tab.traces(lead_grid.lead_grid, "grid")[0]["text"].tolist()


def test_a_caveat_goes_wherever_its_finding_goes(tmp_path):
    tab = Tab(f"{ZOO}&compare_methods=ucl,pl-le&compare_papers_setup=1&compare_repeats=1", "compare")
    rendered = tab.rendered(comparing.methods)
    (tmp_path / "study.jsonl").write_bytes(rendered.files.pop("comparison.jsonl")())
    summary = summarize("study.jsonl")
    texts = [make().decode() for make in rendered.files.values()] + [
        each["about"] for each in rendered.widgets.values()
    ]
    texts += [ucl("ucl report study.jsonl"), repr(summary), summary.to_latex(), summary._repr_html_()]
    texts.append(plot.compare(load_results("study.jsonl")).layout.title.subtitle.text.replace("<br>", " "))
    assert len(texts) > 10
    assert [text for text in texts if "no code of it is public" not in text or PAPERS_SETUP[-17:] not in text] == []


def test_real_candidates_have_no_p_or_r_in_their_report(lost):
    words = text_of(
        Tab("v=2&dataset=lost&r=3&compare_methods=pl-knn&compare_reference=pl-knn", "compare").download(
            comparing.methods, "report.html"
        )
    )
    assert "Lost its own candidates" in words and not re.search(r"\b[pr] = |--r ", words)


def test_a_report_keeps_the_commands_reference(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(sample.write_to(tmp_path))
    (tmp_path / "mine.py").rename(tmp_path / "theirs.py")
    printed = ucl("ucl evaluate iris -m theirs:top_only -m ucl --tune-over rho=0.1,0.2 --folds 2 --jobs 1")
    assert "Change from UCL with top_only (theirs), tuned" in printed
    assert ucl("ucl report ucl-results.jsonl").strip() in printed


def test_a_notebooks_tables_come_back_whole_and_open_on_the_pages():
    def lenient(confidence, candidates, slack=0.1):
        return 1 * (confidence < slack)

    tables = [
        compare({"z <b>mine</b>": UCL(rho=0.4), "sure": SURE(ridge=1)}, "fashion", folds=4, train_size=100),
        sweep(UCL(partition=lenient), {"partition__slack": [0.1, 0.4]}, "zoo", folds=4, r=2),
        ablate("zoo", [lenient], folds=2, seeds=2),
    ]
    reports = []
    for table in tables:
        content, sentence = save_results(table, "study.jsonl").read_bytes(), summarize(table).finding.sentence
        pd.testing.assert_frame_equal(load_results("study.jsonl"), table)
        reports.append(report_html(parse_results(content, "")))
        assert sentence in opened(content).text(result_files.saved_finding) and sentence in text_of(reports[-1])
    assert b"<b>mine" not in reports[0] and "UCL(rho=0.4)" in code_in(reports[0])[0]
    assert code_in(reports[2]) == ["ablate(datasets=['zoo'], strategies=[lenient], seeds=2, folds=2)"]
    joined = load_results(save_results(pd.concat(tables), "all.jsonl"))
    assert set(joined["study"]) == {"compare", "ablation", "sweep of partition__slack"}
    assert "table-3.csv, table-3.tex" in ucl("ucl report all.jsonl -o out")


def test_an_explanation_and_a_ranking_are_saved_without_rows_and_open_everywhere(tmp_path):
    found = explain(UCL(rho=0.02, alpha=0.1), UCL(), "zoo", folds=3)
    content, again = save_results(found, "why.jsonl").read_bytes(), load_results("why.jsonl")
    assert repr(again) == repr(found) and again.rows.empty and found.rows["name"].iloc[0].encode() not in content
    assert save_results(again, "again.jsonl").read_bytes() == content
    assert f"{100 * abs(found.change):.1f} points" in opened(content).text(result_files.saved_finding)
    assert "UCL(alpha=0.1, rho=0.02) is" in ucl("ucl report why.jsonl -o out")
    assert code_in((tmp_path / "out/report.html").read_bytes()) == [
        "explain(UCL(alpha=0.1, rho=0.02), UCL(), 'zoo', folds=3)"
    ]
    shares = importance("sure", "fashion", fits=32, folds=2, train_size=200)
    pd.testing.assert_frame_equal(load_results(save_results(shares, "shares.jsonl")), shares)


def test_joined_tables_are_saved_once_their_methods_are_named_apart():
    first, second = (compare({"UCL": UCL(rho=rho)}, "iris", folds=2) for rho in (0.1, 0.3))
    with pytest.raises(ValueError, match="same fit twice"):
        save_results(pd.concat([first, first]), "study.jsonl")
    save_results(pd.concat([first, second.assign(method="finer")]), "study.jsonl")
    assert summarize("study.jsonl").table["method"].tolist() == ["UCL", "finer"]


def test_a_commands_file_tells_its_conditions_apart_in_a_notebook():
    for rho in (0.1, 0.3):
        ucl(f"ucl evaluate iris -m ucl -m sure --folds 2 --jobs 1 --rho {rho} --reference sure")
    summary = summarize(load_results("ucl-results.jsonl"))
    assert (
        summary.reference == "SURE"
        and summary.table["dataset"].tolist() == ["iris, ρ = 0.1"] * 2 + ["iris, ρ = 0.3"] * 2
    )
    assert summary.table["mean"].sum() == pytest.approx(summarize("ucl-results.jsonl").table["mean"].sum())


@pytest.mark.parametrize("name", ["results-v1.jsonl", "f13b3e6/results-v1.jsonl", "f13b3e6/sweep-v1.jsonl"])
def test_released_files_make_a_report_and_a_table(name, shared, tmp_path, compile_latex):
    ucl(f"ucl report {shared / 'released' / name} -o out")
    with warnings.catch_warnings(action="ignore"):
        means = summarize(load_results(shared / "released" / name)).table["mean"]
    assert all(f"{mean:.1%}" in text_of((tmp_path / "out/report.html").read_bytes()) for mean in means)
    assert pd.read_csv(tmp_path / "out/table.csv")["Held-out accuracy"].tolist() == pytest.approx(means.tolist())
    compile_latex((tmp_path / "out/table.tex").read_text(encoding="utf-8"))


def test_the_report_of_an_upload_has_its_name_as_text_and_none_of_its_rows():
    tab = Tab(**uploaded("<b>x $(y).csv", OWN), compare_methods=("ucl", "pl-knn"), compare_repeats=1)
    report = tab.download(comparing.methods, "report.html")
    assert b"<b>x" not in report and b"row 1" not in tab.download(comparing.methods, "comparison.jsonl")
    assert shlex.split(code_in(report)[1])[:3] == ["ucl", "evaluate", "<b>x $(y).csv"]


def test_the_pages_tables_fit_one_column_of_a_paper(compile_latex):
    wide = Tab("v=2&dataset=glass&folds=2&compare_methods=ucl,sure,sure-cenda&compare_repeats=1&ridge=auto", "compare")
    files = [wide.download(comparing.methods, "compare.tex")]
    for name, panel in (("sweep", sensitivity.curve), ("grid", sensitivity.grid), ("ablation", ablation.strategies)):
        files.append(Tab(ZOO, sensitivity_repeats=1, ablation_repeats=1).download(panel, f"{name}.tex"))
    assert rb"\tiny" not in b"".join(files)
    compile_latex(*(file.decode() for file in files))
