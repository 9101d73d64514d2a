"""What goes into and comes out of the campaigns' views."""

from functools import cached_property
from typing import Any

from rest_framework import fields, relations
from rest_framework.exceptions import ValidationError
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.campaigns.administration import CHANGEABLE
from assessment.campaigns.estimate import Estimate
from assessment.campaigns.options import OPTIONS
from assessment.campaigns.progress import CampaignProgress
from assessment.crowds.links import open_link
from assessment.method.design import MOST_PER_SCREEN, Method
from assessment.method.planning.sample_size import Plan
from assessment.method.signature import Role
from assessment.models import Campaign
from captioning.models import Dataset
from dacap.accounts.access import owned_datasets
from dacap.api.base import OptionsSerializer, flag, option_field, text, texts, whole


def method_field() -> fields.ChoiceField:
    return fields.ChoiceField([method.value for method in Method], required=False)


def amount(most: float = 1e9, required: bool = False, **options: Any) -> fields.FloatField:
    return fields.FloatField(min_value=0, max_value=most, required=required, **options)


class CampaignSerializer(ModelSerializer[Campaign]):
    link = fields.SerializerMethodField(help_text="The open link for assessors, to an owner.")

    class Meta:
        model = Campaign
        exclude = ("token", "revision")

    def get_link(self, campaign: Campaign) -> str | None:
        request = self.context["request"]
        owned = campaign.dataset_id in self._owned
        return open_link(campaign, request.build_absolute_uri("/")) if owned else None

    @cached_property
    def _owned(self) -> set[int]:
        owned = owned_datasets(self.context["request"].user)
        return set(owned.values_list("pk", flat=True))


class SettingsSerializer(OptionsSerializer):
    options = CHANGEABLE
    name = text()


class SizeSerializer(OptionsSerializer):
    options = OPTIONS
    dataset = relations.PrimaryKeyRelatedField(queryset=Dataset.objects.all(), pk_field=whole())


class NewCampaignSerializer(SizeSerializer):
    background = flag(default=False, help_text="Answer at once, with a job that builds it.")
    name = text(required=True)


class ExtensionSerializer(Serializer[Any]):
    videos = whole(required=True)
    hit_size = whole(
        most=10_000, help_text="Captions, rounded down to whole screens. Default: as the last HITs."
    )
    review = flag(default=False, help_text="Add nothing without `confirm`: a 409 gives the bill.")
    confirm = text(default="", help_text="HITs that would be mostly controls always need it.")


class StudySerializer(Serializer[Any]):
    dataset = relations.PrimaryKeyRelatedField(
        queryset=Dataset.objects.all(),
        pk_field=whole(),
        required=False,
        help_text="It gives the systems, the lengths and the videos. Without it, give those.",
    )
    pilot = relations.PrimaryKeyRelatedField(
        queryset=Campaign.objects.all(),
        pk_field=whole(),
        required=False,
        help_text="In place of a dataset: a campaign, which also gives the pace and the spread.",
    )
    per_screen = whole(most=MOST_PER_SCREEN)
    questions = option_field(OPTIONS["questions"])
    mark_errors = option_field(OPTIONS["mark_errors"])
    until = option_field(OPTIONS["until"])
    rounds = option_field(OPTIONS["rounds"])
    systems = whole()
    video_seconds = amount()
    caption_words = amount()
    hourly_pay = amount(required=True)
    gap = amount(help_text="In z. Or give the budget, the videos, or both.")
    budget = amount()
    videos = whole()
    method = method_field()
    ratings = whole()
    hits_each = whole()
    assessors = whole(help_text="So many people share all the HITs.")
    panel_only = flag()
    fee = amount()
    dropped = amount(1)
    overlap = amount(1)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if {"dataset", "pilot"} <= given.keys():
            raise ValidationError({"pilot": "Give a dataset or a pilot, not both."})
        needed = (
            ()
            if {"dataset", "pilot"} & given.keys()
            else ("systems", "video_seconds", "caption_words")
        )
        if absent := [name for name in needed if name not in given]:
            raise ValidationError(dict.fromkeys(absent, "This field is required."))
        return given


class SystemShownSerializer(Serializer[Any]):
    system = text(required=True, help_text="Its name in the dataset.")
    label = text(allow_blank=True, help_text="Its name in results. Empty: its own again.")  # type: ignore[assignment]
    role = fields.ChoiceField([role.value for role in Role], required=False)


class WordingSerializer(Serializer[Any]):
    questions = fields.JSONField(help_text="The campaign's own, with new names or wording.")


class ControlSerializer(Serializer[Any]):
    item = fields.CharField()
    hit = fields.IntegerField()
    kind = fields.CharField()
    video = fields.CharField()
    caption = fields.CharField()
    planted = texts(help_text="The false sentences in it.")
    replaceable = fields.BooleanField()


class ReplacementSerializer(Serializer[Any]):
    item = text(required=True, help_text="Such as h3i12.")


class ColumnsSerializer(Serializer[Any]):
    metrics = texts(allow_null=True, help_text="Those that the table shows. Null: all.")


class EstimateSerializer(DataclassSerializer[Estimate]):
    notes = texts()
    power_notes = texts()

    class Meta:
        dataclass = Estimate


class PlanSerializer(DataclassSerializer[Plan]):
    notes = texts()

    class Meta:
        dataclass = Plan


class ProgressSerializer(DataclassSerializer[CampaignProgress]):
    complete = fields.BooleanField()
    sentence = fields.CharField()

    class Meta:
        dataclass = CampaignProgress


class ReportedVideoSerializer(Serializer[Any]):
    video = fields.CharField()
    assessors = fields.IntegerField()
