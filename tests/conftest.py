import io

import pytest
from django.core.management import call_command
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis_settings.load_profile("seeded")

pytest_plugins = [
    "tests.fixtures",
    "tests.assessment.crowds.prolific.stand_in",
    "tests.services",
    "tests.captioning.prompted.stand_in",
    "tests.captioning.tiny_models",
]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored-files"


@pytest.fixture
def dacap():
    """Run a command in this process and return its standard output."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), stdout=out)
        return out.getvalue()

    return run


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    """Make a shell script the only `java`; with no script, there is none."""

    def install(script=None):
        if script:
            (tmp_path / "java").write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
            (tmp_path / "java").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.delenv("JAVA_HOME", raising=False)

    return install
