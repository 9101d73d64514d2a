import io
import zipfile

from tests.assessment.crowds.mturk.batches import mturk_row, results_file
from tests.assessment.crowds.prolific.stand_in import participant


def test_a_study_from_draft_to_pay(make_campaign, prolific, api):
    campaign = make_campaign(videos=6, hit_size=24)
    here = f"campaigns/{campaign.pk}/prolific/"
    study = api("post", f"{here}draft/", {"reward": "3", "minutes": 10})
    assert (study["status"], study["places"], study["reward"]) == ("UNPUBLISHED", 3, "3.00")
    assert api("get", here)["link"] == study["link"]
    assert api("post", f"{here}attach/", {"study_id": study["id"]}) == study

    bill = api("post", f"{here}publish/", {"confirm": "yes"}, 409)
    assert (bill["total"], prolific.published) == ("12.00", [])
    assert api("post", f"{here}publish/", {"confirm": bill["confirm"]})["status"] == "ACTIVE"

    participant(campaign, "one").agree().finish()
    prolific.submit("one")
    [listed] = api("get", f"{here}submissions/")["results"]
    assert (listed["id"], listed["finished"], listed["standing"]) == ("session-one", True, "kept")
    agreed = {"confirm": api("post", f"{here}approve/", {}, 409)["confirm"]}
    assert [api("post", f"{here}approve/", agreed)["approved"] for _ in range(2)] == [1, 0]
    assert api("post", f"{here}stop/")["status"] == "COMPLETED"


def test_a_batch_and_its_results(make_campaign, api, tmp_path):
    campaign = make_campaign(videos=6, hit_size=24)
    here = f"campaigns/{campaign.pk}/mturk/"
    with results_file(tmp_path, [mturk_row(campaign.hits.first(), "A1")]).open("rb") as file:
        imported = api("post", f"{here}results/", {"file": file}, encoding="multipart")
    assert imported == {"stored": 1, "known": 0, "notes": [], "faults": []}
    batch = api("get", f"{here}batch/", {"base_url": "https://videos.example.org"})
    with zipfile.ZipFile(io.BytesIO(batch)) as archive:
        assert archive.read("notes.txt") == b"2 HITs. Ask for 1 assignment each.\n"
