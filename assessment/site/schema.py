"""The rating API's messages, as the published schema describes them."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import fields
from rest_framework.serializers import Serializer

from assessment.collection.offering import Refusal
from assessment.site.people import OPEN_PARAMETER, VISIT_PARAMETER
from assessment.site.stages import Stage

Handler = TypeVar("Handler", bound=Callable[..., Any])


class ConsentSerializer(Serializer[Any]):
    agreed = fields.BooleanField()
    version = fields.CharField(help_text="The version of the consent text that was shown.")


def of_shape(shape: dict[str, Any], **options: Any) -> fields.Field[Any, Any, Any, Any]:
    @extend_schema_field(shape)
    class Shaped(fields.JSONField):
        pass

    return Shaped(**options)


def one_or_list(one: dict[str, Any]) -> dict[str, Any]:
    return {"oneOf": [one, {"type": "array", "items": one, "minItems": 1}]}


def by_slot(one: dict[str, Any], **options: Any) -> fields.Field[Any, Any, Any, Any]:
    """One value or, with several captions a screen, a list with one for each."""
    return of_shape(one_or_list(one), **options)


def spans_by_slot(**options: Any) -> fields.Field[Any, Any, Any, Any]:
    span = {"type": "array", "items": {"oneOf": [{"type": "integer"}, {"type": "string"}]}}
    shape = {"type": "array", "items": {"type": "array", "items": span}}
    return of_shape(shape, required=False, **options)


SCORE = {"type": "integer", "minimum": 0, "maximum": 100}


class LastAnswerSerializer(Serializer[Any]):
    score = of_shape(
        {"oneOf": [SCORE, {"type": "array", "items": one_or_list(SCORE), "minItems": 1}]},
        allow_null=True,
        help_text="By slot, then by question. Null reports a broken video.",
    )
    seconds_played = fields.FloatField(min_value=0, default=0)
    changes = fields.IntegerField(
        min_value=0, default=0, help_text="Raise it by one to change the last rating."
    )
    seconds_on_screen = fields.FloatField(min_value=0, required=False)
    marks = spans_by_slot(
        help_text='For each slot, its marks: [start, end, "minor" or "major"], in code points.'
    )


class AnswerSerializer(LastAnswerSerializer):
    position = fields.IntegerField(min_value=1, help_text="The number of the screen.")


class SavedSerializer(Serializer[Any]):
    finished = fields.BooleanField(help_text="Whether every item of the HIT has its answer.")
    reason = fields.CharField(
        required=False, help_text="`rated_elsewhere`: the item has another score, which stands."
    )


class ShownItemSerializer(Serializer[Any]):
    video = fields.CharField()
    seconds = fields.FloatField(allow_null=True, help_text="The video's length, if it is known.")
    caption = by_slot({"type": "string"})
    reading = fields.FloatField(required=False, help_text="The seconds that a skim would take.")


class PracticeItemSerializer(ShownItemSerializer):
    fits = by_slot({"type": "boolean"})
    planted = spans_by_slot(help_text="For each slot, the [start, end] of its false sentences.")


class ShownHitSerializer(Serializer[Any]):
    save_url = fields.CharField()
    items = ShownItemSerializer(many=True)
    practice = PracticeItemSerializer(many=True)
    min_watch = fields.FloatField(allow_null=True, help_text="Null asks for the whole video.")
    answered = fields.IntegerField()
    reported = fields.ListField(
        child=fields.IntegerField(), help_text="The positions of items reported as broken."
    )
    last = LastAnswerSerializer(allow_null=True)


class ExitSerializer(Serializer[Any]):
    code = fields.CharField(allow_blank=True)
    url = fields.CharField(allow_blank=True)
    form = fields.DictField(
        child=fields.CharField(), allow_null=True, help_text="Fields to POST to the address."
    )


class UnfinishedSerializer(Serializer[Any]):
    answered = fields.IntegerField()
    total = fields.IntegerField()


class PageStateSerializer(Serializer[Any]):
    stage = fields.ChoiceField([stage.value for stage in (*Stage, *Refusal)])
    codes = fields.ListField(child=fields.CharField(), help_text="All that were earned so far.")
    hit = ShownHitSerializer(required=False)
    exit = ExitSerializer(required=False)
    pseudonym = fields.CharField(required=False)
    unfinished = UnfinishedSerializer(required=False, help_text="A HIT that was cut off.")
    another = fields.BooleanField(required=False, help_text="Whether another HIT is on offer.")


class RatingProblemSerializer(Serializer[Any]):
    detail = fields.CharField()
    reason = fields.CharField(
        required=False, help_text="For a rating: `out_of_turn`, `ended`, `lapsed` or `unknown`."
    )


PROBLEMS = dict.fromkeys((400, 404, 409), RatingProblemSerializer)


def person_operation(
    name: str, request: type[Serializer[Any]] | None = None
) -> Callable[[Handler], Handler]:
    """Describe a call that takes a personal link's token and parameters, and returns the state."""
    return extend_schema(
        operation_id=name,
        tags=["rating"],
        request=request,
        responses={200: PageStateSerializer, **PROBLEMS},
        parameters=[
            OpenApiParameter(parameter, description="As in the personal link, if it has one.")
            for parameter in (OPEN_PARAMETER, VISIT_PARAMETER)
        ],
    )
