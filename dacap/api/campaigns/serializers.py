"""What goes into and comes out of the campaigns' views."""

from typing import Any

from rest_framework import fields, relations
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.campaigns.administration import SETTINGS
from assessment.campaigns.estimate import Estimate
from assessment.campaigns.progress import CampaignProgress
from assessment.crowds.links import open_link
from assessment.method.design import Method
from assessment.method.planning.sample_size import Plan
from assessment.models import Campaign
from captioning.models import Dataset
from dacap.api.base import flag, text, texts, whole
from dacap.api.jobs import split_field


def method_field() -> fields.ChoiceField:
    return fields.ChoiceField([method.value for method in Method], required=False)


def amount(most: float = 1e9, required: bool = False, **options: Any) -> fields.FloatField:
    return fields.FloatField(min_value=0, max_value=most, required=required, **options)


class CampaignSerializer(ModelSerializer[Campaign]):
    link = fields.SerializerMethodField(help_text="The open link for assessors.")

    class Meta:
        model = Campaign
        exclude = ("token", "revision")

    def get_link(self, campaign: Campaign) -> str:
        return open_link(campaign, self.context["request"].build_absolute_uri("/"))


class SettingsSerializer(ModelSerializer[Campaign]):
    name = text()

    class Meta:
        model = Campaign
        fields = ("name", *SETTINGS)


class SizeSerializer(Serializer[Any]):
    dataset = relations.PrimaryKeyRelatedField(queryset=Dataset.objects.all(), pk_field=whole())
    systems = texts(required=False)
    method = method_field()
    seed = whole(0)
    split = split_field()
    videos = whole()
    ratings = whole(most=1000, help_text="Kept assessors for each HIT.")
    hit_size = whole(most=10_000)
    controls = whole(most=1000)
    # Without the default, a form that leaves it out would turn it off.
    uniform_text = flag(default=True)
    min_watch = amount(86_400, help_text="Seconds. Without it, the whole video must be played.")
    reward = fields.DecimalField(8, 2, required=False, min_value=0, max_value=10_000)
    anchor = text()
    hits_per_assessor = whole(most=100_000)
    panel_only = flag(help_text="Test what these assessors prefer, and not what people would.")


class NewCampaignSerializer(SizeSerializer):
    name = text(required=True)
    sound = flag()
    texts = fields.DictField(child=fields.CharField(), required=False)


class ExtensionSerializer(Serializer[Any]):
    videos = whole(required=True)
    review = flag(default=False, help_text="Add nothing without `confirm`: a 409 gives the bill.")
    confirm = text(default="", help_text="HITs that would be mostly controls always need it.")


class StudySerializer(Serializer[Any]):
    systems = whole(required=True)
    video_seconds = amount(required=True)
    caption_words = amount(required=True)
    hourly_pay = amount(required=True)
    gap = amount(help_text="In z. Give one of gap, budget and videos.")
    budget = amount()
    videos = whole()
    method = method_field()
    ratings = whole()
    hits_each = whole()
    assessors = whole(help_text="So many people share all the HITs.")
    panel_only = flag()
    fee = amount()
    dropped = amount(1)


class EstimateSerializer(DataclassSerializer[Estimate]):
    notes = texts()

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
