"""Computing a campaign's metrics in the background, so that its results need not wait for them."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from assessment.models import Campaign
from assessment.results.findings import campaign_scores
from captioning.datasets.importing import Report
from captioning.errors import UserError, count
from captioning.jobs import start_job
from captioning.metrics.settings import QUICK, chosen_metrics
from captioning.metrics.systems import collected_notes
from captioning.models import Dataset, Job
from captioning.models.jobs import UNFINISHED
from captioning.support.progress import Progress

KIND = "campaign-metrics"


def start_scoring(campaign: Campaign, metrics: Iterable[str] = (*QUICK, "meteor")) -> Job:
    """Queue these metrics, unless the same job is waiting. The quick ones are stored first."""
    chosen = list(chosen_metrics([*QUICK, *metrics]))
    with transaction.atomic():
        for job in scoring_jobs(campaign).filter(state__in=UNFINISHED):
            if job.arguments["metrics"] == chosen:
                return job
        return start_job(KIND, campaign.dataset, campaign=campaign.pk, metrics=chosen)


def scoring_jobs(campaign: Campaign) -> QuerySet[Job]:
    return Job.objects.filter(kind=KIND, arguments__campaign=campaign.pk)


def score_campaign(
    dataset: Dataset, progress: Progress, campaign: int, metrics: Sequence[str] = QUICK
) -> Report:
    if not (found := dataset.campaigns.filter(pk=campaign).first()):
        raise UserError(f"{dataset.name} no longer has that campaign.")
    scores = campaign_scores(found, metrics, progress)
    summary = f"Scored {count(len(scores), 'system')} of {found.name}"
    return Report(summary, collected_notes(scores))
