import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0008_questions_and_marks"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="agreed_videos",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="budget",
            field=models.DecimalField(blank=True, decimal_places=2, max_digits=12, null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="margin",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="most_videos",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="rounds",
            field=models.PositiveSmallIntegerField(default=6),
        ),
        migrations.AddField(
            model_name="campaign",
            name="strip_reasoning",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="until",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("systems", models.JSONField()),
                ("videos", models.PositiveIntegerField()),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("joining", models.JSONField(null=True)),
                ("waited_for", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                ("course", models.JSONField(null=True)),
                ("result", models.JSONField(null=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="held_rounds",
                        to="assessment.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ("number",),
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "number"), name="one_round")
                ],
            },
        ),
    ]
