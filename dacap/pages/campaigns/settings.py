"""How a campaign offers its HITs, what its assessors read, and how far it reaches."""

from django import forms
from django.http import HttpRequest, HttpResponse

from assessment.campaigns.administration import CHANGEABLE, change_settings, rename_campaign
from assessment.campaigns.bills import Confirm, agreed_to
from assessment.campaigns.costs import campaign_costs
from assessment.campaigns.extending import extend_campaign
from assessment.campaigns.presentation import present_systems, reword_questions
from assessment.collection.texts import DEFAULTS, LONGEST_TEXT, defaults_of, texts_of
from assessment.method.signature import Role
from assessment.models import Campaign
from captioning.errors import count
from dacap.accounts.access import own_name
from dacap.pages.campaigns.overview import get_campaign
from dacap.pages.campaigns.rounds import AddSystems, TakeBack
from dacap.pages.forms import ActionForm, SpendingForm, name_field, page

ROLES = [(role.value, role.replace("-", " ").capitalize()) for role in Role]
MAIN_TEXTS = {
    "statement": "Statement to agree with",
    "low": "Low end of the slider",
    "high": "High end of the slider",
    "consent": "Consent form",
    "instructions": "Instructions",
    "title": "Title",
    "language": "Language tag",
    "direction": "Direction (ltr or rtl)",
}
QUESTION_PARTS = {
    "name": "Name of question",
    "statement": "Statement",
    "low": "Low end of slider",
    "high": "High end of slider",
}


class Offering(ActionForm[Campaign]):
    do, button = "offering", "Save settings"

    def prepare(self) -> None:
        self.add_options(CHANGEABLE.values())
        for name, field in self.fields.items():
            field.required = CHANGEABLE[name].is_number and not CHANGEABLE[name].optional
        self.initial = {name: getattr(self.subject, name) for name in self.fields}
        self.remember_shown()

    def perform(self) -> HttpResponse:
        change_settings(self.subject, **self.edits())
        return self.done(f"The settings are saved. {campaign_costs(self.subject).sentence}")


class Systems(ActionForm[Campaign]):
    do, button = "systems", "Save systems"

    def prepare(self) -> None:
        for place, (system, label) in enumerate(self.subject.shown_systems.items()):
            self.fields[f"label{place}"] = name_field(f"Name for {system}", required=False)
            self.fields[f"role{place}"] = forms.ChoiceField(
                label=f"Role of {system}", choices=ROLES
            )
            self.initial[f"label{place}"] = label
            self.initial[f"role{place}"] = self.subject.roles.get(system, Role.COMPETING.value)
        self.remember_shown()

    def perform(self) -> HttpResponse:
        edits, systems = self.edits(), list(enumerate(self.subject.systems))
        labels, roles = (
            {name: edits[f"{key}{place}"] for place, name in systems if f"{key}{place}" in edits}
            for key in ("label", "role")
        )
        present_systems(self.subject, labels, roles)
        return self.done("The results and exports now show the systems so.")


class Wording(ActionForm[Campaign]):
    do, button = "questions", "Save questions"

    def prepare(self) -> None:
        for place, question in enumerate(self.subject.questions):
            for key, label in QUESTION_PARTS.items():
                self.fields[f"{key}{place}"] = forms.CharField(label=f"{label} {place + 1}")
                self.initial[f"{key}{place}"] = question[key]
        self.remember_shown()

    def perform(self) -> HttpResponse:
        edits = self.edits()
        questions = [
            {key: edits.get(f"{key}{place}", text) for key, text in question.items()}
            for place, question in enumerate(self.subject.questions)
        ]
        reword_questions(self.subject, questions)
        return self.done("The questions are saved.")


class Rename(ActionForm[Campaign]):
    do, button = "rename", "Rename"
    name = name_field("Name")

    def prepare(self) -> None:
        self.initial = {"name": self.subject.name}

    def perform(self) -> HttpResponse:
        name = own_name(self.request.user, Campaign, self.cleaned_data["name"])
        rename_campaign(self.subject, name)
        return self.done(f"Renamed to {self.subject.name}.")


class Texts(ActionForm[Campaign]):
    do, button = "texts", "Save texts"
    folded = tuple(key for key in DEFAULTS if key not in MAIN_TEXTS)

    def prepare(self) -> None:
        self.initial = texts_of(self.subject)
        unused = QUESTION_PARTS if self.subject.questions else ()
        for key in (key for key in (*MAIN_TEXTS, *self.folded) if key not in unused):
            # A one-line input would drop the line breaks of a text that was set another way.
            text = self.initial[key]
            long = "\n" in text or len(text) > 30
            self.fields[key] = forms.CharField(
                label=MAIN_TEXTS.get(key, key.replace("_", " ").capitalize()),
                required=False,
                max_length=LONGEST_TEXT,
                widget=forms.Textarea({"dir": "auto", "rows": 1 + len(text) // 50})
                if long
                else forms.TextInput({"dir": "auto"}),
            )
        self.remember_shown()

    def perform(self) -> HttpResponse:
        edits = {key: "\n".join(text.splitlines()) for key, text in self.edits().items()}
        texts, defaults = self.subject.texts | edits, defaults_of(self.subject)
        own = {key: text for key, text in texts.items() if text not in ("", defaults[key])}
        change_settings(self.subject, texts=own)
        return self.done("The texts are saved.")


class Extend(SpendingForm[Campaign]):
    do, button, busy, verb = "extend", "See the cost…", "Building the HITs…", "Add HITs"
    videos = forms.IntegerField(label="Videos to add", min_value=1)
    hit_size = forms.IntegerField(
        label="Items in a HIT",
        help_text="Captions, rounded down to whole screens. Empty: as the last HITs.",
        min_value=1,
        required=False,
    )
    # The page always sends it. A program that posts without it is not stopped for the bill.
    review = forms.BooleanField(required=False, initial=True, widget=forms.HiddenInput)

    def agreement(self, key: str) -> Confirm:
        return agreed_to(key, always_ask=self.cleaned_data["review"])

    def spend(self, confirm: Confirm) -> HttpResponse:
        hits = extend_campaign(
            self.subject, self.cleaned_data["videos"], confirm, self.cleaned_data["hit_size"]
        )
        return self.done(f"Added {count(hits, 'HIT')}.", "campaign", self.subject.pk)


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_campaign(pk)
    left = campaign.clips.filter(rank__gte=campaign.videos).count()
    kinds = (Offering, Systems, Wording, Texts, Extend, AddSystems, TakeBack, Rename)
    offered = (form(request, campaign) for form in kinds)
    context = {"campaign": campaign, "videos_left": left, "costs": campaign_costs(campaign)}
    context["last_round"] = campaign.held_rounds.defer("course", "result").last()
    return page(request, "campaigns/settings.html", context, *offered)
