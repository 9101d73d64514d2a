"""A campaign's background jobs: laying out its HITs, and computing its metrics."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from assessment.campaigns.administration import refuse_taken_name
from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.estimate import estimate_campaign
from assessment.models import Campaign
from assessment.models.campaigns import new_token
from assessment.results.findings import campaign_scores
from captioning.datasets.importing import Report
from captioning.datasets.queries import checked_name
from captioning.errors import UserError, count
from captioning.jobs import start_job
from captioning.jobs.work import job_asker
from captioning.metrics.settings import QUICK, chosen_metrics
from captioning.metrics.systems import collected_notes
from captioning.models import Dataset, Job, StoredMemo
from captioning.models.jobs import UNFINISHED
from captioning.prompted.asking import NOTHING_DUE, Due, requests_due
from captioning.scores.stored_scores import metric_options
from captioning.support.progress import Progress, silent

KIND, LAYOUT = "campaign-metrics", "campaign-layout"


def start_creating(name: str, dataset: Dataset, **options: Any) -> Job:
    """Queue `create_campaign`, having refused at once what can be refused quickly."""
    name = checked_name(name, "campaign")
    refuse_taken_name(name)
    if dataset.jobs.filter(kind=LAYOUT, state__in=UNFINISHED, arguments__name=name).exists():
        raise UserError(f"The campaign {name!r} is already being built.")
    estimate_campaign(dataset, **options)
    plain = {key: str(v) if isinstance(v, Decimal) else v for key, v in options.items()}
    return start_job(LAYOUT, dataset, name=name, options=plain, token=new_token())


def build_campaign(
    dataset: Dataset, progress: Progress, name: str, options: Mapping[str, Any], token: str
) -> Report:
    """The token tells a run that resumes whether the campaign was stored before the crash."""
    if not (campaign := dataset.campaigns.filter(token=token).first()):
        campaign = create_campaign(name, dataset, progress=progress, token=token, **options)
    start_scoring(campaign)
    opened = f"{campaign.name} is open, with {count(campaign.hits.count(), 'HIT')}"
    return Report(opened, [campaign_costs(campaign).sentence, *campaign.notes])


def start_scoring(
    campaign: Campaign, metrics: Iterable[str] = (*QUICK, "meteor"), **asking: Any
) -> Job:
    """Queue these metrics, unless the same job is waiting. The quick ones are stored first.

    `asking` may hold the `options` and `requests` of `score_campaign`.
    """
    arguments = {"campaign": campaign.pk, "metrics": list(chosen_metrics([*QUICK, *metrics]))}
    arguments |= asking
    with transaction.atomic():
        for job in scoring_jobs(campaign).filter(state__in=UNFINISHED):
            if job.arguments == arguments:
                return job
        return start_job(KIND, campaign.dataset, **arguments)


def scoring_requests(
    campaign: Campaign,
    metrics: Iterable[str] = (),
    options: Mapping[str, Any] | None = None,
    requests: int = 0,
) -> Due:
    """What `start_scoring` would send to an endpoint. It also checks the options."""
    metric_options(campaign.dataset, options)
    if "judge" not in metrics:
        return NOTHING_DUE
    return requests_due(
        StoredMemo(), lambda asker: campaign_scores(campaign, ["judge"], silent, options, asker)
    )


def scoring_jobs(campaign: Campaign) -> QuerySet[Job]:
    return Job.objects.filter(kind=KIND, arguments__campaign=campaign.pk)


def score_campaign(
    dataset: Dataset,
    progress: Progress,
    campaign: int,
    metrics: Sequence[str] = QUICK,
    options: Mapping[str, Any] | None = None,
    requests: int = 0,
) -> Report:
    """`options` are changes to the dataset's, and `requests` is the number that was agreed to."""
    if not (found := dataset.campaigns.filter(pk=campaign).first()):
        raise UserError(f"{dataset.name} no longer has that campaign.")
    scores = campaign_scores(found, metrics, progress, options, job_asker(requests))
    summary = f"Scored {count(len(scores), 'system')} of {found.name}"
    return Report(summary, collected_notes(scores))
