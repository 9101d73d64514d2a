"""Until there were roles, every account saw and changed everything. Each of those still does."""

from typing import Any

from django.db import migrations


def make_administrators(apps: Any, schema_editor: Any) -> None:
    others = apps.get_model("auth", "User").objects.filter(is_superuser=False)
    # A superuser with staff status manages accounts, which these could not do.
    others.filter(user_permissions=None, groups=None).update(is_staff=False)
    others.update(is_superuser=True)


class Migration(migrations.Migration):
    dependencies = (
        ("accounts", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
    )
    operations = (migrations.RunPython(make_administrators, migrations.RunPython.noop),)
