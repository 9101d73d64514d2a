from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0005_bounds_are_declared"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="columns",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="currency",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="campaign",
            name="earlier_wordings",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="campaign",
            name="labels",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="campaign",
            name="panel_size",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="campaign",
            name="roles",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="hit",
            name="shared",
            field=models.BooleanField(default=False),
        ),
    ]
