from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0006_presentation_and_panels"),
    ]

    operations = [
        migrations.AddField("campaign", "later_designs", models.JSONField(default=list)),
        migrations.AddField("campaign", "per_screen", models.PositiveSmallIntegerField(default=1)),
        migrations.AddField("hit", "round", models.PositiveSmallIntegerField(default=1)),
        migrations.AddField(
            "hit", "screens", models.PositiveSmallIntegerField(default=0), preserve_default=False
        ),
        migrations.AddField(
            "item", "screen", models.PositiveSmallIntegerField(default=0), preserve_default=False
        ),
        migrations.AddField("item", "slot", models.PositiveSmallIntegerField(default=1)),
        migrations.AddIndex("item", models.Index(fields=["hit", "screen"], name="screen_items")),
        # Until now, each item had a screen to itself.
        migrations.RunSQL("UPDATE assessment_item SET screen = position", migrations.RunSQL.noop),
        migrations.RunSQL("UPDATE assessment_hit SET screens = size", migrations.RunSQL.noop),
    ]
