"""Starting a dataset, sharing it by link, and changing who has it."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from captioning.datasets.queries import checked_name
from captioning.errors import UserError
from captioning.models import Dataset
from dacap.accounts.access import Researcher, own_name, role_in
from dacap.accounts.models import JoinLink, Member, Role

LINK_DAYS = 7


@transaction.atomic
def start_dataset(user: Researcher, name: str) -> Dataset:
    """The researcher's dataset of that name, made if it is new."""
    name = checked_name(own_name(user, Dataset, name), "dataset")
    dataset, new = Dataset.objects.get_or_create(name=name)
    if new and not user.is_superuser:
        set_role(dataset, user, Role.OWNER)
    if not role_in(user, dataset.pk):
        raise UserError(f"The name {name!r} is taken. Choose another.")
    return dataset


@transaction.atomic
def set_role(dataset: Dataset, user: User, role: str | None, by: Researcher = None) -> None:
    """`None` removes them. Only an administrator or the terminal can leave it with no owner."""
    owners = list(dataset.members.filter(role=Role.OWNER).select_for_update())
    is_last = [member.user_id for member in owners] == [user.pk]
    if is_last and role != Role.OWNER and by and not by.is_superuser:
        raise UserError(f"{user} is its only owner. Make someone else an owner first.")
    if role:
        dataset.members.update_or_create(user=user, defaults={"role": role})
    else:
        dataset.members.filter(user=user).delete()
    if role_in(user, dataset.pk) != Role.OWNER:
        dataset.join_links.filter(made_by=user).delete()


def members_of(dataset: Dataset) -> QuerySet[Member]:
    return dataset.members.select_related("user")


def make_link(
    dataset: Dataset, role: str, note: str = "", by: Researcher = None
) -> tuple[JoinLink, str]:
    """The link, and the secret of its address, which cannot be read again."""
    JoinLink.objects.filter(expires_at__lte=timezone.now()).delete()
    secret = secrets.token_hex(16)
    link = dataset.join_links.create(
        role=role,
        note=note and checked_name(note, "colleague"),
        digest=_digest(secret),
        made_by=by,
        expires_at=timezone.now() + timedelta(days=LINK_DAYS),
    )
    return link, secret


def open_links() -> QuerySet[JoinLink]:
    """A link ends with its week, or when its maker could no longer make it."""
    fresh = JoinLink.objects.filter(expires_at__gt=timezone.now())
    owned = Q(made_by__memberships__dataset=F("dataset"), made_by__memberships__role=Role.OWNER)
    entitled = Q(made_by__is_active=True) & (Q(made_by__is_superuser=True) | owned)
    return JoinLink.objects.filter(pk__in=fresh.filter(Q(made_by=None) | entitled).values("pk"))


def find_link(secret: str) -> JoinLink | None:
    return open_links().filter(digest=_digest(secret)).first()


@transaction.atomic
def join(link: JoinLink, user: Researcher) -> None:
    """Someone who has that role already keeps their own, and leaves the link for another."""
    if (role := role_in(user, link.dataset_id)) and role.includes(link.role):
        return
    # Of two people who use it at once, only one deletes the row.
    if not JoinLink.objects.filter(pk=link.pk).delete()[0]:
        raise UserError("Someone has just used this link. Ask for another.")
    set_role(link.dataset, user, link.role)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
