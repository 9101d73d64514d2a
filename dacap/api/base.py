"""What the API's views share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema
from rest_framework import fields, mixins, views, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from assessment.campaigns.bills import Unconfirmed
from captioning.datasets import deleting
from captioning.errors import UserError, without_flags
from captioning.models import Dataset
from captioning.support.options import LARGEST, Option
from dacap.tasks.organising import what_goes_with_task


class BillSerializer(Serializer[Any]):
    detail = fields.CharField(source="question")
    total = fields.DecimalField(None, 2)
    confirm = fields.CharField(source="key", help_text="Send it back to agree to this total.")


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Unconfirmed):
        return Response(BillSerializer(error.bill).data, 409)
    if isinstance(error, UserError):
        return Response({"detail": without_flags(str(error))}, 400)
    return views.exception_handler(error, context)


def checked(shape: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def asked(shape: type[Serializer[Any]], request: Request) -> Mapping[str, Any]:
    return checked(shape, request.query_params.dict())


def whole(
    least: int = 1, most: int = LARGEST, required: bool = False, **options: Any
) -> fields.IntegerField:
    return fields.IntegerField(min_value=least, max_value=most, required=required, **options)


def text(required: bool = False, **options: Any) -> fields.CharField:
    return fields.CharField(required=required, **options)


def flag(**options: Any) -> fields.BooleanField:
    return fields.BooleanField(required=False, **options)


def texts(**options: Any) -> fields.ListField:
    return fields.ListField(child=fields.CharField(), **options)


def option_field(option: Option) -> fields.Field[Any, Any, Any, Any]:
    common: dict[str, Any] = {"required": option.required}
    common |= {"help_text": f"{option.label}. {option.help}"}
    if option.choices:
        return fields.ChoiceField(list(option.choices), **common)
    if option.presets:
        return _NameOrDocument(**common)
    if option.is_number:
        common |= {"min_value": option.least, "max_value": option.most}
        common |= {"allow_null": option.optional}
    makers: dict[type, Callable[..., fields.Field[Any, Any, Any, Any]]] = {
        bool: _Flag,
        int: fields.IntegerField,
        float: fields.FloatField,
        Decimal: partial(fields.DecimalField, 8, 2),
        str: partial(fields.CharField, allow_blank=True),
        list: texts,
        dict: partial(fields.DictField, child=fields.CharField(allow_blank=True)),
    }
    return makers[option.kind](**common)


class _NameOrDocument(fields.JSONField):
    def get_value(self, dictionary: Mapping[Any, Any]) -> Any:
        # A form sends a name without JSON's quotes.
        value = dictionary.get(self.field_name)
        is_name = isinstance(value, str) and value.isidentifier()
        return value if is_name else super().get_value(dictionary)


class _Flag(fields.BooleanField):
    # A form that leaves it out would otherwise turn it off.
    default_empty_html = fields.empty


class OptionsSerializer(Serializer[Any]):
    """With a field for each of `options`, besides its own."""

    options: ClassVar[Mapping[str, Option]]

    def get_fields(self) -> dict[str, fields.Field[Any, Any, Any, Any]]:
        declared = {name: option_field(option) for name, option in self.options.items()}
        return {**super().get_fields(), **declared}


class Reading(viewsets.ReadOnlyModelViewSet[Any]):
    lookup_value_converter = "int"

    def page_of(self, things: Sequence[Any], shape: type[Serializer[Any]]) -> Response:
        return self.get_paginated_response(shape(self.paginate_queryset(things), many=True).data)

    def page_of_rows(self, rows: Iterable[Iterable[Any]], shape: type[Serializer[Any]]) -> Response:
        """Each row has a value for each of the shape's fields, in order."""
        names = list(shape().fields)
        return self.page_of([dict(zip(names, row, strict=True)) for row in rows], shape)


class DeletionSerializer(Serializer[Any]):
    goes = texts()


class Deleting(mixins.DestroyModelMixin, Reading):
    @extend_schema(responses=DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, **ids: int) -> Response:
        """What a DELETE would remove with it."""
        thing = self.get_object()
        teams = what_goes_with_task(thing) if isinstance(thing, Dataset) else []
        return Response({"goes": deleting.what_goes_with(thing) + teams})

    def perform_destroy(self, instance: Any) -> None:
        deleting.delete(instance)
