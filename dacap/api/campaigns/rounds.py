"""A campaign's rounds, and the systems that join it late."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.campaigns.bills import agreed_to
from assessment.campaigns.joining import add_systems, remove_late_systems
from assessment.results.history import History, campaign_history, result_after
from dacap.api.base import BillSerializer, Reading, asked, checked, flag, text, texts, whole


class HistorySerializer(DataclassSerializer[History]):
    class Meta:
        dataclass = History


class RoundSerializer(Serializer[Any]):
    round = whole(required=True, most=1000)


class JoiningSerializer(Serializer[Any]):
    systems = texts()
    videos = whole(help_text="Default: three quarters of those that were rated.")
    missing = fields.ChoiceField(["empty"], required=False, help_text="Rate empty captions.")
    review = flag(default=False, help_text="Add nothing without `confirm`: a 409 gives the bill.")
    confirm = text(default="")


class RoundViews(Reading):
    @extend_schema(responses=HistorySerializer)
    @action(detail=True)
    def rounds(self, request: Request, pk: int) -> Response:
        """What each round rated, cost and settled. A campaign of one round lists none."""
        history = campaign_history(self.get_object()) or History("", [], 0, None, None, None)
        return Response(HistorySerializer(history).data)

    @extend_schema(parameters=[RoundSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=True, url_path="earlier-result")
    def earlier_result(self, request: Request, pk: int) -> Response:
        """The result as it stood when a round ended."""
        return Response(result_after(self.get_object(), asked(RoundSerializer, request)["round"]))

    @extend_schema(
        request=JoiningSerializer, responses={200: HistorySerializer, 409: BillSerializer}
    )
    @action(["post"], detail=True)
    def add(self, request: Request, pk: int) -> Response:
        """Place more systems of the dataset in the campaign's table."""
        given = checked(JoiningSerializer, request.data)
        confirm = agreed_to(given.pop("confirm"), always_ask=given.pop("review"))
        add_systems(self.get_object(), confirm=confirm, **given)
        return self.rounds(request, pk)

    @extend_schema(request=None, responses=HistorySerializer)
    @action(["post"], detail=True)
    def unadd(self, request: Request, pk: int) -> Response:
        """Take the last added systems back, while nobody has begun to rate them."""
        remove_late_systems(self.get_object())
        return self.rounds(request, pk)
