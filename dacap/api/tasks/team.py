"""A team's own calls. They take the secret of its link in place of a token."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework.views import APIView

from captioning.errors import UserError
from dacap.api.base import checked, flag, text, texts
from dacap.tasks import runs
from dacap.tasks.models import Run, Team
from dacap.tasks.releasing import reports_for


class ReceiptSerializer(ModelSerializer[Run]):
    notes = texts()

    class Meta:
        model = Run
        fields = ("number", "file", "sha256", "received_at", "videos", "primary", "notes")


class OwnTeamSerializer(ModelSerializer[Team]):
    deadline = fields.DateTimeField(read_only=True)
    most_runs = fields.IntegerField(source="task.most_runs", read_only=True)
    runs = ReceiptSerializer(many=True, read_only=True)

    class Meta:
        model = Team
        fields: tuple[str, ...] = ("name", "deadline", "most_runs", "runs")


class SubmittedRunSerializer(Serializer[Any]):
    file = fields.FileField(allow_empty_file=True)
    primary = flag(help_text="A team's first run is primary in any case.")
    id_field = text(help_text="The dotted path to each video's id.")
    text_field = text(help_text="The dotted path to each caption.")


class TeamCall(APIView):
    authentication_classes = ()
    permission_classes = ()

    @property
    def team(self) -> Team:
        return get_object_or_404(Team, token=self.kwargs["token"])


class Status(TeamCall):
    @extend_schema(responses=OwnTeamSerializer)
    def get(self, request: Request, token: str) -> Response:
        """The team's deadline and receipts."""
        return Response(OwnTeamSerializer(self.team).data)


class Runs(TeamCall):
    parser_classes = (MultiPartParser,)

    @extend_schema(request=SubmittedRunSerializer, responses={201: ReceiptSerializer})
    def post(self, request: Request, token: str) -> Response:
        """Send a run. A 400 says what is missing or malformed, and stores nothing."""
        if len(request.FILES.getlist("file")) > 1:
            raise UserError("Send one file in each request. Nothing was stored.")
        run = runs.submit_run(self.team, **checked(SubmittedRunSerializer, request.data))
        return Response(ReceiptSerializer(run).data, 201)


class OneRun(TeamCall):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token: str, number: int) -> Response:
        runs.remove_run(self.team, number)
        return Response(status=204)


class Primary(TeamCall):
    @extend_schema(request=None, responses=ReceiptSerializer)
    def post(self, request: Request, token: str, number: int) -> Response:
        """Make this the run that people rate."""
        return Response(ReceiptSerializer(runs.mark_primary(self.team, number)).data)


class Report(TeamCall):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, token: str) -> Response:
        """The team's latest report, once the organiser has released one."""
        team = self.team
        for board in reports_for(team).values():
            return Response(board.report(team.system))
        raise Http404("No report has been released to this team.")


urlpatterns = [
    path("", Status.as_view(), name="api-team"),
    path("runs/", Runs.as_view(), name="api-team-runs"),
    path("runs/<int:number>/", OneRun.as_view(), name="api-team-run"),
    path("runs/<int:number>/primary/", Primary.as_view(), name="api-team-primary"),
    path("report/", Report.as_view(), name="api-team-report"),
]
