"""Starting, watching, cancelling and resuming background jobs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer

from assessment.method.questions import choose_questions
from assessment.method.ranking.metric_correlation import judge_questions
from captioning.captioners.options import OPTIONS
from captioning.errors import without_flags
from captioning.jobs import cancel_job, resume_job, start_job
from captioning.jobs.work import requests_of
from captioning.metrics.learned import options as learned
from captioning.metrics.scores import COLUMNS
from captioning.models import Captioner, Job, Split, TrainingSet
from captioning.networks.settings import MAX_BEAM
from captioning.prompted import settings as prompted
from dacap.accounts.access import own_name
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
        # A campaign's token is its link for assessors, which only owners get.
        arguments = {name: value for name, value in instance.arguments.items() if name != "token"}
        shown = {"message": without_flags(instance.message), "arguments": arguments}
        return super().to_representation(instance) | shown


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


class AskingSerializer(OptionsSerializer):
    """For a job that may ask an endpoint. It takes the declared options as one argument."""

    requests = whole(0, help_text="How many requests to an endpoint you agree to. Default: 0.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        options = {name: given.pop(name) for name in self.options if name in given}
        if "questions" in given:
            options["questions"] = judge_questions(choose_questions(given.pop("questions"))[0])
        return given | ({"options": options} if options else {})


class PromptSerializer(AskingSerializer):
    options = prompted.OPTIONS
    split = split_field()
    name = text(required=True, help_text="Of the system.")
    replace = flag()


class ScoringSerializer(AskingSerializer):
    options = learned.OPTIONS
    metrics = metrics_field()


class ScoreSerializer(ScoringSerializer):
    split = split_field()
    questions = fields.JSONField(required=False, help_text="The judge's, as a campaign takes them.")


class DueSerializer(Serializer[Any]):
    detail = fields.CharField(source="statement")
    requests = fields.IntegerField(help_text="Send it back to agree to this number.")


def job_action(kind: str, shape: type[Serializer[Any]], description: str) -> Any:
    """An action of a dataset's views that starts this kind of job."""
    asks = issubclass(shape, AskingSerializer)

    def start(self: Reading, request: Request, pk: int) -> Response:
        dataset, given = self.get_object(), checked(shape, request.data)
        if kind == "train":
            given["name"] = own_name(request.user, Captioner, given["name"])
        if asks and (due := requests_of(kind, dataset, **given)).requests > given.get(
            "requests", 0
        ):
            return Response(DueSerializer(due).data, 409)
        return Response(JobSerializer(start_job(kind, dataset, **given)).data, 202)

    start.__name__ = f"start_{kind}"
    described = extend_schema(
        description=description,
        request=shape,
        responses={202: JobSerializer, **({409: DueSerializer} if asks else {})},
    )
    return described(action(["post"], detail=True, url_path=f"jobs/{kind}")(start))
