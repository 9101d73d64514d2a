"""Starting, watching, cancelling and resuming background jobs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer

from captioning.captioners.options import OPTIONS
from captioning.errors import without_flags
from captioning.jobs import cancel_job, resume_job, start_job
from captioning.metrics.scores import COLUMNS
from captioning.models import Job, Split, TrainingSet
from captioning.networks.settings import MAX_BEAM
from dacap.api.base import OptionsSerializer, Reading, checked, flag, text, whole


def split_field() -> fields.ChoiceField:
    return fields.ChoiceField([*Split.values, "all"], required=False)


def metrics_field() -> fields.ListField:
    return fields.ListField(child=fields.ChoiceField(list(COLUMNS)), required=False)


class JobSerializer(ModelSerializer[Job]):
    class Meta:
        model = Job
        exclude = ("run", "heartbeat", "crashes")

    def to_representation(self, instance: Job) -> dict[str, Any]:
        return super().to_representation(instance) | {"message": without_flags(instance.message)}


class JobViews(Reading):
    queryset = Job.objects.all()
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: int) -> Response:
        """Stop the job. What it has stored so far stays."""
        job = self.get_object()
        cancel_job(job)
        return Response(JobSerializer(job).data)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: int) -> Response:
        """Queue a cancelled job again. It carries on from what it had stored."""
        job = self.get_object()
        resume_job(job)
        return Response(JobSerializer(job).data)


class ExtractSerializer(Serializer[Any]):
    backbone = text()
    motion = text(help_text="A second backbone, whose features are joined to the first's.")
    frames = whole(most=1000)
    every = whole(help_text="Take one frame in so many, in place of a number of frames.")
    split = split_field()


class PruneSerializer(Serializer[Any]):
    strategy = fields.ChoiceField(TrainingSet.Strategy.values)
    name = text()
    seed = whole(0)


class TrainSerializer(OptionsSerializer):
    options = OPTIONS


class CaptionSerializer(Serializer[Any]):
    captioner = text(required=True)
    split = split_field()
    beam = whole(most=MAX_BEAM)
    name = text()
    replace = flag()


class ScoreSerializer(Serializer[Any]):
    split = split_field()
    metrics = metrics_field()


def job_action(kind: str, shape: type[Serializer[Any]], description: str) -> Any:
    """An action of a dataset's views that starts this kind of job."""

    def start(self: Reading, request: Request, pk: int) -> Response:
        job = start_job(kind, self.get_object(), **checked(shape, request.data))
        return Response(JobSerializer(job).data, 202)

    start.__name__ = f"start_{kind}"
    described = extend_schema(
        description=description, request=shape, responses={202: JobSerializer}
    )
    return described(action(["post"], detail=True, url_path=f"jobs/{kind}")(start))
