"""What a researcher can see, and the names that they can take. An administrator is a superuser."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from captioning.datasets.queries import checked_name
from captioning.models import Dataset
from dacap.accounts.models import Member, Role

Row = TypeVar("Row", bound=Model)
# A request's user: Django and the REST framework each have a type of their own for it.
Researcher = Any


def role_in(user: Researcher, dataset: int | None) -> Role | None:
    """An administrator owns every dataset, and also what has outlived its dataset."""
    if user.is_superuser:
        return Role.OWNER
    member = Member.objects.filter(user=user, dataset=dataset).first()
    return Role(member.role) if member else None


def visible(user: Researcher, rows: QuerySet[Row]) -> QuerySet[Row]:
    """Of datasets, or of things that have a `dataset`, those where the researcher is a member."""
    if user.is_superuser:
        return rows
    own = Member.objects.filter(user=user).values("dataset")
    return rows.filter(**{"pk__in" if rows.model is Dataset else "dataset__in": own})


def owned_datasets(user: Researcher) -> QuerySet[Dataset]:
    if user.is_superuser:
        return Dataset.objects.all()
    return Dataset.objects.filter(members__user=user, members__role=Role.OWNER)


def may_start_datasets(user: Researcher) -> bool:
    """Its maker owns a dataset, so anyone else could make one to spend with the server's keys."""
    return user.is_superuser or owned_datasets(user).exists()


def own_name(user: Researcher, model: type[Model], name: str) -> str:
    """The name under which a researcher's thing is stored.

    Where names are unique on an instance, a refusal would tell of someone else's. Each member
    therefore has names of their own, such as `NAME/pilot`, whether or not `pilot` is taken.
    """
    if not model._meta.get_field("name").unique:  # type: ignore[union-attr]
        return name
    name = checked_name(name, str(model._meta.verbose_name))
    prefix = f"{user.username}/"
    known = visible(user, model._default_manager.filter(name=name))
    as_given = user.is_superuser or name.startswith(prefix) or known.exists()
    return name if as_given else prefix + name
