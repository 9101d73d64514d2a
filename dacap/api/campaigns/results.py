"""A campaign's results, the captions behind them, and its exports."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.results.examples import ORDERS, Example, captions_behind
from assessment.results.findings import campaign_findings
from assessment.results.marks import marked_readings, marked_texts
from assessment.results.metric_jobs import scoring_requests, start_scoring
from assessment.results.reports.exports import ALL_EXPORTS, content_type, export
from dacap.api.base import Reading, asked, checked, text, texts
from dacap.api.campaigns.serializers import method_field
from dacap.api.jobs import DueSerializer, JobSerializer, ScoringSerializer


class ReadingSerializer(Serializer[Any]):
    method = method_field()


class QuestionReadingSerializer(ReadingSerializer):
    question = text(help_text="By default, the overall score.")


class ExamplesQuerySerializer(QuestionReadingSerializer):
    system = text()
    order = fields.ChoiceField(ORDERS, required=False)
    metric = text()


class ExampleSerializer(DataclassSerializer[Example]):
    captions = texts()
    references = texts()

    class Meta:
        dataclass = Example


class MarksQuerySerializer(ReadingSerializer):
    system = text()


class MarkedTextSerializer(Serializer[Any]):
    assessor = text()
    systems = texts()
    video = text()
    video_url = text()
    text = fields.CharField(help_text="As it was shown.")
    marks = fields.ListField(
        child=fields.ListField(), help_text="Each is [start, end, severity], in code points."
    )
    scores = fields.DictField(child=fields.IntegerField(), help_text="By question.")


class ResultViews(Reading):
    @extend_schema(parameters=[ReadingSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def results(self, request: Request, pk: int) -> Response:
        """What `dacap results --json` prints, with the metrics that are stored."""
        findings = campaign_findings(self.get_object(), **asked(ReadingSerializer, request))
        return Response(findings.to_dict())

    @extend_schema(parameters=[ExamplesQuerySerializer], responses=ExampleSerializer(many=True))
    @action(detail=True)
    def captions(self, request: Request, pk: int) -> Response:
        """The best or worst captions, or those on which a metric and people disagree most."""
        examples = captions_behind(self.get_object(), **asked(ExamplesQuerySerializer, request))
        return self.page_of(examples, ExampleSerializer)

    @extend_schema(parameters=[MarksQuerySerializer], responses=MarkedTextSerializer(many=True))
    @action(detail=True)
    def marks(self, request: Request, pk: int) -> Response:
        """Systems' captions with the errors that a kept assessor marked, worst first."""
        campaign = self.get_object()
        readings = marked_readings(campaign, **asked(MarksQuerySerializer, request))
        shown = marked_texts(campaign, self.paginate_queryset(readings) or [])
        return self.get_paginated_response(MarkedTextSerializer(shown, many=True).data)

    @extend_schema(request=ScoringSerializer, responses={202: JobSerializer, 409: DueSerializer})
    @action(["post"], detail=True, url_path="jobs/metrics")
    def start_metrics(self, request: Request, pk: int) -> Response:
        """Compute the slow metrics. The judge is asked the campaign's questions."""
        campaign, given = self.get_object(), checked(ScoringSerializer, request.data)
        if (due := scoring_requests(campaign, **given)).requests > given.get("requests", 0):
            return Response(DueSerializer(due).data, 409)
        return Response(JobSerializer(start_scoring(campaign, **given)).data, 202)

    @extend_schema(
        parameters=[
            QuestionReadingSerializer,
            OpenApiParameter("name", str, "path", enum=list(ALL_EXPORTS)),
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    @action(detail=True, url_path="exports/<str:name>")
    def exports(self, request: Request, pk: int, name: str) -> HttpResponse:
        """A table, figure, report, ratings file or release bundle."""
        content = export(self.get_object(), name, **asked(QuestionReadingSerializer, request))
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(content, content_type(name), headers=headers)
