"""What a platform tells people about a campaign before they take part."""

import math

from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.sizing import campaign_effort
from assessment.collection.texts import instructions_of, texts_of
from assessment.method.design import SECONDS_BEFORE_HIT
from assessment.models import Campaign

# A platform times people out by this figure, so one hasty trial must not set it.
PEOPLE_TIMED = 5


def expected_minutes(campaign: Campaign) -> int:
    """As measured, once enough people are kept, and until then as the videos' length suggests."""
    progress = campaign_progress(campaign)
    if progress.median_minutes and progress.kept >= PEOPLE_TIMED:
        return math.ceil(progress.median_minutes)
    seconds = campaign.design.seconds(campaign_effort(campaign), _longest(campaign))
    return math.ceil((seconds + SECONDS_BEFORE_HIT) / 60)


def _longest(campaign: Campaign) -> int:
    """Later rounds may have fewer captions a screen, but take as long as the first."""
    return campaign.hits.filter(round=1).latest("size").size


def advert(campaign: Campaign) -> tuple[str, str]:
    """A title and a description, in the campaign's own words and language."""
    texts = texts_of(campaign)
    sound = texts["sound_on" if campaign.sound else "sound_off"]
    return texts["title"], f"{instructions_of(campaign)}\n\n{sound}"
