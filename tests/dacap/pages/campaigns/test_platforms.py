import io
import zipfile

from assessment.crowds.prolific.recruiter import prolific_crowd
from tests.assessment.crowds.mturk.batches import mturk_row, results_file
from tests.assessment.crowds.prolific.stand_in import TOKEN, participant, refusal


def test_with_no_token_the_page_gives_the_link_and_the_codes(make_campaign, visit):
    campaign = make_campaign()
    html = visit("prolific", campaign.pk).text
    crowd = prolific_crowd(campaign)
    assert f"/p/{crowd.token}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}" in html
    assert all(code in html for code in crowd.settings["codes"].values())
    assert "DACAP_PROLIFIC_TOKEN" in html
    assert "Save draft" not in html


def test_money_moves_only_with_the_key_of_the_bill_on_show(make_campaign, prolific, send, visit):
    campaign = make_campaign(videos=6, hit_size=24)

    def post(do, **fields):
        return send("prolific", [campaign.pk], do, **fields)

    assert "is a draft: 3 places at 3.00" in post("draft", reward="3").text
    asked = post("publish")
    assert ("This spends 12.00" in asked.text, prolific.published) == (True, [])
    key = asked.context["bill"].key
    assert "Published the study." in post("publish", confirm=key).text
    assert "Let it fill" in post("publish", confirm=key).text
    assert len(prolific.published) == 1

    for name in ("<b>one", "two"):
        participant(campaign, name).agree().finish()
    prolific.submit("<b>one")
    html = visit("prolific", campaign.pk).text
    assert ("&lt;b&gt;one" in html, TOKEN in html) == (True, False)
    key = post("approve").context["bill"].key
    prolific.submit("two")
    asked = post("approve", confirm=key)
    assert ("The bill changed" in asked.text, prolific.paid) == (True, [])
    prolific.submit("<b>one", "RETURNED")
    assert (
        "Approved 1 submission."
        in post("approve", confirm=post("approve").context["bill"].key).text
    )
    assert prolific.paid == ["session-two"]
    assert "is completed" in post("stop").text

    prolific.faults["GET submissions/"] = [refusal(403, "Not yours.")]
    assert "Prolific refused: Not yours." in visit("prolific", campaign.pk).text


def test_a_batch_goes_down_and_its_results_come_up(make_campaign, send, tmp_path, settings):
    campaign = make_campaign(videos=6, hit_size=24)
    download = send("mturk", [campaign.pk], "export", base_url="https://videos.example.org")
    with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
        assert archive.namelist() == ["batch.csv", "template.html", "notes.txt"]
        assert archive.read("notes.txt") == b"3 HITs. Ask for 1 assignment each.\n"

    hit = campaign.hits.first()
    rows = [mturk_row(hit, "A1"), *[mturk_row(hit, "A2", AssignmentStatus="<b>")] * 12]
    with results_file(tmp_path, rows).open("rb") as file:
        html = send("mturk", [campaign.pk], "import", file=file).text
    assert "Stored 1 new HIT; 0 stored before." in html
    assert "results.csv, row 3: its AssignmentStatus is &#x27;&lt;b&gt;&#x27;" in html
    assert "2 more rows could not be read." in html
    assert list(settings.MEDIA_ROOT.rglob("*.csv")) == []
