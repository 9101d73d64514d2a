"""Whether the server can work, and what it says when it cannot."""

import errno
import secrets
import sys
import time

from django.contrib.auth.decorators import login_not_required
from django.contrib.sessions.models import Session
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views import defaults
from django.views.decorators.cache import never_cache

from dacap.server.refusals import is_api, refusal

# More than a rating writes, so that on a filling disk this fails first.
TRIAL_BYTES = 64 * 1024
# Anyone can call /healthz, so one successful trial write is reused for this long.
TRIAL_SECONDS = 2

_healthy_until = 0.0


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """200 while the database takes writes. A full or read-only one can still be read."""
    global _healthy_until
    if time.monotonic() >= _healthy_until:
        # The trial write is an expired session, which is harmless if a kill leaves it behind.
        Session.objects.create(
            session_key=secrets.token_hex(16),
            session_data=secrets.token_hex(TRIAL_BYTES // 2),
            expire_date=timezone.now(),
        ).delete()
        _healthy_until = time.monotonic() + TRIAL_SECONDS
    return JsonResponse({"status": "ok"})


def server_error(request: HttpRequest) -> HttpResponse:
    """A 503 for a temporary fault, such as a full disk: the rating page then tries again."""
    global _healthy_until
    _healthy_until = 0.0
    error = sys.exception()
    if _is_full_disk(error):
        message = "The server's disk is full, so this was not stored. Try again once it has room."
    elif isinstance(error, OperationalError | InterfaceError):
        message = "The server cannot use its database just now. Try again shortly."
    elif is_api(request):
        return refusal(request, 500, "Something went wrong on the server. Its log has the cause.")
    else:
        return defaults.server_error(request)
    return refusal(request, 503, message, retry_after=5)


def _is_full_disk(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error and error.__cause__
    postgres_disk_full = "53100"
    return (
        getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL"
        or getattr(cause, "sqlstate", "") == postgres_disk_full
    )
