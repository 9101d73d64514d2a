"""The rating page's API. A secret in the address is the only credential: no cookie, no login."""

from typing import Any

from django.utils.cache import add_never_cache_headers
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assessment.collection.answers import Answer, read_marks
from assessment.collection.saving import MOST_CHANGES, OutOfTurn, UnknownItem, submit_rating
from assessment.site import schema
from assessment.site.people import find_person
from assessment.site.stages import OutdatedConsent, Person, answer_consent, state_of, take_hit
from captioning.errors import UserError

_STATUSES: dict[type[Exception], int] = {
    UnknownItem: status.HTTP_404_NOT_FOUND,
    OutOfTurn: status.HTTP_409_CONFLICT,
    OutdatedConsent: status.HTTP_409_CONFLICT,
}


class PublicView(APIView):
    authentication_classes = ()
    permission_classes = ()
    throttle_classes = ()
    parser_classes = (JSONParser,)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, RecursionError):
            exc = UserError("The JSON is nested too deeply.")
        if isinstance(exc, UserError):
            problem = {"detail": str(exc)}
            # So that the page can name the cause in the campaign's own language.
            if isinstance(exc, OutOfTurn):
                problem["reason"] = exc.reason
            elif isinstance(exc, UnknownItem):
                problem["reason"] = "unknown"
            return Response(problem, _STATUSES.get(type(exc), status.HTTP_400_BAD_REQUEST))
        return super().handle_exception(exc)


def _person(request: Request, token: str) -> Person:
    if person := find_person(token, request.query_params):
        return person
    raise NotFound("There is no such assessor.")


class StateView(PublicView):
    @schema.person_operation("rating_state")
    def get(self, request: Request, token: str) -> Response:
        """What this assessor's page shows now. It claims no HIT."""
        response = Response(state_of(_person(request, token)))
        add_never_cache_headers(response)
        return response


class ConsentView(PublicView):
    @schema.person_operation("rating_consent", schema.ConsentSerializer)
    def post(self, request: Request, token: str) -> Response:
        """Agree to take part, which claims a HIT, or decline."""
        answer = schema.ConsentSerializer(data=request.data)
        answer.is_valid(raise_exception=True)
        return Response(answer_consent(_person(request, token), **answer.validated_data))


class ClaimView(PublicView):
    @schema.person_operation("rating_claim")
    def post(self, request: Request, token: str) -> Response:
        """Get this assessor's unfinished HIT, or a new one."""
        return Response(take_hit(_person(request, token)))


class SaveView(PublicView):
    @extend_schema(
        operation_id="rating_save",
        tags=["rating"],
        request=schema.AnswerSerializer,
        responses={200: schema.SavedSerializer, **schema.PROBLEMS},
    )
    def post(self, request: Request, token: str) -> Response:
        """Rate the next item, or change the last rating. Sending it again stores nothing more."""
        return Response(save_answer(token, request.data))


def save_answer(token: str, body: Any) -> dict[str, Any]:
    saved = submit_rating(token, *read_answer(body))
    reply: dict[str, Any] = {"finished": saved.finished}
    return reply | {"reason": "rated_elsewhere"} if saved.rated_elsewhere else reply


def read_answer(body: Any) -> tuple[int, Answer]:
    """Checked by hand, since this is the one request that a crowd sends in bulk."""
    if not isinstance(body, dict) or "score" not in body:
        raise UserError("Send an object with a position and a score.")
    position, changes = body.get("position"), body.get("changes", 0)
    seconds = body.get("seconds_played") or 0
    if type(position) is not int:
        raise UserError("The position is a whole number, from 1.")
    if type(changes) is not int or not 0 <= changes <= MOST_CHANGES:
        raise UserError(f"The count of changes is a whole number from 0 to {MOST_CHANGES:,}.")
    if type(seconds) not in (int, float):
        raise UserError("The seconds played are a number.")
    on_screen = body.get("seconds_on_screen")
    if on_screen is not None and type(on_screen) not in (int, float):
        raise UserError("The seconds on screen are a number.")
    marks = read_marks(body.get("marks"))
    return position, Answer(body["score"], seconds, changes, marks, on_screen)
