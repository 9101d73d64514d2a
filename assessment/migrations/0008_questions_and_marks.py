import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0007_screens"),
    ]

    operations = [
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("severity", models.CharField(max_length=5)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="rating",
            name="one_rating",
        ),
        migrations.AddField(
            model_name="campaign",
            name="headline",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="campaign",
            name="long_text",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="mark_errors",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="questions",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="item",
            name="planted",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="rating",
            name="question",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rating",
            name="seconds_on_screen",
            field=models.FloatField(null=True),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                fields=("assignment", "item", "question"), name="one_answer"
            ),
        ),
        migrations.AddField(
            model_name="mark",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="marks",
                to="assessment.assignment",
            ),
        ),
        migrations.AddField(
            model_name="mark",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="marks",
                to="assessment.item",
            ),
        ),
    ]
