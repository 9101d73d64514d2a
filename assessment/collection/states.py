"""Opening and stopping a campaign, whether a researcher does it or too many failures do."""

from django.dispatch import Signal

from assessment.models import Campaign, State

# Sent with `campaign`, once it offers no more HITs, so that platforms stop sending people.
campaign_stopped = Signal()
# Sent with a `campaign` that runs in rounds, whenever its verdicts are up to date, and with
# `waiting` if someone has found no HIT to do.
round_may_be_over = Signal()
PLATFORMS_NOT_TOLD = "A platform may still be recruiting, and its people will find no work."


def set_state(campaign: Campaign, state: State, reason: str = "") -> None:
    """Unless it opens the campaign, call `announce_stop` next, once no lock is held."""
    campaign.state, campaign.pause_reason = state, reason
    # Raised beforehand, so that it stands if the server dies before the platforms are told.
    untold = state != State.OPEN and campaign.crowds.exists()
    campaign.recruiting_alarm = PLATFORMS_NOT_TOLD if untold else ""
    campaign.save(update_fields=["state", "pause_reason", "recruiting_alarm"])


def announce_stop(campaign: Campaign) -> None:
    campaign_stopped.send(Campaign, campaign=campaign)
