"""Assessors who come by a link: an open one, a personal invitation, or a panel's."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from assessment.collection.admission import INVITATION, OPEN_LINK, SIMULATED, admit
from assessment.collection.dataframes import finished_assignments
from assessment.collection.earnings import earning
from assessment.crowds.interface import Arrival, Exit, Outcome, Recruiter, shared_code
from assessment.crowds.mturk.sites import MTURK, TURKLE
from assessment.models import Assessor, Assignment, Campaign, Crowd, Visit
from assessment.models.locking import locked
from captioning.datasets.queries import checked_name
from captioning.errors import UserError, count, name_some

PANEL = "panel"
MOST_INVITATIONS = 10_000

_RESERVED_NAMES = (OPEN_LINK, INVITATION, SIMULATED, "prolific", MTURK, TURKLE)
_URLS = {
    "finish_url": Outcome.FINISHED.value,
    "decline_url": Outcome.DECLINED.value,
    "no_work_url": Outcome.NO_WORK.value,
}
_PLAIN_NAME = re.compile(r"[\w.-]{1,40}")
# {{%PID%}}, ${id}, [ID], <id>, %SURVEY_CODE%: everyone who sent one would be the same assessor.
_UNFILLED = re.compile(r"[{\[<%$].*[}\]>%$]")


def public_url(path: str, base: str | None = None) -> str:
    """The address at which assessors reach a path. Only paths are stored, so it may change."""
    return (settings.PUBLIC_URL or base or settings.LOCAL_URL).rstrip("/") + path


def open_link(campaign: Campaign, base: str | None = None) -> str:
    return public_url(reverse("rating-open", args=[campaign.token]), base)


def personal_link(assessor: Assessor, base: str | None = None) -> str:
    return public_url(reverse("rating-personal", args=[assessor.token]), base)


def crowd_link(crowd: Crowd, base: str | None = None) -> str:
    """The address to give to the platform, which adds its own parameters."""
    return public_url(reverse("rating-crowd", args=[crowd.token]), base)


@transaction.atomic
def invite(
    campaign: Campaign, people: int | Iterable[str], base: str | None = None
) -> list[tuple[str, str]]:
    """A label and a personal link for each name, or for so many people, labelled by pseudonym.

    A name that was invited before gets the same link again.
    """
    if isinstance(people, int):
        _check_number(people)
        assessors = [admit(campaign, INVITATION) for _ in range(people)]
        return [(assessor.pseudonym, personal_link(assessor, base)) for assessor in assessors]
    names = [checked_name(name, "person") for name in people if name.strip()]
    _check_number(len(names))
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise UserError(f"Named more than once, and so would share a link: {name_some(twice)}.")
    return [(name, personal_link(admit(campaign, INVITATION, name), base)) for name in names]


def _check_number(people: int) -> None:
    if not 1 <= people <= MOST_INVITATIONS:
        raise UserError(f"Invite 1 to {MOST_INVITATIONS:,} people at a time, not {people:,}.")


def invitations(campaign: Campaign, base: str | None = None) -> list[tuple[str, str]]:
    """Everyone invited so far, as `invite` returned them."""
    invited = campaign.assessors.filter(source=INVITATION).select_related("panel_id")
    return [(label_of(one), personal_link(one, base)) for one in invited]


def completion_codes(campaign: Campaign) -> list[tuple[str, str, str, str]]:
    """Who earned a HIT's pay, how they came, when, and the code that they were given."""
    earned = with_codes(earning(finished_assignments(campaign)))
    return [
        (label_of(one.assessor), one.assessor.source, f"{one.finished_at:%Y-%m-%dT%H:%MZ}", code)
        for one, code in ((one, code_shown(one)) for one in earned)
    ]


