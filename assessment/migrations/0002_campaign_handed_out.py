from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0001_initial"),
    ]

    operations = [
        # A batch file left no trace before, so any campaign that exists may have one out.
        migrations.AddField(
            model_name="campaign",
            name="handed_out",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="handed_out",
            field=models.BooleanField(default=False),
        ),
    ]
