import json
import re

import pytest
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

from assessment.campaigns.administration import close_campaign
from assessment.crowds.links import invite, open_link
from assessment.models import Assessor, Assignment
from assessment.site import schema, urls
from tests.assessment.site.visitor import Visitor, let_claims_expire
from tests.needs import ROOT


@pytest.fixture
def campaign(make_campaign):
    return make_campaign()


def test_the_open_link_redirects_each_time_to_a_new_personal_one(client, campaign):
    replies = [client.get(open_link(campaign)) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [302, 302]
    assert all(re.match("/a/[0-9a-f]{32}/", reply.url) for reply in replies)
    assert replies[0].url != replies[1].url
    assert "no-store" in replies[0]["Cache-Control"]


def test_a_link_preview_claims_nothing_and_is_nobody(client, campaign):
    assert client.head(open_link(campaign), follow=True).status_code == 200
    assert Visitor(open_link(campaign)).refresh().claim().stage == "consent"
    assert not Assessor.objects.exists()
    [(_, invitation)] = invite(campaign, 1)
    assert Visitor(invitation).stage == "consent"
    assert not Assignment.objects.exists()


def test_the_page_sets_no_cookie_and_can_be_framed(campaign):
    rater = Visitor(open_link(campaign)).agree().finish()
    assert not rater.client.cookies
    assert "X-Frame-Options" not in rater.response
    assert "frame-ancestors" not in rater.response["Content-Security-Policy"]


def test_the_page_is_told_nothing_that_gives_an_item_away(campaign):
    rater = Visitor(Visitor(open_link(campaign)).agree().link)
    assert {tuple(item) for item in rater.state["hit"]["items"]} == {
        ("video", "seconds", "caption")
    }
    secrets = [*campaign.systems, *campaign.clips.values_list("name", flat=True), campaign.name]
    secrets += campaign.hits.values_list("items__kind", flat=True).distinct()
    told = set(re.findall(r"\w+", json.dumps(rater.page | {"texts": None})))
    assert {"good", "v0", "mismatch"} <= set(secrets)
    assert told.isdisjoint(secrets)


def test_without_a_login_no_other_route_gives_ratings(client, campaign):
    pseudonym = Visitor(open_link(campaign)).agree().finish().state["pseudonym"]
    paths = set()
    for resolver in [get_resolver(), *(r for _, r in get_resolver().namespace_dict.values())]:
        for _, ways in resolver.reverse_dict.lists():
            for route, names in (way[0][0] for way in ways):
                paths |= {route % dict.fromkeys(names, key) for key in (campaign.pk, campaign.name)}
    assert f"try/{campaign.pk}/" in paths
    for path in paths - {"api/schema/"}:
        reply = client.get(f"/{path}")
        assert pseudonym.encode() not in reply.getvalue(), path
    assert client.get(f"/try/{campaign.pk}/").status_code == 302


@pytest.mark.parametrize("path", ["/r/abc/", "/p/abc/", "/a/abc/", f"/a/{'0' * 32}/?open=%00"])
def test_an_unknown_link_says_so(client, db, path):
    reply = client.get(path)
    assert reply.status_code == 404
    assert "This link does not work" in reply.text


def test_replaced_texts_stay_text_and_keep_their_paragraphs(make_campaign):
    texts = {"consent": "<b>Eins</b> & {{ x }}\r\n\r\nZwei", "language": "de", "next": " "}
    html = Visitor(open_link(make_campaign(texts=texts))).response.text
    assert "<p>&lt;b&gt;Eins&lt;/b&gt; &amp; {{ x }}</p>\n\n<p>Zwei</p>" in html
    assert '<html lang="de" dir="ltr">' in html
    assert ">Next</button>" in html


def test_the_schema_describes_what_the_api_sends(campaign, make_campaign):
    described = SchemaGenerator(patterns=urls.urlpatterns).get_schema(public=True)
    assert len(described["paths"]) == 4
    rater = Visitor(open_link(campaign)).agree()
    rater.save(1, None)
    states = [rater.state, rater.refresh().state, rater.finish().state]
    cut_off = Visitor(open_link(make_campaign("other"))).agree()
    close_campaign(cut_off.assignment.hit.campaign)
    let_claims_expire()
    for state in (*states, cut_off.refresh().state):
        assert schema.PageStateSerializer(state).data == state


def test_the_scripts_can_be_joined_into_a_platforms_template():
    scripts = [path for path in (ROOT / "static/rating").glob("*.js") if path.name != "main.js"]
    source = "\n".join(path.read_text("utf-8") for path in scripts)
    assert "${" not in source
    assert "</script" not in source
    assert all(line.endswith('.js";') for line in re.findall("(?m)^import .*", source))
    names = re.findall(r"(?m)^(?:export )?(?:async )?(?:const|let|class|function) (\w+)", source)
    assert len(names) == len(set(names)) > 0
