import csv
import json

from assessment.collection.texts import DEFAULTS
from assessment.crowds.links import open_link
from tests.assessment.site.visitor import Visitor


def test_the_panels_link_leads_to_its_code_and_address(dacap, make_campaign):
    make_campaign(videos=6, hit_size=24)
    options = ["--id-parameter", "pid", "--code", "C1", "--finish-url", "https://p.example/{id}"]
    rater = Visitor(dacap("panel", "study", *options).strip() + "m4").agree().finish()
    assert rater.state["exit"] == {"code": "C1", "url": "https://p.example/m4", "form": None}


def test_printed_texts_can_be_edited_and_set(dacap, make_campaign, tmp_path):
    make_campaign()
    path = tmp_path / "texts.json"
    path.write_text(dacap("texts").replace('"Next"', '"Далее"'), "utf-8")
    dacap("campaign", "set", "study", "--texts", path)
    assert json.loads(dacap("texts", "study")) == DEFAULTS | {"next": "Далее"}


def test_codes_are_listed_for_those_who_finished(dacap, make_campaign):
    campaign = make_campaign(videos=6, hit_size=24)
    member = Visitor(dacap("panel", "study").strip() + "m4").agree().finish().state
    stranger = Visitor(open_link(campaign)).agree().finish().state
    Visitor(open_link(campaign)).agree()
    rows = csv.DictReader(dacap("codes", "study").lstrip("\ufeff").splitlines())
    assert [(row["person"], row["source"], row["code"]) for row in rows] == [
        ("m4", "panel", member["exit"]["code"]),
        (stranger["pseudonym"], "open", stranger["exit"]["code"]),
    ]