def with_codes(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """With all that `code_shown` reads."""
    related = assignments.select_related("assessor__panel_id", "visit")
    return related.prefetch_related("assessor__visits__crowd")


def code_shown(assignment: Assignment) -> str:
    """The code for a finished HIT: its own, or the one that its crowd shares. A batch has none."""
    visit = getattr(assignment, "visit", None)
    if visit and "code" in visit.details:
        return str(visit.details["code"])
    if visits := assignment.assessor.visits.all():
        return shared_code(visits[0].crowd) or assignment.code
    return "" if assignment.assessor.source in (MTURK, TURKLE) else assignment.code


def label_of(assessor: Assessor) -> str:
    return str(getattr(assessor, "panel_id", assessor))


def add_panel(
    campaign: Campaign,
    name: str = PANEL,
    *,
    id_parameter: str | None = None,
    code: str | None = None,
    finish_url: str | None = None,
    decline_url: str | None = None,
    no_work_url: str | None = None,
) -> Crowd:
    """Let a panel send people, or change the given settings of the panel of that name.

    An empty text clears a setting. With no `code`, each HIT has its own. In the addresses, {id}
    and {code} are filled in.
    """
    given = {
        "id_parameter": id_parameter,
        "code": code,
        "finish_url": finish_url,
        "decline_url": decline_url,
        "no_work_url": no_work_url,
    }
    with locked(campaign):
        chosen = panel_settings(campaign.crowds.filter(kind=PANEL, name=name).first())
        chosen |= {key: value.strip() for key, value in given.items() if value is not None}
        for what, value in (("name", name), ("id parameter", chosen["id_parameter"])):
            if not _PLAIN_NAME.fullmatch(value):
                raise UserError(
                    f"A panel's {what} takes 1 to 40 letters, digits, dots, hyphens or "
                    f"underscores, not {value!r}."
                )
        if name.lower() in _RESERVED_NAMES:
            raise UserError(f"{name!r} names another way in. Give the panel a different name.")
        urls = {outcome: _checked_url(chosen[key]) for key, outcome in _URLS.items() if chosen[key]}
        stored = {"id_parameter": chosen["id_parameter"], "code": chosen["code"], "urls": urls}
        defaults = {"settings": stored}
        return campaign.crowds.update_or_create(kind=PANEL, name=name, defaults=defaults)[0]


def panel_settings(panel: Crowd | None) -> dict[str, str]:
    """As `add_panel` takes them. With no panel, a new one's."""
    stored: dict[str, Any] = panel.settings if panel else {}
    urls = {key: stored.get("urls", {}).get(outcome, "") for key, outcome in _URLS.items()}
    return {
        "id_parameter": stored.get("id_parameter", "id"),
        "code": stored.get("code", ""),
        **urls,
    }


def remove_panel(campaign: Campaign, name: str) -> None:
    """End a panel's link. One that has sent people stays, since their way back needs it."""
    with locked(campaign):
        if not (panel := campaign.crowds.filter(kind=PANEL, name=name).first()):
            raise UserError(f"{campaign} has no panel named {name!r}.")
        if people := panel.visits.count():
            raise UserError(
                f"{name} has sent {count(people, 'person', 'people')}, so it must stay."
            )
        panel.delete()


def panel_link(panel: Crowd, base: str | None = None) -> str:
    """The panel's link, ending where the panel puts each person's id."""
    return f"{crowd_link(panel, base)}?{quote(panel.settings['id_parameter'])}="


def _checked_url(url: str) -> str:
    try:
        URLValidator(["http", "https"])(url.strip())
    except ValidationError as error:
        raise UserError(f"{url!r} is not a web address that starts with http or https.") from error
    return url.strip()


def id_in(query: Mapping[str, str], parameter: str) -> str:
    """An id that a platform put in the link."""
    value = query.get(parameter, "").strip()
    if not value or _UNFILLED.fullmatch(value):
        raise UserError(f"The link has no id in its {parameter} parameter.")
    return value


class Panel(Recruiter):
    """Any platform that passes an id in the link, and wants a code or a redirect at the end."""

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return Arrival(id_in(query, self.crowd.settings["id_parameter"]))

    def exit(self, visit: Visit, outcome: Outcome) -> Exit:
        code = code_shown(visit.assignment) if visit.assignment else ""
        url = self.crowd.settings["urls"].get(outcome, "")
        for name, value in (("id", visit.assessor.panel_id.value), ("code", code)):
            url = url.replace(f"{{{name}}}", quote(value, safe=""))
        return Exit(code, url)
