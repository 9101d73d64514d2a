"""What a platform tells people about a campaign before they take part."""

import math

from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.sizing import seconds_per_item
from assessment.collection.texts import instructions_of, texts_of
from assessment.method.design import SECONDS_BEFORE_HIT
from assessment.method.hits.layout import Clip
from assessment.models import Campaign

CLIPS_TIMED = 200
# A platform times people out by this figure, so one hasty trial must not set it.
PEOPLE_TIMED = 5


def expected_minutes(campaign: Campaign) -> int:
    """As measured, once enough people are kept, and until then as the videos' length suggests."""
    progress = campaign_progress(campaign)
    if progress.median_minutes and progress.kept >= PEOPLE_TIMED:
        return math.ceil(progress.median_minutes)
    clips = campaign.clips.filter(rank__lt=min(campaign.videos, CLIPS_TIMED))
    sample = [Clip(clip.name, (), clip.captions, clip.seconds) for clip in clips]
    each = seconds_per_item(sample, campaign.min_watch, campaign.per_screen)
    return math.ceil((campaign.hits.latest("size").size * each + SECONDS_BEFORE_HIT) / 60)


def advert(campaign: Campaign) -> tuple[str, str]:
    """A title and a description, in the campaign's own words and language."""
    texts = texts_of(campaign)
    sound = texts["sound_on" if campaign.sound else "sound_off"]
    return texts["title"], f"{instructions_of(campaign)}\n\n{sound}"
