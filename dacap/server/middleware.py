"""What stands between the network and every view. settings.MIDDLEWARE gives the order."""

from collections.abc import Callable, Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.http.response import HttpResponseBase
from django.urls import Resolver404, resolve
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from captioning import limits
from dacap.server.rate_limits import REQUESTS, client_address, is_this_machine
from dacap.server.refusals import refusal
from dacap.tasks.models import Team
from dacap.tasks.runs import RUN_BYTES

Handler = Callable[[HttpRequest], HttpResponseBase]

PROTOCOL = "HTTP_X_FORWARDED_PROTO"
# Marks a request whose large body is still unread. Status 100 tells the server to take it in.
ONLY_ASKING = "dacap.only_asking"
# Videos may be at any outside address. A style attribute can size a bar, but run nothing.
PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob: https: http:; "
    "style-src-attr 'unsafe-inline'; object-src 'none'; base-uri 'none'"
)
# Crowd platforms frame assessors' pages, and take their last form.
RESEARCHER_POLICY = f"{PAGE_POLICY}; form-action 'self'; frame-ancestors 'none'"
FIGURE_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def gate(handle: Handler) -> Handler:
    """Refuse a flood or an unknown host before any other work."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not is_this_machine(request) and not REQUESTS.allows(client_address(request)):
            message = f"More than {REQUESTS.most:,} requests came from your address in a minute."
            return refusal(request, 429, message, retry_after=REQUESTS.seconds_left())
        try:
            request.get_host()
        except DisallowedHost:
            message = "This is not dacap's address. If it should be, set DACAP_PUBLIC_URL to it."
            return refusal(request, 400, message)
        if settings.SECURE_SSL_REDIRECT:
            # Some tunnels end TLS and do not say so. To redirect their visitors would never end.
            request.META.setdefault(PROTOCOL, "https")
        return handle(request)

    return middleware


def plain_loopback(handle: Handler) -> Handler:
    """Keep http://127.0.0.1 working beside an https public address."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not settings.SECURE_SSL_REDIRECT or not _is_direct(request):
            return handle(request)
        del request.META[PROTOCOL]
        response = handle(request)
        for cookie in response.cookies.values():
            cookie["secure"] = ""
        return response

    return middleware


def _is_direct(request: HttpRequest) -> bool:
    host, _ = split_domain_port(request.get_host())
    return host in settings.LOOPBACK_HOSTS and "HTTP_X_FORWARDED_FOR" not in request.META


def content_policy(handle: Handler) -> Handler:
    """Give pages and figures a content security policy, unless the view gave its own."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = handle(request)
        kind = response.get("Content-Type", "")
        if kind.startswith("text/html"):
            framed = getattr(response, "xframe_options_exempt", False)
            policy = PAGE_POLICY if framed else RESEARCHER_POLICY
            if ancestors := getattr(response, "frame_ancestors", ()):
                policy += f"; frame-ancestors {' '.join(ancestors)}"
            response.setdefault("Content-Security-Policy", policy)
        elif kind.startswith("image/svg"):
            response.setdefault("Content-Security-Policy", FIGURE_POLICY)
        return response

    return middleware


def size_limit(handle: Handler) -> Handler:
    """Refuse a large request unread. The CSRF check would spool a stranger's upload to disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        size = stated_size(request.META)
        if size > limits.UPLOAD_BYTES:
            most = limits.UPLOAD_BYTES // limits.GIGABYTE
            return refusal(request, 413, f"An upload holds {most} GB at most. Split it up.")
        if size > limits.STRANGER_BYTES and not _is_researcher(request):
            most, rule = limits.STRANGER_BYTES, "Only a signed-in researcher can send"
            if _is_team(request):
                most, rule = RUN_BYTES, "A run cannot be"
            if size > most:
                return refusal(request, 413, f"{rule} over {most // limits.MEGABYTE} MB.")
        return HttpResponse(status=100) if ONLY_ASKING in request.META else handle(request)

    return middleware


def stated_size(environ: Mapping[str, Any]) -> int:
    stated = environ.get("CONTENT_LENGTH", "")
    return int(stated) if stated.isdecimal() else 0


def _is_team(request: HttpRequest) -> bool:
    try:
        route = resolve(request.path_info)
    except Resolver404:
        return False
    takes_runs = route.view_name in ("team-link", "api-team-runs")
    return takes_runs and Team.objects.filter(token=route.kwargs["token"]).exists()


def _is_researcher(request: HttpRequest) -> bool:
    try:
        return request.user.is_authenticated or bool(
            TokenAuthentication().authenticate(Request(request))
        )
    except AuthenticationFailed:
        return False
