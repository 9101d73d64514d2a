import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0002_campaign_handed_out"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="bonus",
            field=models.DecimalField(decimal_places=2, default=0, max_digits=8),
        ),
        migrations.AddField(
            model_name="assignment",
            name="earned_regardless",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="min_watch",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="reward",
            field=models.DecimalField(blank=True, decimal_places=2, max_digits=8, null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="reward_assumed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="panel_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="recruiting_alarm",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="ErasedAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("person", models.CharField(blank=True, db_index=True, max_length=64)),
                ("code", models.CharField(max_length=64)),
                ("pay", models.DecimalField(decimal_places=2, max_digits=9, null=True)),
                (
                    "hit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="erased_attempts",
                        to="assessment.hit",
                    ),
                ),
            ],
        ),
    ]
