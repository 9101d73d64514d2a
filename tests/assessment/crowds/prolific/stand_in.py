"""Prolific's API, as its published description has it, with faults that a test can order."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from assessment.crowds.prolific import api
from assessment.crowds.prolific.recruiter import prolific_crowd, study_link
from tests.assessment.crowds.loopback import serving
from tests.assessment.site.visitor import Visitor

TOKEN = "not-a-real-token"
# A fault: the request is carried out, and its reply never arrives.
LOST = "lost"
REQUIRED = (
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
)
MOVES = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}


def refusal(status, detail):
    return status, {"error": {"status": status, "error_code": 1, "title": "No", "detail": detail}}


class StandIn:
    def __init__(self):
        self.studies, self.submissions = {}, {}
        # By the end of a request's method and path, what happens to the next such requests.
        self.faults = {}
        self.requests, self.published, self.paid = [], [], []
        self.bonuses_set_up, self.bonuses_paid = [], []
        # The description does not say whether a submission that timed out can be approved.
        self.approvable = ["AWAITING REVIEW", "APPROVED"]

    def submit(self, name, status="AWAITING REVIEW", participant=None):
        self.submissions[f"session-{name}"] = {
            "id": f"session-{name}",
            "participant_id": participant or name,
            "status": status,
            "study": list(self.studies)[-1],
        }

    def answer(self, method, address, headers, body):
        url = urlsplit(address)
        path = url.path.removeprefix("/api/v1/")
        self.requests.append(line := f"{method} {path}")
        if headers["Authorization"] != f"Token {TOKEN}":
            return refusal(401, "Authentication credentials were not valid.")
        ordered = next((due for end, due in self.faults.items() if due and line.endswith(end)), [])
        fault = ordered.pop(0) if ordered else None
        if fault not in (None, LOST):
            return fault
        reply = self.route(method, path.split("/"), dict(parse_qsl(url.query)), body)
        return None if fault else reply

    def route(self, method, parts, query, body):
        match method, *parts:
            case "GET", "studies", "":
                return self.page(list(self.studies.values()), query)
            case "POST", "studies", "":
                return self.store(
                    {"id": f"{len(self.requests):024x}", "status": "UNPUBLISHED"}, body
                )
            case "GET", "studies", study, "" if study in self.studies:
                return 200, self.studies[study]
            case "PATCH", "studies", study, "":
                # More places reopen a study that was full.
                reopens = self.studies[study]["status"] in ("AWAITING REVIEW", "COMPLETED")
                return self.store(
                    self.studies[study], body | {"status": "ACTIVE"} if reopens else body
                )
            case "POST", "studies", study, "transition", "":
                return self.move(self.studies[study], body["action"])
            case "POST", "studies", study, "clone", "":
                return self.clone(self.studies[study])
            case "POST", "submissions", "bonus-payments", "":
                self.bonuses_set_up.append(lines := body["csv_bonuses"].splitlines())
                cents = sum(100 * float(line.split(",")[1]) for line in lines)
                return 201, {"id": str(len(self.bonuses_set_up)), "total_amount": cents * 4 / 3}
            case "POST", "bulk-bonus-payments", bonus, "pay", "":
                self.bonuses_paid += self.bonuses_set_up[int(bonus) - 1]
                return 202, "The request has been accepted."
            case "POST", "study-cost-calculator", "":
                return 200, {"total_cost": body["reward"] * body["total_available_places"] * 4 / 3}
            case "GET", "submissions", "":
                own = [one for one in self.submissions.values() if one["study"] == query["study"]]
                return self.page(own, query)
            case "POST", "submissions", submission, "transition", "":
                return self.approve(self.submissions[submission], body["action"])
        return refusal(404, "Not found.")

    def store(self, study, body):
        study = study | body
        if absent := [name for name in REQUIRED if name not in study]:
            return refusal(400, {name: ["This field is required."] for name in absent})
        if study["reward"] * 60 / study["estimated_completion_time"] < 600:
            return refusal(400, {"reward": ["The hourly rate is below the minimum."]})
        if "<br" in study["description"]:
            return refusal(400, {"description": ["That tag is not allowed."]})
        self.studies[study["id"]] = study
        return 201, study

    def clone(self, study):
        blocked = {"filter_id": "previous_studies_blocklist", "selected_values": [study["id"]]}
        own = {"id": f"{len(self.requests):024x}", "status": "UNPUBLISHED"}
        return self.store(study, own | {"filters": [*study.get("filters", []), blocked]})

    def move(self, study, action):
        if (study["status"], action) not in MOVES:
            return refusal(400, ["That transition is not possible."])
        study["status"] = MOVES[study["status"], action]
        self.published += [study["id"]] * (action == "PUBLISH")
        return 200, study

    def approve(self, submission, action):
        if action != "APPROVE" or submission["status"] not in self.approvable:
            return refusal(400, "That transition is not possible.")
        self.paid += [submission["id"]] * (submission["status"] != "APPROVED")
        submission["status"] = "APPROVED"
        return 200, submission

    def page(self, entries, query):
        number, size = int(query.get("page", 1)), int(query.get("page_size", 20))
        if number > 1 and (number - 1) * size >= len(entries):
            return refusal(404, "Invalid page.")
        following = f"?page={number + 1}" if number * size < len(entries) else None
        results = entries[(number - 1) * size : number * size]
        return 200, {"results": results, "_links": {"next": {"href": following}}}


@pytest.fixture
def prolific(monkeypatch, settings):
    """The stand-in, with dacap pointed at it and given a public address."""
    settings.PUBLIC_URL = "https://rate.example.org"
    stand_in = StandIn()
    with serving(stand_in.answer) as url:
        monkeypatch.setenv(api.URL_VARIABLE, f"{url}/api/v1/")
        monkeypatch.setenv(api.TOKEN_VARIABLE, TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(api, "PAUSES", (0, 0, 0))
        yield stand_in


def entry_path(campaign, name):
    """The study link as Prolific fills it in for this person."""
    link = study_link(prolific_crowd(campaign))
    for key, value in {
        "PROLIFIC_PID": name,
        "STUDY_ID": "1",
        "SESSION_ID": f"session-{name}",
    }.items():
        link = link.replace(f"{{{{%{key}%}}}}", value)
    return link[link.index("/p/") :]


def participant(campaign, name):
    return Visitor(entry_path(campaign, name))
