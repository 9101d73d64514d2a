"""Django's own refusals: JSON under /api/, and a page elsewhere."""

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults

from captioning import limits

REASONS: dict[type[Exception], str] = {
    TooManyFilesSent: f"An upload holds {limits.UPLOAD_FILES:,} files at most. Send them as a zip.",
    TooManyFieldsSent: "The request has too many fields.",
    RequestDataTooBig: "The request is too large. Send long text as a file.",
}


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def refusal(request: HttpRequest, status: int, message: str, retry_after: int = 0) -> HttpResponse:
    """An answer that needs no template, session or database."""
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    if is_api(request):
        return JsonResponse({"detail": message}, status=status, headers=headers)
    return HttpResponse(message, "text/plain; charset=utf-8", status=status, headers=headers)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_api(request):
        return defaults.bad_request(request, exception)
    reason = REASONS.get(type(exception), "The server could not read this request.")
    return refusal(request, 400, reason)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_api(request):
        return defaults.page_not_found(request, exception)
    return refusal(request, 404, "The API has no such address. /api/docs/ lists them.")
