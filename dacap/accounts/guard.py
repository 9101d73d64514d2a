"""Holding every request to its route's rule, before the view runs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import ResolverMatch
from django.utils.deprecation import MiddlewareMixin
from rest_framework.filters import BaseFilterBackend
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from dacap.accounts.access import role_in, visible
from dacap.accounts.checks import Call, find
from dacap.accounts.rules import GUARDS_ITSELF, PUBLIC, RULES, Rule

# Where a request keeps its `Call`, so that its page can leave out what would be refused.
CALL = "dacap.call"


def rule_of(route: ResolverMatch) -> Rule | None:
    """None for a route that needs no account."""
    if route.view_name in PUBLIC or route.namespace == GUARDS_ITSELF:
        return None
    if route.view_name not in RULES:
        raise PermissionDenied(f"The route {route.view_name} has no rule in dacap.accounts.rules.")
    return RULES[route.view_name]


def admits(request: Any, sent: Callable[[], Mapping[str, Any]]) -> bool:
    """False asks for signing in. Any other refusal is an exception."""
    route, user = request.resolver_match, request.user
    if not (rule := rule_of(route)):
        return True
    if not user.is_authenticated:
        return False
    if not user.is_superuser:
        found = find(user, rule.about, next(iter(route.kwargs.values()))) if rule.about else ()
        request.META[CALL] = call = Call(user, request.method, sent, *found)
        rule.read(call)
        if request.method not in SAFE_METHODS:
            rule.write(call)
    return True


class Allowed(BasePermission):
    """For the API, whose tokens and bodies only the REST framework reads."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return admits(request, lambda: request.data if isinstance(request.data, Mapping) else {})


class GuardMiddleware(MiddlewareMixin):
    """For every view that does not ask `Allowed` itself."""

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> None:
        usual = getattr(getattr(view, "cls", None), "permission_classes", ())
        own = getattr(view, "initkwargs", {}).get("permission_classes", usual)
        if Allowed not in own and not admits(request, lambda: request.POST):
            raise PermissionDenied("Sign in first.")


class Visible(BaseFilterBackend):
    """For the API's lists of all datasets' things. Any other address names one dataset."""

    def filter_queryset(self, request: Request, rows: QuerySet[Any], view: Any) -> QuerySet[Any]:
        return rows if view.kwargs else visible(request.user, rows)


def why_refused(
    request: HttpRequest, route: str = "", sent: Mapping[str, Any] | None = None, thing: Any = None
) -> str:
    """Why opening or posting to this route, or another of its dataset's, would fail. Else empty.

    With `thing`, the route is about that, in whichever dataset it is.
    """
    if (call := request.META.get(CALL)) and request.resolver_match:
        rule = RULES[route or request.resolver_match.view_name]
        if thing:
            call = replace(call, thing=thing, role=role_in(call.user, thing.dataset_id))
        try:
            (rule.write if sent else rule.read)(replace(call, sent=lambda: sent or {}))
        except PermissionDenied as refusal:
            return str(refusal)
    return ""
