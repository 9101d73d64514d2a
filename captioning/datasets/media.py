"""Where a browser finds a video. A stored video's random name is all that guards it."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.urls import re_path
from django.views.decorators.http import require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, Response, SlicedFile, StaticFile

from captioning.limits import PIECE_BYTES
from captioning.support.storage import is_local

# A stored video is never overwritten, so a browser may keep it for good.
HEADERS = [
    ("Content-Type", "video/mp4"),
    ("Accept-Ranges", "bytes"),
    ("Cache-Control", "private, max-age=31536000, immutable"),
]
SIGNED_SECONDS = 6 * 3600
# A signature dies with the role's credentials that made it, and AWS may hand those out with only
# five minutes to live.
REDIRECT_SECONDS = 4 * 60
BLOCK_BYTES = 256 * 1024


def video_url(file: str, url: str) -> str:
    """A stored file's path on this server, or else the outside address as it was given."""
    return f"/{file}" if file else url


class VideoFile(StaticFile):  # type: ignore[misc]
    def get_byte_range(self, wanted: str, size: int) -> tuple[int, int]:
        start, end = super().get_byte_range(wanted, size)
        # A player asks for "the rest", and then stops reading for as long as it is paused.
        return start, min(end, start + PIECE_BYTES - 1) if wanted.endswith("-") else end

    def get_range_response(self, wanted: str, headers: list[tuple[str, str]], file: Any) -> Any:
        # WhiteNoise refuses a range of one byte, which players send to probe or to finish a file.
        fields = dict(headers)
        size = int(fields["Content-Length"])
        start, end = self.get_byte_range(wanted, size)
        if start != end:
            return super().get_range_response(wanted, headers, file)
        fields |= {"Content-Range": f"bytes {start}-{end}/{size}", "Content-Length": "1"}
        sliced = file and SlicedFile(file, start, end)
        return Response(HTTPStatus.PARTIAL_CONTENT, fields.items(), sliced)


@login_not_required
@require_safe
def stored_video(request: HttpRequest, name: str) -> HttpResponseBase:
    if not is_local():
        signed = default_storage.url(name, expire=SIGNED_SECONDS)  # type: ignore[call-arg]
        # A remembered redirect lets the browser reuse what it preloaded.
        kept = {"Cache-Control": f"private, max-age={REDIRECT_SECONDS}"}
        return HttpResponseRedirect(signed, headers=kept)
    try:
        video = VideoFile(default_storage.path(name), list(HEADERS))
    except MissingFileError:
        raise Http404 from None
    response = WhiteNoiseMiddleware.serve(video, request)
    response.block_size = BLOCK_BYTES
    return response  # type: ignore[no-any-return]


# The pattern is the whole guard: nothing else in the storage has a name of this form.
urlpatterns = [
    re_path(r"^(?P<name>videos/[0-9]{1,19}/[0-9a-f]{32}\.mp4)\Z", stored_video, name="stored-video")
]
