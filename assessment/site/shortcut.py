"""A middleware that saves a valid rating before Django's routing.

Routing, sessions and the REST framework would double the cost of the one request that a crowd
sends in bulk. Anything amiss goes on to `api.SaveView`, which explains it.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from django.http import HttpRequest, JsonResponse
from django.http.response import HttpResponseBase

from assessment.site.api import save_answer

Handler = Callable[[HttpRequest], HttpResponseBase]

PATH = re.compile("/api/rating/hits/([0-9a-f]{32})/ratings/")
MOST_BYTES = 1000


def save_ratings(handle: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        posted = request.method == "POST" and request.content_type == "application/json"
        if posted and (match := PATH.fullmatch(request.path)):
            # UserError is a ValueError too.
            with suppress(ValueError):
                if int(request.META.get("CONTENT_LENGTH", "")) <= MOST_BYTES:
                    return JsonResponse(save_answer(match[1], json.loads(request.body)))
        return handle(request)

    return middleware
