"""Every route is walked as each kind of visitor, with data that could leak.

What each may do is stated here by address, apart from the product's own table of rules.
"""

import copy
import io
import re
import zipfile
from dataclasses import dataclass

import pytest
from django.db import transaction
from django.http import HttpResponse
from django.test import Client
from django.urls import URLResolver, get_resolver, path
from rest_framework.response import Response
from rest_framework.views import APIView

from assessment.results.reports.exports import ALL_EXPORTS
from dacap import urls
from dacap.accounts.rules import PUBLIC, RULES
from dacap.accounts.tokens import renew_token
from tests.dacap.accounts.lab import member, secret_lab, signed_in

METHODS = ("GET", "POST", "PATCH", "DELETE")
ABSENT = 987654
OPEN_TO_ALL = r"/(healthz|login/|admin/login/|api/schema/|videos/)"
# Each is matched against "METHOD ADDRESS FORM".
OWNERS_ONLY = [
    r"/(recruit|assessors|pay|invitations|panels|codes|prolific|mturk|links)\b",
    r"/(extend|unadd|open|close|campaign|late)/",
    r"/api/campaigns/\d+/add/",
    r" /(datasets|campaigns)/\d+/(rename|delete)/",
    r"(PATCH|DELETE) /api/(datasets|campaigns)/\d+/ ",
    r"(POST|PATCH|DELETE) .*/(release/|members/(?! leave))",
    r"POST (/ |/api/(datasets|campaigns)/ )",
    r"POST /campaigns/\d+/ ",
    r"POST .*/(settings|teams)/ (offering|extend|add|unadd)$",
    r"/resume/",
]
ALSO_FOR_EDITORS = [
    r"/(teams|add|uploads|settings|rename|delete)/",
    r"(POST|PATCH|DELETE) (?!/(account|password|logout)/|.*/(plan|estimate)/|.* leave$)",
]


def routes(patterns=None, prefix="/", namespace=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, route, inner)
        else:
            yield f"{namespace}{pattern.name}", route


def unruled():
    names = {name for name, _ in routes() if not name.startswith("admin:")}
    return names ^ (RULES.keys() | PUBLIC)


def addresses(route, values):
    """Each blank takes the values that are listed for the word before it."""
    if route.startswith("/(?P<name>videos"):
        return values["file"]
    route = re.sub(r"\(\?P<\w+>([\w|]+)\)", lambda group: group[1].partition("|")[0], route)
    if not (blank := re.search(r"([\w-]*)>?/(\(\?P<\w+>[^)]*\)|<[\w:]+>)", route)):
        return [route]
    before, after = route[: blank.start(2)], route[blank.end(2) :]
    key = "admin" if route.startswith("/admin/") else blank[1]
    key = "board-file" if re.fullmatch(r"/leaderboard/\w+/", before) else key
    return [one for value in values[key] for one in addresses(f"{before}{value}{after}", values)]


def values_in(lab, token):
    dataset = lab.dataset
    things = {
        "datasets": dataset,
        "campaigns try": lab.campaign,
        "videos": dataset.videos.first(),
        "systems": dataset.systems.get(name="rivalteam"),
        "features feature-sets": lab.features,
        "training-sets": lab.training_set,
        "captioners": lab.captioner,
        "scores": lab.score,
        "jobs": lab.job,
        "teams": lab.rival,
        "members": dataset.members.first(),
        "links": lab.link,
        "assessors": lab.assignments[0].assessor,
    }
    return {word: [thing.pk] for words, thing in things.items() for word in words.split()} | {
        **{word: [token] for word in ("r", "p", "a", "t", "team", "hits", "join")},
        **{word: [1] for word in ("runs", "rounds", "admin")},
        "reports": [lab.release.pk],
        "leaderboard": [lab.release.token],
        "board-file": ["leaderboard.json", "leaderboard.csv"],
        "add": ["captions"],
        "figures": ["ranking"],
        "files": ["bundle.zip"],
        "exports": [name for name in ALL_EXPORTS if not name.endswith((".svg", ".pdf"))],
        "file": [f"/videos/{dataset.pk}/{'0' * 32}.mp4"],
    }


@dataclass
class Reply:
    status: int
    text: str
    forms: list
    asks_to_sign_in: bool


