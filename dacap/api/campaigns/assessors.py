"""A campaign's assessors: their verdicts, an overrule, and erasure."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import fields, mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.campaigns.administration import erase_assessor, overrule_verdict
from assessment.campaigns.progress import scores_by_kind
from assessment.collection.admission import invited_name
from assessment.method.result import Verdict
from assessment.models import Assessor, Campaign
from assessment.results.findings import campaign_result
from captioning.errors import UserError
from dacap.api.base import Reading, asked, checked, text, texts


class VerdictSerializer(DataclassSerializer[Verdict]):
    signs = texts()

    class Meta:
        dataclass = Verdict


class AssessorSerializer(ModelSerializer[Assessor]):
    name = fields.SerializerMethodField(help_text="As invited. No export holds it.")
    verdict = fields.SerializerMethodField(help_text="Null until they finish a HIT.")

    class Meta:
        model = Assessor
        exclude = ("campaign", "token", "standing")

    def get_name(self, assessor: Assessor) -> str:
        return invited_name(assessor)

    @extend_schema_field(VerdictSerializer(allow_null=True))
    def get_verdict(self, assessor: Assessor) -> Any:
        verdict = self.context["view"].verdicts.get(assessor.pseudonym)
        return verdict and VerdictSerializer(verdict).data


class OverruleSerializer(Serializer[Any]):
    kept = fields.BooleanField(allow_null=True, help_text="Null leaves it to the filter again.")
    reason = text(help_text="It shows in the result's signature.")


class QuestionSerializer(Serializer[Any]):
    question = text(help_text="By default, the first.")


class AssessorViews(mixins.DestroyModelMixin, Reading):
    queryset = Assessor.objects.none()
    serializer_class = AssessorSerializer

    @cached_property
    def campaign(self) -> Campaign:
        return get_object_or_404(Campaign, pk=self.kwargs["campaign_id"])

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {verdict.id: verdict for verdict in campaign_result(self.campaign).assessors}

    def get_queryset(self) -> QuerySet[Assessor]:
        return self.campaign.assessors.select_related("panel_id")

    def perform_destroy(self, instance: Any) -> None:
        erase_assessor(instance)

    @extend_schema(parameters=[QuestionSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def scores(self, request: Request, campaign_id: int, pk: int) -> Response:
        """Their scores, by kind of item, with higher meaning better."""
        names = [question.name for question in self.campaign.asked]
        name = asked(QuestionSerializer, request).get("question") or names[0]
        if name not in names:
            raise UserError(f"There is no question {name!r}. Choose from {', '.join(names)}.")
        return Response(scores_by_kind(self.get_object(), names.index(name)))

    @extend_schema(request=OverruleSerializer)
    @action(["post"], detail=True)
    def overrule(self, request: Request, campaign_id: int, pk: int) -> Response:
        assessor = self.get_object()
        overrule_verdict(assessor, **checked(OverruleSerializer, request.data))
        return Response(self.get_serializer(assessor).data)
