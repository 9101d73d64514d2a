"""Changing a campaign while nobody else does."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from assessment.models import Campaign
from assessment.models.campaigns import new_token


@contextmanager
def locked(campaign: Campaign) -> Iterator[None]:
    """A transaction in which nobody else changes the campaign, which is read afresh."""
    with transaction.atomic():
        campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update(no_key=True))
        yield


def outdate_results(campaign: Campaign) -> None:
    campaign.revision = new_token()
    campaign.save(update_fields=["revision"])
