from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from assessment.campaigns.creating import find_campaign
from assessment.campaigns.progress import campaign_progress
from assessment.collection.admission import INVITATION
from assessment.models import Campaign
from assessment.results.findings import Findings, campaign_findings, campaign_scores
from assessment.results.reports.text import render_metrics, render_result
from captioning.metrics.analysis.bootstrap import bootstrap
from captioning.metrics.analysis.tables import render_trust, render_uncertainty, shown
from captioning.metrics.learned.options import OPTIONS
from captioning.metrics.scores import DESCRIPTIVE, Scores
from captioning.metrics.systems import collected_notes
from captioning.scores.stored_scores import metric_options
from dacap.management.asking import asker_for
from dacap.management.campaign_options import add_reading_options
from dacap.management.command import DacapCommand
from dacap.management.flags import add_flags, given


class Command(DacapCommand):
    help = "Filter a campaign's assessors and rank its systems, beside the automatic metrics."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the campaign")
        add_reading_options(parser)
        add_flags(parser, OPTIONS.values())
        add("--yes", action="store_true", help="do not ask before sending the judge's requests")
        add("--intervals", action="store_true", help="add the metrics' intervals and paired tests")
        add("--trust", action="store_true", help="show how each metric follows people's scores")
        add("--assessors", action="store_true", help="list every verdict")
        add("--json", action="store_true", help="print everything, as JSON")

    def handle(self, **options: Any) -> None:
        campaign = find_campaign(options["name"])
        metrics, changes = options["metrics"].split(","), given(options, OPTIONS.values())
        self.note(campaign_progress(campaign).sentence)
        first = campaign_findings(campaign, options["method"], wait=False)
        other_models = metric_options(campaign.dataset, changes) != metric_options(campaign.dataset)
        # People's scores never wait for a metric.
        if early := first.awaits(metrics) or not first.scores or other_models:
            if options["json"]:
                self.note(first.result.headline)
            else:
                self.stdout.write(_ranking(campaign, first, options["assessors"]))
                self.stdout.flush()
        asker = asker_for(self, options["yes"])
        scores = campaign_scores(campaign, metrics, self.progress, changes, asker)
        findings = campaign_findings(campaign, options["method"])
        # Such as why Java failed: that is not stored, since it may work next time.
        said = first.notes if early and not options["json"] else findings.notes
        self.note(*(note for note in collected_notes(scores) if note not in said))
        uncertainty = bootstrap(scores) if options["intervals"] else None
        if options["json"]:
            extra = {"bootstrap": uncertainty.to_dict()} if uncertainty else {}
            self.print_json(findings.to_dict() | extra)
            return
        if early:
            self.stdout.write(f"\n{render_metrics(_cells(findings, scores))}\n\n")
        else:
            self.stdout.write(_ranking(campaign, findings, options["assessors"], scores))
        self.stdout.write(f"Metrics: {findings.metrics_signature}")
        if uncertainty:
            self.note(*uncertainty.warnings)
            self.stdout.write(f"\n{render_uncertainty(uncertainty)}")
        if options["trust"]:
            self.note(*findings.trust.warnings)
            self.stdout.write(f"\n{render_trust(findings.trust)}")
            for question, trust in findings.trust_by_question.items():
                self.stdout.write(f"\nOn {question}:\n\n{render_trust(trust)}")


def _cells(findings: Findings, scores: Mapping[str, Scores]) -> dict[str, dict[str, str]]:
    return {
        system: {
            name: shown(name, value, scores[system].unavailable.get(name, "-"))
            for name, value in row.items()
            if name not in DESCRIPTIVE and (findings.columns is None or name in findings.columns)
        }
        for system, row in findings.metrics.items()
    }


def _ranking(
    campaign: Campaign,
    findings: Findings,
    everyone: bool,
    scores: Mapping[str, Scores] | None = None,
) -> str:
    """With `scores`, the metrics stand beside it."""
    invited = campaign.assessors.filter(source=INVITATION).exclude(panel_id=None)
    names = dict(invited.values_list("pseudonym", "panel_id__value"))
    verdicts = [
        replace(one, id=f"{one.id} ({names[one.id]})") if one.id in names else one
        for one in findings.result.assessors
    ]
    result = replace(findings.result, notes=findings.notes, assessors=tuple(verdicts))
    return render_result(result, _cells(findings, scores) if scores else {}, everyone)
