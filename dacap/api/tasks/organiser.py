"""A dataset's task and teams, the rating of their runs, and the release of a result."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import fields, mixins
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework.views import APIView

from assessment.campaigns.bills import agreed_to
from assessment.campaigns.joining import add_systems
from assessment.campaigns.options import OPTIONS
from assessment.crowds.links import public_url
from assessment.models import Campaign
from captioning.errors import UserError
from captioning.models import Dataset
from dacap.api.base import (
    BillSerializer,
    OptionsSerializer,
    Reading,
    checked,
    flag,
    text,
    texts,
    whole,
)
from dacap.api.campaigns.platforms import SpendingSerializer
from dacap.api.campaigns.serializers import CampaignSerializer
from dacap.api.campaigns.views import created_campaign
from dacap.api.jobs import JobSerializer, split_field
from dacap.api.tasks.team import OwnTeamSerializer
from dacap.tasks import organising, releasing
from dacap.tasks.models import Release, Task, Team
from dacap.tasks.runs import find_run


class MomentField(fields.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        try:
            return organising.read_moment(str(value))
        except UserError as error:
            raise ValidationError(str(error)) from None


class TermsSerializer(Serializer[Any]):
    deadline = MomentField(required=False, help_text=f"A date {organising.WHEN}.")
    most_runs = whole(most=organising.MOST_RUNS)
    split = split_field()


class TaskView(APIView):
    @extend_schema(responses=TermsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(TermsSerializer(get_object_or_404(Task, dataset=pk)).data)

    @extend_schema(request=TermsSerializer, responses=TermsSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Open the dataset for submissions, or change the terms that are given."""
        dataset, given = get_object_or_404(Dataset, pk=pk), checked(TermsSerializer, request.data)
        return Response(TermsSerializer(organising.open_task(dataset, **given)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete the teams and their runs. The primary runs stay as systems."""
        get_object_or_404(Task, dataset=pk).delete()
        return Response(status=204)


class RatingSerializer(OptionsSerializer):
    options = {name: one for name, one in OPTIONS.items() if name not in ("systems", "split")}  # noqa: RUF012
    name = text(help_text="Default: the dataset's.")
    background = flag(default=False, help_text="Answer at once, with a job that builds it.")


class RateRuns(APIView):
    @extend_schema(
        request=RatingSerializer, responses={201: CampaignSerializer, 202: JobSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Create a campaign of the teams' primary runs."""
        task, given = get_object_or_404(Task, dataset=pk), checked(RatingSerializer, request.data)
        given |= {"systems": organising.systems_to_rate(task), "split": task.split}
        return created_campaign(
            request, {"name": task.dataset.name, "dataset": task.dataset} | given
        )


class LateRunsSerializer(SpendingSerializer):
    videos = whole(help_text="Default: three quarters of those that were rated.")


class LateRuns(APIView):
    @extend_schema(
        request=LateRunsSerializer, responses={200: CampaignSerializer, 409: BillSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Add the primary runs that the task's campaign lacks, once the bill is confirmed."""
        campaign, late = organising.late_runs(get_object_or_404(Task, dataset=pk))
        given = checked(LateRunsSerializer, request.data)
        add_systems(campaign, late, agreed_to(given["confirm"]), given.get("videos"))
        return Response(CampaignSerializer(campaign, context={"request": request}).data)


class TeamSerializer(OwnTeamSerializer):
    link = fields.SerializerMethodField()

    class Meta:
        model = Team
        fields = ("id", *OwnTeamSerializer.Meta.fields, "system", "extension", "link")

    def get_link(self, team: Team) -> str:
        request: Request = self.context["request"]
        return public_url(reverse("team-link", args=[team.token]), request.build_absolute_uri("/"))


class NewTeamsSerializer(Serializer[Any]):
    names = texts()
    adopt = flag(default=False, help_text="A system of the same name becomes the team's.")


class AddedTeamsSerializer(Serializer[Any]):
    teams = TeamSerializer(many=True)


class TeamChangeSerializer(Serializer[Any]):
    name = text()
    extension = MomentField(required=False, allow_null=True, help_text="A later deadline.")
    renew_link = flag()


class TeamViews(mixins.DestroyModelMixin, Reading):
    queryset = Team.objects.none()
    serializer_class = TeamSerializer

    @property
    def task(self) -> Task:
        return organising.task_of(get_object_or_404(Dataset, pk=self.kwargs["dataset_id"]))

    def get_queryset(self) -> QuerySet[Team]:
        return organising.teams_of(self.task)

    @extend_schema(request=NewTeamsSerializer, responses={201: AddedTeamsSerializer})
    def create(self, request: Request, dataset_id: int) -> Response:
        """Give each team a link. One that is there already keeps its own."""
        teams = organising.add_teams(self.task, **checked(NewTeamsSerializer, request.data))
        return Response({"teams": self.get_serializer(teams, many=True).data}, 201)

    @extend_schema(request=TeamChangeSerializer)
    def partial_update(self, request: Request, dataset_id: int, pk: int) -> Response:
        team, given = self.get_object(), checked(TeamChangeSerializer, request.data)
        until = given.get("extension", team.extension)
        organising.change_team(team, given.get("name"), until, given.get("renew_link", False))
        return Response(self.get_serializer(team).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True, url_path="runs/<int:number>")
    def run(self, request: Request, dataset_id: int, pk: int, number: int) -> Response:
        """A run's captions, by video."""
        return Response(find_run(self.get_object(), number).captions)

    def perform_destroy(self, instance: Any) -> None:
        organising.remove_team(instance)


class ReleasingSerializer(Serializer[Any]):
    title = text()
    reports = flag(help_text="Each team's, at its link. Default: as before, or else true.")
    leaderboard = flag(help_text="For anyone. Default: as before, or else false.")
    pseudonyms = flag(help_text="Default: as before, or else false.")


class ReleaseSerializer(ModelSerializer[Release]):
    link = fields.SerializerMethodField(help_text="Of the leaderboard, if that is public.")

    class Meta:
        model = Release
        fields = ("title", "reports", "leaderboard", "pseudonyms", "released_at", "link")

    def get_link(self, release: Release) -> str | None:
        request: Request = self.context["request"]
        address = reverse("leaderboard", args=[release.token])
        return public_url(address, request.build_absolute_uri("/")) if release.leaderboard else None


class ReleaseView(APIView):
    @extend_schema(responses=ReleaseSerializer)
    def get(self, request: Request, pk: int) -> Response:
        if not (release := releasing.release_of(get_object_or_404(Campaign, pk=pk))):
            raise Http404("Nothing of this campaign is released.")
        return Response(ReleaseSerializer(release, context={"request": request}).data)

    @extend_schema(request=ReleasingSerializer, responses=ReleaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Release the result as it stands, to the teams or the public."""
        # A form sends "false" for each flag that it leaves out.
        sent = checked(ReleasingSerializer, request.data)
        given = {name: value for name, value in sent.items() if name in request.data}
        releasing.release_results(get_object_or_404(Campaign, pk=pk), **given)
        return self.get(request, pk)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        releasing.take_down(get_object_or_404(Campaign, pk=pk))
        return Response(status=204)


urlpatterns = [
    path("datasets/<int:pk>/task/", TaskView.as_view(), name="api-task"),
    path("datasets/<int:pk>/task/campaign/", RateRuns.as_view(), name="api-task-campaign"),
    path("datasets/<int:pk>/task/late/", LateRuns.as_view(), name="api-task-late"),
    path("campaigns/<int:pk>/release/", ReleaseView.as_view(), name="api-release"),
]
