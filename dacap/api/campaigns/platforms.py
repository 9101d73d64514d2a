"""A campaign on Prolific, and its batches for MTurk and Turkle."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.campaigns.bills import Confirm, agreed_to
from assessment.crowds.links import public_url
from assessment.crowds.mturk.exporting import make_batch, zip_batch
from assessment.crowds.mturk.importing import Imported, import_upload
from assessment.crowds.pay.approval import Submission
from assessment.crowds.prolific import studies
from assessment.crowds.prolific.bonuses import pay_bonuses
from assessment.crowds.prolific.fair_pay import pay_warning
from assessment.crowds.prolific.recruiter import prolific_crowd, study_link
from assessment.crowds.prolific.submissions import approve_submissions, read_submissions
from dacap.api.base import BillSerializer, Reading, asked, checked, flag, text, texts, whole


class ProlificLinkSerializer(Serializer[Any]):
    link = fields.CharField()
    codes = fields.DictField(child=fields.CharField(), help_text="Completion codes, by outcome.")


class DraftSerializer(Serializer[Any]):
    reward = fields.DecimalField(8, 2, required=False, help_text="Default: the campaign's.")
    places = whole(help_text="Default: the people still needed.")
    minutes = whole(help_text="Default: as measured, or else estimated.")
    project = text()


class AttachSerializer(Serializer[Any]):
    study_id = fields.CharField()


class ProlificStudySerializer(DataclassSerializer[studies.Study]):
    pay_warning = fields.SerializerMethodField(help_text="Empty if the hourly pay is enough.")

    class Meta:
        dataclass = studies.Study

    def get_pay_warning(self, study: studies.Study) -> str:
        return pay_warning(self.context["campaign"], study)


class SubmissionSerializer(DataclassSerializer[Submission]):
    stranded = fields.BooleanField(help_text="Finished, but timed out or returned, and unpaid.")

    class Meta:
        dataclass = Submission


class SpendingSerializer(Serializer[Any]):
    confirm = text(default="", help_text="Left out, nothing is spent, and a 409 gives the bill.")


class ApprovalSerializer(SpendingSerializer):
    also = texts(default=list, help_text="Ids of those that timed out, or have no finished HIT.")


class BonusSerializer(SpendingSerializer):
    amount = fields.DecimalField(8, 2, help_text="For each, counting earlier bonuses.")
    to = texts(default=list, help_text="Ids of submissions. Default: all who finished.")


class BonusesPaidSerializer(Serializer[Any]):
    paid = fields.IntegerField()


class ApprovedSerializer(Serializer[Any]):
    approved = fields.IntegerField()
    stranded = texts(required=False, help_text="Any that finished, but must be named in `also`.")


class BatchQuerySerializer(Serializer[Any]):
    base_url = text(help_text="Where workers reach stored videos.")
    everything = flag(help_text="Also the HITs that need no more assessors.")


class ResultsFileSerializer(Serializer[Any]):
    file = fields.FileField()
    with_rejected = flag()


class BatchImportSerializer(DataclassSerializer[Imported]):
    class Meta:
        dataclass = Imported


def _spending(key: str, spend: Callable[[Confirm], Any]) -> Response:
    return Response(spend(agreed_to(key)))


class PlatformViews(Reading):
    def _study(self, study: studies.Study) -> Any:
        return ProlificStudySerializer(study, context={"campaign": self.get_object()}).data

    @extend_schema(responses=ProlificLinkSerializer)
    @action(detail=True)
    def prolific(self, request: Request, pk: int) -> Response:
        """The study link and completion codes. These alone need no Prolific token."""
        crowd = prolific_crowd(self.get_object())
        link = study_link(crowd, request.build_absolute_uri("/"))
        return Response({"link": link, "codes": crowd.settings["codes"]})

    @extend_schema(request=DraftSerializer, responses=ProlificStudySerializer)
    @action(["post"], detail=True, url_path="prolific/draft")
    def prolific_draft(self, request: Request, pk: int) -> Response:
        """Create the study as a draft, or update the draft. It spends nothing."""
        given = checked(DraftSerializer, request.data)
        return Response(self._study(studies.draft_study(self.get_object(), **given)))

    @extend_schema(request=AttachSerializer, responses=ProlificStudySerializer)
    @action(["post"], detail=True, url_path="prolific/attach")
    def prolific_attach(self, request: Request, pk: int) -> Response:
        """Take on a study that was set up on Prolific's own pages."""
        given = checked(AttachSerializer, request.data)
        return Response(self._study(studies.attach_study(self.get_object(), **given)))

    @extend_schema(
        request=SpendingSerializer, responses={200: ProlificStudySerializer, 409: BillSerializer}
    )
    @action(["post"], detail=True, url_path="prolific/publish")
    def prolific_publish(self, request: Request, pk: int) -> Response:
        """Publish the draft, once its total is confirmed."""
        campaign, key = self.get_object(), checked(SpendingSerializer, request.data)["confirm"]
        return _spending(key, lambda confirm: self._study(studies.publish_study(campaign, confirm)))

    @extend_schema(request=None, responses=ProlificStudySerializer)
    @action(["post"], detail=True, url_path="prolific/stop")
    def prolific_stop(self, request: Request, pk: int) -> Response:
        return Response(self._study(studies.stop_study(self.get_object())))

    @extend_schema(request=None, responses=ProlificStudySerializer)
    @action(["post"], detail=True, url_path="prolific/resume")
    def prolific_resume(self, request: Request, pk: int) -> Response:
        """Recruit again for a paused study's places."""
        return Response(self._study(studies.resume_study(self.get_object())))

    @extend_schema(
        request=BonusSerializer, responses={200: BonusesPaidSerializer, 409: BillSerializer}
    )
    @action(["post"], detail=True, url_path="prolific/bonus")
    def prolific_bonus(self, request: Request, pk: int) -> Response:
        """Bring bonuses up to an amount, once the total is confirmed. A repeat pays nothing."""
        campaign, given = self.get_object(), checked(BonusSerializer, request.data)
        return _spending(
            given["confirm"],
            lambda confirm: {"paid": pay_bonuses(campaign, given["amount"], confirm, given["to"])},
        )

    @extend_schema(responses=SubmissionSerializer(many=True))
    @action(detail=True, url_path="prolific/submissions")
    def prolific_submissions(self, request: Request, pk: int) -> Response:
        return self.page_of(read_submissions(self.get_object())[1], SubmissionSerializer)

    @extend_schema(
        request=ApprovalSerializer, responses={200: ApprovedSerializer, 409: BillSerializer}
    )
    @action(["post"], detail=True, url_path="prolific/approve")
    def prolific_approve(self, request: Request, pk: int) -> Response:
        """Pay everyone who finished a HIT, kept or dropped, once the total is confirmed."""
        campaign, given = self.get_object(), checked(ApprovalSerializer, request.data)

        def approve(confirm: Confirm) -> dict[str, Any]:
            approved = approve_submissions(campaign, confirm, given["also"])
            stranded = [one.id for one in read_submissions(campaign)[1] if one.stranded]
            return {"approved": approved} | ({"stranded": stranded} if stranded else {})

        return _spending(given["confirm"], approve)

    @extend_schema(
        parameters=[BatchQuerySerializer], responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    @action(detail=True, url_path="mturk/batch")
    def mturk_batch(self, request: Request, pk: int) -> HttpResponse:
        """A zip of batch.csv, template.html and notes.txt."""
        here = {"base_url": public_url("", request.build_absolute_uri("/"))}
        batch = make_batch(self.get_object(), **{**here, **asked(BatchQuerySerializer, request)})
        headers = {"Content-Disposition": content_disposition_header(True, "batch.zip")}
        return HttpResponse(zip_batch(batch), "application/zip", headers=headers)

    @extend_schema(request=ResultsFileSerializer, responses=BatchImportSerializer)
    @action(["post"], detail=True, url_path="mturk/results", parser_classes=[MultiPartParser])
    def mturk_results(self, request: Request, pk: int) -> Response:
        """Store the HITs of a results file from MTurk or Turkle, each once."""
        imported = import_upload(self.get_object(), **checked(ResultsFileSerializer, request.data))
        return Response(BatchImportSerializer(imported).data)
