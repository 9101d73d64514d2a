"""The conditions that a route's rule is made of. Each raises an exception to refuse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404
from rest_framework.exceptions import ValidationError
from rest_framework.fields import IntegerField

from assessment.models import Campaign
from assessment.results.metric_jobs import LAYOUT
from captioning.models import Captioner, Dataset
from dacap.accounts.access import Researcher, may_start_datasets, role_in, visible
from dacap.accounts.models import Role

NOT_FOUND = "There is no such thing, or it is not shared with you."


@dataclass(frozen=True)
class Call:
    """A request by someone who is signed in, and can see what its address names."""

    user: Researcher
    method: str
    # Reads the body, which most checks leave unread.
    sent: Callable[[], Mapping[str, Any]]
    thing: Any = None
    role: Role | None = None


Check = Callable[[Call], None]


def find(user: Researcher, model: type[Model], pk: int) -> tuple[Any, Role | None]:
    """The thing and the researcher's role there. What is hidden fails as what is absent does."""
    if not (thing := visible(user, model._default_manager.filter(pk=pk)).first()):
        raise Http404(NOT_FOUND)
    return thing, role_in(user, pk if model is Dataset else thing.dataset_id)  # type: ignore[attr-defined]


def _require(needed: Role, role: Role | None) -> None:
    if not (role and role.includes(needed)):
        raise PermissionDenied(f"Only {needed.with_article} of this dataset can do this.")


def researcher(call: Call) -> None:
    """Signing in is enough."""


def viewer(call: Call) -> None:
    _require(Role.VIEWER, call.role)


def editor(call: Call) -> None:
    """To agree to a bill, or to requests that an endpoint may charge for, takes an owner."""
    _require(Role.EDITOR, call.role)
    if any(call.sent().get(field) not in (None, "", 0, "0") for field in ("confirm", "requests")):
        owner(call)


def owner(call: Call) -> None:
    _require(Role.OWNER, call.role)


def any_owner(call: Call) -> None:
    if not may_start_datasets(call.user):
        raise PermissionDenied("Only an administrator or a dataset's owner can start a dataset.")


def by_value(field: str, otherwise: Check, **checks: Check) -> Check:
    """The check that is given for the field's value. A page's forms differ in the field `do`."""
    return lambda call: checks.get(str(call.sent().get(field)), otherwise)(call)


def editor_of(*fields: str) -> Check:
    """An editor may PATCH these fields. All else takes an owner."""

    def check(call: Call) -> None:
        (editor if call.method == "PATCH" and set(call.sent()) <= set(fields) else owner)(call)

    return check


def in_body(needed: Role) -> Check:
    """The role in the `dataset` or `pilot` that the body names."""

    def check(call: Call) -> None:
        for field, model in (("dataset", Dataset), ("pilot", Campaign)):
            if (sent := call.sent().get(field)) not in (None, ""):
                try:
                    pk = IntegerField().run_validation(sent)
                except ValidationError as error:
                    raise ValidationError({field: error.detail}) from None
                _require(needed, find(call.user, model, pk)[1])

    return check


def editor_with_captioner(call: Call) -> None:
    editor(call)
    _require_captioner(call.user, call.sent().get("captioner"))


def resumer(call: Call) -> None:
    """Whoever could have started the job."""
    job = call.thing
    (owner if job.kind == LAYOUT or job.arguments.get("requests") else editor)(call)
    _require_captioner(call.user, job.arguments.get("captioner"))


def _require_captioner(user: Researcher, name: object) -> None:
    known = visible(user, Captioner.objects.all()).values_list("name", flat=True)
    if name is not None and str(name).strip() not in known:
        raise PermissionDenied("No captioner of that name is shared with you.")
