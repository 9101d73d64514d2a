"""Forms that each call one action, and the pages that hold them."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any, Generic, TypeVar

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render

from assessment.campaigns.bills import Confirm, Unconfirmed, agreed_to
from captioning.errors import UserError
from captioning.formats.records.names import SPLIT_NAMES
from captioning.models.data import NAME_LENGTH
from captioning.support.options import LARGEST, Option
from dacap.accounts.guard import why_refused

Subject = TypeVar("Subject")

SPLITS = list(SPLIT_NAMES.items())
SLOW_METRICS = [
    ("meteor", "METEOR (needs Java)"),
    ("sts", "STS (downloads a sentence model)"),
    ("wmd", "WMD (downloads the same model)"),
    ("match", "Match (downloads SigLIP; needs no references)"),
    ("facts", "Facts (downloads an entailment model)"),
    ("judge", "Judge (asks an endpoint)"),
]


class ActionForm(forms.Form, Generic[Subject]):
    """A form about one thing. It posts to its own page, where `do` tells it from the others."""

    do: str
    button: str
    # Shown on the button while the server works, where that can take a while.
    busy = ""
    # Fields that wait behind "More options".
    folded: tuple[str, ...] = ()
    template_name = "parts/form.html"

    def __init__(self, request: HttpRequest, subject: Subject) -> None:
        self.request, self.subject = request, subject
        sent = request.POST.get("do") == self.do
        super().__init__(
            request.POST if sent else None,
            request.FILES if sent else None,
            auto_id=f"{self.do}-%s",
            label_suffix="",
        )
        self.prepare()

    def prepare(self) -> None:
        """Fit the fields to the subject."""

    def perform(self) -> HttpResponse:
        raise NotImplementedError

    def add_options(self, options: Iterable[Option]) -> None:
        """A field for each, but for a mapping that is read from a file."""
        shown = [option for option in options if option.kind is not dict or option.pairs]
        self.fields.update({option.name: option_field(option) for option in shown})
        self.folded += tuple(option.name for option in shown if option.advanced)

    def offer(self, field: str, choices: list[tuple[str, str]]) -> None:
        self.fields[field].choices = choices  # type: ignore[attr-defined]

    def remember_shown(self) -> None:
        """Send each field's value as shown along with it, for `edits`. Call it after `initial`."""
        for name, field in self.fields.items():
            field.show_hidden_initial = (
                not self.is_bound or self[name].html_initial_name in self.data
            )

    def edits(self) -> dict[str, Any]:
        """The fields that were changed on this page, so that an old tab undoes nothing newer."""
        edits = {name: self.cleaned_data[name] for name in self.changed_data}
        overtaken = [name for name in edits if self._overtaken(self[name])]
        if overtaken:
            # Sent again, the form is taken to mean it.
            self.data = data = self.request.POST.copy()
            for name in overtaken:
                now = self[name].initial
                data[self[name].html_initial_name] = "" if now is None else str(now)
            labels = ", ".join(f"“{self[name].label}”" for name in overtaken)
            raise UserError(
                f"Someone has changed {labels} since this page was opened. Nothing was saved. "
                "Reload to see their change, or save again to replace it."
            )
        return edits

    def _overtaken(self, bound: forms.BoundField) -> bool:
        def differs(sent: Any) -> bool:
            sent = sent.replace("\r\n", "\n") if isinstance(sent, str) else sent
            return bool(bound.field.has_changed(bound.initial, sent))

        shown = self.data.get(bound.html_initial_name)
        return bound.field.show_hidden_initial and differs(shown) and differs(bound.data)

    def given(self) -> dict[str, Any]:
        """The fields that were filled in, so that the action's own defaults serve for the rest."""
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}

    def done(self, message: str, route: str = "", *keys: int) -> HttpResponse:
        messages.success(self.request, message)
        return redirect(route or self.request.path, *keys)

    def get_context(self) -> dict[str, Any]:
        folded = [self[name] for name in self.folded]
        return {
            "form": self,
            # A template would find a field of the same name first.
            "action": {"do": self.do, "button": self.button, "busy": self.busy},
            "refusal": why_refused(self.request, sent={"do": self.do}),
            "csrf_token": get_token(self.request),
            "shown": [field for field in self.visible_fields() if field.name not in self.folded],
            "folded": folded,
            "unfold": any(field.errors for field in folded),
        }


