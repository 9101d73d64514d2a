from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from captioning.datasets.renaming import Named, noun_of, rename, what_keeps_its_name
from dacap.accounts.access import own_name
from dacap.pages.deleting import listed_on
from dacap.pages.forms import ActionForm, name_field, page


class Rename(ActionForm[Named]):
    do, button = "rename", "Rename"
    name = name_field("New name")

    def prepare(self) -> None:
        self.initial["name"] = self.subject.name

    def perform(self) -> HttpResponse:
        old = self.subject.name
        name = own_name(self.request.user, type(self.subject), self.cleaned_data["name"])
        rename(self.subject, name)
        return self.done(f"Renamed {old} to {self.subject.name}.", listed_on(self.subject))


def rename_part(request: HttpRequest, pk: int, model: type[Any]) -> HttpResponse:
    thing = get_object_or_404(model, pk=pk)
    context = {
        "noun": noun_of(model),
        "name": thing.name,
        "stays": what_keeps_its_name(thing),
        "back": listed_on(thing),
    }
    return page(request, "datasets/rename.html", context, Rename(request, thing))
