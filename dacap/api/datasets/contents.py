"""What a dataset holds: videos, systems, features and training sets; and the captioners."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import fields
from rest_framework.serializers import ModelSerializer, Serializer

from captioning.datasets.browsing import search_videos
from captioning.datasets.media import video_url
from captioning.models import Captioner, Dataset, FeatureSet, System, TrainingSet, Video
from dacap.api.base import Reading, asked, text
from dacap.api.datasets.parts import Renaming
from dacap.api.jobs import split_field


class VideoSerializer(ModelSerializer[Video]):
    url = fields.SerializerMethodField()
    references = fields.SerializerMethodField()
    captions = fields.SerializerMethodField()

    class Meta:
        model = Video
        fields = ("id", "name", "split", "seconds", "url", "references", "captions")

    def get_url(self, video: Video) -> str:
        return video_url(video.file, video.url)

    def get_references(self, video: Video) -> list[str]:
        return [reference.text for reference in video.references.all()]

    def get_captions(self, video: Video) -> dict[str, str]:
        return {caption.system.name: caption.text for caption in video.captions.all()}


class SearchSerializer(Serializer[Any]):
    search = text(allow_blank=True, help_text="Text in an id, a reference or a caption.")
    split = split_field()


@extend_schema_view(list=extend_schema(parameters=[SearchSerializer]))
class VideoViews(Reading):
    queryset = Video.objects.none()
    serializer_class = VideoSerializer

    def get_queryset(self) -> QuerySet[Video]:
        dataset = get_object_or_404(Dataset, pk=self.kwargs["dataset_id"])
        given = asked(SearchSerializer, self.request)
        videos = search_videos(dataset, given.get("search", ""), given.get("split"))
        return videos.prefetch_related("references", "captions__system")


class OfDataset(Renaming):
    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(dataset=get_object_or_404(Dataset, pk=self.kwargs["dataset_id"]))


class SystemSerializer(ModelSerializer[System]):
    class Meta:
        model = System
        fields = ("id", "name", "origin", "settings", "updated_at")


class SystemViews(OfDataset):
    queryset = System.objects.all()
    serializer_class = SystemSerializer


class FeatureSetSerializer(ModelSerializer[FeatureSet]):
    class Meta:
        model = FeatureSet
        fields = ("id", "name", "stored_settings", "updated_at")


class FeatureSetViews(OfDataset):
    queryset = FeatureSet.objects.all()
    serializer_class = FeatureSetSerializer


class TrainingSetSerializer(ModelSerializer[TrainingSet]):
    class Meta:
        model = TrainingSet
        exclude = ("dataset", "left_out", "references_digest")


class TrainingSetViews(OfDataset):
    queryset = TrainingSet.objects.all()
    serializer_class = TrainingSetSerializer


class CaptionerSerializer(ModelSerializer[Captioner]):
    finished = fields.BooleanField(read_only=True)

    class Meta:
        model = Captioner
        exclude = ("checkpoint", "folder", "training_record")


class CaptionerViews(Renaming):
    queryset = Captioner.objects.all()
    serializer_class = CaptionerSerializer