class SpendingForm(ActionForm[Subject]):
    """Shows the bill first, and goes on when it is sent again with that bill's key."""

    # On the button under the bill.
    verb: str
    confirm = forms.CharField(required=False, widget=forms.HiddenInput)

    def spend(self, confirm: Confirm) -> HttpResponse:
        raise NotImplementedError

    def agreement(self, key: str) -> Confirm:
        return agreed_to(key)

    def perform(self) -> HttpResponse:
        key = self.cleaned_data["confirm"]
        try:
            return self.spend(self.agreement(key))
        except Unconfirmed as asked:
            sent = [
                (name, value)
                for name, values in self.request.POST.lists()
                if name not in ("confirm", "csrfmiddlewaretoken")
                for value in values
            ]
            context = {"bill": asked.bill, "verb": self.verb, "sent": sent, "changed": bool(key)}
            return render(self.request, "platforms/bill.html", context)


def page(
    request: HttpRequest, template: str, context: Mapping[str, Any], *offered: ActionForm[Any]
) -> HttpResponse:
    """Perform the form that was sent. Failing that, show the page with each form under its `do`."""
    status = 400 if request.method == "POST" else 200
    for form in offered:
        if form.is_valid():
            try:
                return form.perform()
            except UserError as error:
                form.add_error(None, str(error))
    by_name = {form.do: form for form in offered}
    return render(request, template, {**context, "forms": by_name}, status=status)


def page_of(request: HttpRequest, rows: Any, size: int) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def asked(request: HttpRequest, parameter: str) -> str:
    """Text from the address, less the one character that PostgreSQL refuses."""
    return request.GET.get(parameter, "").replace("\0", "").strip()


class PairsField(forms.CharField):
    def clean(self, value: Any) -> dict[str, str] | None:
        pairs = [pair.partition("=") for pair in super().clean(value).split()]
        if not all(equals for _, equals, _ in pairs):
            raise forms.ValidationError("Write each as name=value, with spaces between them.")
        return {name: text for name, _, text in pairs} or None


def option_field(option: Option) -> forms.Field:
    """It may be left empty, for the declared default. A list's choices are still to be offered."""
    common: dict[str, Any] = {"label": option.label, "help_text": option.help}
    common |= {"initial": option.default, "required": option.required or option.kind is list}
    if choices := option.choices or option.presets:
        # A choice that needs explaining gets a line of its own.
        explained = any(len(label) > 30 for label in choices.values())
        widget = forms.RadioSelect if explained else forms.Select
        choices = {"": option.unset, **choices} if option.unset else choices
        return forms.ChoiceField(choices=choices, widget=widget, **common)
    if option.is_number:
        common |= {"min_value": option.least, "max_value": option.most}
    fields: dict[type, Callable[..., forms.Field]] = {
        bool: forms.BooleanField,
        int: forms.IntegerField,
        float: forms.FloatField,
        Decimal: partial(forms.DecimalField, decimal_places=2),
        str: forms.CharField,
        dict: PairsField,
        list: partial(forms.MultipleChoiceField, widget=forms.CheckboxSelectMultiple),
    }
    return fields[option.kind](**common)


def name_field(label: str, help_text: str = "", required: bool = True) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=NAME_LENGTH
    )


def number_field(
    label: str, help_text: str = "", initial: int | None = None, least: int = 1, most: int = LARGEST
) -> forms.IntegerField:
    """A whole number, which may be left empty unless it has an initial value."""
    return forms.IntegerField(
        label=label,
        help_text=help_text,
        initial=initial,
        required=initial is not None,
        min_value=least,
        max_value=most,
    )


def tick_field(label: str, help_text: str = "", initial: bool = False) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, initial=initial, required=False)


def slow_metrics_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label="Metrics",
        choices=SLOW_METRICS,
        initial=["meteor"],
        widget=forms.CheckboxSelectMultiple,
    )
