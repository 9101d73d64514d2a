"""What the views of a dataset and of its named parts share."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from captioning.datasets.renaming import rename
from dacap.accounts.access import own_name
from dacap.api.base import Deleting, checked, text


class NameSerializer(Serializer[Any]):
    name = text(required=True)


class Renaming(Deleting):
    @extend_schema(request=NameSerializer)
    def partial_update(self, request: Request, **ids: int) -> Response:
        """Rename it. Campaigns keep the names that they were made with."""
        thing = self.get_object()
        name = checked(NameSerializer, request.data)["name"]
        rename(thing, own_name(request.user, type(thing), name))
        return Response(self.get_serializer(thing).data)
