"""Personal links, and who is behind one."""

import re
from collections.abc import Mapping

from django.urls import reverse

from assessment.collection.admission import OPEN_LINK
from assessment.models import Assessor, Campaign, Visit
from assessment.models.campaigns import new_token
from assessment.site.stages import Person

TOKEN = "[0-9a-f]{32}"
OPEN_PARAMETER = "open"
VISIT_PARAMETER = "visit"


def newcomer_path(campaign: Campaign) -> str:
    """A personal link that is stored only once used, so that a link preview adds no assessor."""
    return f"{reverse('rating-personal', args=[new_token()])}?{OPEN_PARAMETER}={campaign.token}"


def visit_path(visit: Visit) -> str:
    return f"{reverse('rating-personal', args=[visit.assessor.token])}?{VISIT_PARAMETER}={visit.pk}"


def find_person(token: str, query: Mapping[str, str]) -> Person | None:
    if not re.fullmatch(TOKEN, token):
        return None
    if assessor := Assessor.objects.filter(token=token).select_related("campaign").first():
        visits = list(assessor.visits.select_related("crowd").order_by("-id"))
        named = [visit for visit in visits if str(visit.pk) == query.get(VISIT_PARAMETER)]
        return Person(assessor, next(iter(named or visits), None))
    campaign_token = query.get(OPEN_PARAMETER, "")
    if not re.fullmatch(TOKEN, campaign_token):
        return None
    campaign = Campaign.objects.filter(token=campaign_token).first()
    return Person(Assessor(campaign=campaign, token=token, source=OPEN_LINK)) if campaign else None
