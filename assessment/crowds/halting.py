"""Stopping the platforms that send people, once a campaign has no more work for them."""

from django.dispatch import receiver

from assessment.collection.states import campaign_stopped
from assessment.crowds.mturk.sites import MTURK
from assessment.crowds.prolific.recruiter import PROLIFIC
from assessment.models import Campaign, Crowd, State
from captioning.errors import UserError

STILL_RECRUITING = "Prolific may still be recruiting, and its people will find no work."
BY_HAND = "Pause the study on Prolific's own pages."


def resume_reminder(campaign: Campaign) -> str:
    """Opening a campaign spends nothing by itself."""
    crowds = campaign.crowds.filter(kind=PROLIFIC)
    has_studies = any(crowd.settings["studies"] for crowd in crowds)
    return "A study on Prolific stays paused until you resume it." if has_studies else ""


@receiver(campaign_stopped)
def halt_recruiting(campaign: Campaign, **_: object) -> None:
    """Pause what can be paused, and leave in `recruiting_alarm` what could not be."""
    alarms = [alarm for crowd in campaign.crowds.all() if (alarm := _halt(crowd))]
    set_alarm(campaign, " ".join(alarms))


def set_alarm(campaign: Campaign, alarm: str) -> None:
    # Someone may have opened it while a platform was slow to answer.
    Campaign.objects.filter(pk=campaign.pk).exclude(state=State.OPEN).update(recruiting_alarm=alarm)
    campaign.recruiting_alarm = alarm


def _halt(crowd: Crowd) -> str:
    if crowd.kind == MTURK and crowd.settings["hits"]:
        return "HITs that were published on MTurk stay on offer until they are withdrawn."
    if crowd.kind != PROLIFIC:
        return ""
    if not crowd.settings["studies"]:
        unknown = f"{STILL_RECRUITING} Its study is not attached, so dacap cannot pause it."
        return f"{unknown} {BY_HAND}" if crowd.visits.exists() else ""
    # Few commands need an HTTP client, which is slow to import.
    from assessment.crowds.prolific.states import pause_studies

    try:
        pause_studies(crowd)
    except UserError as error:
        return f"{STILL_RECRUITING} {error} {BY_HAND}"
    return ""
