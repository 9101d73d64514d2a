"""Accounts and tokens from before there were roles do all that they did."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.services import environment_for, run_dacap

HERE = Path(__file__).parent
# By name: superuser and staff status. `dacap login` made the first kind, and /admin/ the others.
ACCOUNTS = {"first": (1, 1), "plain": (0, 0), "staff": (0, 1)}
VISITS = """
import json
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.authtoken.models import Token
from assessment.models import Campaign

campaign, answers = Campaign.objects.get(), {}
own, data = f"/campaigns/{campaign.pk}/", f"/datasets/{campaign.dataset_id}/"
for user in [*User.objects.all(), User.objects.create_user("later")]:
    Token.objects.get_or_create(user=user)
    name = user.username
    key = name.ljust(40, "0") if name != "later" else user.auth_token.key
    api = Client(HTTP_HOST="localhost", headers={"Authorization": f"Token {key}"})
    pages = Client(HTTP_HOST="localhost")
    pages.force_login(user)
    replies = [
        *(pages.get(page) for page in (data, own, f"{own}assessors/", f"{own}pay/")),
        *(api.get(f"/api{own}{end}") for end in ("results/", "assessors/", "codes/")),
        api.patch(f"/api{own}", {"reward": 2}, "application/json"),
        api.post(f"/api{own}open/"),
        api.post(f"/api{data}jobs/metrics/"),
    ]
    answers[name] = {
        "statuses": sorted({reply.status_code for reply in replies}),
        "captioners": api.get("/api/captioners/").json()["count"],
        "new": api.post("/api/datasets/", {"name": f"by {name}"}).json().get("name"),
        "manages": pages.get("/admin/auth/user/").status_code == 200,
    }
print(json.dumps(answers))
"""


@pytest.mark.parametrize(("folder", "captioners"), [(HERE, 2), (HERE / "second", 1)])
def test_earlier_accounts_and_tokens_keep_their_access(folder, captioners, tmp_path):
    ZipFile(folder / "home.zip").extractall(tmp_path)
    with closing(sqlite3.connect(next(tmp_path.glob("d*.sqlite3")))) as old, old:
        for name, rights in ACCOUNTS.items():
            user = old.execute(
                "INSERT INTO auth_user (username, is_superuser, is_staff, password, first_name, "
                "last_name, email, is_active, date_joined) "
                "VALUES (?, ?, ?, '!', '', '', '', 1, '2026-01-01')",
                [name, *rights],
            ).lastrowid
            old.execute(
                "INSERT INTO authtoken_token (key, user_id, created) VALUES (?, ?, '2026-01-01')",
                [name.ljust(40, "0"), user],
            )
    done = run_dacap(environment_for(tmp_path), "shell", "--verbosity", "0", "--command", VISITS)
    assert done.returncode == 0, done.stderr
    whole = {"statuses": [200, 202], "captioners": captioners}
    assert json.loads(done.stdout) == {
        **{name: whole | {"new": f"by {name}", "manages": name == "first"} for name in ACCOUNTS},
        "later": {"statuses": [404], "captioners": 0, "new": None, "manages": False},
    }
