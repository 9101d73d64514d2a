"""Datasets, and the jobs that fill them."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from captioning.datasets.browsing import Contents, contents_of, standings
from captioning.datasets.deleting import References, Videos, delete, what_goes_with
from captioning.datasets.queries import redo_notes, split_dataset
from captioning.errors import UserError
from captioning.models import Dataset
from dacap.accounts.members import start_dataset
from dacap.api import jobs
from dacap.api.base import DeletionSerializer, asked, checked, flag, text, texts, whole
from dacap.api.datasets.parts import Renaming
from dacap.api.datasets.uploads import (  # noqa: F401 (the serializers were released from here)
    ConfirmSerializer,
    UploadedSerializer,
    Uploading,
    UploadSerializer,
)


class DatasetSerializer(ModelSerializer[Dataset]):
    class Meta:
        model = Dataset
        fields = ("id", "name", "simulated", "created_at")


class NewDatasetSerializer(Serializer[Any]):
    name = text(required=True)


class ContentsSerializer(DataclassSerializer[Contents]):
    class Meta:
        dataclass = Contents


class SplitSerializer(Serializer[Any]):
    seed = whole(0)
    validate_share = fields.FloatField(min_value=0, max_value=1, default=0.1)
    test_share = fields.FloatField(min_value=0, max_value=1, default=0.2)


class ResplitSerializer(SplitSerializer):
    preview = flag(help_text="Change nothing, and only say what would move.")


class RemovalSerializer(Serializer[Any]):
    what = fields.ChoiceField(["videos", "references"])
    videos = texts(
        required=False, allow_empty=False, help_text="Ids. For references, all if left out."
    )
    preview = flag(help_text="Remove nothing, and only say what would go.")


class NotesSerializer(Serializer[Any]):
    notes = texts()


class SplitChoiceSerializer(Serializer[Any]):
    split = jobs.split_field()


class DatasetViews(Uploading, Renaming):
    queryset = Dataset.objects.all()
    serializer_class = DatasetSerializer

    start_extract = jobs.job_action("extract", jobs.ExtractSerializer, "Compute video features.")
    start_prune = jobs.job_action("prune", jobs.PruneSerializer, "Make a pruned training set.")
    start_train = jobs.job_action("train", jobs.TrainSerializer, "Train a captioner.")
    start_caption = jobs.job_action("caption", jobs.CaptionSerializer, "Caption a split.")
    start_prompt = jobs.job_action(
        "prompt", jobs.PromptSerializer, "Caption with a pretrained model."
    )
    start_metrics = jobs.job_action("metrics", jobs.ScoreSerializer, "Compute automatic metrics.")

    @extend_schema(request=NewDatasetSerializer)
    def create(self, request: Request) -> Response:
        """The dataset of this name, made if it is new."""
        dataset = start_dataset(request.user, checked(NewDatasetSerializer, request.data)["name"])
        return Response(DatasetSerializer(dataset).data, 201)

    @extend_schema(responses=ContentsSerializer)
    @action(detail=True)
    def contents(self, request: Request, pk: int) -> Response:
        return Response(asdict(contents_of(self.get_object())))

    @extend_schema(request=SplitSerializer, responses=ContentsSerializer)
    @action(["post"], detail=True)
    def split(self, request: Request, pk: int) -> Response:
        """Give a split to each video that has references and none yet."""
        dataset, given = self.get_object(), checked(SplitSerializer, request.data)
        split_dataset(dataset, *_drawing(given))
        return Response(asdict(contents_of(dataset)))

    @extend_schema(request=ResplitSerializer, responses=NotesSerializer)
    @action(["post"], detail=True, url_path="split/redo")
    def resplit(self, request: Request, pk: int) -> Response:
        """Place every video that has references again, and say which moved."""
        dataset, given = self.get_object(), checked(ResplitSerializer, request.data)
        notes = redo_notes(dataset, *_drawing(given))
        if not given.get("preview"):
            split_dataset(dataset, *_drawing(given), redo=True)
        return Response({"notes": notes})

    @extend_schema(request=RemovalSerializer, responses=DeletionSerializer)
    @action(["post"], detail=True)
    def removals(self, request: Request, pk: int) -> Response:
        """Delete videos with all that is stored of them, or only their references."""
        dataset, given = self.get_object(), checked(RemovalSerializer, request.data)
        if given["what"] == "videos" and "videos" not in given:
            raise UserError("Give the ids of the videos to remove.")
        ids = given.get("videos")
        chosen = Videos(dataset, ids) if given["what"] == "videos" else References(dataset, ids)
        goes = what_goes_with(chosen)
        if not given.get("preview"):
            delete(chosen)
        return Response({"goes": goes})

    @extend_schema(parameters=[SplitChoiceSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def metrics(self, request: Request, pk: int) -> Response:
        """Each system's automatic metrics, with bootstrap intervals and paired tests."""
        split = asked(SplitChoiceSerializer, request).get("split")
        return Response(asdict(standings(self.get_object(), split)))


def _drawing(given: dict[str, Any]) -> tuple[int, float, float]:
    return given.get("seed", 0), given["validate_share"], given["test_share"]
