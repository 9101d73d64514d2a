"""Everything that can be taken away from a campaign, by file name."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

from django.template.loader import render_to_string

from assessment.collection.dataframes import items_csv
from assessment.models import Campaign
from assessment.results.findings import Findings, campaign_findings, ratings_csv
from assessment.results.history import rounds_json
from assessment.results.marks import marks_csv
from assessment.results.reports import tables
from assessment.results.reports.leaderboard import Board
from assessment.results.reports.paragraph import methods_paragraph
from assessment.results.reports.protocol import recruitment, wordings_used
from assessment.results.reports.sheets import ordering_sheet, sheets_of
from assessment.results.reports.standings import standings_of
from captioning.errors import UserError
from captioning.formats.files.archives import zipped
from captioning.formats.files.spreadsheet import write_csv
from captioning.metrics.analysis.tables import trust_csv
from captioning.support.cache import remembered

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".md": "text/markdown; charset=utf-8",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".tex": "application/x-tex; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".zip": "application/zip",
}
FIGURE_TITLES = {
    "ranking": "z with intervals",
    "significance": "Significance matrix",
    "wilcoxon": "Wilcoxon matrix",
    "distributions": "Score distributions",
    "correlations": "Metric correlations",
    "scatter": "Metrics against z",
}
QUESTION_FIGURES = {"questions": "One question against another"}
ROUND_FIGURES = {"rounds": "Intervals by round"}


@dataclass(frozen=True)
class Export:
    title: str
    make: Callable[[Campaign, Findings], str | bytes]
    needs_metrics: bool = True


def export(
    campaign: Campaign, name: str, method: str | None = None, question: str | None = None
) -> bytes:
    """The content of one of `ALL_EXPORTS`, with the campaign read by `method`. Tables and figures
    are of `question`, or else of the overall score."""
    if name not in ALL_EXPORTS:
        choices = ", ".join(exports_of(campaign))
        raise UserError(f"There is no export {name!r}. Choose from {choices}.")
    findings = campaign_findings(campaign, method, wait=ALL_EXPORTS[name].needs_metrics)
    content = ALL_EXPORTS[name].make(campaign, findings.on(question))
    return content.encode() if isinstance(content, str) else content


def exports_of(campaign: Campaign) -> dict[str, Export]:
    """Those that have something to say of this campaign."""
    on_questions = ON_QUESTIONS if len(campaign.asked) > 1 else {}
    on_rounds = (ON_LOOKS if campaign.until else {}) | (
        ON_ROUNDS if campaign.held_rounds.exists() else {}
    )
    return EXPORTS | on_questions | (ON_MARKS if campaign.mark_errors else {}) | on_rounds


def content_type(name: str) -> str:
    return CONTENT_TYPES[PurePath(name).suffix]


def _figure(name: str, kind: str, campaign: Campaign, findings: Findings) -> bytes:
    def draw() -> bytes:
        # matplotlib takes longer to import than most commands take to run.
        from assessment.results.reports.figures import draw_figure

        return draw_figure(findings, name, kind)

    return remembered(f"figure/{findings.stamp}/{name}.{kind}", draw)


def _json(campaign: Campaign, findings: Findings) -> str:
    return json.dumps(findings.to_dict(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _caption_scores(campaign: Campaign, findings: Findings) -> str:
    frame = findings.rated_captions()
    for question in findings.views[1:]:
        own = findings.study.questions[question].captions
        own = own.loc[~own["human"], ["system", "video", "raw", "z"]].astype(
            {"system": str, "video": str}
        )
        named = own.rename(columns={"raw": f"{question}:raw", "z": f"{question}:z"})
        frame = frame.merge(named, "left", on=["system", "video"])
    header = [name.removeprefix("metric:") for name in frame.columns]
    return write_csv(header, frame.itertuples(index=False))


def _trust(campaign: Campaign, findings: Findings) -> str:
    by_view = {view: findings.on(view).trust for view in findings.views}
    return trust_csv(by_view or {findings.view: findings.trust})


def _report(campaign: Campaign, findings: Findings) -> str:
    whole = findings.whole or findings
    # The result that the headline rests on comes first.
    decisive = whole.on(whole.result.headline_question)

    def drawn(view: Findings, titles: Mapping[str, str]) -> dict[str, str]:
        return {
            title: b64encode(_figure(name, "svg", campaign, view)).decode()
            for name, title in titles.items()
            if view.result.systems
        }

    brief = {name: FIGURE_TITLES[name] for name in ("ranking", "significance")}
    others = [whole.on(name) for name in whole.views if name != decisive.view]
    ordering = ordering_sheet(decisive)
    context = {
        "campaign": campaign,
        "findings": decisive,
        "table": tables.results_table(decisive),
        "figures": drawn(decisive, FIGURE_TITLES | (QUESTION_FIGURES if whole.views else {})),
        "sheets": [*sheets_of(decisive), *[ordering] * bool(ordering.rows)],
        "others": [(view, drawn(view, brief)) for view in others],
        "methods": methods_paragraph(campaign, whole),
    }
    return render_to_string("reports/report.html", context)


def _bundle(campaign: Campaign, findings: Findings) -> bytes:
    names: tuple[str, ...] = (
        "ratings.csv",
        "items.csv",
        "results.json",
        "table.csv",
        "methods.txt",
    )
    names += ("marks.csv",) * campaign.mark_errors
    names += ("rounds.json",) * campaign.held_rounds.exists()
    context: dict[str, object] = {"campaign": campaign, "result": findings.result}
    context |= {"wordings": wordings_used(campaign), "recruitment": recruitment(campaign)}
    files = {name: ALL_EXPORTS[name].make(campaign, findings.whole or findings) for name in names}
    return zipped({"README.txt": render_to_string("reports/bundle.txt", context), **files})


def _for_outsiders(
    write: Callable[[Board], Mapping[str, str]], pseudonyms: bool = False
) -> Callable[[Campaign, Findings], bytes]:
    def make(campaign: Campaign, findings: Findings) -> bytes:
        if not findings.study.systems:
            return zipped({"README.txt": "There is no ranking yet.\n"})
        return zipped(write(Board(campaign, standings_of(campaign, findings), pseudonyms)))

    return make


def _of_findings(make: Callable[[Findings], str]) -> Callable[[Campaign, Findings], str]:
    return lambda campaign, findings: make(findings)


def _of_campaign(title: str, make: Callable[[Campaign], str]) -> Export:
    return Export(title, lambda campaign, findings: make(campaign), needs_metrics=False)


def _figures(titles: Mapping[str, str]) -> dict[str, Export]:
    return {
        f"{name}.{kind}": Export(title, partial(_figure, name, kind))
        for name, title in titles.items()
        for kind in ("svg", "pdf")
    }


EXPORTS = {
    "table.tex": Export("LaTeX table", _of_findings(tables.to_latex)),
    "table.md": Export("Markdown table", _of_findings(tables.to_markdown)),
    "table.csv": Export("CSV table", _of_findings(tables.to_csv)),
    "results.json": Export("Everything as JSON", _json),
    "pairs.csv": Export(
        "Tests between systems", _of_findings(tables.pairs_csv), needs_metrics=False
    ),
    "captions.csv": Export("Scores for each caption", _caption_scores),
    "trust.csv": Export("Each metric against people", _trust),
    "ratings.csv": _of_campaign("Ratings", ratings_csv),
    "items.csv": _of_campaign("Items shown", items_csv),
    "methods.txt": Export("Methods paragraph", methods_paragraph),
    "report.html": Export("Report in one file", _report),
    "bundle.zip": Export("Release bundle", _bundle),
    "team-reports.zip": Export("A report for each team", _for_outsiders(Board.reports)),
    "team-reports-pseudonyms.zip": Export(
        "Teams' reports, with pseudonyms", _for_outsiders(Board.reports, pseudonyms=True)
    ),
    "leaderboard.zip": Export("Leaderboard site", _for_outsiders(Board.files)),
    "leaderboard-pseudonyms.zip": Export(
        "Leaderboard site, with pseudonyms", _for_outsiders(Board.files, pseudonyms=True)
    ),
    **_figures(FIGURE_TITLES),
}
ON_QUESTIONS = _figures(QUESTION_FIGURES)
ON_MARKS = {"marks.csv": _of_campaign("Marked errors", marks_csv)}
ON_LOOKS = _figures(ROUND_FIGURES)
ON_ROUNDS = {"rounds.json": _of_campaign("Each round's result", rounds_json)}
ALL_EXPORTS = EXPORTS | ON_QUESTIONS | ON_MARKS | ON_LOOKS | ON_ROUNDS
