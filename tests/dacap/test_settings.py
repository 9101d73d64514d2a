import stat

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from captioning.errors import UserError
from dacap.cli import WITHOUT_HOME
from dacap.home.checks import check_settings
from dacap.home.database import database_from
from dacap.home.folder import prepare_home
from tests.services import environment_for, run_dacap


def test_with_a_public_url_the_deployment_check_is_clean(tmp_path):
    environment = environment_for(tmp_path, DACAP_PUBLIC_URL="https://ratings.example.org/")
    check = run_dacap(environment, "check", "--deploy", "--fail-level", "WARNING")
    assert check.stdout == "System check identified no issues (0 silenced).\n", check.stderr
    assert stat.S_IMODE((tmp_path / "secret-key").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "url", ["example.org", "ftp://example.org", "https://example.org/dacap", "https://", "http://["]
)
def test_a_public_url_that_cannot_work_is_refused_with_a_hint(settings, url):
    settings.PUBLIC_URL = url
    assert [problem.id for problem in check_settings()] == ["dacap.E001"]
    with pytest.raises(UserError, match=r"such as https://ratings\.example\.org"):
        prepare_home()


def test_a_redis_url_that_cannot_work_is_refused(settings):
    settings.REDIS_URL = "localhost:6379"
    assert [problem.id for problem in check_settings()] == ["dacap.E002"]


@pytest.mark.parametrize("url", ["db", "mysql://me:secret@db/dacap", "postgres://me:secret@db:x/d"])
def test_a_bad_database_url_is_refused_and_not_repeated(url, tmp_path):
    with pytest.raises(UserError, match=r"^DATABASE_URL should look like postgres://USER:\S+$"):
        database_from(url, tmp_path)


@pytest.mark.parametrize(
    ("bucket", "start"),
    [
        ("study", "https://study.s3.af-south-1.amazonaws.com/videos/"),
        ("my.study", "https://s3.af-south-1.amazonaws.com/my.study/videos/"),
    ],
)
def test_a_video_is_signed_for_its_region_and_not_remembered_for_long(tmp_path, bucket, start):
    """Signing is done offline."""
    environment = environment_for(
        tmp_path,
        DACAP_S3_BUCKET=bucket,
        AWS_DEFAULT_REGION="af-south-1",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_EC2_METADATA_DISABLED="true",
    )
    ask = (
        "from django.test import Client\n"
        f"reply = Client().get('/videos/1/{'0' * 32}.mp4', HTTP_HOST='localhost')\n"
        "print(reply['Location'], reply['Cache-Control'])"
    )
    signed, *kept = run_dacap(environment, "shell", "-v0", "-c", ask).stdout.split()
    assert signed.startswith(start)
    assert kept == ["private,", "max-age=240"]


@pytest.mark.sqlite
def test_sqlite_syncs_every_commit(db):
    names = ("journal_mode", "synchronous")
    values = [connection.cursor().execute(f"PRAGMA {name}").fetchone()[0] for name in names]
    assert values == ["wal", 2]


def test_a_database_of_a_newer_version_is_left_alone(db):
    MigrationRecorder(connection).record_applied("assessment", "9999_later")
    with pytest.raises(UserError, match="A newer dacap"):
        prepare_home()


@pytest.mark.parametrize("command", sorted(WITHOUT_HOME))
def test_commands_on_files_start_without_django(command, tmp_path):
    done = run_dacap(environment_for(tmp_path / "home"), command, "--help")
    assert done.returncode == 0, done.stderr


def test_a_plan_needs_no_home(tmp_path):
    options = "--systems", "4", "--gap", "0.2", "--questions", "detailed", "--until", "best"
    done = run_dacap(environment_for(tmp_path / "home"), "plan", *options)
    assert "Cost expected" in done.stdout, done.stderr
    assert not (tmp_path / "home").exists()
