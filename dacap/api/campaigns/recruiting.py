"""A campaign's invitations, panel links and completion codes."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from assessment.crowds import links
from assessment.crowds.pay.payroll import PayLine, payroll
from dacap.api.base import Reading, asked, checked, text, texts, whole


class InviteSerializer(Serializer[Any]):
    people = texts(required=False, help_text="Names or addresses. Without them, give a number.")
    number = whole()


class LinkSerializer(Serializer[Any]):
    name = fields.CharField()
    link = fields.CharField()


class InvitedSerializer(Serializer[Any]):
    invited = LinkSerializer(many=True)


class PanelSerializer(Serializer[Any]):
    name = text()
    id_parameter = text()
    code = text(allow_blank=True)
    finish_url = text(allow_blank=True, help_text="{id} and {code} are filled in.")
    decline_url = text(allow_blank=True)
    no_work_url = text(allow_blank=True)


class SavedPanelSerializer(PanelSerializer):
    link = fields.CharField()


class PanelNameSerializer(Serializer[Any]):
    name = fields.CharField()


class SearchSerializer(Serializer[Any]):
    search = text(default="", help_text="A name, id or completion code.")


class PayLineSerializer(DataclassSerializer[PayLine]):
    class Meta:
        dataclass = PayLine


class CodeSerializer(Serializer[Any]):
    name = fields.CharField()
    came_by = fields.CharField()
    finished_at = fields.CharField()
    code = fields.CharField()


class RecruitingViews(Reading):
    @extend_schema(responses=LinkSerializer(many=True))
    @action(detail=True)
    def invitations(self, request: Request, pk: int) -> Response:
        invited = links.invitations(self.get_object(), request.build_absolute_uri("/"))
        return self.page_of_rows(invited, LinkSerializer)

    @extend_schema(request=InviteSerializer, responses=InvitedSerializer)
    @invitations.mapping.post
    def invite(self, request: Request, pk: int) -> Response:
        """Make a personal link for each person. A name invited before gets the same link."""
        given = checked(InviteSerializer, request.data)
        people = given.get("people") or given.get("number", 0)
        invited = links.invite(self.get_object(), people, request.build_absolute_uri("/"))
        return Response({"invited": [{"name": name, "link": link} for name, link in invited]})

    @extend_schema(request=PanelSerializer, responses=SavedPanelSerializer)
    @action(["post"], detail=True)
    def panels(self, request: Request, pk: int) -> Response:
        """Make a link for a panel that passes each person's id, or change the settings given."""
        panel = links.add_panel(self.get_object(), **checked(PanelSerializer, request.data))
        link = links.panel_link(panel, request.build_absolute_uri("/"))
        return Response({"name": panel.name, "link": link, **links.panel_settings(panel)})

    @extend_schema(parameters=[PanelNameSerializer], responses={204: None})
    @panels.mapping.delete
    def remove_panel(self, request: Request, pk: int) -> Response:
        """End the link of a panel that has sent nobody."""
        links.remove_panel(self.get_object(), **asked(PanelNameSerializer, request))
        return Response(status=204)

    @extend_schema(parameters=[SearchSerializer], responses=PayLineSerializer(many=True))
    @action(detail=True)
    def pay(self, request: Request, pk: int) -> Response:
        """Whom to pay, with the work that earned no code."""
        lines = payroll(self.get_object(), **asked(SearchSerializer, request))
        return self.page_of(lines, PayLineSerializer)

    @extend_schema(responses=CodeSerializer(many=True))
    @action(detail=True)
    def codes(self, request: Request, pk: int) -> Response:
        """Who finished a HIT, with its completion code."""
        return self.page_of_rows(links.completion_codes(self.get_object()), CodeSerializer)
