"""Figures, tables and the report, for one small experiment with a grid and a method without a threshold."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from grouplink.evaluation.areas import areas
from grouplink.evaluation.sweeps import Sweep
from grouplink.pipeline import outputs, results
from grouplink.reporting import figures, typeset
from grouplink.reporting.selection import shown_curves
from grouplink.reporting.study import About, Names, Study
from grouplink.reporting.table import Table
from grouplink.reporting.tables import table6

MARKUP = "<img src=x onerror=alert(1)> $x^$"
TRUTH = np.repeat(np.arange(200), 3)
ALL, NAMES = ("all", "unweighted"), ("names", "unweighted")


def sweep(attributes, method, setting, *broken):
    """At each threshold, this many families lose a record."""
    labels = [TRUTH + 1000 * np.isin(np.arange(600), 3 * np.arange(count)) for count in broken]
    weighting, thresholds = ("unweighted", [0.8, 0.9]) if len(broken) > 1 else ("learnt", [np.nan])
    keys = {"attribute_set": attributes, "weighting": weighting, "method": method, "setting": setting}
    return Sweep(keys, thresholds, np.array(labels))


SWEEPS = [
    sweep("names", "family", "", 60),
    sweep("names", "star", "a", 150, 160),
    sweep("names", "star", "b", 50, 100),
    sweep("names", MARKUP, "", 100, 200),
    sweep("all", "family", "", 40),
    sweep("all", "star", "a", 90, 10),
    sweep("all", MARKUP, "", 100, 120),
]


def about(sweeps, **keys):
    graphs = (tuple(one.keys.values())[:2] for one in sweeps if len(one.thresholds) > 1)
    described = About(
        size=600,
        note=MARKUP,
        has_truth=True,
        thresholds=[0.8, 0.9],
        sets={"all": ["mother_first", "address"], "names": ["mother_first"]},
        graphs=list(dict.fromkeys(graphs)),
        methods=list(dict.fromkeys(one.keys["method"] for one in sweeps)),
    )
    return replace(described, **keys)


def parts(sweeps, dataset=""):
    sweeps = [replace(one, keys={"dataset": dataset} | one.keys) if dataset else one for one in sweeps]
    scores = [results.evaluate(TRUTH, one, "greedy") for one in sweeps]
    return [*scores, results.rank(sweeps, scores, dataset, truth=TRUTH)]


def study_of(*abouts, **labels):
    return Study(MARKUP, Names(labels), list(abouts))


def publish(folder, rows, study, drawn=True):
    """The last jobs of a run. Returns the page."""
    tables = results.tabulate(rows, [], study, {})
    files = [folder / f"{stem}.{kind}" for stem in tables for kind in ("csv", "md", "tex")]
    results.tabulate(rows, files, study, {})
    planned = outputs.figures(study, scores_only=False)
    pictures = [folder / f"figures/{stem}.png" for stem in planned if drawn]
    (folder / "figures").mkdir()
    drawings = [png.with_suffix(kind) for png in pictures for kind in (".png", ".txt")]
    for png in pictures:
        results.draw([tables], planned[png.stem], [png, png.with_suffix(".txt")], study)
    provenance = {
        "config": {"name": MARKUP, "clusterings": {"a": {"file": "/home/ann/a.csv"}}},
        "inputs": {"/home/ann/a.csv": "1a2b"},
        "results": [str(file.relative_to(folder)) for file in files + drawings],
    }
    (folder / "provenance.json").write_text(json.dumps(provenance))
    results.write_report(tables, pictures, folder / "provenance.json", folder / "report.html", study, planned)
    return folder / "report.html"


@pytest.fixture(scope="module")
def tables():
    scored = results.tabulate(parts(SWEEPS), [], study_of(about(SWEEPS)), {})
    return scored | results.describe(SWEEPS, "")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    study = study_of(about(SWEEPS, source="generated"))
    return publish(tmp_path_factory.mktemp("report"), parts(SWEEPS), study)


def shown(table):
    rows, graph = shown_curves(table)
    return graph, rows[["attribute_set", "method", "setting"]].drop_duplicates().to_numpy().tolist()


def test_the_papers_graph_is_shown_with_the_best_setting(tables):
    curves = [["names", "star", "b"], ["names", MARKUP, ""], ["names", "family", ""]]
    assert shown(tables["metrics"]) == (NAMES, curves)
    curves[0][2] = "a"
    assert shown(tables["sizes"]) == (NAMES, curves)


def test_without_the_papers_graph_the_best_is_shown(tables):
    assert shown(tables["metrics"].replace("names", "other"))[0] == ALL


def test_table_6(tables):
    table = table6(tables["auc"], tables["metrics"], names=Names({"family": "Ours"}))
    exact = {row[0]: row[table.header.index("GG_E")] for row in table.rows}
    assert exact == {"Star clustering (b)": "0.625", MARKUP: "0.250", "Ours": "0.700"}
    assert table.rows[2][1] == "–"
    assert {(0, 3), (1, 4), (0, 7)} <= table.bold
    assert "own weights" not in table.note
    assert "own weights" in table6(areas(tables["metrics"], {"GG_E": 1}), tables["metrics"]).note


def test_bold_goes_by_the_printed_value(tables):
    auc = tables["auc"].assign(PR=np.where(tables["auc"]["method"] == "star", 0.0125, 0.013))
    table = table6(auc, tables["metrics"])
    assert [row[1] for row in table.rows[:2]] == ["0.013", "0.013"]
    assert {(0, 1), (1, 1)} <= table.bold


def test_an_outside_clustering_passes_for_no_method_or_graph(tables):
    other = tables["metrics"].query("method == 'family'")[:1].assign(attribute_set="outside", weighting="")
    table = table6(areas(other), other, names=Names(outside=("family",)))
    assert table.caption.endswith("Made elsewhere.") and table.rows[0][0] == "family (outside)"


def test_text_stays_text_in_tables():
    table = Table("", ["GG_E"], [["a|b <i> *5%* \\x"], ["007"]])
    assert "| a\\|b \\<i\\> \\*5%\\* \\\\x |\n| 007 " in table.markdown()
    assert r"a\textbar{}b \textless{}i\textgreater{} {*}5\%{*} \textbackslash{}x \\" in table.latex()


def test_a_long_table_has_a_float_for_each_page():
    latex = Table("Long", ["n"], [[f"row{k}"] for k in range(100)]).latex()
    assert latex.count(r"\bottomrule") == 3 and re.findall(r"row(\d+)", latex) == list(map(str, range(100)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(report):
    inputs = "".join(rf"\input{{{table.stem}}}" for table in report.parent.glob("*.tex"))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    subprocess.run(["pdflatex", "-halt-on-error", paper], cwd=report.parent, check=True, input=b"")


def test_the_figures_draw_the_scores(tables, tmp_path, monkeypatch):
    drawn = []

    def keep(figure, path, **_):
        first = figure.axes[0]
        lines = {line.get_label(): line.get_xydata().tolist() for line in first.lines}
        bars = [bar.get_height() for panel in figure.axes for bar in panel.patches]
        drawn.append({"texts": [text.get_text() for text in first.texts], "bars": bars, **lines})
        path.touch()

    monkeypatch.setattr(Figure, "savefig", keep)
    metrics, paths = tables["metrics"], [tmp_path / "a.png"]
    figures.draw_precision_recall(metrics, paths)
    figures.draw_categories(metrics, paths)
    figures.draw_categories(metrics.replace("a", "b").query("attribute_set == 'all'"), paths)
    figures.draw_graph_precision_recall(metrics, paths, "", Names(), ALL)
    figures.draw_categories(metrics.query("threshold == 0.9"), paths)
    seven, eight, eight_of_all, seven_of_all, one_threshold = drawn
    assert seven["Names only, unweighted"] == [[500 / 600, 1], [400 / 600, 1]]
    assert seven["Family model (ours)"] == [[520 / 600, 1]]
    assert seven["texts"] == ["0.9", "0.8"]
    assert seven_of_all["Star clustering"] == [[420 / 600, 1], [580 / 600, 1]]
    assert eight["GG_E: exact group match"] == [[0.8, 0.75], [0.9, 0.5]]
    assert eight_of_all["GG_E: exact group match"] == [[0.8, 0.55], [0.9, 0.95]]
    assert (eight["bars"][1], eight_of_all["bars"][1], len(eight_of_all["bars"])) == (0.7, 0.8, 7)
    assert one_threshold["bars"][1] == 0.5


def test_a_pdf_holds_no_note_and_no_date(tables, tmp_path, monkeypatch):
    for name, note, date in ("a", "First", "1"), ("b", "A second note", "99999999"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", date)
        figures.draw_sizes(
            tables["sizes"], [tmp_path / f"{name}.{kind}" for kind in ("png", "pdf", "txt")], note
        )
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert (tmp_path / "a.png").read_bytes() != (tmp_path / "b.png").read_bytes()
    assert (tmp_path / "b.txt").read_text().endswith("Names only, unweighted. A second note.\n")


def answer(page):
    section = re.search(r'<section id="answer".*?>(.*?)</section>', page.read_text(), re.DOTALL)[1]
    return " ".join(re.sub("<.*?>", "", section).split())


def test_the_answer_names_the_graph_and_weighs_the_lead(report, tmp_path):
    said = answer(report)
    assert said.startswith(
        "Star clustering (a) did best on All attributes, unweighted, at threshold 0.9: held-out F1 0.983"
    )
    assert "0.054 ahead of Family model (ours) (95% interval 0.0" in said
    assert "developed on registers from the generator" in said and "chance" not in said
    close = [sweep("all", "family", "", 40), sweep("all", "star", "", 41, 90)]
    said = answer(publish(tmp_path, parts(close), study_of(about(close)), drawn=False))
    assert "the lead could be chance" in said and "generator" not in said
    assert "in this run is Star clustering on All attributes, unweighted, at threshold 0.8" in said
    tied = [sweep("all", "star", "", 40, 90), sweep("all", "robust", "", 40, 90)]
    (tmp_path / "figures").rmdir()
    assert "It ties with Robust" in answer(publish(tmp_path, parts(tied), study_of(about(tied)), drawn=False))


def test_the_report_has_the_published_table_and_no_local_path(report):
    page = report.read_text()
    assert re.search(r"Published</th><td[^>]*>0.775<", page) and "The thresholds differ" in page
    assert "/home" not in page and "1a2b  a.csv" in page


@pytest.mark.parametrize("sweeps", [SWEEPS[:2], SWEEPS[:1]])
def test_a_report_without_a_truth(sweeps, tmp_path):
    study = study_of(about(sweeps, has_truth=False))
    text = answer(publish(tmp_path, [results.describe(sweeps, "")], study))
    assert text.startswith("There is no truth")
    assert ("median pairwise F1" in text) == (len(sweeps) > 1)


def test_seeds_are_pooled_with_students_interval():
    def seed(k, robust):
        broken = {"components": 150, "star": 50, "robust": robust}
        sweeps = [sweep("names", method, "", count, count) for method, count in broken.items()]
        return about(sweeps, name=f"made-{k}", entry="made", seed=k, source="generated"), parts(
            sweeps, f"made-{k}"
        )

    abouts, rows = zip(*map(seed, range(3), (20, 40, 60)), strict=True)
    study = study_of(*abouts, made="Made up")
    tables = results.tabulate([part for one in rows for part in one], [], study, {})
    robust = tables["table6"].set_index("method").loc["robust"]
    assert robust[["GG_E", "GG_E_margin"]].tolist() == pytest.approx([0.8, 4.303 * 0.1 / 3**0.5], abs=1e-4)
    findings = typeset.of_all("findings", tables, study)
    assert findings.header[1] == "Made up"
    assert dict(findings.rows)["Robust clustering has the most exact matches (GG_E)"] == "2 of 3"
    assert dict(findings.rows)["Components have the lowest PR area"] == "3 of 3"


@pytest.mark.parametrize("width", [1200, 390])
def test_the_report_in_a_browser(report, show, width):
    page = show(report.read_text(), width)
    assert page.inner_text("h1") == f"{MARKUP}: linkage report"
    assert page.inner_text(".choice h3:visible") == "All attributes, unweighted"
    page.click("label:text('Names only, unweighted')")
    assert "0.625" in page.inner_text(".choice > div:visible")
    for label in page.locator(".fold > label").all():
        label.click()
    assert MARKUP in page.inner_text("pre")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.evaluate("document.querySelectorAll('.wide').forEach(table => table.scrollLeft = 999)")
    for selector in ("img", "tbody th", "caption span", "tfoot span"):
        boxes = page.eval_on_selector_all(
            selector, "all => all.map(one => one.getBoundingClientRect().toJSON())"
        )
        assert boxes and all(box["left"] >= 0 and box["right"] <= width for box in boxes), selector
    links = page.eval_on_selector_all(
        "tfoot a, figcaption a", "all => all.map(one => one.getAttribute('href'))"
    )
    assert {"best.tex", "figures/categories.all.unweighted.png"} <= set(links)
    assert all((report.parent / link).exists() for link in links)


def test_everything_is_printed(report, show):
    page = show(report.read_text(), 700)
    page.emulate_media(media="print")
    assert (
        page.locator("table, img, pre").count() == page.locator(":is(table, img, pre):visible").count() > 12
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
