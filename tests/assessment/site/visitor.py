"""Someone who uses the rating API as the page does, without a browser."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection
from django.test import Client
from django.utils import timezone

from assessment.models import Assignment
from tests.fixtures import CLIP_SECONDS, careful_score


class Visitor:
    def __init__(self, link, **headers):
        self.client = Client(enforce_csrf_checks=True, **headers)
        self.response = self.client.get(link, follow=True)
        self.query = self.response.request["QUERY_STRING"]
        self.link = f"{self.response.request['PATH_INFO']}?{self.query}"
        self.page = json.loads(re.search('id="page-data"[^>]*>(.*?)<', self.response.text)[1])
        self.state = self.page["state"]

    def post(self, address, body):
        return self.client.post(address, body, "application/json")

    def agree(self, agreed=True):
        answer = {"agreed": agreed, "version": self.page["consent_version"]}
        self.state = self.post(f"{self.page['api']}consent/?{self.query}", answer).json()
        return self

    def claim(self):
        self.state = self.post(f"{self.page['api']}hits/?{self.query}", {}).json()
        return self

    def refresh(self):
        self.state = self.client.get(f"{self.page['api']}?{self.query}").json()
        return self

    @property
    def stage(self):
        return self.state["stage"]

    @property
    def assignment(self):
        return Assignment.objects.get(token=self.state["hit"]["save_url"].split("/")[-3])

    def save(self, position, score, **more):
        answer = {"position": position, "score": score, "seconds_played": CLIP_SECONDS} | more
        return self.post(self.state["hit"]["save_url"], answer)

    def finish(self, scorer=careful_score):
        for item in self.assignment.hit.items.order_by("position"):
            assert self.save(item.position, scorer(item)).status_code == 200
        return self.refresh()


def let_claims_expire():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def at_once(work, things):
    together = Barrier(len(things))

    def run(thing):
        together.wait()
        try:
            return work(thing)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(things)) as pool:
        return list(pool.map(run, things))
