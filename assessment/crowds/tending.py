"""What the worker does for campaigns in rounds, every few seconds."""

from assessment.models import Campaign, Round


def tend_rounds() -> None:
    """Time alone can end a round, and a platform is best asked outside an assessor's request."""
    unended = Round.objects.filter(ended_at=None, joining__isnull=True).values("campaign")
    for campaign in Campaign.objects.filter(pk__in=unended):
        # Slow to import, and most instances have no such campaign.
        from assessment.collection.verdicts import review_finished_hits
        from assessment.crowds.prolific.following import follow_rounds
        from assessment.crowds.prolific.recruiter import PROLIFIC

        review_finished_hits(campaign)
        for crowd in campaign.crowds.filter(kind=PROLIFIC):
            follow_rounds(crowd)
