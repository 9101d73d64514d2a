"""HITs on MTurk that frame dacap's own page. Each is one place, for whichever HIT is neediest."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_UP, Decimal
from typing import Any
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from botocore.exceptions import ClientError

from assessment.campaigns.administration import change_settings, mark_handed_out
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.progress import campaign_progress
from assessment.crowds.addresses import checked_base, require_public_address
from assessment.crowds.advert import advert, expected_minutes
from assessment.crowds.links import crowd_link
from assessment.crowds.mturk.qualifications import Qualifications
from assessment.crowds.mturk.service import Service, explained
from assessment.crowds.mturk.sites import MTURK
from assessment.crowds.pay import approval
from assessment.models import Campaign, Crowd
from assessment.models.locking import locked
from captioning.errors import UserError, count

SCHEMA = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd"
)
FEE, MASTERS_FEE = Decimal("0.20"), Decimal("0.05")
DAY = 86_400
MOST_HITS = 100_000
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_HIT_ID = re.compile(r"\b[A-Z0-9]{20,64}\b")
_FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Offer:
    reward: Decimal | None = None
    # Counts those published before, so that repeating a command adds none.
    total: int | None = None
    days: int = 7
    qualifications: Qualifications = field(default_factory=Qualifications)
    worker_sites: Sequence[str] = ()


def publish_hits(service: Service, campaign: Campaign, offer: Offer, confirm: Confirm) -> int:
    """Bring the HITs up to the total or, with none, up to what is needed. Returns those added."""
    approval.require_open(campaign)
    require_public_address("MTurk")
    reward = approval.checked_reward(campaign, offer.reward)
    if not 1 <= offer.days <= 365 or (offer.total or 0) > MOST_HITS:
        raise UserError(f"HITs last 1 to 365 days, and there can be {MOST_HITS:,} at most.")
    sites = [_origin(site) for site in offer.worker_sites]
    crowd = _crowd(service, campaign)
    request = _request(crowd, offer, reward)
    listed = _recover(service, crowd)
    known = crowd.settings["hits"]
    total = offer.total or len(known) + _shortfall(campaign, known.values(), listed)
    slots = [str(slot) for slot in range(1, total + 1) if str(slot) not in known]
    if not slots:
        return 0
    cost = len(slots) * _with_fee(reward, offer.qualifications.masters)
    question = (
        f"Publish {count(len(slots), 'HIT')} at {reward} each on {service.place}? "
        f"That commits {cost:,.2f} US dollars in all, with fees."
    )
    confirm(Bill(question, cost, slots))
    change_settings(campaign, reward=reward)
    mark_handed_out(campaign)
    crowd.settings["worker_sites"] = sorted({*crowd.settings["worker_sites"], *sites})
    crowd.settings["reward"] = str(reward)
    crowd.settings["masters"] |= offer.qualifications.masters
    for slot in slots:
        crowd.save(update_fields=["settings"])
        known[slot] = _create(service, request, f"{crowd.token}-{slot}")
    crowd.save(update_fields=["settings"])
    return len(slots)


def sync_assignments(service: Service, campaign: Campaign) -> list[approval.Submission]:
    """What workers have submitted. Their ratings are in dacap already."""
    crowd = _crowd(service, campaign)
    hits = _recover(service, crowd)
    if not crowd.settings["hits"]:
        raise UserError(f"{campaign} has no HITs on {service.place}.")
    listed = [
        approval.Submission(
            id=assignment["AssignmentId"],
            member=assignment["WorkerId"],
            status=assignment["AssignmentStatus"],
            awaiting_review=assignment["AssignmentStatus"] == "Submitted",
            reward=Decimal(hit["Reward"]),
        )
        for hit in hits
        for assignment in service.listing(
            "list_assignments_for_hit", "Assignments", HITId=hit["HITId"]
        )
    ]
    return approval.with_records(crowd, listed)


def approve_assignments(
    service: Service, campaign: Campaign, confirm: Confirm, also: Collection[str] = ()
) -> int:
    due = approval.due_for_approval(sync_assignments(service, campaign), also)
    if due:
        masters = _crowd(service, campaign).settings["masters"]
        total = sum((_with_fee(one.reward, masters) for one in due), Decimal())
        confirm(approval.approval_bill(due, total, f"US dollars on {service.place}"))
    for submission in due:
        _approve(service, submission.id)
    return len(due)


def withdraw_hits(service: Service, campaign: Campaign) -> int:
    """Take the HITs off offer. Those who have accepted one can still finish it."""
    on_offer = list(filter(_is_on_offer, _recover(service, _crowd(service, campaign))))
    for hit in on_offer:
        with explained():
            service.client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=LONG_AGO)
    return len(on_offer)


def _is_on_offer(hit: dict[str, Any]) -> bool:
    return hit["HITStatus"] in ("Assignable", "Unassignable")


def _crowd(service: Service, campaign: Campaign) -> Crowd:
    """One for each endpoint, since the sandbox's HITs are not the live site's."""
    fresh = {"endpoint": service.endpoint, "hits": {}, "worker_sites": [], "masters": False}
    with locked(campaign):
        known = campaign.crowds.filter(kind=MTURK, settings__endpoint=service.endpoint).first()
        return known or campaign.crowds.create(kind=MTURK, name=MTURK, settings=fresh)


def _recover(service: Service, crowd: Crowd) -> list[dict[str, Any]]:
    """The crowd's HITs as MTurk lists them. A request token guards a lost reply for only a day."""
    own = []
    for hit in service.listing("list_hits", "HITs"):
        token, _, slot = hit.get("RequesterAnnotation", "").partition("-")
        if token == crowd.token:
            crowd.settings["hits"][slot] = hit["HITId"]
            own.append(hit)
    crowd.save(update_fields=["settings"])
    return own


