"""A dataset with one of everything, in which all that must not leak can be told by its text."""

import json
from datetime import timedelta
from itertools import groupby
from types import SimpleNamespace

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import INVITATION, admit
from assessment.collection.answers import Marked
from assessment.collection.saving import Answer, record_hit
from assessment.crowds.links import add_panel
from assessment.results.metric_jobs import start_creating
from captioning.datasets.importing import store_references
from captioning.datasets.queries import references_of
from captioning.jobs import cancel_job
from captioning.video.settings import FeatureSettings
from dacap.accounts.members import make_link, set_role
from dacap.tasks import organising, releasing, runs
from tests.fixtures import careful_score


def member(dataset, role, name=None):
    user = User.objects.create_user(name or role)
    set_role(dataset, user, role)
    return user


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def secret_lab(make_dataset):
    dataset = make_dataset("hidden-dataset", videos=8, systems=())
    references = {v: [f"{t} blindword" for t in own] for v, own in references_of(dataset).items()}
    store_references(dataset, references, {})
    task = organising.open_task(dataset, timezone.now() + timedelta(days=1))
    team, rival = organising.add_teams(task, ["good", "rivalteam"])
    for one, word in ((team, "ownword"), (rival, "rivalword")):
        captions = {video: f"a {word} moves in {video} today" for video in references}
        runs.submit_run(one, SimpleUploadedFile("run.json", json.dumps(captions).encode()))
    campaign = create_campaign("hidden-study", dataset, mark_errors=True, reward=2, ratings=3)
    panel = add_panel(campaign, "panel", code="PANELCODE")
    people = {INVITATION: "invited@example.org", "prolific": "prolificid", "panel": "panelid"}
    done = [_rate(campaign, admit(campaign, source, who)) for source, who in people.items()]
    campaign.refresh_from_db()
    release = releasing.release_results(campaign, True, True, True, "Open title")
    cancel_job(job := start_creating("hidden-later", dataset))
    sizes = dict.fromkeys(("total", "pruned", "emptied_videos", "outlier_below"), 1)
    link, link_secret = make_link(dataset, "owner", "awaitedcolleague")
    return SimpleNamespace(
        dataset=dataset,
        campaign=campaign,
        team=team,
        rival=rival,
        release=release,
        panel=panel,
        assignments=done,
        job=job,
        link=link,
        link_secret=link_secret,
        captioner=dataset.captioners.create(
            name="hidden-captioner", settings={"model": "s2vt"}, epochs=1, folder="captioners/1"
        ),
        features=dataset.feature_sets.create(
            name="hidden-features", stored_settings=vars(FeatureSettings("pixels"))
        ),
        training_set=dataset.training_sets.create(
            name="hidden-set", left_out={}, neighbour_above=1, **sizes
        ),
        score=dataset.imported_scores.create(system="gone", metric="hidden-metric"),
    )


def _rate(campaign, assessor):
    hit, now, answers = campaign.hits.get(), timezone.now(), []
    for _, items in groupby(hit.items.order_by("position"), lambda item: item.screen):
        (item,) = items
        marks = [[Marked(0, 1, "major")]]
        answers.append(Answer([careful_score(item)], 1, marks=marks, seconds_on_screen=60))
    record_hit(assessor, hit, answers, now, now)
    return assessor.assignments.get()
