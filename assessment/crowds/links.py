"""Assessors who come by a link: an open one, a personal invitation, or a panel's."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from assessment.assessors import INVITATION, OPEN_LINK, SIMULATED, admit
from assessment.crowds.mturk.sites import MTURK, TURKLE
from assessment.crowds.shape import Arrival, Exit, Outcome, Recruiter, shared_code
from assessment.earnings import earning
from assessment.frames import finished_assignments
from assessment.models import Assessor, Assignment, Campaign, Crowd, Visit
from captioning.datasets import checked_name
from captioning.errors import UserError, name_some

PANEL = "panel"
DEFAULT_BASE = "http://127.0.0.1:8000"
MOST_INVITATIONS = 10_000

_RESERVED_NAMES = (OPEN_LINK, INVITATION, SIMULATED, "prolific", MTURK, TURKLE)
_PLAIN_NAME = re.compile(r"[\w.-]{1,40}")
# {{%PID%}}, ${id}, [ID], <id>, %SURVEY_CODE%: everyone who sent one would be the same assessor.
_UNFILLED = re.compile(r"[{\[<%$].*[}\]>%$]")


def public_url(path: str, base: str | None = None) -> str:
    """The address at which assessors reach a path. Only paths are stored, so it may change."""
    return (settings.PUBLIC_URL or base or DEFAULT_BASE).rstrip("/") + path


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
    return [(_label(one), personal_link(one, base)) for one in invited]


def completion_codes(campaign: Campaign) -> list[tuple[str, str, str, str]]:
    """Who earned a HIT's pay, how they came, when, and the code that they were given."""
    earned = with_codes(earning(finished_assignments(campaign)))
    return [
        (_label(one.assessor), one.assessor.source, f"{one.finished_at:%Y-%m-%dT%H:%MZ}", code)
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


def _label(assessor: Assessor) -> str:
    return str(getattr(assessor, "panel_id", assessor))


def add_panel(
    campaign: Campaign,
    name: str = PANEL,
    *,
    id_parameter: str = "id",
    code: str = "",
    finish_url: str = "",
    decline_url: str = "",
    no_work_url: str = "",
) -> Crowd:
    """Let a panel send people, or change how the panel of that name does.

    With no `code`, each HIT has its own. In the addresses, {id} and {code} are filled in.
    """
    for what, value in (("name", name), ("id parameter", id_parameter)):
        if not _PLAIN_NAME.fullmatch(value):
            raise UserError(
                f"A panel's {what} takes 1 to 40 letters, digits, dots, hyphens or "
                f"underscores, not {value!r}."
            )
    if name.lower() in _RESERVED_NAMES:
        raise UserError(f"{name!r} names another way in. Give the panel a different name.")
    urls = {
        Outcome.FINISHED: finish_url,
        Outcome.DECLINED: decline_url,
        Outcome.NO_WORK: no_work_url,
    }
    chosen = {
        "id_parameter": id_parameter,
        "code": code.strip(),
        "urls": {outcome.value: _checked_url(url) for outcome, url in urls.items() if url.strip()},
    }
    crowd, _ = campaign.crowds.update_or_create(
        kind=PANEL, name=name, defaults={"settings": chosen}
    )
    return crowd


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
