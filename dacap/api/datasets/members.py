"""A dataset's members, and the links by which colleagues join."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import fields, mixins
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer, Serializer

from assessment.crowds.links import public_url
from captioning.models import Dataset
from dacap.accounts import members
from dacap.accounts.models import JoinLink, Member, Role
from dacap.api.base import Reading, checked, text


class MemberSerializer(ModelSerializer[Member]):
    name = fields.CharField(source="user.username")

    class Meta:
        model = Member
        fields = ("id", "name", "role", "joined_at")


class RoleSerializer(Serializer[Any]):
    role = fields.ChoiceField(Role.values)


class NewLinkSerializer(RoleSerializer):
    note = text(help_text="Whom it is for, as a reminder.")


class JoinLinkSerializer(ModelSerializer[JoinLink]):
    link = fields.CharField(required=False, help_text="Given only when the link is made.")

    class Meta:
        model = JoinLink
        fields = ("id", "role", "note", "expires_at", "link")


class Sharing(mixins.DestroyModelMixin, Reading):
    @property
    def dataset(self) -> Dataset:
        return get_object_or_404(Dataset, pk=self.kwargs["dataset_id"])


class MemberViews(Sharing):
    queryset = Member.objects.none()
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return members.members_of(self.dataset)

    @extend_schema(request=RoleSerializer)
    def partial_update(self, request: Request, dataset_id: int, pk: int) -> Response:
        role = checked(RoleSerializer, request.data)["role"]
        members.set_role(self.dataset, self.get_object().user, role, request.user)
        return Response(self.get_serializer(self.get_object()).data)

    def perform_destroy(self, instance: Any) -> None:
        members.set_role(self.dataset, instance.user, None, self.request.user)


class LinkViews(Sharing):
    queryset = JoinLink.objects.none()
    serializer_class = JoinLinkSerializer

    def get_queryset(self) -> QuerySet[JoinLink]:
        return members.open_links().filter(dataset=self.dataset)

    @extend_schema(request=NewLinkSerializer, responses={201: JoinLinkSerializer})
    def create(self, request: Request, dataset_id: int) -> Response:
        """Make a link by which one colleague joins."""
        given = checked(NewLinkSerializer, request.data)
        link, secret = members.make_link(self.dataset, by=request.user, **given)
        address = public_url(reverse("join", args=[secret]), request.build_absolute_uri("/"))
        return Response(self.get_serializer(link).data | {"link": address}, 201)
