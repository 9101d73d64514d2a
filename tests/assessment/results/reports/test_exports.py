import csv
import io
import json
import subprocess
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from assessment.campaigns.administration import overrule_verdict
from assessment.collection.admission import admit
from assessment.results.findings import campaign_findings, campaign_result
from assessment.results.reports.exports import EXPORTS, export
from assessment.results.reports.tables import latex_text, results_table
from captioning.errors import UserError
from tests import needs
from tests.fixtures import careless_score, do_hit

AWKWARD = ("=1+1", "[50%] _a_ & $x^2$ | {b} \\ ~#", "</script><b>")


@pytest.fixture
def awkward(make_campaign):
    campaign = make_campaign(systems=("good", *AWKWARD), reward=2)
    do_hit(campaign, careless_score)
    do_hit(campaign, assessor=admit(campaign, "panel", "secret-panel-id"))
    return campaign


def text(campaign, name, method=None):
    return export(campaign, name, method).decode()


def test_the_tables_hold_the_result(make_campaign):
    campaign = make_campaign()
    do_hit(campaign)
    result = campaign_result(campaign)
    best = result.systems[0]
    rows = list(csv.DictReader(io.StringIO(text(campaign, "table.csv"))))
    assert [row["system"] for row in rows] == ["good", "fair", "poor", "Human"]
    assert (float(rows[0]["z"]), float(rows[3]["raw"])) == (best.z, result.human.raw)
    cider = f"{100 * float(rows[0]['CIDEr']):.1f}"
    low, high = best.interval
    cells = [cider, "5.0", f"{best.raw:.1f}", f"{best.z:.3f}", f"[{low:.3f}, {high:.3f}]", "1"]
    assert " | ".join(cells) in text(campaign, "table.md")
    latex = text(campaign, "table.tex")
    assert latex_text("&".join(cells[:4])).replace(r"\&", " & ") in latex
    assert latex.count(r"\midrule") == 4


def test_the_caption_says_when_the_order_is_not_that_of_z(make_campaign):
    campaign = make_campaign()
    do_hit(campaign)
    found = campaign_findings(campaign)
    turned = replace(found, result=replace(found.result, systems=found.result.systems[::-1]))
    assert "not that of z" in results_table(turned).caption
    assert "not that of z" not in results_table(found).caption


def test_names_stay_text_everywhere(awkward):
    systems = [row[0] for row in csv.reader(io.StringIO(text(awkward, "table.csv")))]
    assert "'=1+1" in systems
    assert r"\</script\>\<b\>" in text(awkward, "table.md")
    assert r"{[}50\%{]} \_a\_ \& \$x\textasciicircum{}2\$" in text(awkward, "table.tex")
    drawn = set(ElementTree.fromstring(export(awkward, "ranking.svg")).itertext())
    assert drawn >= set(AWKWARD)
    report = text(awkward, "report.html")
    assert "&lt;/script&gt;&lt;b&gt;" in report
    assert "<b>" not in report
    assert report.count("src=") == report.count('src="data:') == 6


def test_the_latex_table_compiles(awkward, tmp_path):
    pdflatex = needs.program("pdflatex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{text(awkward, 'table.tex')}\\end{{document}}"
    )
    command = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_the_bundle_gives_the_same_result_and_names_nobody(dacap, awkward, tmp_path):
    overrule_verdict(awkward.assessors.first(), True, "Wrote to us")
    zipfile.ZipFile(io.BytesIO(export(awkward, "bundle.zip"))).extractall(tmp_path / "bundle")
    again = json.loads(dacap("score", tmp_path / "bundle/ratings.csv", "--json"))
    released = json.loads((tmp_path / "bundle/results.json").read_text())
    for system in released["systems"]:
        del system["metrics"]
    for key in ("signature", "systems", "human", "pairs", "assessors"):
        assert again[key] == released[key]
    for file in (tmp_path / "bundle").iterdir():
        assert "secret-panel-id" not in file.read_text()


def test_the_methods_paragraph_has_this_study_s_numbers(awkward):
    guarded, classic = (text(awkward, "methods.txt", method) for method in (None, "classic"))
    for phrase in (
        "4 systems by Direct Assessment on 12 videos",
        "Of 2 assessors who finished a HIT, we kept 1 and dropped 1.",
        "48 ratings of 48 system captions",
    ):
        assert phrase in guarded
        assert phrase in classic
    assert "Holm's correction over 6 pairs" in guarded
    assert "panel of assessors as fixed" in guarded
    assert "Wilcoxon" in classic
    assert "Holm" not in classic


@pytest.mark.parametrize("hits", [0, 1])
def test_every_file_is_written_with_one_system_or_no_ratings(dacap, make_campaign, tmp_path, hits):
    campaign = make_campaign(systems=("good",), simulated=True)
    for _ in range(hits):
        do_hit(campaign)
    dacap("export", "study", "--out", tmp_path / "out", "--metrics", "bleu")
    assert {file.name for file in (tmp_path / "out").iterdir()} == set(EXPORTS)
    assert (tmp_path / "out/ranking.pdf").read_bytes().startswith(b"%PDF")
    for name in ("table.tex", "table.md", "ranking.svg", "report.html", "results.json"):
        assert "simulated" in (tmp_path / "out" / name).read_text().lower()
    with pytest.raises(UserError, match="no export"):
        export(campaign, "../table.tex")
