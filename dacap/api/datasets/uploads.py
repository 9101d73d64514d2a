"""Uploading files to a dataset: previewing, reading again with other options, and confirming."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from captioning.datasets.importing import Report
from captioning.datasets.uploading import (
    IMPORTERS,
    Preview,
    Unread,
    confirm_upload,
    preview_again,
    preview_upload,
)
from captioning.errors import without_flags
from captioning.models import Dataset, Job
from dacap.api import jobs
from dacap.api.base import checked, flag, text, texts
from dacap.api.parsing import DepthSafeJSONParser


class ReadingSerializer(Serializer[Any]):
    replace = flag(help_text="For videos and captions.")
    id_field = text(allow_blank=True, help_text="The dotted path to each video's id.")
    text_field = text(allow_blank=True, help_text="The dotted path to the text or the address.")
    doc_ids = fields.FileField(required=False, help_text="Maps lmms-eval's doc_id to videos.")
    strip_reasoning = flag(help_text="For captions: keep only the answer after <think> tags.")


class UploadSerializer(ReadingSerializer):
    what = fields.ChoiceField(list(IMPORTERS))
    files = fields.ListField(child=fields.FileField())
    paths = texts(required=False, help_text="Each file's path in its folder: m1/predictions.json.")
    preview = flag(help_text="Store nothing yet, and return a key with which to confirm.")
    append = flag(help_text="For references.")
    name = text(help_text="For captions: the system's name.")
    backbone = text(help_text="For features.")
    metric = text(help_text="For scores.")
    system = text(help_text="For scores.")


class ConfirmSerializer(Serializer[Any]):
    key = text(required=True)


class RereadSerializer(ConfirmSerializer, ReadingSerializer):
    pass


class SamplesSerializer(Serializer[Any]):
    def get_fields(self) -> dict[str, fields.Field[Any, Any, Any, Any]]:
        # A serializer has an attribute of this name already.
        samples = fields.DictField(
            child=text(), required=False, help_text="A sample of each field, by its dotted path."
        )
        return super().get_fields() | {"fields": samples}


class UploadedSerializer(SamplesSerializer):
    summary = text()
    notes = texts(required=False)
    overwrites = texts(required=False, help_text="Those of the notes that tell what it replaces.")
    examples = fields.ListField(child=texts(), required=False)
    fields_read = texts(required=False, help_text="Which fields each file was read from.")
    has_reasoning = flag(help_text="Whether strip_reasoning would change any caption.")
    key = text(help_text="Only after a preview.")
    job = jobs.JobSerializer(required=False, help_text="Only for videos, which a job converts.")


class UnreadSerializer(SamplesSerializer):
    detail = text()
    key = text(help_text="With fields, where choosing among them may help: for uploads/reread.")


OUTCOMES = {200: UploadedSerializer, 400: UnreadSerializer}


class Uploading(GenericViewSet[Any]):
    @extend_schema(request=UploadSerializer, responses=OUTCOMES)
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def uploads(self, request: Request, pk: int) -> Response:
        """Add videos, references, captions, features or another metric's scores."""
        dataset = self.get_object()
        # A form sends "false" for each flag that it leaves out.
        given = {name: x for name, x in checked(UploadSerializer, request.data).items() if x}
        only_look, what, files = (
            given.pop("preview", False),
            given.pop("what"),
            given.pop("files", []),
        )
        return _answer(dataset, lambda: preview_upload(dataset, what, files, **given), only_look)

    @extend_schema(request=RereadSerializer, responses=OUTCOMES)
    @action(
        ["post"],
        detail=True,
        url_path="uploads/reread",
        parser_classes=[DepthSafeJSONParser, MultiPartParser],
    )
    def reread(self, request: Request, pk: int) -> Response:
        """Preview an upload again. Options that are left out stay as they were."""
        dataset, sent = self.get_object(), checked(RereadSerializer, request.data)
        given = {name: value for name, value in sent.items() if name in request.data}
        return _answer(dataset, lambda: preview_again(dataset, **given), only_look=True)

    @extend_schema(request=ConfirmSerializer, responses=UploadedSerializer)
    @action(["post"], detail=True, url_path="uploads/confirm")
    def confirm(self, request: Request, pk: int) -> Response:
        """Store an upload that was previewed."""
        key = checked(ConfirmSerializer, request.data)["key"]
        return Response(_outcome(confirm_upload(self.get_object(), key)))


def _answer(dataset: Dataset, read: Callable[[], Preview], only_look: bool) -> Response:
    try:
        seen = read()
    except Unread as refusal:
        detail = re.sub(r"--(id|text)-field", r"\1_field", without_flags(str(refusal)))
        return Response({"detail": detail, "fields": refusal.fields, "key": refusal.key}, 400)
    if only_look:
        return Response(asdict(seen.report) | {"key": seen.key})
    return Response(asdict(seen.report) | _outcome(confirm_upload(dataset, seen.key)))


def _outcome(stored: Report | Job) -> dict[str, Any]:
    return {"job": jobs.JobSerializer(stored).data} if isinstance(stored, Job) else asdict(stored)
