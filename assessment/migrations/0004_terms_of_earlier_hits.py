import re

from django.apps.registry import Apps
from django.db import migrations

from assessment.models.campaigns import new_token

SMALL_STUDY = re.compile(r"For a small study \(([\d,]+) videos?, [^)]*\)")


def fill_in(apps: Apps, _: object) -> None:
    """Earlier HITs get their campaign's present terms, the only ones that were stored."""
    assignments = apps.get_model("assessment", "Assignment").objects
    for campaign in apps.get_model("assessment", "Campaign").objects.all():
        own = assignments.filter(hit__campaign=campaign)
        assumed = campaign.reward is not None
        own.update(reward=campaign.reward, reward_assumed=assumed, min_watch=campaign.min_watch)
        own.exclude(finished_at=None).update(earned_regardless=True)
        if campaign.method == "guarded":
            # The filter has gained a rule. Verdicts are reached again when they are next needed.
            own.update(reviewed=False)
            campaign.hits.update(finished=0, kept=0)
        for place, note in enumerate(campaign.notes):
            if (found := SMALL_STUDY.match(note)) and found[1] != f"{campaign.videos:,}":
                campaign.notes[place] = SMALL_STUDY.sub("As in the pilot", note)
        # Results of small panels that are still cached came from a test that was too lax.
        campaign.revision = new_token()
        campaign.save(update_fields=["notes", "revision"])


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0003_terms_and_erased_attempts"),
    ]

    operations = [
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