def ask(client, method, address, form="", **sent):
    """Whatever the request changes is undone."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        if address.startswith("/api/") and method != "GET":
            response = getattr(client, method.lower())(address, sent, "application/json")
        elif method == "POST":
            response = client.post(address, {"do": form, **sent})
        else:
            response = client.generic(method, address)
        transaction.set_rollback(True)
    client.cookies = cookies
    content, status = response.getvalue(), response.status_code
    if response.get("Content-Type") == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b" ".join(name.encode() + archive.read(name) for name in archive.namelist())
    headers = [str(one) for one in response.items() if one[0] != "Expires"]
    return Reply(
        status,
        " ".join([*headers, content.decode(errors="replace")]),
        list(response.context.get("forms") or ()) if response.context else [],
        status == 401 or (status == 302 and "/login/" in response["Location"]),
    )


def found(secrets, reply):
    return {secret for secret in secrets if secret in reply.text}


def test_every_route_as_every_visitor(make_dataset, fake_java):
    assert not unruled()
    fake_java()
    lab, elsewhere = secret_lab(make_dataset), make_dataset("elsewhere", videos=2)
    owner, editor, viewer = (
        signed_in(member(lab.dataset, role)) for role in ("owner", "editor", "viewer")
    )
    outsider = member(elsewhere, "owner", "outsider")
    outsiders = (
        signed_in(outsider),
        Client(headers={"Authorization": f"Token {renew_token(outsider)}"}),
    )
    assessor = lab.assignments[0].assessor
    without_account = {
        "0" * 32: Client(),
        lab.team.token: Client(headers={"Authorization": f"Token {lab.team.token}"}),
    }
    of_owners = {
        *("invited@example.org", "prolificid", "panelid", "PANELCODE", "awaitedcolleague"),
        *(lab.campaign.token, lab.panel.token, assessor.token, lab.assignments[0].code),
    }
    of_nobody = {lab.link_secret, lab.job.arguments["token"], lab.assignments[0].token}
    of_editors = {lab.rival.token}
    of_viewers = {"blindword", "rivalword", "rivalteam", assessor.pseudonym}
    of_viewers |= {f"hidden-{end}" for end in ("study", "later", "captioner", "features", "set")}
    of_teams = {"hidden-dataset", "ownword"}
    for_members = of_nobody | of_owners | of_editors | of_viewers

    real, shown, wrong = values_in(lab, "0" * 32), set(), []
    for name, route in routes():
        public = name in PUBLIC or name == "admin:login"
        for token, client in without_account.items():
            secrets = for_members | (set() if token == lab.team.token else of_teams)
            for address in addresses(route, values_in(lab, token) if public else real):
                for method in METHODS:
                    reply = ask(client, method, address)
                    assert not found(secrets, reply), (method, address)
                    assert public or reply.asks_to_sign_in, (method, address)
                    has_key = lab.team.token in address or lab.release.token in address
                    if public and not has_key and not re.match(OPEN_TO_ALL, address):
                        assert reply.status >= 400, (method, address)
        if public:
            continue

        for address in addresses(route, real):
            owners_view = ask(owner, "GET", address)
            shown |= found(for_members | of_teams, owners_view)
            assert owners_view.status != 403, address
            is_api, is_admin = address.startswith("/api/"), address.startswith("/admin/")
            calls = [(method, "") for method in METHODS if is_api or method == "GET"]
            calls += [("POST", form) for form in owners_view.forms or [""] * (not is_api)]
            for method, form in calls:
                call = f"{method} {address} {form}"
                for client in outsiders[: 1 + is_api]:
                    reply = ask(client, method, address, form)
                    assert not found(for_members | of_teams, reply), call
                    if "<" in route and not is_admin:
                        absent = re.sub(r"\d+", str(ABSENT), address, count=1)
                        assert reply.status == 404, call
                        assert reply == ask(client, method, absent, form), call
                for client, secrets, closed in (
                    (editor, of_nobody | of_owners, OWNERS_ONLY),
                    (viewer, of_nobody | of_owners | of_editors, OWNERS_ONLY + ALSO_FOR_EDITORS),
                ):
                    sent = {"dataset": lab.dataset.pk, "reward": 9} if is_api else {}
                    reply = ask(client, method, address, form, **sent)
                    assert not found(secrets, reply), call
                    if is_admin:
                        assert reply.status == 302, call
                    elif _answers(owners_view, method, address, form):
                        refused = any(re.search(pattern, call) for pattern in closed)
                        if (reply.status == 403) != refused:
                            wrong.append((call, "editor" if client is editor else "viewer"))
            if route.count("<int:") > 1 and "/rounds/" not in route:
                # The id of the hidden thing, below a dataset of the outsider's own.
                mixed = re.sub(r"(?<=/datasets/)\d+", str(elsewhere.pk), address)
                for method in METHODS:
                    reply = ask(outsiders[0], method, mixed)
                    assert reply.status in (400, 404, 405), (method, mixed)
                    assert not found(for_members, reply), (method, mixed)
    assert wrong == []
    # Were a secret shown nowhere even to an owner, its absence would prove nothing.
    assert shown == (for_members | of_teams) - of_nobody


def _answers(owners_view, method, address, form):
    """Whether the route does anything with this method."""
    if address.startswith("/api/"):
        return method in re.search(r"'Allow', '([^']*)", owners_view.text)[1]
    if method == "GET":
        return owners_view.status != 405
    return bool(form) or owners_view.status == 405 or address.endswith(("/delete/", "/erase/"))


class Careless(APIView):
    permission_classes = ()

    def get(self, request):
        return Response("leak")


urlpatterns = [
    path("new/", lambda request: HttpResponse("leak"), name="new"),
    path("api/new/", Careless.as_view(), name="api-new"),
    *urls.urlpatterns,
]


@pytest.mark.urls(__name__)
def test_a_new_route_with_no_rule_is_found_and_refused(admin_client, client):
    assert unruled() == {"new", "api-new"}
    for reply in (
        admin_client.get("/new/"),
        admin_client.get("/api/new/"),
        client.get("/api/new/"),
    ):
        assert reply.status_code == 403
        assert "has no rule" in reply.text
