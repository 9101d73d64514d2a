"""A batch through a real Turkle. It needs another Django, so it has its own environment:

python -m venv /tmp/turkle && /tmp/turkle/bin/pip install turkle
DACAP_TEST_TURKLE=/tmp/turkle/bin/python pytest -m turkle
"""

import os
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from assessment.collection.texts import consent_version
from assessment.results.findings import campaign_result
from tests.assessment.crowds.mturk.batches import HOSTILE, careful_scores, stored_scores
from tests.browser.assessor import begin, expect_item, rate
from tests.fixtures import do_hit

pytestmark = pytest.mark.turkle
USER, PASSWORD = "researcher", "for tests only"


@pytest.fixture
def turkle(tmp_path):
    python = os.environ.get("DACAP_TEST_TURKLE") or pytest.fail(__doc__)
    django = [python, "-m", "django"]
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).parent / "turkle_site"),
        "DJANGO_SETTINGS_MODULE": "turkle_settings",
        "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
        "TURKLE_DB": str(tmp_path / "turkle.sqlite3"),
    }
    apart = {"env": environment, "cwd": tmp_path}
    subprocess.run([*django, "migrate", "-v0"], check=True, **apart)
    account = ["--noinput", "--username", USER, "--email", "researcher@example.org"]
    subprocess.run([*django, "createsuperuser", *account], check=True, **apart)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([*django, "runserver", "--noreload", f"127.0.0.1:{port}"], **apart)
    try:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_ratings_given_on_turkle_import_to_the_same_scores(
    turkle, page, live_server, make_campaign, dacap, tmp_path
):
    design = {"videos": 6, "hit_size": 24, "uniform_text": False}
    campaign, twin = make_campaign(**design), make_campaign("twin", **design)
    campaign.hits.first().items.filter(position=1).update(caption=HOSTILE)
    dacap("mturk", "export", "study", "--out", tmp_path, "--base-url", live_server.url)

    with httpx.Client(base_url=f"{turkle}/api/", auth=(USER, PASSWORD), trust_env=False) as api:

        def upload(kind, file, field, **more):
            fields = {"name": "study", "filename": file, field: (tmp_path / file).read_text()}
            response = api.post(kind, json=fields | more, timeout=60)
            assert response.status_code == 201, response.text
            return response.json()["id"]

        project = upload("projects/", "template.html", "html_template", login_required=True)
        batch = upload("batches/", "batch.csv", "csv_text", project=project)

        page.goto(f"{turkle}/admin/login/?next=/")
        page.fill("[name=username]", USER)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        for hit in campaign.hits.all():
            page.get_by_role("button", name="Accept next Task").click()
            task = page.wait_for_selector("#task_assignment_iframe").content_frame()
            begin(task)
            items = hit.items.order_by("position")
            for item, score in zip(items, careful_scores(hit), strict=True):
                expect_item(task, item.position)
                expect(task.locator("#caption")).to_have_text(item.caption)
                rate(task, score)
            task.get_by_role("button", name="Submit your work").click()
            page.wait_for_url(f"{turkle}/")

        results = api.get(f"batches/{batch}/results/", timeout=60).raise_for_status()
        (tmp_path / "results.csv").write_bytes(results.content)

    for stored in ("3 new HITs; 0", "0 new HITs; 3"):
        said = dacap("mturk", "import", "study", tmp_path / "results.csv")
        assert said.startswith(f"Stored {stored} stored before. 3 of 3 HITs complete.")
    for hit in campaign.hits.all():
        assert stored_scores(hit) == careful_scores(hit)
    assessor = campaign.assessors.get()
    assert (assessor.panel_id.value, assessor.consent_version) == (USER, consent_version(campaign))

    # The same campaign, rated alike through dacap's own server.
    direct = do_hit(twin).assessor
    for _ in range(2):
        do_hit(twin, assessor=direct)
    campaign.refresh_from_db()
    by_turkle, by_link = (
        [(system.name, system.raw, system.z) for system in campaign_result(one).systems]
        for one in (campaign, twin)
    )
    assert by_turkle == by_link
    assert [name for name, _, _ in by_turkle] == ["good", "fair", "poor"]
