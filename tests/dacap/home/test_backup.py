import json
import shutil
import stat
import threading
from zipfile import ZipFile

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from assessment.models import Rating
from captioning.errors import UserError
from captioning.models import Dataset
from captioning.support.storage import delete_folder, stored_names
from dacap.accounts.signin import sign_in_link
from dacap.home.backup import back_up, restore, tables
from tests import needs
from tests.fixtures import do_hit

pytestmark = pytest.mark.django_db(transaction=True)

LATER_MIGRATION = """
from django.db import migrations, models

def rename(apps, _):
    apps.get_model("captioning", "Dataset").objects.update(name=models.F("added"))

class Migration(migrations.Migration):
    atomic = False
    dependencies = [("captioning", {last!r})]
    operations = [
        migrations.AddField("dataset", "added", models.TextField(default="migrated")),
        migrations.RunPython(rename),
        migrations.RemoveField("dataset", "added"),
    ]
"""


@pytest.fixture
def campaign(make_campaign):
    campaign = make_campaign(ratings=3, reward="1.25", texts={"title": 'Ça va? "☃" </script>'})
    do_hit(campaign)
    return campaign


@pytest.fixture
def backup(campaign, tmp_path):
    back_up(tmp_path / "backup.zip")
    empty_the_home()
    return tmp_path / "backup.zip"


def empty_the_home():
    call_command("flush", interactive=False, verbosity=0)
    delete_folder("")
    cache.clear()


def everything():
    rows = {m: list(m._base_manager.order_by("pk").values()) for m in tables.saved_models()}
    return rows, {name: default_storage.open(name).read() for name in stored_names("")}


def rewritten(backup, change):
    """A copy in which `change` has edited a dictionary of the entries."""
    with ZipFile(backup) as old, ZipFile(backup.with_name("changed.zip"), "w") as new:
        entries = {name: old.read(name) for name in old.namelist()}
        change(entries)
        for name, content in entries.items():
            new.writestr(name, content)
    return backup.with_name("changed.zip")


def test_a_restored_home_has_every_row_and_file_and_the_same_results(
    dacap, campaign, tmp_path, fake_java
):
    fake_java()
    results = dacap("results", "study", "--json")
    before = everything()
    assert "1 dataset, 1 campaign, 54 ratings and 1 file" in dacap("backup", tmp_path)
    [file] = tmp_path.glob("dacap-*.zip")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    empty_the_home()
    sign_in_link(None, "")
    dacap("restore", file)
    assert everything() == before
    assert dacap("results", "study", "--json") == results
    do_hit(campaign)
    assert Rating.objects.count() == 108


def test_ratings_go_on_during_a_backup_which_holds_one_moment(campaign, tmp_path, monkeypatch):
    before, write_table = everything(), tables.write_table

    def rate():
        do_hit(campaign)
        connection.close()

    def write_while_rating(model, file):
        if model._meta.db_table == "assessment_assignment":
            assessor = threading.Thread(target=rate)
            assessor.start()
            assessor.join()
        return write_table(model, file)

    monkeypatch.setattr(tables, "write_table", write_while_rating)
    back_up(tmp_path / "backup.zip")
    assert Rating.objects.count() == 108
    empty_the_home()
    restore(tmp_path / "backup.zip")
    assert everything() == before


def test_an_older_backup_is_brought_up_to_date(backup, tmp_path, settings, monkeypatch):
    later = shutil.copytree(needs.ROOT / "captioning/migrations", tmp_path / "later_migrations")
    last = max(later.glob("0*.py")).stem
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"captioning": "later_migrations"}
    try:
        restore(backup)
    finally:
        MigrationRecorder(connection).record_unapplied("captioning", "9999_later")
    assert (Dataset.objects.get().name, Rating.objects.count()) == ("migrated", 54)


def test_a_home_in_use_and_an_earlier_backup_are_left_alone(campaign, tmp_path):
    back_up(tmp_path / "backup.zip")
    before = everything()
    with pytest.raises(UserError, match="is not empty"):
        restore(tmp_path / "backup.zip")
    with pytest.raises(UserError, match="--replace"):
        back_up(tmp_path / "backup.zip")
    assert everything() == before


def test_a_failed_backup_leaves_no_file(campaign, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        back_up(tmp_path / "backup.zip", progress=interrupt)
    assert not list(tmp_path.glob("backup*"))


def test_a_bad_backup_is_named_and_restores_nothing(backup, tmp_path):
    def from_the_future(entries):
        manifest = json.loads(entries["dacap.json"])
        manifest["migrations"].append(["assessment", "9999_later"])
        entries["dacap.json"] = json.dumps(manifest)

    before = everything()
    for change, message in (
        (from_the_future, "newer dacap"),
        (lambda entries: entries.pop("dacap.json"), "not a dacap backup"),
        (lambda entries: entries.update({"files/../outside": b""}), "damaged"),
    ):
        with pytest.raises(UserError, match=message):
            restore(rewritten(backup, change))
        assert everything() == before
    assert not (tmp_path / "outside").exists()
    backup.write_bytes(backup.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        restore(backup)