def _shortfall(campaign: Campaign, known: Collection[str], listed: list[dict[str, Any]]) -> int:
    # One that is not listed may be too new for that, so it counts as on offer.
    over = {hit["HITId"] for hit in listed if not _is_on_offer(hit)}
    return max(0, campaign_progress(campaign).assignments_needed - len(set(known) - over))


def _request(crowd: Crowd, offer: Offer, reward: Decimal) -> dict[str, Any]:
    title, description = (_FOUR_BYTES.sub("", text) for text in advert(crowd.campaign))
    return {
        "Title": title[:128],
        "Description": description[:2000],
        "Keywords": "video, caption, rating",
        "Reward": str(reward),
        # Ten or more assignments in a HIT would double the fee, and let a worker do only one.
        "MaxAssignments": 1,
        "LifetimeInSeconds": offer.days * DAY,
        "AssignmentDurationInSeconds": 60 * max(60, 3 * expected_minutes(crowd.campaign)),
        "AutoApprovalDelayInSeconds": 7 * DAY,
        "QualificationRequirements": offer.qualifications.requirements(),
        "Question": (
            f'<ExternalQuestion xmlns="{SCHEMA}"><ExternalURL>{escape(crowd_link(crowd))}'
            "</ExternalURL><FrameHeight>0</FrameHeight></ExternalQuestion>"
        ),
    }


def _create(service: Service, request: dict[str, Any], token: str) -> str:
    with explained():
        try:
            reply = service.client.create_hit(
                **request, UniqueRequestToken=token, RequesterAnnotation=token
            )
        except ClientError as error:
            said = f"{error.response.get('TurkErrorCode')} {error}"
            if "HitAlreadyExists" in said and (earlier := _HIT_ID.search(said)):
                return earlier[0]
            raise
    return str(reply["HIT"]["HITId"])


def _approve(service: Service, assignment: str) -> None:
    with explained():
        try:
            service.client.approve_assignment(AssignmentId=assignment)
        except service.client.exceptions.RequestError:
            # A second approval is an error, and the first may be one whose reply was lost.
            now = service.client.get_assignment(AssignmentId=assignment)["Assignment"]
            if now["AssignmentStatus"] != "Approved":
                raise


def _with_fee(reward: Decimal, masters: bool) -> Decimal:
    return reward + (reward * (FEE + masters * MASTERS_FEE)).quantize(approval.CENT, ROUND_UP)


def _origin(site: str) -> str:
    parts = urlsplit(checked_base(site))
    if parts.path or not re.fullmatch(r"[A-Za-z0-9.:-]+", parts.netloc):
        raise UserError(f"A worker site is an origin such as https://example.org, not {site!r}.")
    return f"{parts.scheme}://{parts.netloc.lower()}"
