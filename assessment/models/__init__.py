"""The tables of campaigns, assessors and ratings."""

from assessment.models.campaigns import Campaign, Clip, Hit, Item, Round, State
from assessment.models.crowds import Crowd, Visit
from assessment.models.ratings import Assessor, Assignment, Mark, PanelId, Rating, Standing
from assessment.models.receipts import ErasedAttempt, Receipt

__all__ = [
    "Assessor",
    "Assignment",
    "Campaign",
    "Clip",
    "Crowd",
    "ErasedAttempt",
    "Hit",
    "Item",
    "Mark",
    "PanelId",
    "Rating",
    "Receipt",
    "Round",
    "Standing",
    "State",
    "Visit",
]
