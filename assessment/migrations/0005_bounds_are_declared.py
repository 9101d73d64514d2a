from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0004_terms_of_earlier_hits"),
    ]

    operations = [
        migrations.AlterField(
            model_name="campaign",
            name="assessors_per_hit",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="attempts_per_hit",
            field=models.PositiveSmallIntegerField(default=4),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="hits_per_assessor",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="idle_minutes",
            field=models.PositiveIntegerField(default=30),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="min_watch",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="open_claims",
            field=models.PositiveIntegerField(default=50),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="reward",
            field=models.DecimalField(blank=True, decimal_places=2, max_digits=8, null=True),
        ),
    ]
