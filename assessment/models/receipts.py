from django.db import models

from assessment.models.campaigns import Campaign, Hit
from assessment.models.ratings import Assessor


class Receipt(models.Model):
    """Says that a row of a platform's results file was stored. It holds fingerprints, no ids.

    It outlives an erased assessor, whom the next import would otherwise bring back.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="receipts")
    assessor = models.ForeignKey(Assessor, models.SET_NULL, null=True, related_name="receipts")
    person = models.CharField(max_length=64, db_index=True)
    work = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return self.work


class ErasedAttempt(models.Model):
    """What stays of a finished HIT whose assessor was erased: no rating, and no id.

    It keeps their place under the HIT's cap, and lets the researcher still pay them.
    """

    hit = models.ForeignKey(Hit, models.CASCADE, related_name="erased_attempts")
    # Fingerprints: of their id on a platform, if any, and of the HIT's own completion code.
    person = models.CharField(max_length=64, blank=True, db_index=True)
    code = models.CharField(max_length=64)
    # With any bonus.
    pay = models.DecimalField(max_digits=9, decimal_places=2, null=True)

    def __str__(self) -> str:
        return f"An erased attempt at {self.hit}"
