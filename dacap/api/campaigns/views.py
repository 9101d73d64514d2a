"""Planning, creating, steering and watching campaigns."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from assessment.campaigns import administration
from assessment.campaigns.bills import agreed_to
from assessment.campaigns.controls import control_items, described, replace_control
from assessment.campaigns.creating import create_campaign
from assessment.campaigns.estimate import estimate_campaign, plan_for_dataset
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.presentation import choose_columns, present_system, reword_questions
from assessment.campaigns.progress import campaign_progress, reported_videos
from assessment.method.planning.sample_size import Plan, plan
from assessment.models import Campaign
from assessment.results.metric_jobs import start_creating
from assessment.results.pilot import plan_from_pilot
from dacap.accounts.access import own_name
from dacap.api.base import BillSerializer, DeletionSerializer, checked
from dacap.api.campaigns import serializers as shapes
from dacap.api.campaigns.platforms import PlatformViews
from dacap.api.campaigns.recruiting import RecruitingViews
from dacap.api.campaigns.results import ResultViews
from dacap.api.campaigns.rounds import RoundViews
from dacap.api.jobs import JobSerializer


def created_campaign(request: Request, given: dict[str, Any]) -> Response:
    given["name"] = own_name(request.user, Campaign, given["name"])
    if given.pop("background"):
        return Response(JobSerializer(start_creating(**given)).data, 202)
    campaign = create_campaign(**given)
    return Response(shapes.CampaignSerializer(campaign, context={"request": request}).data, 201)


class CampaignViews(RecruitingViews, PlatformViews, ResultViews, RoundViews):
    queryset = Campaign.objects.all()
    serializer_class = shapes.CampaignSerializer

    @extend_schema(request=shapes.StudySerializer, responses=shapes.PlanSerializer)
    @action(["post"], detail=False)
    def plan(self, request: Request) -> Response:
        """Size and price a study, from a dataset or before there is one."""
        given = checked(shapes.StudySerializer, request.data)
        planners: dict[str, Callable[..., Plan]] = {
            "dataset": plan_for_dataset,
            "pilot": plan_from_pilot,
        }
        planned = next((planners[key] for key in planners if key in given), plan)(**given)
        return Response(shapes.PlanSerializer(planned).data)

    @extend_schema(request=shapes.SizeSerializer, responses=shapes.EstimateSerializer)
    @action(["post"], detail=False)
    def estimate(self, request: Request) -> Response:
        """The HITs, hours and cost of a campaign, without creating it."""
        estimate = estimate_campaign(**checked(shapes.SizeSerializer, request.data))
        return Response(shapes.EstimateSerializer(estimate).data)

    @extend_schema(
        request=shapes.NewCampaignSerializer,
        responses={201: shapes.CampaignSerializer, 202: JobSerializer},
    )
    def create(self, request: Request) -> Response:
        """Build a campaign's HITs, and open it."""
        return created_campaign(request, checked(shapes.NewCampaignSerializer, request.data))

    @extend_schema(request=shapes.SettingsSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        changes = checked(shapes.SettingsSerializer, request.data)

        @transaction.atomic
        def change(campaign: Campaign) -> None:
            name = own_name(request.user, Campaign, changes.pop("name", campaign.name))
            administration.rename_campaign(campaign, name)
            administration.change_settings(campaign, **changes)

        return self._after(change)

    @extend_schema(responses=DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, pk: int) -> Response:
        """What a DELETE would remove with it: nothing, if it would be archived."""
        campaign = self.get_object()
        goes = [] if administration.why_kept(campaign) else administration.what_goes_with(campaign)
        return Response({"goes": goes})

    @extend_schema(responses={204: None, 200: shapes.CampaignSerializer})
    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a campaign. One that has or awaits ratings is archived instead, and returned."""
        campaign = self.get_object()
        if administration.delete_campaign(campaign):
            return Response(status=204)
        return Response(self.get_serializer(campaign).data)

    @extend_schema(
        request=shapes.ExtensionSerializer,
        responses={200: shapes.CampaignSerializer, 409: BillSerializer},
    )
    @action(["post"], detail=True)
    def extend(self, request: Request, pk: int) -> Response:
        """Add HITs for so many more videos of the same seeded sample."""
        given = checked(shapes.ExtensionSerializer, request.data)
        confirm = agreed_to(given["confirm"], always_ask=given["review"])
        return self._after(
            lambda campaign: extend_campaign(
                campaign, given["videos"], confirm, given.get("hit_size")
            )
        )

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def open(self, request: Request, pk: int) -> Response:
        return self._after(administration.open_campaign)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: int) -> Response:
        return self._after(administration.pause_campaign)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def close(self, request: Request, pk: int) -> Response:
        return self._after(administration.close_campaign)

    @extend_schema(request=shapes.SystemShownSerializer)
    @action(["post"], detail=True)
    def systems(self, request: Request, pk: int) -> Response:
        """Rename a system in the results, put it out of competition, or withdraw it."""
        given = checked(shapes.SystemShownSerializer, request.data)
        return self._after(lambda campaign: present_system(campaign, **given))

    @extend_schema(request=shapes.WordingSerializer)
    @action(["post"], detail=True)
    def questions(self, request: Request, pk: int) -> Response:
        """Rename or reword the questions. What was asked before is kept on record."""
        given = checked(shapes.WordingSerializer, request.data)
        return self._after(lambda campaign: reword_questions(campaign, given["questions"]))

    @extend_schema(responses=shapes.ControlSerializer(many=True))
    @action(detail=True)
    def controls(self, request: Request, pk: int) -> Response:
        """The hidden controls, to look over before anyone is paid."""
        items = self.paginate_queryset(control_items(self.get_object())) or []
        controls = shapes.ControlSerializer([*map(described, items)], many=True)
        return self.get_paginated_response(controls.data)

    @extend_schema(request=shapes.ReplacementSerializer, responses=shapes.ControlSerializer)
    @action(["post"], detail=True, url_path="replace-control")
    def replace(self, request: Request, pk: int) -> Response:
        """Draw a control for descriptions again, in a HIT that nobody has taken."""
        given = checked(shapes.ReplacementSerializer, request.data)
        return Response(shapes.ControlSerializer(replace_control(self.get_object(), **given)).data)

    @extend_schema(request=shapes.ColumnsSerializer)
    @action(["post"], detail=True)
    def columns(self, request: Request, pk: int) -> Response:
        given = checked(shapes.ColumnsSerializer, request.data)
        return self._after(lambda campaign: choose_columns(campaign, **given))

    @extend_schema(responses=shapes.ProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, pk: int) -> Response:
        return Response(shapes.ProgressSerializer(campaign_progress(self.get_object())).data)

    @extend_schema(responses=shapes.ReportedVideoSerializer(many=True))
    @action(detail=True, url_path="reported-videos")
    def reported(self, request: Request, pk: int) -> Response:
        """Videos that assessors could not play, the most reported first."""
        return self.page_of_rows(reported_videos(self.get_object()), shapes.ReportedVideoSerializer)

    def _after(self, change: Callable[[Campaign], object]) -> Response:
        campaign = self.get_object()
        change(campaign)
        return Response(self.get_serializer(campaign).data)
